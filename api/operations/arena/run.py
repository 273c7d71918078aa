"""Runs one arena debate, a matrix of them, or more judges on one that is over."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from ....domain.arena.events import JUDGE
from ....domain.arena.judges import draw_judges
from ....domain.debate import Debate
from ....domain.errors import Refused
from ....domain.models import Model
from ....domain.roster import may_hear_strangers, model_in
from ....domain.texts import ERASED
from ....domain.typed import checked_name
from ....projections.arena.history import ArenaHistory
from ...home import Home
from ...runner.blocking import run_blocking
from ...runner.many import AT_ONCE
from ...runner.progress import Run, Watch
from ...runner.runner import Runner
from ..estimate import CostEstimate, of_helpers, of_plan
from ..helpers import add_helpers, debate_in
from ..launching import Launch
from .plans import ArenaPlan, has_key, plan_debates, resolutions_of, start_debates


def run_arena(
    home: Home,
    topic: str,
    affirmative: str,
    negative: str,
    *,
    judges: Sequence[str] | None = None,
    length_percent: int = 100,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """`topic` is a resolution, or the key of one that ships."""
    by = checked_name(by)

    async def work(runner: Runner) -> Run:
        launch = one_debate(runner, topic, affirmative, negative, judges, length_percent)
        return await launch.run_alone(runner, by)

    return run_blocking(home, watch, work, budget_usd)


def run_matrix(
    home: Home,
    topics: str | Sequence[str],
    models: Sequence[str],
    *,
    judges: Sequence[str] | None = None,
    length_percent: int = 100,
    batch: str | None = None,
    at_once: int = AT_ONCE,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """Every model against every other, on both sides of each topic, as one batch."""
    by = checked_name(by)

    def cell_of(plan: ArenaPlan) -> tuple[str, str]:
        affirmative, negative = plan.debaters
        return affirmative, negative

    async def work(runner: Runner) -> list[Run]:
        launch = matrix(runner, topics, models, judges, length_percent)
        return await launch.run_as_batch(runner, batch, at_once, by, cell_of)

    return run_blocking(home, watch, work, budget_usd)


def rejudge(
    home: Home,
    debate_id: str,
    *,
    judges: Sequence[str] | None = None,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """The new ballots feed the report. The verdict and the leaderboard stand."""
    debate, seated = later_judges(home, debate_id, judges)
    return add_helpers(home, debate, seated, JUDGE, checked_name(by), budget_usd, watch)


def estimate_arena(
    home: Home,
    topic: str,
    affirmative: str,
    negative: str,
    *,
    judges: Sequence[str] | None = None,
    length_percent: int = 100,
    watch: Watch | None = None,
) -> CostEstimate:
    return of_plan(
        home, watch, lambda r: one_debate(r, topic, affirmative, negative, judges, length_percent)
    )


def estimate_matrix(
    home: Home,
    topics: str | Sequence[str],
    models: Sequence[str],
    *,
    judges: Sequence[str] | None = None,
    length_percent: int = 100,
    watch: Watch | None = None,
) -> CostEstimate:
    return of_plan(home, watch, lambda r: matrix(r, topics, models, judges, length_percent))


def estimate_rejudging(
    home: Home, debate_id: str, *, judges: Sequence[str] | None = None, watch: Watch | None = None
) -> CostEstimate:
    return of_helpers(home, *later_judges(home, debate_id, judges), JUDGE, watch)


def one_debate(
    runner: Runner,
    topic: str,
    affirmative: str,
    negative: str,
    judges: Sequence[str] | None,
    percent: int,
) -> Launch[ArenaPlan]:
    settings = runner.home.settings()
    if both := settings.seat([affirmative, negative]).keys() & settings.seat(judges or ()).keys():
        raise Refused(f"{min(both)} is debating, so it cannot judge.")
    return Launch(
        "arena",
        plan_debates(runner, [topic], [(affirmative, negative)], judges, percent),
        start_debates,
    )


def matrix(
    runner: Runner,
    topics: str | Sequence[str],
    models: Sequence[str],
    judges: Sequence[str] | None,
    percent: int,
) -> Launch[ArenaPlan]:
    pairings = list(permutations(runner.home.settings().seat(models), 2))
    listed = resolutions_of([topics] if isinstance(topics, str) else topics)
    return Launch("arena", plan_debates(runner, listed, pairings, judges, percent), start_debates)


def later_judges(
    home: Home, debate_id: str, judges: Sequence[str] | None
) -> tuple[Debate, dict[str, Model]]:
    settings, debate = home.settings(), debate_in(home, debate_id, "arena")
    if judges is None:
        unused = {k: m for k, m in settings.models.items() if k not in debate.seats and has_key(m)}
        if debate.started.from_stranger:
            unused = {k: m for k, m in unused.items() if may_hear_strangers(m)}
        judges = draw_judges(unused, dict(_debaters(home, debate)), ArenaHistory(home.log).judged)
    if not judges:
        raise Refused(f"No model with a key is left that has not debated or judged in {debate.id}.")
    return debate, settings.seat(judges)


def _debaters(home: Home, debate: Debate) -> Iterator[tuple[str, Model]]:
    for key, seat in debate.started.seats.items():
        if home.log.words(seat.profile) != ERASED:
            yield key, model_in(seat.profile, home.log.words)
