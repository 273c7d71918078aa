"""Limits how many debates run at once, so that a tight budget finishes some of them."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager

import anyio
from msgspec.structs import replace

from ...domain.content.models import Model
from ...domain.content.texts import Words
from ...domain.engine.costs import CostRange, forecast_cost, total
from ...domain.engine.debate import Debate
from ...domain.engine.procedure import templates_of
from ...domain.events.base import Event
from ...domain.events.debate import Paused
from ...log.store import Transaction
from ...projections.read_models.past_costs import PastCosts
from .budget import Budget
from .follower import Follower

_POLL_S = 0.25


def forecast_costs(
    debate: Debate, priced: Mapping[str, Model], words: Words, past: PastCosts
) -> Iterator[tuple[str, CostRange]]:
    """For each call that is still to come, with its model's key."""
    templates = templates_of(debate, words)
    for call in debate.format.forecast(debate, debate.words_for_models(words)):
        if model := priced.get(key := call.question.model):
            if system := templates.system(call.question.step):
                call = replace(call, prompt_characters=call.prompt_characters + len(system))
            yield key, forecast_cost(debate, call, model, past.of(debate, call.question))


def with_rest(pause: Paused, debate: Debate, priced: Mapping[str, Model], words: Words) -> Paused:
    assert pause.shortfall
    rest = total(cost for _, cost in forecast_costs(debate, priced, words, PastCosts())).ceiling
    return replace(
        pause, shortfall=replace(pause.shortfall, rest=max(rest, pause.shortfall.needed))
    )


class Admission:
    """One debate always runs. Another joins it if what is left covers the rest of both."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._past = PastCosts()
        self._running: dict[str, Callable[[], int]] = {}  # with what each may still cost
        self._unmet = 0  # the reservation for which a debate last paused
        self._turn = anyio.Lock()
        self._left = anyio.Event()

    @contextmanager
    def leaving(self, follower: Follower) -> Generator[None]:
        try:
            yield
        finally:
            pause = follower.debate.pause
            if self._running.pop(follower.debate.id, None) and pause and pause.shortfall:
                self._unmet = pause.shortfall.needed
            self._left.set()

    async def enter(self, follower: Follower, priced: Mapping[str, Model], words: Words) -> None:
        """Returns once the debate may ask, or has been paused or stopped."""
        budget, debate = self._budget, follower.debate
        has_limit = debate.budget or (budget.run_limit, budget.day_limit) != (None, None)
        if debate.ended or not (has_limit and any(m.most_cost(1, 1) for m in priced.values())):
            return

        def rest() -> int:
            costs = [c for _, c in forecast_costs(follower.debate, priced, words, self._past)]
            # Its last attempt needs its whole reservation, whatever it then costs.
            return total(costs).cautious + max((c.ceiling - c.cautious for c in costs), default=0)

        def decide(latest: Debate, transaction: Transaction) -> Iterator[tuple[Event, None]]:
            terms, needed = budget.terms(transaction, latest.budget), self._unmet
            if latest.pause or latest.ended:
                return
            if others := tuple(self._running.values()):
                self._past.catch_up(transaction.log)
                needed = rest() + sum(each() for each in others)
            elif latest.attempt_states:
                needed = 0  # it is begun, so whatever it can still ask brings it nearer its end
            if not (short := budget.short(transaction, needed, terms, is_settled=True)):
                self._running[latest.id] = _cached(follower, rest)
            elif not others:
                yield with_rest(short.pause, latest, priced, words), None

        async with self._turn:
            if not (self._running or self._unmet):
                self._running[debate.id] = _cached(follower, rest)
            while debate.id not in self._running:
                self._left = anyio.Event()
                await follower.append_within(decide)
                if debate.id in self._running or follower.debate.pause or follower.debate.ended:
                    return
                with anyio.move_on_after(_POLL_S):
                    await self._left.wait()


def _cached(follower: Follower, rest: Callable[[], int]) -> Callable[[], int]:
    """Computes `rest` once for each state of the debate, since every waiting debate calls it."""
    known: dict[int, int] = {}

    def cached() -> int:
        if (version := follower.debate.version) not in known:
            known[version] = rest()
        return known[version]

    return cached
