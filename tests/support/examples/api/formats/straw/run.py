"""Runs one straw poll."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from ....domain.content.models import Model
from ....domain.content.validation import checked, checked_name
from ....domain.formats.straw.events import StrawStarted
from ...home import Home
from ...operations.running.estimating import CostEstimate, estimate_plan
from ...operations.running.launching import Launch
from ...operations.running.starting import Starter, choose_models
from ...runner.progress import Run, Watch
from ...runner.runner import Runner, run_blocking


class Plan(Struct, frozen=True):
    question: str
    models: dict[str, Model]

    def cautions(self) -> Sequence[str]:
        return ()


def run_straw(
    home: Home,
    question: str,
    *,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    async def work(runner: Runner) -> Run:
        return await _plan(runner, question).run_alone(runner, checked_name(by))

    return run_blocking(home, watch, work, budget_usd)


def estimate_straw(home: Home, question: str, *, watch: Watch | None = None) -> CostEstimate:
    return estimate_plan(home, watch, lambda runner: _plan(runner, question))


def _plan(runner: Runner, question: str) -> Launch[Plan]:
    models = choose_models(runner.settings, None, list(runner.settings.models), runner.tell)
    plan = Plan(checked("The question", question, 300, required=True), models)
    return Launch("straw", [plan], _start)


def _start(starter: Starter, plans: Sequence[Plan], runner: Runner) -> Iterator[str]:
    for plan in plans:
        draft = runner.drafts.new()
        shared = starter.fields(draft, plan.models, {})
        started = StrawStarted(**shared, title=draft.add(plan.question), language="en")
        yield starter.start(started, draft)
