"""Spend, as the log has it, and the budgets that it must stay within. Amounts are billionths."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..content.phrasing import DAY
from ..events.attempts import Asked, AttemptEnded, CostSettled
from ..events.base import Entry, Question, RunBudget, Terms
from ..events.debate import Paused, PauseReason, RouteChanged, Shortfall
from ..events.site import ModelChecked, ModelSeated

_Key = tuple[str, Question | None, int]  # a stream and an attempt, or a trial's position
RESEATINGS = (ModelSeated, RouteChanged)  # after these, a model's past costs say nothing


class Charge(Struct, frozen=True, kw_only=True):
    """An attempt costs its reservation until its outcome is known. It belongs to its ask's day."""

    stream: str
    model: str
    position: int  # of the ask
    at: int
    day: int
    budgets: tuple[str, ...]
    amount: int
    is_open: bool = True
    is_known: bool = True
    is_at_most: bool = False


def budget_day(terms: Terms | None, at: int) -> int:
    return at // DAY if terms is None or terms.day is None else terms.day


class ChargeTracker:
    """Turns entries into charges. An outcome's charge replaces that of its ask."""

    def __init__(self) -> None:
        self._held: ChainMap[_Key, Charge | None] = ChainMap()  # those that may yet change

    def trial(self) -> "ChargeTracker":
        """For entries that may yet be rolled back: it changes nothing in this one."""
        trial = ChargeTracker()
        trial._held = self._held.new_child()
        return trial

    @property
    def open(self) -> list[Charge]:
        return [each for each in self._held.values() if each and each.is_open and each.amount]

    def charges_for(self, entry: Entry) -> tuple[Charge | None, Charge | None]:
        """The charge that the entry cancels, and the one that it makes."""
        stream = entry.stream
        match event := entry.event:
            case Asked():
                key = stream, event.question, event.attempt
                return None, self._open(
                    key, entry, event.question.model, event.reserved, event.terms
                )
            case AttemptEnded(usage=usage):
                key = stream, event.question, event.attempt
                return self._settle(key, usage.cost, usage.is_at_most)
            case CostSettled():
                return self._settle((stream, event.question, event.attempt), event.cost)
            case ModelChecked(settles=None):
                key = stream, None, entry.position
                return None, self._open(key, entry, event.model, event.cost, event.terms)
            case ModelChecked(settles=int(asked)):
                return self._settle((stream, None, asked), event.cost)
            case _:
                return None, None

    def _open(
        self, key: _Key, entry: Entry, model: str, amount: int, terms: Terms | None
    ) -> Charge:
        charge = self._held[key] = Charge(
            stream=entry.stream,
            model=model,
            position=entry.position,
            at=entry.at,
            day=budget_day(terms, entry.at),
            budgets=tuple(each.id for each in terms.budgets) if terms else (),
            amount=amount,
        )
        return charge

    def _settle(
        self, key: _Key, cost: int | None, is_at_most: bool = False
    ) -> tuple[Charge | None, Charge | None]:
        if (held := self._held.get(key)) is None:
            return None, None
        charge = replace(
            held, amount=cost or 0, is_open=False, is_known=cost is not None, is_at_most=is_at_most
        )
        if is_at_most or len(self._held.maps) > 1:
            self._held[key] = charge if is_at_most else None
        else:
            del self._held[key]
        return held, charge


class Ledger:
    """What each day and each run's budget has cost, open asks at their reservations."""

    def __init__(self) -> None:
        self._tracker = ChargeTracker()
        self._spent: Counter[int | str] = Counter()  # by day, and by budget
        self._overruns: dict[str, int] = {}

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            held, made = self._tracker.charges_for(entry)
            if held and made and made.amount > held.amount:
                self._overruns[made.model] = max(made.amount, self.overrun_of(made.model))
            elif isinstance(entry.event, RESEATINGS):
                self._overruns.pop(entry.event.model, None)
            for sign, charge in ((-1, held), (1, made)):
                if charge:
                    self._spent.update(
                        dict.fromkeys((charge.day, *charge.budgets), sign * charge.amount)
                    )

    def with_pending(self, entries: Iterable[Entry]) -> "Ledger":
        trial = Ledger()
        trial._tracker, trial._spent = self._tracker.trial(), self._spent.copy()
        trial._overruns = self._overruns.copy()
        trial.add(entries)
        return trial

    def overrun_of(self, model: str) -> int:
        """Its dearest cost that passed a reservation, and so showed its prices to be too low."""
        return self._overruns.get(model, 0)

    def spent_on(self, day: int) -> int:
        return self._spent[day]

    def spent_under(self, budget: RunBudget) -> int:
        return self._spent[budget.id]

    def refusal(
        self, needed: int, terms: Terms, day: int, *, is_settled: bool = False
    ) -> tuple[Paused, list[Charge]] | None:
        """If reserving this much would pass a budget: the pause, and that budget's open asks.

        `is_settled` counts as if those had cost nothing.
        """
        for reason, account, limit in _limits(terms, day) if needed else ():
            if (spent := self._spent[account]) + needed > limit:
                own = [c for c in self._tracker.open if account in (c.day, *c.budgets)]
                spent -= is_settled * sum(each.amount for each in own)
                if spent + needed > limit:
                    return Paused(reason, shortfall=Shortfall(limit, spent, needed)), own
        return None


def _limits(terms: Terms, day: int) -> Iterator[tuple[PauseReason, int | str, int]]:
    """A run's budgets come first: a debate at both limits must not be resumed the next day."""
    yield from ((PauseReason.RUN_BUDGET, each.id, each.limit) for each in terms.budgets)
    if terms.day_limit is not None:
        yield PauseReason.DAILY_BUDGET, day, terms.day_limit
