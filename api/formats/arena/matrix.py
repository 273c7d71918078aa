"""Runs a tournament, or adds to one: every pairing, or those that narrow the ranking most."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ....domain.content import limits
from ....domain.content.phrasing import counted
from ....domain.content.validation import Refused, checked_name
from ....domain.events.base import Status
from ....projections.formats.arena.history import ArenaHistory
from ....projections.formats.arena.summary import summary_in
from ....projections.ratings.margins import PlannedDebate, expected_margins
from ....projections.ratings.results import Ballot
from ....projections.read_models.batches import Batch, find_batch
from ...home import Home
from ...operations.methods import MethodName, method_for_run
from ...operations.reading.selection import select
from ...operations.running.estimating import CostEstimate, estimate_launch, total_estimate
from ...operations.running.launching import Launch
from ...operations.running.starting import BatchTerms, checked_hypothesis
from ...runner.progress import Notice, Run, Watch
from ...runner.runner import AT_ONCE, Runner, run_blocking, run_dry
from .design import MOST_CELLS, Design, Topics, cell_of, design_of, method_of, starts_of, topics_in
from .run import ArenaPlan, plan_debates, start_debates


class _Request(Struct, frozen=True):
    """As the caller gave it."""

    topics: Topics
    models: Sequence[str]
    judges: Sequence[str] | None
    length_percent: int | None
    self_judging: bool
    batch: str | None
    repeats: int | None
    method: MethodName | None
    hypothesis: str | None
    measure: str | None
    extend: str | None
    pick: int | None


def run_matrix(
    home: Home,
    topics: Topics = (),
    models: Sequence[str] = (),
    *,
    judges: Sequence[str] | None = None,
    length_percent: int | None = None,
    self_judging: bool = False,
    batch: str | None = None,
    repeats: int | None = None,
    method: MethodName | None = None,
    hypothesis: str | None = None,
    measure: str | None = None,
    extend: str | None = None,
    pick: int | None = None,
    at_once: int = AT_ONCE,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """Runs every model against every other, on both sides of each topic, as one batch.

    A topic is a resolution, a shipped key, or the `Path` of a file of them. `hypothesis` and
    `measure` register a plan. `extend` names a batch, which gains the debates that it lacks with
    these further models, topics or repeats. `pick` runs only so many of the debates, in rounds,
    choosing those that narrow the ranking most.
    """
    by = checked_name(by)
    how = judges, length_percent, self_judging, batch, repeats, method, hypothesis, measure
    request = _Request(topics, models, *how, extend, pick)

    async def work(runner: Runner) -> list[Run]:
        design, terms = _designed(runner, request)
        if pick is not None:
            return await _in_rounds(runner, design, terms, pick, batch, at_once, by)
        if not (launch := _launch(runner, design, terms, None)).plans:
            return []
        return await launch.run_as_batch(runner, batch, at_once, by, _sides)

    return run_blocking(home, watch, work, budget_usd)


def estimate_matrix(
    home: Home,
    topics: Topics = (),
    models: Sequence[str] = (),
    *,
    judges: Sequence[str] | None = None,
    length_percent: int | None = None,
    self_judging: bool = False,
    batch: str | None = None,
    repeats: int | None = None,
    method: MethodName | None = None,
    hypothesis: str | None = None,
    measure: str | None = None,
    extend: str | None = None,
    pick: int | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `run_matrix`: its calls, their cost, and how wide its intervals will be."""
    how = judges, length_percent, self_judging, batch, repeats, method, hypothesis, measure
    request = _Request(topics, models, *how, extend, pick)

    async def work(runner: Runner) -> CostEstimate:
        design, terms = _designed(runner, request)
        launch = _launch(runner, design, terms, pick)
        cost = (
            await estimate_launch(runner, launch, batch)
            if launch.plans
            else total_estimate(home, [])
        )
        history = ArenaHistory(home.log)
        debates = [
            PlannedDebate(*cell_of(each)[1:], each.topic, len(each.helpers))
            for each in starts_of(home, terms.extends)
        ] + [
            PlannedDebate(*_sides(plan), history.topic_of(plan.resolution), len(plan.judges))
            for plan in launch.plans
        ]
        return replace(cost, margins=expected_margins(debates))

    return run_dry(home, watch, work)


def _sides(plan: ArenaPlan) -> tuple[str, str]:
    affirmative, negative = plan.debaters
    return affirmative, negative


def _designed(runner: Runner, request: _Request) -> tuple[Design, BatchTerms]:
    home, pick = runner.home, request.pick
    if request.repeats is not None and request.repeats < 1:
        raise Refused("--repeats must be at least 1.")
    if pick is not None and (pick % 2 or not 0 < pick <= limits.DEBATES_IN_BATCH):
        raise Refused(
            f"--pick takes an even number from 2 to {limits.DEBATES_IN_BATCH:,}, "
            "since each pairing is debated on both sides."
        )
    extends = None if request.extend is None else find_batch(home.log, request.extend)
    topics, models = (
        topics_in(home, request.topics, runner.tell),
        runner.settings.seat(request.models),
    )
    if extends:
        design = _extended(runner, extends, request, topics, list(models))
    else:
        if not topics:
            raise Refused("A tournament needs a topic. Give --topic, or a file with --topics.")
        if len(models) < 2:
            raise Refused("A tournament has two or more models. Name them with --models.")
        design = Design(
            topics=topics,
            models=list(models),
            repeats=request.repeats or 1,
            judges=request.judges,
            length_percent=100 if request.length_percent is None else request.length_percent,
            self_judging=request.self_judging,
            method=method_for_run(home, "arena", request.method),
        )
    return design, BatchTerms(
        hypothesis=checked_hypothesis("arena", request.hypothesis, request.measure),
        repeats=design.repeats,
        picked=pick is not None,
        extends=extends,
    )


def _extended(
    runner: Runner, batch: Batch, request: _Request, topics: dict[str, str], models: list[str]
) -> Design:
    if request.hypothesis is not None or request.measure is not None:
        raise Refused(f"A plan comes before a batch's first ask, so {batch.id} can take none now.")
    kept = {
        "batch": request.batch,
        "judges": request.judges,
        "length": request.length_percent,
        "method": request.method,
        "self-judging": request.self_judging or None,
    }
    if option := next((name for name, value in kept.items() if value is not None), None):
        raise Refused(
            f"An extension keeps the name, method, lengths and judges of {batch.id}. "
            f"Remove --{option}, or start another batch."
        )
    design = design_of(runner.home, batch, runner.tell)
    if (repeats := request.repeats or design.repeats) < design.repeats:
        raise Refused(
            f"{batch.id} has {counted(design.repeats, 'repeat')}, and can only gain more."
        )
    extended = replace(
        design,
        topics=topics | dict(design.topics),
        models=list(dict.fromkeys([*design.models, *models])),
        repeats=repeats,
    )
    # Adding to a picked batch must not also run, unasked, all that picking saved.
    if request.pick is None and extended != design:
        unpicked = design.lacking(starts_of(runner.home, batch), MOST_CELLS).total()
        if unpicked:
            raise Refused(
                f"{batch.id} was picked, and lacks {counted(unpicked, 'debate')} of its own "
                "tournament. Add --pick N, or first run those with "
                f"`--extend {batch.id}` alone."
            )
    return extended


def _launch(
    runner: Runner, design: Design, terms: BatchTerms, pick: int | None
) -> Launch[ArenaPlan]:
    started = starts_of(runner.home, terms.extends)
    if pick is None:
        matchups = design.every(started)
    else:
        matchups = design.picked(started, _ballots(runner.home, terms.extends), pick)
    if terms.extends and not matchups:
        runner.tell(Notice(f"{terms.extends.id} lacks no debate."))
    plans = plan_debates(
        runner,
        matchups,
        design.judges,
        design.length_percent,
        self_judging=design.self_judging,
        usual_judges=design.usual_judges,
    )
    return Launch("arena", plans, start_debates, design.method, terms)


def _ballots(home: Home, batch: Batch | None) -> list[Ballot]:
    """The batch's own, by roster key."""
    rows = select(home, "arena", batch=batch.id).rows if batch else []
    finished = (summary_in(row) for row in rows if row.status is Status.FINISHED and row.counts)
    return [ballot for each in finished for ballot in each.ballots()]


async def _in_rounds(
    runner: Runner,
    design: Design,
    terms: BatchTerms,
    debates: int,
    name: str | None,
    at_once: int,
    by: str,
) -> list[Run]:
    """A round has about one pairing for each model, and is picked from all the rounds before it."""
    runs, size = list[Run](), 2 * -(-len(design.models) // 2)
    # What would stop a later round, such as a missing key or judge, is refused before the first.
    if not (whole := _launch(runner, design, terms, debates)).plans:
        return []
    await runner.price(
        whole.models | runner.settings.seat(design.models), whole.token_limit(runner.home)
    )
    if terms.hypothesis:
        terms = replace(terms, hypothesis=replace(terms.hypothesis, debates=len(whole.plans)))
    while left := debates - len(runs):
        if not (launch := _launch(runner, design, terms, min(size, left))).plans:
            break
        runs = await launch.run_as_batch(runner, name, at_once, by)
        batch = find_batch(runner.home.log, runs[0].batch or "")
        # Another method may be adopted meanwhile, and the batch keeps its own.
        design = replace(design, method=method_of(runner.home, batch))
        terms = replace(terms, extends=batch, hypothesis=None)
        is_over = all(run.status in (Status.FINISHED, Status.FAILED) for run in runs)
        if not is_over and (left := debates - len(runs)):
            again = f"arena matrix --extend {batch.id} --pick {left}"
            runner.tell(Notice(f"A round was cut short. Once it is over, go on with `{again}`."))
            break
    return runs
