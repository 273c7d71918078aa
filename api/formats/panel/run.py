"""Plans and runs an episode."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ....adapters.imports.countries import country_codes
from ....adapters.imports.file_names import refuse_file_name
from ....domain.content.models import Model
from ....domain.content.validation import Refused, checked_name
from ....domain.engine.methods import MethodSource
from ....domain.formats.panel.casting import Appearances, choose_cast, size_for_any_host
from ....domain.formats.panel.events import PanelStarted, Shape
from ....domain.formats.panel.inputs import PanelTopic, checked_shape
from ....domain.rules.screen import screen
from ...home import Home
from ...operations.methods import MethodName, method_for_run
from ...operations.running.demo import SMALL_MODELS, run_small_models
from ...operations.running.estimating import CostEstimate, estimate_launch
from ...operations.running.launching import Launch
from ...operations.running.starting import Starter
from ...runner.progress import Notice, Run, Watch
from ...runner.runner import Runner, run_blocking, run_dry
from ...runner.token_limits import token_limit_in_force

ROUNDS, SENTENCES, SIZE = 3, 4, 3
_MOST_CANDIDATES = 150  # the event that starts an episode names them all
_DEMO_QUESTION, _DEMO_SHAPE = "Should schools ban phones?", Shape(size=2, rounds=2, sentences=2)


class PanelPlan(Struct, frozen=True, kw_only=True):
    topic: PanelTopic
    shape: Shape
    panel: Mapping[str, Model] = {}  # a person's choices, as the host may be
    host: Mapping[str, Model] = {}
    editor: Mapping[str, Model] = {}
    candidates: Mapping[str, Model] = {}

    @property
    def models(self) -> dict[str, Model]:
        return {**self.host, **self.panel, **self.candidates, **self.editor}

    def cautions(self) -> Iterator[str]:
        topic = self.topic
        for words in (topic.question, topic.briefing, *topic.sources):
            if match := screen(words):
                yield f"The episode will be held for review: {match.explanation}."


def checked_topic(topic: PanelTopic | str) -> PanelTopic:
    """Its countries may be given by name."""
    topic = PanelTopic(topic) if isinstance(topic, str) else topic
    for name in ("question", "subject", "briefing"):
        refuse_file_name(f"The {name}", getattr(topic, name))
    for company in topic.companies:
        refuse_file_name("A company's name", company)
    return replace(topic, countries=country_codes(topic.countries)).checked()


async def plan_episode(
    runner: Runner,
    topic: PanelTopic | str,
    panel: Sequence[str] | None,
    host: str | None,
    size: int | None,
    rounds: int,
    sentences: int,
    method: MethodName | None = None,
) -> Launch[PanelPlan]:
    """Refuses an impossible cast before anything is spent."""
    settings, topic = runner.home.settings(), checked_topic(topic)
    source = method_for_run(runner.home, "panel", method)
    seats, hosting = settings.seat(panel or ()), settings.seat([host] if host else ())
    if panel is not None and size not in (None, len(seats)):
        raise Refused(f"The panel names {len(seats)} models, and its size is given as {size}.")
    wanted = len(seats) if panel is not None else size
    checked_shape(SIZE if wanted is None else wanted, rounds, sentences)
    editor = settings.seat(filter(None, [settings.panel.editor]))
    if topic.subject and not editor:
        raise Refused('Only an editor writes questions. Set editor = "KEY" under [panel].')
    candidates = {} if seats and hosting else await castable(runner, {**seats, **hosting}, source)
    cast = choose_cast(
        {**seats, **hosting, **candidates},
        wanted or (SIZE if hosting else size_for_any_host(candidates, SIZE)),
        Appearances(),
        topic.countries,
        panel=tuple(seats),
        host=next(iter(hosting), None),
    )
    if len(cast.panel) < (wanted or 0):
        raise Refused(
            f"No panelist may be from the host's lab, which leaves {len(cast.panel)} "
            f"models for a panel of {wanted}. Ask for a smaller panel, or seat more models."
        )
    plan = PanelPlan(
        topic=topic,
        shape=Shape(len(cast.panel), rounds, sentences),
        panel=seats,
        host=hosting,
        editor=editor,
        candidates=candidates,
    )
    return Launch("panel", [plan], start_episodes, source)


async def castable(
    runner: Runner, chosen: Mapping[str, Model], method: MethodSource | None = None
) -> dict[str, Model]:
    """The models that the rules may cast, less those that could never be asked."""
    settings, fit, unfit = runner.home.settings(), dict[str, Model](), dict[str, list[str]]()
    listed = settings.panel.models
    seated = settings.seat(settings.models if listed is None else listed)
    await runner.routes.prices.fetch(seated)
    token_limit = token_limit_in_force(runner.home, "panel", method)
    for key, model in seated.items():
        try:
            if key not in chosen:
                await runner.price({key: model}, token_limit)
                fit[key] = model
        except Refused as error:
            unfit.setdefault(str(error), []).append(key)
    if unfit and not fit:
        raise Refused(next(iter(unfit)))
    for why, keys in unfit.items():
        runner.tell(Notice(f"Leaving out {', '.join(keys)}. {why}"))
    if len(fit) > _MOST_CANDIDATES:
        raise Refused(
            f"Casting from {len(fit)} models is over the limit of {_MOST_CANDIDATES}. "
            "List fewer as models under [panel]."
        )
    return fit


def start_episodes(starter: Starter, plans: Sequence[PanelPlan], runner: Runner) -> Iterator[str]:
    for plan in plans:
        draft, topic = runner.drafts.new(), plan.topic
        helpers = {key: model for key, model in plan.models.items() if key not in plan.panel}
        started = PanelStarted(
            **starter.fields(draft, plan.panel, helpers),
            title=draft.add(topic.question or topic.subject),
            language="en",
            series="panel",
            show=draft.add(runner.settings.site.name),
            shape=plan.shape,
            story=topic.story(draft),
            is_subject=not topic.question,
            host=next(iter(plan.host), None),
            editor=next(iter(plan.editor), None),
            candidates=tuple(plan.candidates),
        )
        yield starter.start(started, draft)


def run_panel(
    home: Home,
    topic: PanelTopic | str,
    *,
    panel: Sequence[str] | None = None,
    host: str | None = None,
    size: int | None = None,
    rounds: int = ROUNDS,
    sentences: int = SENTENCES,
    method: MethodName | None = None,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Records one episode of the panel show.

    A string is the question. Fixed rules cast whoever is not named. `sentences=0` is no cap.
    """
    by = checked_name(by)

    async def work(runner: Runner) -> Run:
        launch = await plan_episode(runner, topic, panel, host, size, rounds, sentences, method)
        return await launch.run_alone(runner, by)

    return run_blocking(home, watch, work, budget_usd)


def estimate_panel(
    home: Home,
    topic: PanelTopic | str,
    *,
    panel: Sequence[str] | None = None,
    host: str | None = None,
    size: int | None = None,
    rounds: int = ROUNDS,
    sentences: int = SENTENCES,
    method: MethodName | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `run_panel`."""

    async def work(runner: Runner) -> CostEstimate:
        launch = await plan_episode(runner, topic, panel, host, size, rounds, sentences, method)
        return await estimate_launch(runner, launch)

    return run_dry(home, watch, work)


def run_panel_demo(
    home: Home, question: str | None = None, *, by: str = "operator", watch: Watch | None = None
) -> Run:
    """Records a short episode with small local models, with no key and at no cost."""
    *panel, host = SMALL_MODELS.items()
    topic = checked_topic(question or _DEMO_QUESTION)
    plan = PanelPlan(topic=topic, shape=_DEMO_SHAPE, panel=dict(panel), host=dict([host]))
    return run_small_models(home, Launch("panel", [plan], start_episodes), by, watch)
