"""Starts a debate on someone's issue or topic. Its limits are decided under the write lock."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from ...domain.community import events as ev
from ...domain.community.queue import QueueState, to_feature
from ...domain.community.state import PostedIssue, Suggestion
from ...domain.content.models import Model
from ...domain.content.validation import Issue
from ...log.store import Transaction
from ...projections.read_models.history import load
from ..formats.registry import LAUNCH_ISSUE, LAUNCH_TOPIC
from ..operations.community.acting import Act
from ..operations.running.estimating import estimate_launch
from ..operations.running.launching import Launch
from ..operations.running.starting import Starter
from ..runner.runner import Runner

WORKER = "worker"


class StartedDebate(Struct, frozen=True):
    """A debate that is logged and claimed, with its models ready."""

    id: str
    models: dict[str, Model]


Outcome = StartedDebate | ev.Wait | None  # None: it changed meanwhile, or another worker took it


def issue_launch(runner: Runner, issue: PostedIssue) -> Launch[Any]:
    words = {name: runner.home.log.words(text) for name, text in issue.wording.texts.items()}
    return LAUNCH_ISSUE(runner, Issue(**words, country=issue.wording.country or ""))


def topic_launch(runner: Runner, suggestion: Suggestion) -> Launch[Any]:
    return LAUNCH_TOPIC(runner, runner.home.log.words(suggestion.resolution), suggestion.id)


async def take_issue(runner: Runner, issue: PostedIssue) -> Outcome:
    launch = issue_launch(runner, issue)
    ordered_by = issue.request and issue.request.ordered_by

    def is_due(act: Act) -> bool:
        latest = act.community.issues[issue.id]
        if not latest.request or latest.wording != issue.wording:
            return False
        today = QueueState(act.community, act.transaction.now())
        return today.wait_of(latest, latest.request) is None

    by = runner.home.log.words(ordered_by) if ordered_by else None
    return await _take(runner, launch, is_due, issue.id, ev.IssueTaken, by)


async def take_topic(runner: Runner, suggestion: Suggestion, period: ev.Period) -> Outcome:
    def is_due(act: Act) -> bool:
        return to_feature(act.community, period, act.transaction.now()) == suggestion

    def featured(debate: str, estimate: int) -> ev.SubmissionTaken:
        return ev.TopicFeatured(debate=debate, estimate=estimate, period=period)

    launch = topic_launch(runner, suggestion)
    by = runner.home.log.words(suggestion.ordered_by) if suggestion.ordered_by else None
    return await _take(runner, launch, is_due, suggestion.id, featured, by)


async def _take(
    runner: Runner,
    launch: Launch[Any],
    is_due: Callable[[Act], bool],
    stream: str,
    taken: Callable[..., ev.SubmissionTaken],
    ordered_by: str | None,
) -> Outcome:
    await runner.prepare(launch.models)
    cost = await estimate_launch(runner, launch)
    estimate = round(cost.high_cost_usd * 10**9)
    # Its last attempt needs its whole reservation, whatever it then costs.
    needed = round(min(cost.ceiling_usd, cost.high_cost_usd + cost.largest_call_usd) * 10**9)

    def begin(transaction: Transaction) -> Outcome:
        act = Act(transaction, runner.drafts)
        if not is_due(act):
            return None
        if not _can_afford(runner, act, needed):
            return ev.Wait.BUDGET
        starter = Starter(
            transaction, runner.drafts, launch.format, ordered_by or WORKER, runner.budget
        )
        starter.origin = "operator" if ordered_by else "automatic"
        (debate_id,) = launch.start(starter, launch.plans, runner)
        act.append(stream, taken(debate=debate_id, estimate=estimate))
        runner.claim(debate_id)  # before any other process can see it
        return StartedDebate(debate_id, launch.models)

    return await runner.commit(begin)


def _can_afford(runner: Runner, act: Act, estimate: int) -> bool:
    """Beside what is spent, it counts what debates under way are still likely to cost."""
    limit, log = runner.budget.day_limit, act.transaction.log
    if not estimate or limit is runner.budget.run_limit is None:
        return True
    promised = sum(
        max(0, held - load(log, debate).debate.cost) if log.version(debate) else held
        for debate, held in act.community.estimates.items()
    )
    # One that costs more than a whole day starts on an untouched day, and goes on the next.
    needed = max(1, estimate if limit is None else min(estimate, limit))
    terms = runner.budget.terms(act.transaction)
    return not runner.budget.short(act.transaction, promised + needed, terms, is_settled=True)
