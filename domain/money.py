"""Spend, as the log has it, and the budgets that it must stay within. Amounts are billionths."""

from collections import ChainMap
from collections.abc import Container, Iterable

from msgspec import Struct

from .events import (
    Answered,
    Asked,
    AttemptEnded,
    Entry,
    Failed,
    ModelChecked,
    Paused,
    PauseReason,
    Question,
    Shortfall,
)
from .inquiries import SECOND
from .models import Model

DAY = 86_400 * SECOND
SPENDING = (Asked, Answered, Failed, ModelChecked)
_CHARACTERS_PER_TOKEN = 3
_LIKELY_OUTPUT_TOKENS = 4_000


def likely_cost(model: Model, prompt_characters: int, max_tokens: int) -> int:
    input_tokens = prompt_characters // _CHARACTERS_PER_TOKEN
    return model.cost(input_tokens, min(max_tokens, _LIKELY_OUTPUT_TOKENS)) or 0


class Charge(Struct, frozen=True):
    """An attempt costs its reservation until its outcome is known. It belongs to its ask's day."""

    stream: str
    model: str
    position: int  # of the ask
    day: int
    amount: int
    is_open: bool = False
    is_known: bool = True


class Till:
    """Turns entries into charges. An outcome's charge replaces that of its ask."""

    def __init__(self) -> None:
        self._open: ChainMap[tuple[str, Question], Charge | None] = ChainMap()

    def trial(self) -> "Till":
        """For entries that may yet be rolled back: it changes nothing in this one."""
        trial = Till()
        trial._open = self._open.new_child()
        return trial

    def ring_up(self, entry: Entry) -> tuple[Charge | None, Charge | None]:
        """The charge that the entry cancels, and the one that it makes."""
        stream, day = entry.stream, entry.at // DAY
        match event := entry.event:
            case Asked(question=question):
                charge = Charge(stream, question.model, entry.position, day, event.reserved, True)
                self._open[stream, question] = charge
                return None, charge
            case AttemptEnded(question=question) if held := self._open.get((stream, question)):
                self._close((stream, question))
                cost = event.usage.cost
                settled = cost or 0, False, cost is not None
                return held, Charge(stream, held.model, held.position, held.day, *settled)
            case ModelChecked():
                return None, Charge(stream, event.model, entry.position, day, event.usage.cost or 0)
            case _:
                return None, None

    def _close(self, key: tuple[str, Question]) -> None:
        if len(self._open.maps) > 1:
            self._open[key] = None
        else:
            del self._open[key]


class Ledger:
    """What each day has cost, and what one run has: its own streams, after the position given."""

    def __init__(self, run_streams: Container[str], run_after: int) -> None:
        self._streams = run_streams
        self._after = run_after
        self._till = Till()
        self._days: dict[int, int] = {}
        self._run = 0

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            for sign, charge in zip((-1, 1), self._till.ring_up(entry), strict=True):
                if charge:
                    self._days[charge.day] = self._days.get(charge.day, 0) + sign * charge.amount
                    is_ours = charge.position > self._after and charge.stream in self._streams
                    self._run += sign * charge.amount * is_ours

    def with_pending(self, entries: Iterable[Entry]) -> "Ledger":
        trial = Ledger(self._streams, self._after)
        trial._till, trial._days, trial._run = self._till.trial(), dict(self._days), self._run
        trial.add(entries)
        return trial

    def spent_on(self, now: int) -> int:
        return self._days.get(now // DAY, 0)

    def refusal(
        self, needed: int, now: int, run_limit: int | None, day_limit: int | None
    ) -> Paused | None:
        """The pause to log, if reserving this much would pass a budget."""
        for reason, limit, spent in (
            (PauseReason.DAILY_BUDGET, day_limit, self.spent_on(now)),
            (PauseReason.RUN_BUDGET, run_limit, self._run),
        ):
            if needed and limit is not None and spent + needed > limit:
                return Paused(reason, shortfall=Shortfall(limit, spent, needed))
        return None
