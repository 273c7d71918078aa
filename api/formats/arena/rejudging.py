"""Has finished debates judged again: by other judges, on clipped speeches, or by the debaters."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import cast, get_args

from msgspec import Struct

from ....domain.content.models import Model
from ....domain.content.phrasing import counted
from ....domain.content.texts import ERASED, Draft
from ....domain.content.validation import Refused, checked_name
from ....domain.engine.methods import source_of
from ....domain.engine.procedure import has_work
from ....domain.engine.seats import model_in
from ....domain.events.base import Event, Status
from ....domain.formats.arena.events import RejudgingOpened, Variant
from ....domain.formats.arena.state import ArenaDebate, is_whole
from ....domain.formats.registry import fold
from ....domain.judging.judges import JUDGE, judges_of, later_judges_of
from ....log.store import Transaction
from ....projections.formats.arena.experiments import Experiments, experiments_in
from ....projections.formats.arena.history import ArenaHistory
from ....projections.read_models.batches import find_batch
from ....projections.read_models.history import Moment
from ....projections.visibility.erasures import refuse_while_erasing
from ...home import Home
from ...operations.reading.selection import select
from ...operations.running.estimating import CostEstimate, estimate_debates
from ...operations.running.later_helpers import choose_later_judges, joining
from ...operations.running.launching import debate_in, new_budget
from ...operations.running.starting import refuse_tools
from ...runner.progress import Notice, Run, Watch
from ...runner.runner import (
    AT_ONCE,
    Runner,
    run_blocking,
    run_dry,
    run_many,
)
from ...runner.token_limits import token_limit_of


class _Rejudging(Struct, frozen=True):
    debate: ArenaDebate
    joining: Mapping[str, Model]  # they read the whole transcript, as any later judge does
    variant: Variant | None
    judges: Sequence[str]  # of the variant


_Plan = Callable[[Runner], list[_Rejudging]]


def rejudge(
    home: Home,
    debate_id: str,
    *,
    judges: Sequence[str] | None = None,
    variant: Variant | None = None,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Has a finished debate judged again. Its verdict and the leaderboard stand.

    With no `variant`, other judges read it, and their ballots feed the report. With `clipped`,
    its own judges read the speeches cut to equal length. With `debaters`, those two judge it.
    """
    return _run(home, _one(debate_id, judges, variant), 1, budget_usd, by, watch)[0]


def estimate_rejudging(
    home: Home,
    debate_id: str,
    *,
    judges: Sequence[str] | None = None,
    variant: Variant | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `rejudge`."""
    return _estimate(home, _one(debate_id, judges, variant), watch)


def rejudge_batch(
    home: Home,
    batch: str,
    *,
    judges: Sequence[str] | None = None,
    variant: Variant | None = None,
    at_once: int = AT_ONCE,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """Does `rejudge` for each finished debate of a batch. No judge is asked the same twice."""
    return _run(home, _every(batch, judges, variant), at_once, budget_usd, by, watch)


def estimate_batch_rejudging(
    home: Home,
    batch: str,
    *,
    judges: Sequence[str] | None = None,
    variant: Variant | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `rejudge_batch`."""
    return _estimate(home, _every(batch, judges, variant), watch)


def arena_experiments(
    home: Home, *, batch: str | None = None, at: Moment | None = None
) -> Experiments:
    """How the ballots of `rejudge`'s two variants differ from the ordinary ones."""
    return experiments_in(select(home, "arena", batch=batch, at=at))


def _checked(variant: str | None, judges: Sequence[str] | None) -> Variant | None:
    if variant not in (None, *get_args(Variant)):
        raise Refused(f"There is no variant {variant!r}. Choose clipped or debaters.")
    if variant == "debaters" and judges is not None:
        raise Refused("In that variant the debaters are the judges. Remove --judges.")
    return cast(Variant | None, variant)


def _one(debate_id: str, judges: Sequence[str] | None, variant: str | None) -> _Plan:
    def plan(runner: Runner) -> list[_Rejudging]:
        home, kind = runner.home, _checked(variant, judges)
        debate = debate_in(home, debate_id, "arena")
        if kind is None:
            judged = ArenaHistory(home.log).draws.judged
            return [_Rejudging(debate, choose_later_judges(home, debate, judges, judged), None, ())]
        named = _usual(debate, kind) if judges is None else list(runner.settings.seat(judges))
        return [_experiment(home, debate, kind, named)]

    return plan


def _every(batch: str, judges: Sequence[str] | None, variant: str | None) -> _Plan:
    def plan(runner: Runner) -> list[_Rejudging]:
        home, kind = runner.home, _checked(variant, judges)
        found = find_batch(home.log, batch)
        named = None if judges is None else list(runner.settings.seat(judges))
        debates = [debate_in(home, each, "arena") for each in found.debates]
        ready = [d for d in debates if d.status is Status.FINISHED and is_whole(d) and not d.hidden]
        if left_out := len(debates) - len(ready):
            passed = counted(left_out, "debate")
            runner.tell(Notice(f"Leaving out {passed}: hidden, or with no whole transcript."))
        if busy := next(filter(has_work, ready), None):
            raise Refused(f"{busy.id} has a step due. First run `resume --batch {found.id}`.")
        made = _experiments(home, ready, kind, named) if kind else _plain(home, ready, named)
        if not (plans := list(made)):
            if kind is None and named is None and ready:
                raise Refused(f"{found.id} was judged again already. Name more with --judges.")
            raise Refused(f"{found.id} has no finished debate that those judges have yet to read.")
        return plans

    return plan


def _plain(
    home: Home, debates: Sequence[ArenaDebate], named: Sequence[str] | None
) -> Iterator[_Rejudging]:
    """A named judge sits out where it has a seat. Both debates of a pairing get the same draw.

    Judges are drawn for a debate once, so giving the command again pays only for what it lacks.
    """
    judged: Counter[str] = ArenaHistory(home.log).draws.judged
    drawn: dict[object, dict[str, Model]] = {}
    for debate in debates:
        if named is None:
            if later_judges_of(debate):
                continue
            pairing = (
                debate.state.started.topic,
                frozenset(debate.started.seats),
                *sorted(debate.seats),
            )
            if pairing not in drawn:
                drawn[pairing] = choose_later_judges(home, debate, None, judged)
            judged.update(list(seated := drawn[pairing]))
            yield _Rejudging(debate, seated, None, ())
        elif free := [key for key in named if key not in debate.seats]:
            yield _Rejudging(debate, choose_later_judges(home, debate, free, judged), None, ())


def _experiments(
    home: Home, debates: Sequence[ArenaDebate], variant: Variant, named: Sequence[str] | None
) -> Iterator[_Rejudging]:
    for debate in debates:
        able = [key for key in named or () if key not in debate.started.seats]
        wanted = _usual(debate, variant) if named is None else able
        if left := [key for key in wanted if (variant, key) not in debate.state.rejudgings]:
            yield _experiment(home, debate, variant, left)


def _usual(debate: ArenaDebate, variant: Variant) -> list[str]:
    keys = debate.started.seats if variant == "debaters" else judges_of(debate)
    return [key for key in keys if key not in debate.excused]


def _experiment(
    home: Home, debate: ArenaDebate, variant: Variant, judges: Sequence[str]
) -> _Rejudging:
    new = [key for key in judges if key not in debate.seats]
    seated = choose_later_judges(home, debate, new, {}) if new else {}
    return _Rejudging(debate, seated, variant, judges)


def _open(transaction: Transaction, runner: Runner, plan: _Rejudging, by: str) -> ArenaDebate:
    """Logs it, and returns the debate as it then stands."""
    known = plan.debate
    debate = fold(transaction.stream(known.id, known.version), known)
    refuse_while_erasing(transaction.log, debate.id)

    def log(events: Sequence[tuple[Event, Draft]]) -> ArenaDebate:
        return fold([transaction.append(debate.id, *each) for each in events], debate)

    is_busy, debate = has_work(debate), log(list(joining(runner, debate, plan.joining, JUDGE, by)))
    if plan.variant:
        draft = runner.drafts.new()
        opened = RejudgingOpened(variant=plan.variant, judges=tuple(plan.judges), by=draft.add(by))
        debate.format.allow(debate, opened, transaction.words)
        if is_busy:
            raise Refused(f"{debate.id} has a step due. Resume it first.")
        debate = log([(opened, draft)])
    return log(list(new_budget(runner, debate, by)))


def _models(home: Home, plan: _Rejudging) -> dict[str, Model]:
    """A model with a seat in the debate is asked as it was then."""
    seats, found = plan.debate.seats, dict(plan.joining)
    for key in (each for each in plan.judges if each in seats):
        if home.log.words(seats[key].settings) == ERASED:
            raise Refused(
                f"The settings of {key} in {plan.debate.id} were erased, so it cannot be asked."
            )
        found[key] = model_in(seats[key].settings, home.log.words)
    if source_of(plan.debate.started.method, home.log.words).has_system_prompt:
        refuse_tools(found)
    return found


def _run(
    home: Home, plan: _Plan, at_once: int, budget_usd: float | None, by: str, watch: Watch | None
) -> list[Run]:
    by = checked_name(by)

    async def work(runner: Runner) -> list[Run]:
        plans = plan(runner)

        def open_all(transaction: Transaction) -> list[str]:
            return [_open(transaction, runner, each, by).id for each in plans]

        with home.log.dry_run() as transaction:  # refuses before any slow set-up
            open_all(transaction)
        models = {each.debate.id: _models(home, each) for each in plans}
        for panel in dict.fromkeys(tuple(own.items()) for own in models.values()):
            await runner.prepare(dict(panel), token_limit_of(plans[0].debate))

        async def run_one(debate_id: str) -> Run:
            runner.claim(debate_id)
            return await runner.drive(runner.follow(debate_id), models[debate_id])

        if len(plans) == 1:
            runner.claim(plans[0].debate.id)
            (debate_id,) = await runner.commit(open_all)
            return [await runner.drive(runner.follow(debate_id), models[debate_id])]
        # In one commit, so that `resume` finishes them, and none can be dropped on seeing others.
        opened = await runner.commit(open_all)
        return await run_many(runner, opened, run_one, at_once, waits_for_others=True)

    return run_blocking(home, watch, work, budget_usd)


def _estimate(home: Home, plan: _Plan, watch: Watch | None) -> CostEstimate:
    async def work(runner: Runner) -> CostEstimate:
        plans = plan(runner)
        with home.log.dry_run() as transaction:
            opened = [_open(transaction, runner, each, "operator") for each in plans]
        return await estimate_debates(
            runner, [(d, _models(home, each)) for d, each in zip(opened, plans, strict=True)]
        )

    return run_dry(home, watch, work)
