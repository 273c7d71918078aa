"""Runs one solutions debate."""

from collections.abc import Mapping, Sequence

from ...adapters.settings import Settings
from ...domain.models import Model
from ...domain.screen import screen
from ...domain.solutions.events import SolutionsStarted
from ...domain.solutions.issue import Issue
from ...domain.solutions.rounds import FEWEST_TO_JUDGE
from ...domain.typed import checked_name
from ...domain.withholding import Reason
from ...log.log import Transaction
from ...projections.words import listed
from ..home import Home
from ..runner.blocking import run_blocking
from ..runner.progress import Notice, Run, Watch
from ..runner.runner import Runner
from .starting import choose_models, shared_fields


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
        seated = choose_models(settings, models, _usual_models(settings), runner.tell)
        return await debate_issue(runner, issue, seated, by)

    return run_blocking(home, watch, work)


async def debate_issue(runner: Runner, issue: Issue, models: Mapping[str, Model], by: str) -> Run:
    await runner.prepare(models)
    for notice in _cautions(runner.settings, issue, len(models)):
        runner.tell(Notice(notice))

    def start(transaction: Transaction) -> str:
        draft = runner.drafts.new()
        fields = shared_fields(transaction, runner.drafts, draft, "solutions", models, by)
        fields |= {name: draft.add(words) for name, words in issue.texts().items()}
        started = SolutionsStarted(**fields, language="en", country=issue.country or None)
        runner.claim(started.debate_id)  # before any other process can see it
        return transaction.append(started.debate_id, started, draft).stream

    debate_id = await runner.commit(start)
    runner.tell(Notice(f"Started {debate_id} with {listed(list(models))}."))
    return await runner.drive(runner.follow(debate_id), models)


def _usual_models(settings: Settings) -> Sequence[str]:
    if settings.solutions.models is not None:
        return settings.solutions.models
    grouper = (settings.solutions.grouper or "").casefold()
    return [key for key in settings.models if key.casefold() != grouper]


def _cautions(settings: Settings, issue: Issue, models: int) -> list[str]:
    cautions = [
        f"The issue's {name} goes to the models, but is withheld: {Reason(match).explanation}."
        for name, words in issue.texts().items()
        if (match := screen(words))
    ]
    if models < FEWEST_TO_JUDGE:
        cautions.append(f"With fewer than {FEWEST_TO_JUDGE} models there is no critique or pick.")
    if settings.limits.daily_budget_usd is not None:
        cautions.append("This version does not enforce limits.daily_budget_usd.")
    return cautions
