"""Logs planned debates and runs them, in any format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from ....domain.content import limits
from ....domain.content.models import Model
from ....domain.content.phrasing import counted, listed
from ....domain.content.texts import Draft
from ....domain.content.validation import Refused, checked
from ....domain.engine.debate import Debate
from ....domain.engine.methods import MethodSource
from ....domain.events.base import Event
from ....domain.events.debate import BudgetSet
from ....log.store import Transaction
from ....projections.read_models.history import load
from ...home import Home
from ...runner.progress import Notice, Planned, Run
from ...runner.runner import Runner, run_many
from ...runner.token_limits import token_limit_in_force
from .starting import BatchTerms, Starter


class Plan(Protocol):
    @property
    def models(self) -> dict[str, Model]: ...

    def cautions(self) -> Iterable[str]: ...


P = TypeVar("P", bound=Plan)


class Launch(Struct, Generic[P], frozen=True):
    format: str
    plans: Sequence[P]
    # Yields each id once it is logged.
    start: Callable[[Starter, Sequence[P], Runner], Iterator[str]]
    method: MethodSource | None = None  # for this run alone
    terms: BatchTerms | None = None

    @property
    def models(self) -> dict[str, Model]:
        return {key: model for plan in self.plans for key, model in plan.models.items()}

    def token_limit(self, home: Home) -> int | None:
        return token_limit_in_force(home, self.format, self.method)

    def starter(self, transaction: Transaction, runner: Runner, by: str) -> Starter:
        return Starter(transaction, runner.drafts, self.format, by, runner.budget, self.method)

    async def run_alone(self, runner: Runner, by: str) -> Run:
        await self._prepare(runner)

        def begin(transaction: Transaction) -> str:
            (debate_id,) = self.start(self.starter(transaction, runner, by), self.plans, runner)
            runner.claim(debate_id)  # before any other process can see it
            return debate_id

        debate_id = await runner.commit(begin)
        follower = runner.follow(debate_id)
        seated = listed(list(follower.debate.started.seats))
        runner.tell(Notice(f"Started {debate_id}{f' with {seated}' if seated else ''}."))
        return await runner.drive(follower, self.models)

    async def run_as_batch(
        self,
        runner: Runner,
        name: str | None,
        at_once: int,
        by: str,
        cell_of: Callable[[P], tuple[str, str]] | None = None,
    ) -> list[Run]:
        name = checked_batch_name(name)
        await self._prepare(runner)

        def begin(transaction: Transaction) -> tuple[str, dict[str, P]]:
            starter = self.starter(transaction, runner, by)
            batch_id = starter.plan_batch(name, len(self.plans), self.terms)
            return batch_id, dict(
                zip(self.start(starter, self.plans, runner), self.plans, strict=True)
            )

        batch_id, planned = await runner.commit(begin)
        is_more = self.terms and self.terms.extends
        did = f"Extended {batch_id} by" if is_more else f"Planned {batch_id}, of"
        runner.tell(Notice(f"{did} {counted(len(planned), 'debate')}."))
        if cell_of:
            runner.tell(Planned({debate_id: cell_of(plan) for debate_id, plan in planned.items()}))

        async def run_one(debate_id: str) -> Run:
            runner.claim(debate_id)
            return await runner.drive(runner.follow(debate_id), planned[debate_id].models)

        return await run_many(runner, list(planned), run_one, at_once, waits_for_others=True)

    async def _prepare(self, runner: Runner) -> None:
        await runner.prepare(self.models, self.token_limit(runner.home))
        for caution in dict.fromkeys(each for plan in self.plans for each in plan.cautions()):
            runner.tell(Notice(caution))


def checked_batch_name(name: str | None) -> str | None:
    return (
        None
        if name is None
        else checked("The batch's name", name, limits.NAME_CHARACTERS, required=True)
    )


def new_budget(runner: Runner, debate: Debate, by: str) -> Iterator[tuple[Event, Draft]]:
    """With none given, the debate keeps the one that it has."""
    if (budget := runner.budget.given(runner.home.log)) and budget != debate.budget:
        draft = runner.drafts.new()
        yield BudgetSet(budget, draft.add(by)), draft


def debate_in(home: Home, debate_id: str, format_name: str) -> Debate:
    debate = load(home.log, debate_id).debate
    if debate.started.format != format_name:
        raise Refused(f"{debate.id} is not in the {format_name} format.")
    return debate
