"""Debates that have a step due and are not taking it. Nothing here is anyone's text."""

from msgspec import Struct

from ...domain.engine.debate import Debate
from ...domain.events.base import Status
from ...domain.events.debate import Paused
from ...log.store import is_claimed
from ...projections.read_models.contributions import DUE
from ...projections.read_models.debates import rows_in
from ...projections.read_models.history import load
from ...projections.read_models.rows import Row
from ..home import Home
from .debate_cache import DebateCache


class Stalled(Struct, frozen=True, kw_only=True):
    pause: Paused | None  # None if its process died, or a follow-up has not begun
    is_follow_up: bool  # the debate itself has ended
    settled: int  # how many of its steps have an answer
    debaters: list[str]  # those that it has not gone on without
    budget: str | None  # the id of its run's budget


_STALLED = DebateCache(lambda log, debate_id: stalled_of(load(log, debate_id).debate))


def stalled_debates(home: Home) -> list[tuple[Row, Stalled]]:
    """Oldest first."""
    rows = [
        row
        for row in rows_in(home.read_models.now(), DUE)
        if row.status is Status.PAUSED
        or (row.status is not Status.WAITING and not is_claimed(home.log, row.id))
    ]
    stalled = _STALLED.of(home.log, rows)
    return [(row, stalled[row.id]) for row in rows]


def stalled_of(debate: Debate) -> Stalled:
    return Stalled(
        pause=debate.pause,
        is_follow_up=debate.ended is not None,
        settled=sum(each.reading is not None for each in debate.attempt_states.values()),
        debaters=[key for key in debate.started.seats if key not in debate.excused],
        budget=debate.budget.id if debate.budget else None,
    )
