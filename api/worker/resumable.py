"""Which debates the worker continues without being asked."""

from ...domain.debate import Debate, Status
from ...domain.events import PauseReason
from ...domain.inquiries import SECOND
from ...domain.money import DAY

_RESTS = {
    PauseReason.INTERRUPTED: 0,
    PauseReason.REDACTION: 60 * SECOND,
    PauseReason.BLOCKED: 3_600 * SECOND,
}


def is_resumable(debate: Debate, is_ours: bool, last_entry_at: int, now: int) -> bool:
    """For a debate with work due. `is_ours` if the worker began it.

    Another's that has asked nothing yet is waiting its turn in a run with a budget of its own.
    """
    if debate.pause is None:
        return is_ours or debate.status is not Status.WAITING
    if debate.pause.reason is PauseReason.DAILY_BUDGET:
        return now // DAY > last_entry_at // DAY
    rest = _RESTS.get(debate.pause.reason)
    return rest is not None and now >= last_entry_at + rest
