"""A run's budget and the day's. Each reservation is decided under the log's write lock."""

import math
import secrets
from collections.abc import Awaitable, Callable, Collection
from datetime import UTC, datetime

import anyio
import anyio.to_thread
from msgspec import Struct

from ...domain.content.phrasing import DAY, SECOND, usd
from ...domain.content.validation import Refused
from ...domain.engine.money import RESEATINGS, Charge, Ledger, budget_day
from ...domain.events.base import Entry, RunBudget, Terms
from ...domain.events.debate import Paused
from ...domain.formats.registry import is_debate
from ...domain.log_format import SPENDING
from ...log.clock import now
from ...log.store import Log, Transaction, is_claimed
from ...projections.read_models.history import position_at

_MOST_USD = 1e9
_POLL_S = 0.2  # how soon it is noticed that another process's ask has settled
_LONGEST_TRIAL = 180 * SECOND


class Short(Struct, frozen=True):
    """A reservation does not fit now. It may once the open asks have settled."""

    pause: Paused
    open: list[Charge]

    def is_final(self, abandoned: Collection[int]) -> bool:
        return all(each.position in abandoned for each in self.open)


class _Pending(Struct):
    """The ledger within one transaction."""

    entries: list[Entry]  # the transaction's own list, which grows
    since: float
    ledger: Ledger
    counted: int = 0
    last: Entry | None = None

    def serves(self, transaction: Transaction, terms: Terms) -> bool:
        entries = transaction.entries
        is_intact = not self.last or entries[self.counted - 1 : self.counted] == [self.last]
        reaches_back = all(each.since >= self.since for each in terms.budgets)
        return entries is self.entries and is_intact and reaches_back

    def caught_up(self) -> Ledger:
        if new := self.entries[self.counted :]:
            self.ledger.add(new)
            self.counted, self.last = len(self.entries), new[-1]
        return self.ledger


def checked_budget(usd: float | None) -> float | None:
    if usd is not None and not (math.isfinite(usd) and 0 <= usd <= _MOST_USD):
        raise Refused("The budget must be a number of dollars, from 0 to a billion.")
    return usd


class Budget:
    def __init__(self, run_usd: float | None, day_usd: float | None) -> None:
        self.run_limit, self.day_limit = _billionths(checked_budget(run_usd)), _billionths(day_usd)
        self._given: RunBudget | None = None
        self._ledger, self._from, self._position = Ledger(), math.inf, 0
        self._pending: _Pending | None = None
        self._turn = anyio.Lock()
        self._settled: anyio.Event | None = None

    def given(self, log: Log) -> RunBudget | None:
        """The one that this run was given, as the log has it."""
        if self._given is None and self.run_limit is not None:
            self._given = RunBudget(secrets.token_hex(6), log.size, self.run_limit)
        return self._given

    def terms(self, transaction: Transaction, logged: RunBudget | None = None) -> Terms:
        """`logged` is the debate's own, which holds whichever process takes it up."""
        budgets = tuple(dict.fromkeys(filter(None, (logged, self.given(transaction.log)))))
        # Also just before midnight, when the event may be stamped after it.
        today, is_sure = now() // DAY, (transaction.now() + 60 * SECOND) // DAY == now() // DAY
        return Terms(budgets=budgets, day_limit=self.day_limit, day=None if is_sure else today)

    def to_reserve(self, transaction: Transaction, model: str, ceiling: int, terms: Terms) -> int:
        """`ceiling` goes by the model's prices, which its bills may have shown to be too low."""
        if terms.day_limit is None and not terms.budgets:
            return ceiling
        return max(ceiling, self._with_pending(transaction, terms).overrun_of(model))

    def short(
        self, transaction: Transaction, needed: int, terms: Terms, *, is_settled: bool = False
    ) -> Short | None:
        if not needed or (terms.day_limit is None and not terms.budgets):
            return None
        found = self._with_pending(transaction, terms).refusal(
            needed, terms, budget_day(terms, transaction.now()), is_settled=is_settled
        )
        return Short(*found) if found else None

    async def reserve(
        self, log: Log, attempt: Callable[[Collection[int]], Awaitable[Short | None]]
    ) -> None:
        """Repeats `attempt` while it is short. It is given the open asks that will never settle."""
        if await attempt(()) is None:
            return
        async with self._turn:
            abandoned: Collection[int] = ()
            while short := await attempt(abandoned):
                abandoned = await anyio.to_thread.run_sync(_abandoned, log, short.open)
                if not short.is_final(abandoned):
                    self._settled = anyio.Event()
                    with anyio.move_on_after(_POLL_S):
                        await self._settled.wait()

    def one_settled(self) -> None:
        if self._settled:
            self._settled.set()

    def left_today(self, log: Log) -> float | None:
        if self.day_limit is None:
            return None
        return usd(max(0, self.day_limit - self._caught_up(log, Terms()).spent_on(now() // DAY)))

    def left_of(self, log: Log, logged: Collection[RunBudget]) -> float | None:
        if not logged:
            return None
        ledger = self._caught_up(log, Terms(budgets=tuple(logged)))
        return usd(sum(max(0, each.limit - ledger.spent_under(each)) for each in logged))

    def _with_pending(self, transaction: Transaction, terms: Terms) -> Ledger:
        """Kept from one ask to the next, since a commit may hold a thousand."""
        if not (self._pending and self._pending.serves(transaction, terms)):
            ledger = self._caught_up(transaction.log, terms).with_pending(())
            self._pending = _Pending(transaction.entries, self._from, ledger)
        return self._pending.caught_up()

    def _caught_up(self, log: Log, terms: Terms) -> Ledger:
        size, since = log.size, min((each.since for each in terms.budgets), default=log.size)
        if since < self._from:
            midnight = datetime.fromtimestamp(now() // DAY * DAY / SECOND - 1e-3, UTC)
            self._ledger = Ledger()
            self._from = self._position = min(since, position_at(log, midnight))
        self._ledger.add(log.entries(self._position, size, (*SPENDING, *RESEATINGS)))
        self._position = size
        return self._ledger


def _abandoned(log: Log, charges: Collection[Charge]) -> set[int]:
    """Those whose process has died. A trial of a route has no claim, only a deadline."""
    held = {
        name
        for name in {each.stream for each in charges}
        if is_debate(name) and is_claimed(log, name)
    }
    return {
        each.position
        for each in charges
        if each.stream not in held
        and (is_debate(each.stream) or abs(now() - each.at) > _LONGEST_TRIAL)
    }


def _billionths(usd: float | None) -> int | None:
    return None if usd is None else round(min(usd, _MOST_USD) * 10**9)
