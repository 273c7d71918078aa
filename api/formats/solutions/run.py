"""Plans and runs solutions debates, one or a batch."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ....adapters.formats.solutions.issues import IssueRow, checked_issue, read_issues
from ....adapters.imports.file_names import refuse_file_name
from ....adapters.providers.registry import key_for
from ....adapters.settings import Settings
from ....domain.content import limits
from ....domain.content.models import Model
from ....domain.content.phrasing import counted
from ....domain.content.validation import Issue, Refused, checked_name
from ....domain.engine.languages import language_code
from ....domain.engine.methods import source_of
from ....domain.engine.seats import refuse_strangers
from ....domain.events.embargoes import EmbargoSet
from ....domain.formats.solutions.events import SolutionsStarted
from ....domain.formats.solutions.grouping import check_grouper
from ....domain.formats.solutions.procedure import FEWEST_TO_JUDGE
from ....domain.formats.solutions.reading import check_has_language, languages_of
from ....domain.formats.solutions.state import FORMS
from ....domain.rules.editions import CURRENT_EDITION
from ....domain.rules.identity import identity_of, without_effort
from ....domain.rules.screen import screen
from ...home import Home
from ...operations.amending.embargoes import Until, embargo_until
from ...operations.methods import MethodName, form_in_force, method_for_run
from ...operations.running.demo import SMALL_MODELS, run_small_models
from ...operations.running.estimating import CostEstimate, estimate_plan
from ...operations.running.launching import Launch
from ...operations.running.starting import BatchTerms, Starter, checked_hypothesis, choose_models
from ...runner.progress import Notice, Run, Watch, as_notices
from ...runner.runner import AT_ONCE, Runner, run_blocking

Issues = str | PathLike[str] | Sequence[Issue]
DEMO_ISSUE = Issue(
    title="Shops throw away good food every evening",
    summary="Bakeries and grocers in a small town bin unsold food at closing time, while "
    "some families nearby cannot afford enough to eat.",
)


class SolutionsPlan(Struct, frozen=True):
    issue: Issue
    authors: Mapping[str, Model]
    helpers: Mapping[str, Model] = {}
    from_stranger: bool = False
    embargo: EmbargoSet | None = None
    language: str | None = None

    @property
    def models(self) -> dict[str, Model]:
        return {**self.authors, **self.helpers}

    def cautions(self) -> Iterator[str]:
        for name, words in self.issue.texts().items():
            if match := screen(words):
                why = match.explanation
                yield f"The issue's {name} goes to the models, but is withheld: {why}."
        if len({without_effort(identity_of(m)) for m in self.authors.values()}) < len(self.authors):
            yield "One model is seated twice, so it judges itself. `verify --strict` will fail."
        if len(self.authors) < FEWEST_TO_JUDGE:
            yield f"With fewer than {FEWEST_TO_JUDGE} models there is no critique or pick."


def plan_all(
    runner: Runner,
    issues: Issue | Issues,
    models: Sequence[str] | None,
    from_stranger: bool,
    embargo: EmbargoSet | None = None,
    language: str | None = None,
    method: MethodName | None = None,
) -> Launch[SolutionsPlan]:
    """Refuses the first row that is bad, by name."""
    settings, plans = runner.home.settings(), list[SolutionsPlan]()
    source = method_for_run(runner.home, "solutions", method)
    form = source.form if source else form_in_force(runner.home, "solutions")
    language = chosen_language(settings, language)
    casts: dict[tuple[str, ...], tuple[dict[str, Model], dict[str, Model]]] = {}
    for row in _rows(issues, runner.tell):
        own = tuple(row.models or ())
        try:
            issue = checked_issue(row.issue)
            named = list(settings.seat(own)) if own else models
        except Refused as error:
            raise Refused(f"{row.where}: {error}" if row.where else str(error)) from None
        if own not in casts:
            usual = _usual_models(settings)
            authors = choose_models(settings, named, usual, runner.tell, from_stranger)
            casts[own] = authors, _grouper(runner, authors, from_stranger, form)
        plans.append(SolutionsPlan(issue, *casts[own], from_stranger, embargo, language))
    return Launch("solutions", plans, start_solutions, source)


def _with_plan(
    launch: Launch[SolutionsPlan], hypothesis: str | None, measure: str | None
) -> Launch[SolutionsPlan]:
    registered = checked_hypothesis(launch.format, hypothesis, measure)
    return replace(launch, terms=BatchTerms(hypothesis=registered))


def chosen_language(settings: Settings, typed: str | None) -> str | None:
    """None leaves it to each issue's words."""
    typed = settings.solutions.language if typed is None else typed
    return None if typed is None else language_code(typed)


def language_fields(starter: Starter, issue: Issue, chosen: str | None) -> dict[str, Any]:
    guessed, written_in = languages_of(issue, CURRENT_EDITION)
    if chosen:
        check_has_language(source_of(starter.method, starter.transaction.words), chosen)
    language = chosen or guessed
    return {"language": language, "is_language_chosen": bool(chosen), "written_in": written_in}


def start_solutions(
    starter: Starter, plans: Sequence[SolutionsPlan], runner: Runner
) -> Iterator[str]:
    return (_start(starter, plan, runner) for plan in plans)


def _start(starter: Starter, plan: SolutionsPlan, runner: Runner) -> str:
    draft = runner.drafts.new()
    # The method may have changed since the plan was made.
    helpers: Mapping[str, Model] = plan.helpers if FORMS[starter.method.form].grouped_by else {}
    designer = (runner.settings.solutions.designer or "").strip().casefold()
    fields = starter.fields(draft, plan.authors, helpers)
    fields |= {name: draft.add(words) for name, words in plan.issue.texts().items()}
    started = SolutionsStarted(
        **fields,
        **language_fields(starter, plan.issue, plan.language),
        country=plan.issue.country or None,
        designer=next((key for key in plan.authors if key.casefold() == designer), None),
        from_stranger=plan.from_stranger,
    )
    return starter.start(started, draft, plan.embargo)


def _rows(issues: Issue | Issues, tell: Watch) -> list[IssueRow]:
    if isinstance(issues, Issue):
        return [IssueRow("", issues)]
    if isinstance(issues, str | PathLike):
        rows = read_issues(Path(issues), as_notices(tell))
        # A header taken for an issue, or garbled letters, would show here.
        tell(Notice(f"Read {counted(len(rows), 'issue')}. The first is {rows[0].issue.title!r}."))
        return rows
    if not 0 < len(issues) <= limits.DEBATES_IN_BATCH:
        raise Refused(f"A batch has from 1 to {limits.DEBATES_IN_BATCH:,} issues.")
    return [IssueRow(f"Issue {number}", issue) for number, issue in enumerate(issues, 1)]


def _usual_models(settings: Settings) -> Sequence[str]:
    if settings.solutions.models is not None:
        return settings.solutions.models
    grouper = (settings.solutions.grouper or "").casefold()
    return [key for key in settings.models if key.casefold() != grouper]


def _grouper(
    runner: Runner, authors: Mapping[str, Model], from_stranger: bool, form: str
) -> dict[str, Model]:
    """A debate goes on without a grouper that it cannot have."""
    typed = runner.settings.solutions.grouper
    if typed is None or not FORMS[form].grouped_by:
        return {}
    seated = runner.settings.seat([typed])
    ((key, model),) = seated.items()
    try:
        check_grouper(key, model, authors)
        key_for(model)
        if from_stranger:
            refuse_strangers(seated)
    except Refused as error:
        runner.tell(Notice(f"Solutions will not be grouped. {error}"))
        return {}
    return seated


def run_solutions(
    home: Home,
    issue: Issue | str,
    *,
    models: Sequence[str] | None = None,
    budget_usd: float | None = None,
    from_stranger: bool = False,
    language: str | None = None,
    embargo: Until | None = None,
    method: MethodName | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Runs one solutions debate.

    It returns when the debate ends or pauses. A string is the title, and `models` are roster keys.
    """
    by, held = checked_name(by), embargo_until(embargo)

    async def work(runner: Runner) -> Run:
        launch = plan_all(runner, _issue(issue), models, from_stranger, held, language, method)
        return await launch.run_alone(runner, by)

    return run_blocking(home, watch, work, budget_usd)


def run_solutions_batch(
    home: Home,
    issues: Issues,
    *,
    batch: str | None = None,
    models: Sequence[str] | None = None,
    at_once: int = AT_ONCE,
    budget_usd: float | None = None,
    from_stranger: bool = False,
    language: str | None = None,
    embargo: Until | None = None,
    method: MethodName | None = None,
    hypothesis: str | None = None,
    measure: str | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """Runs a batch of solutions debates.

    One debate for each issue, or each row of a file, all logged first.

    `hypothesis` and `measure` register a plan for the batch.
    """
    by, held = checked_name(by), embargo_until(embargo)

    async def work(runner: Runner) -> list[Run]:
        launch = plan_all(runner, issues, models, from_stranger, held, language, method)
        return await _with_plan(launch, hypothesis, measure).run_as_batch(
            runner, batch, at_once, by
        )

    return run_blocking(home, watch, work, budget_usd)


def estimate_solutions(
    home: Home,
    issue: Issue | str,
    *,
    models: Sequence[str] | None = None,
    from_stranger: bool = False,
    language: str | None = None,
    embargo: Until | None = None,
    method: MethodName | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `run_solutions`."""
    embargo_until(embargo)  # it costs nothing, but a dry run refuses what the run would
    return estimate_plan(
        home,
        watch,
        lambda runner: plan_all(
            runner, _issue(issue), models, from_stranger, None, language, method
        ),
    )


def estimate_solutions_batch(
    home: Home,
    issues: Issues,
    *,
    models: Sequence[str] | None = None,
    from_stranger: bool = False,
    batch: str | None = None,
    language: str | None = None,
    embargo: Until | None = None,
    method: MethodName | None = None,
    hypothesis: str | None = None,
    measure: str | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `run_solutions_batch`."""
    embargo_until(embargo)

    def plan(runner: Runner) -> Launch[SolutionsPlan]:
        launch = plan_all(runner, issues, models, from_stranger, None, language, method)
        return _with_plan(launch, hypothesis, measure)

    return estimate_plan(home, watch, plan, batch)


def _issue(issue: Issue | str) -> Issue:
    issue = Issue(issue) if isinstance(issue, str) else issue
    for name, words in issue.texts().items():
        refuse_file_name(f"The issue's {name}", words, "a file of issues with --issues")
    return issue


def run_demo(
    home: Home, issue: Issue = DEMO_ISSUE, *, by: str = "operator", watch: Watch | None = None
) -> Run:
    """Runs a solutions debate between small local models, with no key and at no cost."""
    launch = Launch(
        "solutions", [SolutionsPlan(checked_issue(_issue(issue)), SMALL_MODELS)], start_solutions
    )
    return run_small_models(home, launch, by, watch)


def launch_issue(runner: Runner, issue: Issue) -> Launch[SolutionsPlan]:
    """A debate on an issue that a member posted."""
    return plan_all(runner, issue, None, from_stranger=True)
