"""Runs one solutions debate, or a batch of them."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

from msgspec import Struct

from ...adapters.issue_files import IssueRow, read_issues
from ...adapters.routes.keys import key_for
from ...adapters.settings import Settings, model_key
from ...domain import limits
from ...domain.errors import Refused
from ...domain.models import Model
from ...domain.screen import screen
from ...domain.solutions.events import SolutionsStarted
from ...domain.solutions.forms import FORMS
from ...domain.solutions.grouping import check_grouper
from ...domain.solutions.issue import Issue
from ...domain.solutions.rounds import FEWEST_TO_JUDGE
from ...domain.typed import checked, checked_name
from ...domain.withholding import Reason
from ...log.log import Transaction
from ...projections.words import counted, listed
from ..home import Home
from ..runner.blocking import run_blocking
from ..runner.many import AT_ONCE, run_many
from ..runner.progress import Notice, Run, Watch
from ..runner.runner import Runner
from .methods import form_in_force
from .starting import Starter, choose_models


class _Planned(Struct, frozen=True):
    issue: Issue
    authors: Mapping[str, Model]
    helpers: Mapping[str, Model]


def run_solutions(
    home: Home,
    issue: Issue,
    *,
    models: Sequence[str] | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Runs until the debate ends or pauses. `models` are keys of the roster."""
    issue, by, settings = issue.checked(), checked_name(by), home.settings()

    async def work(runner: Runner) -> Run:
        authors = choose_models(settings, models, _usual_models(settings), runner.tell)
        return await debate_issue(runner, issue, authors, by, _grouper(runner, authors))

    return run_blocking(home, watch, work)


async def debate_issue(
    runner: Runner,
    issue: Issue,
    authors: Mapping[str, Model],
    by: str,
    helpers: Mapping[str, Model] | None = None,
) -> Run:
    planned = _Planned(issue, authors, helpers or {})
    await _prepare(runner, [planned])

    def start(transaction: Transaction) -> str:
        debate_id = _start(Starter(transaction, runner.drafts, "solutions", by), planned, runner)
        runner.claim(debate_id)  # before any other process can see it
        return debate_id

    debate_id = await runner.commit(start)
    runner.tell(Notice(f"Started {debate_id} with {listed(list(authors))}."))
    return await runner.drive(runner.follow(debate_id), {**authors, **planned.helpers})


def run_batch(
    home: Home,
    issues: str | PathLike[str] | Sequence[Issue],
    *,
    name: str | None = None,
    models: Sequence[str] | None = None,
    at_once: int = AT_ONCE,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """One debate for each issue, or each row of a CSV or JSON Lines file, all logged first."""
    by, settings = checked_name(by), home.settings()
    if name is not None:
        name = checked("The batch's name", name, limits.NAME_CHARACTERS, required=True)
    if at_once < 1:
        raise Refused("At least one debate must run at a time.")

    async def work(runner: Runner) -> list[Run]:
        plans = list(_plans(runner, settings, _rows(issues, runner.tell), models))
        await _prepare(runner, plans)

        def start(transaction: Transaction) -> tuple[str, dict[str, _Planned]]:
            starter = Starter(transaction, runner.drafts, "solutions", by)
            batch_id = starter.plan_batch(name, len(plans))
            return batch_id, {_start(starter, plan, runner): plan for plan in plans}

        batch_id, planned = await runner.commit(start)
        runner.tell(Notice(f"Planned {batch_id}, of {counted(len(plans), 'debate')}."))

        async def run_one(debate_id: str) -> Run:
            runner.claim(debate_id)
            plan = planned[debate_id]
            return await runner.drive(runner.follow(debate_id), {**plan.authors, **plan.helpers})

        return await run_many(runner, list(planned), run_one, at_once)

    return run_blocking(home, watch, work)


def _rows(issues: str | PathLike[str] | Sequence[Issue], tell: Watch) -> list[IssueRow]:
    if isinstance(issues, str | PathLike):
        return read_issues(
            Path(issues), lambda name: tell(Notice(f"Ignoring the column {name!r}."))
        )
    if not 0 < len(issues) <= limits.DEBATES_IN_BATCH:
        raise Refused(f"A batch has from 1 to {limits.DEBATES_IN_BATCH:,} issues.")
    return [IssueRow(f"Issue {number}", issue) for number, issue in enumerate(issues, 1)]


def _plans(
    runner: Runner, settings: Settings, rows: Sequence[IssueRow], models: Sequence[str] | None
) -> Iterator[_Planned]:
    casts: dict[tuple[str, ...], tuple[dict[str, Model], dict[str, Model]]] = {}
    for row in rows:
        own = tuple(row.models or ())
        try:
            issue = row.issue.checked()
            named = [model_key(each, settings.models) for each in own] if own else models
        except Refused as error:
            raise Refused(f"{row.where}: {error}") from None
        if own not in casts:
            authors = choose_models(settings, named, _usual_models(settings), runner.tell)
            casts[own] = authors, _grouper(runner, authors)
        yield _Planned(issue, *casts[own])


async def _prepare(runner: Runner, plans: Sequence[_Planned]) -> None:
    await runner.prepare({k: m for p in plans for k, m in {**p.authors, **p.helpers}.items()})
    for caution in dict.fromkeys(
        each for plan in plans for each in _cautions(runner.settings, plan)
    ):
        runner.tell(Notice(caution))


def _start(starter: Starter, plan: _Planned, runner: Runner) -> str:
    draft, (language, written_in) = runner.drafts.new(), plan.issue.languages()
    # The method may have changed since the plan was made.
    helpers: Mapping[str, Model] = plan.helpers if FORMS[starter.method.form].grouped_by else {}
    designer = (runner.settings.solutions.designer or "").strip().casefold()
    fields = starter.fields(draft, plan.authors, helpers)
    fields |= {name: draft.add(words) for name, words in plan.issue.texts().items()}
    started = SolutionsStarted(
        **fields,
        language=language,
        written_in=written_in,
        country=plan.issue.country or None,
        designer=next((key for key in plan.authors if key.casefold() == designer), None),
    )
    return starter.transaction.append(started.debate_id, started, draft).stream


def _usual_models(settings: Settings) -> Sequence[str]:
    if settings.solutions.models is not None:
        return settings.solutions.models
    grouper = (settings.solutions.grouper or "").casefold()
    return [key for key in settings.models if key.casefold() != grouper]


def _grouper(runner: Runner, authors: Mapping[str, Model]) -> dict[str, Model]:
    """A debate goes on without a grouper that it cannot have."""
    typed = runner.settings.solutions.grouper
    if typed is None or not FORMS[form_in_force(runner.home, "solutions")].grouped_by:
        return {}
    ((key, model),) = runner.settings.seat([typed]).items()
    try:
        check_grouper(key, model, authors)
        key_for(model)
    except Refused as error:
        runner.tell(Notice(f"Solutions will not be grouped. {error}"))
        return {}
    return {key: model}


def _cautions(settings: Settings, plan: _Planned) -> Iterator[str]:
    for name, words in plan.issue.texts().items():
        if match := screen(words):
            why = Reason(match).explanation
            yield f"The issue's {name} goes to the models, but is withheld: {why}."
    if len(plan.authors) < FEWEST_TO_JUDGE:
        yield f"With fewer than {FEWEST_TO_JUDGE} models there is no critique or pick."
    if settings.limits.daily_budget_usd is not None:
        yield "This version does not enforce limits.daily_budget_usd."
