"""Ratings for ballots from outside the log."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from .biases import biases
from .fits import Table
from .results import Ballot, Biases, Rating
from .strengths import rate


class Rated(Rating, frozen=True, kw_only=True):
    wins: int
    losses: int
    draws: int
    win_rate: float  # a draw is half a win


class RatedBallots(Struct, frozen=True, kw_only=True):
    ballots: int
    clustered_by: str | None
    models: list[Rated]
    biases: Biases
    notes: list[str]


def rate_ballots(ballots: Sequence[Ballot]) -> RatedBallots:
    table = Table(ballots)
    results = Counter((each.first, each.score) for each in ballots)
    results.update((each.second, 1 - each.score) for each in ballots)
    ratings, models = rate(table), list[Rated]()
    for each in ratings.models:
        wins, draws, losses = (results[each.model, score] for score in (1, 0.5, 0))
        share = round((wins + draws / 2) / (wins + draws + losses), 10)
        models.append(Rated(**asdict(each), wins=wins, losses=losses, draws=draws, win_rate=share))
    return RatedBallots(
        ballots=len(ballots),
        clustered_by=ratings.clustered_by,
        models=models,
        biases=biases(table, ballots),
        notes=ratings.notes,
    )
