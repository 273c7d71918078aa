"""Plans arena debates with their judges, and runs one."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ....adapters.imports.file_names import refuse_file_name
from ....adapters.providers.registry import has_key
from ....domain.content import limits
from ....domain.content.models import Model
from ....domain.content.phrasing import counted
from ....domain.content.prompts import shuffled
from ....domain.content.validation import Refused, checked, checked_name
from ....domain.engine.seats import allows_strangers, refuse_strangers
from ....domain.formats.arena.events import SIDES, ArenaStarted
from ....domain.formats.arena.topics import TOPICS
from ....domain.judging.judges import (
    USUAL_JUDGES,
    candidates,
    draw_judges,
    judges_itself,
    pool_of,
    refuse_self_judging,
    sides_from_lab,
)
from ....domain.rules.identity import identity_of
from ....domain.rules.screen import screen
from ....projections.formats.arena.history import ArenaHistory
from ....projections.read_models.models import Models, models_at
from ....projections.visibility.gate import Gate
from ...home import Home
from ...operations.methods import MethodName, method_for_run
from ...operations.running.demo import SMALL_MODELS, run_small_models
from ...operations.running.estimating import CostEstimate, estimate_plan
from ...operations.running.launching import Launch
from ...operations.running.starting import Starter
from ...runner.progress import Run, Watch
from ...runner.runner import Runner, run_blocking

_MOST_PERCENT = 1_000
_CATEGORIES = {topic.category for topic in TOPICS.values()}
_DEMO_TOPIC, _DEMO_LENGTH_PERCENT = "facial-recognition", 3
_FEWEST_TO_FEATURE = 3  # two sides and a judge


class Matchup(NamedTuple):
    resolution: str
    affirmative: str
    negative: str


class ArenaPlan(Struct, frozen=True):
    resolution: str
    debaters: Mapping[str, Model]  # the affirmative, then the negative
    judges: Mapping[str, Model]
    length_percent: int = 100
    from_stranger: bool = False
    self_judging: bool = False
    pool: Mapping[str, int] = {}  # that its judges were drawn from

    @property
    def models(self) -> dict[str, Model]:
        return {**self.debaters, **self.judges}

    def cautions(self) -> Iterator[str]:
        if match := screen(self.resolution):
            yield f"The resolution is used, but withheld: {match.explanation}."
        if self.self_judging or len({identity_of(each) for each in self.debaters.values()}) == 1:
            yield "A model meets or judges itself, so the leaderboard leaves that debate out."
        if len(self.judges) < USUAL_JUDGES:
            seated = counted(len(self.judges), "judge")
            yield f"Only {seated} can sit. The usual panel is {USUAL_JUDGES}."


def resolutions_of(typed: Sequence[str]) -> list[str]:
    """Keys may be listed with commas, as models are."""
    return [resolution_of(part) for each in typed for part in _listed(each)]


def _listed(typed: str) -> list[str]:
    parts = [part for each in re.split("[,;]", typed) if (part := each.strip())]
    are_keys = all(" " not in part for part in parts) and TOPICS.keys() & map(str.lower, parts)
    return parts if are_keys else [typed]


def resolution_of(typed: str) -> str:
    """A shipped topic's key, or a resolution in one's own words."""
    words = checked("The topic", typed, limits.SUMMARY_CHARACTERS, required=True)
    if topic := TOPICS.get(words.lower()):
        return topic.resolution
    refuse_file_name(
        "The topic", words, "give a tournament the file with --topics (in Python, a Path)"
    )
    if re.fullmatch("topic-[0-9]+", words.lower()) or words.lower() in _CATEGORIES:
        raise Refused(f"{words!r} is no resolution. Give its words, or a key from `arena topics`.")
    if len(parts := _listed(words)) > 1:
        raise Refused(f"{words!r} names {len(parts)} topics. Give one, or use `arena matrix`.")
    near = difflib.get_close_matches(words.lower(), TOPICS, 1, 0.8)
    if near and re.fullmatch(r"[\w-]+", words):
        raise Refused(f"There is no topic {words!r}. Did you mean {near[0]!r}?")
    return words


def plan_debates(
    runner: Runner,
    matchups: Sequence[Matchup],
    judges: Sequence[str] | None,
    length_percent: int,
    *,
    from_stranger: bool = False,
    self_judging: bool = False,
    usual_judges: Collection[str] = (),
) -> list[ArenaPlan]:
    """With no `judges`, they are drawn: from the `usual_judges`, as far as those go."""
    settings, home = runner.home.settings(), runner.home
    if not 1 <= length_percent <= _MOST_PERCENT:
        raise Refused(f"The length must be from 1 to {_MOST_PERCENT:,} percent.")
    history, plans = ArenaHistory(home.log if home.has_log else None), list[ArenaPlan]()
    pool = _with_keys(settings.models) if judges is None else settings.seat(judges)
    if from_stranger:
        refuse_strangers(
            settings.seat({*(judges or ()), *(key for matchup in matchups for key in matchup[1:])})
        )
        pool = {key: model for key, model in pool.items() if allows_strangers(model)}
    if len(pool) > limits.MODELS_IN_DEBATE - 2 and judges is not None:
        raise Refused(f"That is over the limit of {limits.MODELS_IN_DEBATE} models in one debate.")
    if self_judging and judges is None:
        raise Refused("Self-judging needs its judges named. Add --judges.")
    models = models_at(home.log, Gate(home.log)) if home.has_log else None
    for resolution, *sides in matchups:
        topic, debaters = history.topic_of(resolution), settings.seat(sides)
        if judges is None:
            taken = [identity_of(each) for each in debaters.values()]
            able = candidates(pool, models.with_equals(taken) if models else taken)
            labs = _usual_first(pool_of(able, debaters), debaters, usual_judges)
            panel, is_drawn = history.draws.next(topic, debaters, labs)
        else:
            labs, panel, is_drawn = {}, [key for key in pool if key not in debaters], False
        if not panel:
            raise Refused(
                f"No judge is available for {' against '.join(debaters)}. "
                "A judge is a model of the roster that has its key, and is not debating."
            )
        history.draws.add(topic, debaters, panel, is_drawn)
        seated = {key: pool[key] for key in panel}
        identities = {key: identity_of(model) for key, model in (debaters | seated).items()}
        if not self_judging:
            _refuse_self_judging(identities, seated, models)
        how = length_percent, from_stranger, self_judging and judges_itself(identities, seated)
        plans.append(ArenaPlan(resolution, debaters, seated, *how, labs))
    return plans


def _usual_first(
    pool: dict[str, int], debaters: Collection[str], usual: Collection[str]
) -> dict[str, int]:
    """The pool, with no more of the other candidates than a full panel needs."""
    if not usual:
        return pool
    kept = {key for key in pool if key in usual or key in debaters}
    others = {key: lab for key, lab in pool.items() if key not in kept or key in debaters}
    lacking = max(USUAL_JUDGES + len(debaters) - len(kept), 0)
    kept.update(draw_judges(others, debaters, {})[:lacking])
    return {key: lab for key, lab in pool.items() if key in kept}


def _refuse_self_judging(
    identities: Mapping[str, str], judges: Mapping[str, Model], models: Models | None
) -> None:
    refuse_self_judging(
        {key: models.counted_as(each) if models else each for key, each in identities.items()},
        judges,
        "Name another judge, or add --self-judging for an experiment that no leaderboard counts.",
    )


def start_debates(starter: Starter, plans: Sequence[ArenaPlan], runner: Runner) -> Iterator[str]:
    history = ArenaHistory(starter.transaction.log)
    for plan in plans:
        draft, topic = runner.drafts.new(), history.topic_of(plan.resolution)
        unasked = tuple(key for key in plan.debaters if (topic, key) not in history.stances)
        history.stances |= {(topic, key) for key in unasked}
        debaters = dict(zip(SIDES, plan.debaters.values(), strict=True))
        own_lab = {key: sides_from_lab(judge, debaters) for key, judge in plan.judges.items()}
        started = ArenaStarted(
            **starter.fields(draft, plan.debaters, plan.judges),
            title=draft.add(plan.resolution),
            language="en",
            topic=topic,
            own_stances=unasked,
            own_lab={key: sides for key, sides in own_lab.items() if sides},
            length_percent=plan.length_percent,
            from_stranger=plan.from_stranger,
            self_judging=plan.self_judging,
            pool=dict(plan.pool),
        )
        # Another run may have started a debate since this draw, and the rule now gives others.
        if not (started.pool and history.draws.gives(started)):
            started = replace(started, pool={})
        history.draws.admit(started)
        yield starter.start(started, draft)


def _with_keys(models: Mapping[str, Model]) -> dict[str, Model]:
    return {key: model for key, model in models.items() if has_key(model)}


def run_arena(
    home: Home,
    topic: str,
    affirmative: str,
    negative: str,
    *,
    judges: Sequence[str] | None = None,
    length_percent: int = 100,
    self_judging: bool = False,
    method: MethodName | None = None,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Runs one debate. `topic` is a resolution, or the key of one that ships.

    `method` is a method's name or folder, for this debate alone.
    """
    by, matchup = checked_name(by), Matchup(topic, affirmative, negative)

    async def work(runner: Runner) -> Run:
        launch = _one_debate(runner, matchup, judges, length_percent, self_judging, method)
        return await launch.run_alone(runner, by)

    return run_blocking(home, watch, work, budget_usd)


def estimate_arena(
    home: Home,
    topic: str,
    affirmative: str,
    negative: str,
    *,
    judges: Sequence[str] | None = None,
    length_percent: int = 100,
    self_judging: bool = False,
    method: MethodName | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `run_arena`."""
    matchup = Matchup(topic, affirmative, negative)
    return estimate_plan(
        home, watch, lambda r: _one_debate(r, matchup, judges, length_percent, self_judging, method)
    )


def _one_debate(
    runner: Runner,
    typed: Matchup,
    judges: Sequence[str] | None,
    percent: int,
    self_judging: bool,
    method: MethodName | None,
) -> Launch[ArenaPlan]:
    settings = runner.home.settings()
    if both := settings.seat(typed[1:]).keys() & settings.seat(judges or ()).keys():
        raise Refused(f"{min(both)} is debating, so it cannot judge.")
    matchup = typed._replace(resolution=resolution_of(typed.resolution))
    plans = plan_debates(runner, [matchup], judges, percent, self_judging=self_judging)
    return Launch("arena", plans, start_debates, method_for_run(runner.home, "arena", method))


def run_arena_demo(
    home: Home, topic: str | None = None, *, by: str = "operator", watch: Watch | None = None
) -> Run:
    """Runs a short debate between small local models, with no key and at no cost."""
    judge, *debaters = SMALL_MODELS.items()
    plan = ArenaPlan(
        resolution_of(topic or _DEMO_TOPIC), dict(debaters), dict([judge]), _DEMO_LENGTH_PERCENT
    )
    return run_small_models(home, Launch("arena", [plan], start_debates), by, watch)


def launch_topic(runner: Runner, resolution: str, suggestion: str) -> Launch[ArenaPlan]:
    """A featured debate on a topic that people suggested."""
    matchup = Matchup(resolution, *_sides(runner, suggestion))
    plans = plan_debates(runner, [matchup], None, 100, from_stranger=True)
    return Launch("arena", plans, start_debates)


def _sides(runner: Runner, suggestion: str) -> tuple[str, str]:
    """The two models that have debated least in the arena."""
    settings = runner.home.settings()
    able = {k for k, m in settings.models.items() if has_key(m) and allows_strangers(m)}
    pool = able.intersection(settings.seat(settings.worker.featured_models or settings.models))
    if len(pool) < 2 or len(able) < _FEWEST_TO_FEATURE:
        raise Refused("A featured debate needs two debaters and a judge that the site can ask.")
    starts = (entry.event for entry in runner.home.log.entries(of=[ArenaStarted]))
    debated = Counter(key for e in starts if isinstance(e, ArenaStarted) for key in e.seats)
    first, second, *_ = sorted(shuffled(suggestion, "sides", pool), key=debated.__getitem__)
    return first, second
