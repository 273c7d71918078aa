"""The arena's topics, leaderboard, report and ballots, and ratings for outside ballots."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING

from ....adapters.imports.ballots import read_ballots
from ....adapters.imports.paths import given_path
from ....adapters.imports.verdicts import read_verdicts
from ....domain.content.abridged import Abridged
from ....domain.content.validation import Refused
from ....domain.events.base import Status
from ....domain.formats.arena.events import SIDES
from ....domain.formats.arena.topics import TOPICS, Topic
from ....projections.formats.arena.history import ArenaHistory
from ....projections.formats.arena.leaderboard import Leaderboard, leaderboard
from ....projections.formats.arena.paper import BOARD_WRITERS, BoardFormat
from ....projections.formats.arena.people import (
    PeopleAgreement,
    Tally,
    audience_of,
    people_agreement,
)
from ....projections.formats.arena.report import Report, report_on
from ....projections.formats.arena.summary import rated, summary_in, topic_of
from ....projections.ratings.results import Ballot, Ballots, line_of
from ....projections.read_models.history import Moment
from ....projections.read_models.people import stored_community
from ....projections.read_models.selection import Selection
from ...home import Home
from ...operations.reading.selection import select
from ...runner.progress import Watch, as_notices

if TYPE_CHECKING:
    from ....projections.ratings.estimates import RatedBallots


class Resolutions(Abridged, frozen=True):
    topics: list[Topic]


def arena_topics() -> Resolutions:
    """The resolutions that ship, each with its key and category."""
    return Resolutions(list(TOPICS.values()))


def arena_leaderboard(
    home: Home,
    *,
    topic: str | None = None,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    length_percent: int | None = None,
    untouched: bool = False,
    at: Moment | None = None,
) -> Leaderboard:
    """Each model's record and rating, over the debates that the filters leave.

    It also has the head-to-head results, and each rating's interval.
    """
    return leaderboard(
        _selected(home, topic, method, batch, without_batches, length_percent, at, untouched)
    )


def leaderboard_text(board: Leaderboard, format: BoardFormat = "markdown") -> str:
    """A leaderboard as `markdown`, `latex` or `csv`, ready for a paper."""
    if format not in BOARD_WRITERS:
        raise Refused(f"There is no format {format!r}. Choose markdown, latex or csv.")
    return BOARD_WRITERS[format](board)


def arena_report(
    home: Home,
    *,
    topic: str | None = None,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    length_percent: int | None = None,
    at: Moment | None = None,
) -> Report:
    """Answers the research questions, each with its sample size and interval.

    With `batch`, its registered plan is answered first.
    """
    selection = _selected(home, topic, method, batch, without_batches, length_percent, at)
    return report_on(selection, select(home, "arena", at=at))


def arena_ballots(
    home: Home,
    *,
    later: bool = False,
    topic: str | None = None,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    length_percent: int | None = None,
    at: Moment | None = None,
) -> Ballots:
    """The ballots of rated debates, which `arena_rate` can rate.

    They are those that the leaderboard counts. `later` adds those from judging again.
    """
    finished = rated(
        _selected(home, topic, method, batch, without_batches, length_percent, at).rows,
        Status.FINISHED,
    )
    return Ballots([line_of(each) for debate in finished for each in debate.ballots(later=later)])


def arena_agreement(
    home: Home,
    ballots: str | PathLike[str] | None = None,
    *,
    topic: str | None = None,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    length_percent: int | None = None,
    at: Moment | None = None,
    watch: Watch | None = None,
) -> PeopleAgreement:
    """Each judge's agreement and kappa with people: a file's ballots, or else the site's audience.

    The file has `debate`, `winner` (affirmative, negative or tie) and, optionally, `person`.
    """
    selection = _selected(home, topic, method, batch, without_batches, length_percent, at)
    debates, as_of = rated(selection.rows, Status.FINISHED), selection.values.position
    if ballots is None:
        audience = audience_of(stored_community(selection.values), debates)
        return people_agreement(debates, audience, "audience", as_of)
    known = {r.id: [e.model for e in summary_in(r).debaters] for r in select(home, "arena").rows}
    tallies = defaultdict[str, Tally](Counter)
    file = given_path(ballots, "ballots").expanduser()
    for debate, side in read_verdicts(file, known, as_notices(watch)):
        tallies[debate][None if side is None else SIDES[side]] += 1
    return people_agreement(debates, tallies, "file", as_of)


def arena_rate(
    ballots: str | PathLike[str] | Ballots, *, watch: Watch | None = None
) -> RatedBallots:
    """Rates a file of ballots, or those from `arena_ballots`. It needs no home."""
    from ....projections.ratings.estimates import rate_ballots

    if isinstance(ballots, Ballots):
        if not ballots.ballots:
            raise Refused("There are no ballots to rate.")
        return rate_ballots([each.ballot() for each in ballots.ballots])
    rows = read_ballots(given_path(ballots, "ballots"), as_notices(watch))
    return rate_ballots([Ballot(*row) for row in rows])


def _selected(
    home: Home,
    topic: str | None,
    method: str | None,
    batch: str | None,
    without_batches: Sequence[str],
    length_percent: int | None,
    at: Moment | None,
    untouched: bool = False,
) -> Selection:
    found = select(
        home,
        "arena",
        method=method,
        batch=batch,
        without_batches=without_batches,
        untouched=untouched,
        at=at,
    )
    if length_percent is not None:
        found = found.only(lambda row: summary_in(row).setup.length_percent == length_percent)
    if topic is None:
        return found
    if (key := ArenaHistory(home.log).find(topic)) is None:
        raise Refused(f"No debate was on {topic!r}. Give its resolution, or its topic's key.")
    return found.only(lambda row: topic_of(row) == key)
