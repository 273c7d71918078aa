"""Dry runs: the calls that a command would make, and their likely cost."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec import Struct

from ....domain.content.abridged import Abridged
from ....domain.content.models import Model
from ....domain.content.phrasing import usd
from ....domain.content.texts import Words
from ....domain.engine.costs import CostRange, total
from ....domain.engine.debate import Debate
from ....domain.events.base import RunBudget, Status
from ....domain.formats.registry import fold
from ....projections.ratings.margins import Margins
from ....projections.read_models.history import load
from ....projections.read_models.past_costs import PastCosts
from ...home import Home
from ...runner.admission import forecast_costs
from ...runner.budget import Budget
from ...runner.progress import Watch
from ...runner.runner import Runner, run_dry
from ...runner.token_limits import token_limit_of
from .later_helpers import joining
from .launching import Launch, checked_batch_name
from .resuming import due_debates, excused_in, refuse_if_stopped, seats_on_resuming
from .roster import trial_cost, trial_token_limit
from .starting import Starter, take_transitions

_model = attrgetter("model")


class ModelEstimate(Struct, frozen=True):
    model: str
    calls: int
    estimated_cost_usd: float
    low_cost_usd: float
    high_cost_usd: float
    ceiling_usd: float


class CostEstimate(Abridged, frozen=True, kw_only=True):
    """It counts the most calls that could be made with no retry and no second request."""

    debates: int
    calls: int
    estimated_cost_usd: float
    low_cost_usd: float  # the likely range
    high_cost_usd: float
    ceiling_usd: float  # if every call reached its token limit
    largest_call_usd: float  # a budget with less than this left cannot make that call
    calls_with_history: int  # whose likely cost is by this home's own answers
    daily_budget_left_usd: float | None
    logged_budget_left_usd: float | None = None  # of those that the debates have already
    models: list[ModelEstimate]
    margins: Margins | None = None  # for a tournament: how wide its batch's intervals will be


def estimate_resume(
    home: Home,
    debate_id: str | None = None,
    *,
    batch: str | None = None,
    without: Sequence[str] = (),
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `resume`, or with no id of `resume_all`."""
    ids = due_debates(home, batch) if debate_id is None else [debate_id]
    excused = excused_in(home, ids, without)
    if debate_id is not None:
        refuse_if_stopped(load(home.log, debate_id).debate)

    async def work(runner: Runner) -> CostEstimate:
        tally = _Tally(runner)
        for debate in (load(home.log, each).debate for each in ids):
            if debate.status is not Status.STOPPED:
                seated, moved = seats_on_resuming(runner, debate, excused)
                priced = await runner.price(seated | moved, token_limit_of(debate))
                tally.add(debate, priced, cache(home.log.words))
        return tally.estimate()

    return run_dry(home, watch, work)


def estimate_checks(home: Home, models: Sequence[str] | None = None) -> CostEstimate:
    """The dry run of `check_models`."""
    settings = home.settings()

    async def work(runner: Runner) -> CostEstimate:
        tally, token_limit = _Tally(runner), trial_token_limit(home)
        priced = await runner.price(settings.seat(models or settings.models), token_limit)
        for key, model in priced.items():
            tally.call(key, trial_cost(model, token_limit))
        return tally.estimate()

    return run_dry(home, None, work)


async def estimate_launch(
    runner: Runner, launch: Launch[Any], batch: str | None = None
) -> CostEstimate:
    token_limit = launch.token_limit(runner.home)
    tally, priced = _Tally(runner), await runner.price(launch.models, token_limit)
    with runner.home.log.dry_run() as transaction:
        starter = Starter(
            transaction, runner.drafts, launch.format, "operator", None, launch.method
        )
        words = cache(transaction.words)
        if batch is not None or launch.terms:
            starter.plan_batch(checked_batch_name(batch), len(launch.plans), launch.terms)
        for _ in launch.start(starter, launch.plans, runner):
            tally.add(
                take_transitions(transaction, fold(transaction.entries[-1:]), runner.drafts),
                priced,
                words,
            )
    return tally.estimate()


def estimate_plan(
    home: Home, watch: Watch | None, plan: Callable[[Runner], Launch[Any]], batch: str | None = None
) -> CostEstimate:
    return run_dry(home, watch, lambda runner: estimate_launch(runner, plan(runner), batch))


def estimate_helpers(
    home: Home, debate: Debate, seated: Mapping[str, Model], role: str, watch: Watch | None
) -> CostEstimate:
    async def work(runner: Runner) -> CostEstimate:
        tally, events = _Tally(runner), list(joining(runner, debate, seated, role, "operator"))
        with home.log.dry_run() as transaction:
            joined = fold([transaction.append(debate.id, *each) for each in events], debate)
            tally.add(joined, await runner.price(seated, token_limit_of(debate)), transaction.words)
        return tally.estimate()

    return run_dry(home, watch, work)


async def estimate_debates(
    runner: Runner, debates: Sequence[tuple[Debate, Mapping[str, Model]]]
) -> CostEstimate:
    """What each has still to ask of those models."""
    tally, words = _Tally(runner), cache(runner.home.log.words)
    for debate, models in debates:
        tally.add(debate, await runner.price(models, token_limit_of(debate)), words)
    return tally.estimate()


def total_estimate(home: Home, estimates: Sequence[CostEstimate]) -> CostEstimate:
    parts = sorted((part for each in estimates for part in each.models), key=_model)
    budget = Budget(None, home.settings().limits.day_limit_usd)
    return CostEstimate(
        **_sums(parts),
        debates=sum(each.debates for each in estimates),
        largest_call_usd=max((each.largest_call_usd for each in estimates), default=0),
        calls_with_history=sum(each.calls_with_history for each in estimates),
        daily_budget_left_usd=budget.left_today(home.log),
        models=[ModelEstimate(key, **_sums(list(own))) for key, own in groupby(parts, key=_model)],
    )


def _sums(parts: Sequence[ModelEstimate]) -> dict[str, Any]:
    names = ModelEstimate.__struct_fields__[1:]
    return {name: round(sum(getattr(each, name) for each in parts), 9) for name in names}


class _Tally:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._debates = self._largest = self._known = 0
        self._calls: Counter[str] = Counter()
        self._costs: dict[str, CostRange] = {}
        self._budgets: set[RunBudget] = set()
        self._past = PastCosts()
        self._past.catch_up(runner.home.log)

    def add(self, debate: Debate, priced: Mapping[str, Model], words: Words) -> None:
        self._debates += 1
        if debate.budget:
            self._budgets.add(debate.budget)
        for key, cost in forecast_costs(debate, priced, words, self._past):
            self.call(key, cost)

    def call(self, key: str, cost: CostRange) -> None:
        self._calls[key] += 1
        self._costs[key] = total([self._costs.get(key, CostRange()), cost])
        self._largest, self._known = max(self._largest, cost.ceiling), self._known + cost.known

    def estimate(self) -> CostEstimate:
        models = [
            ModelEstimate(key, self._calls[key], *map(usd, (c.likely, c.low, c.high, c.ceiling)))
            for key, c in self._costs.items()
        ]
        return CostEstimate(
            **_sums(models),
            debates=self._debates,
            largest_call_usd=usd(self._largest),
            calls_with_history=self._known,
            daily_budget_left_usd=self._runner.budget.left_today(self._runner.home.log),
            logged_budget_left_usd=self._runner.budget.left_of(
                self._runner.home.log, self._budgets
            ),
            models=models,
        )
