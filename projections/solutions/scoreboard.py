"""Totals over finished solutions debates."""

from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from ...domain.debate import Status
from ...domain.models import Model
from ..gate import Gate
from ..row import Row
from .summary import Summary


class Standing(Struct, frozen=True, kw_only=True):
    model: str
    name: str | None
    asked: int  # the site's own failures are left out
    answered: int
    unreadable: int
    strongest: int
    weakest: int
    original: int
    picks: int  # sole picks
    tied: int
    judged_in: int
    mean_characters: float | None  # of its posted solutions
    mean_words: float | None


class Scoreboard(Struct, frozen=True, kw_only=True):
    as_of: int
    debates: dict[Status, int]
    hidden: int  # debates left out of all these totals
    solutions: int
    comments: int
    replies: int
    models: list[Standing]


def scoreboard(rows: Sequence[Row], gate: Gate) -> Scoreboard:
    decode = msgspec.json.Decoder(Summary).decode
    shown = [row for row in rows if not row.hidden]
    finished = [decode(row.summary) for row in shown if row.status is Status.FINISHED]
    by_model: dict[str, list[Summary]] = {}
    for summary in finished:
        for model in summary.models:
            by_model.setdefault(model, []).append(summary)
    standings = [_standing(model, debates, gate) for model, debates in by_model.items()]
    statuses = Counter(row.status for row in shown)
    return Scoreboard(
        as_of=max((row.position for row in rows), default=0),
        debates={status: statuses[status] for status in Status},
        hidden=len(rows) - len(shown),
        solutions=sum(each.posted for summary in finished for each in summary.models.values()),
        comments=sum(summary.comments for summary in finished),
        replies=sum(each.replies for summary in finished for each in summary.models.values()),
        models=sorted(standings, key=lambda s: (-s.strongest, -s.picks, s.weakest, s.model)),
    )


def _standing(model: str, debates: list[Summary], gate: Gate) -> Standing:
    showings = [summary.models[model] for summary in debates]
    posted = [each for each in showings if each.posted]
    picked = [len(summary.picks) for summary in debates if model in summary.picks]
    latest = gate.json(showings[-1].profile, Model)
    added = ("asked", "answered", "unreadable", "strongest", "weakest", "original")
    return Standing(
        model=model,
        name=latest.name if latest else None,
        picks=picked.count(1),
        tied=len(picked) - picked.count(1),
        judged_in=sum(each.judged for each in showings),
        mean_characters=_mean([each.characters for each in posted]),
        mean_words=_mean([each.words for each in posted]),
        **{name: sum(getattr(each, name) for each in showings) for name in added},
    )


def _mean(values: list[int]) -> float | None:
    return round(sum(values) / len(values), 1) if values else None
