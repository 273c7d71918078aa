"""Runs one solutions debate, or a batch of them."""

from collections.abc import Sequence

from ...domain import limits
from ...domain.solutions.issue import Issue
from ...domain.typed import checked, checked_name
from ...log.log import Transaction
from ...projections.words import counted, listed
from ..home import Home
from ..runner.blocking import run_blocking
from ..runner.many import AT_ONCE, run_many
from ..runner.progress import Notice, Run, Watch
from ..runner.runner import Runner
from .solutions_plans import Issues, Plan, cautions, models_of, plan_all, start
from .starting import Starter


def run_solutions(
    home: Home,
    issue: Issue,
    *,
    models: Sequence[str] | None = None,
    budget_usd: float | None = None,
    from_stranger: bool = False,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Runs until the debate ends or pauses. `models` are keys of the roster."""
    by = checked_name(by)

    async def work(runner: Runner) -> Run:
        return await run_plan(runner, plan_all(runner, issue, models, from_stranger)[0], by)

    return run_blocking(home, watch, work, budget_usd)


async def run_plan(runner: Runner, plan: Plan, by: str) -> Run:
    await _prepare(runner, [plan])

    def begin(transaction: Transaction) -> str:
        debate_id = start(Starter(transaction, runner.drafts, "solutions", by), plan, runner)
        runner.claim(debate_id)  # before any other process can see it
        return debate_id

    debate_id = await runner.commit(begin)
    runner.tell(Notice(f"Started {debate_id} with {listed(list(plan.authors))}."))
    return await runner.drive(runner.follow(debate_id), plan.models)


def run_batch(
    home: Home,
    issues: Issues,
    *,
    name: str | None = None,
    models: Sequence[str] | None = None,
    at_once: int = AT_ONCE,
    budget_usd: float | None = None,
    from_stranger: bool = False,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """One debate for each issue, or each row of a CSV or JSON Lines file, all logged first."""
    by = checked_name(by)
    if name is not None:
        name = checked("The batch's name", name, limits.NAME_CHARACTERS, required=True)

    async def work(runner: Runner) -> list[Run]:
        plans = plan_all(runner, issues, models, from_stranger)
        await _prepare(runner, plans)

        def begin(transaction: Transaction) -> tuple[str, dict[str, Plan]]:
            starter = Starter(transaction, runner.drafts, "solutions", by)
            batch_id = starter.plan_batch(name, len(plans))
            return batch_id, {start(starter, plan, runner): plan for plan in plans}

        batch_id, planned = await runner.commit(begin)
        runner.tell(Notice(f"Planned {batch_id}, of {counted(len(plans), 'debate')}."))

        async def run_one(debate_id: str) -> Run:
            runner.claim(debate_id)
            return await runner.drive(runner.follow(debate_id), planned[debate_id].models)

        return await run_many(runner, list(planned), run_one, at_once, waits_for_others=True)

    return run_blocking(home, watch, work, budget_usd)


async def _prepare(runner: Runner, plans: Sequence[Plan]) -> None:
    await runner.prepare(models_of(plans))
    for caution in dict.fromkeys(each for plan in plans for each in cautions(plan)):
        runner.tell(Notice(caution))
