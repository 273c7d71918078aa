"""Continues debates that paused or whose process died, or ends them for good."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import anyio.to_thread

from ....adapters.providers.prices import UnusableSeats
from ....adapters.providers.registry import MissingKey
from ....adapters.settings import model_key
from ....domain.content.models import Model
from ....domain.content.phrasing import DAY
from ....domain.content.texts import ERASED, Draft
from ....domain.content.validation import Refused, checked_name, checked_reason
from ....domain.engine.debate import Debate
from ....domain.engine.procedure import close_open_asks, has_work
from ....domain.engine.seats import is_route_change, model_in, refuse_strangers
from ....domain.events.base import Event, Status
from ....domain.events.debate import ModelExcused, PauseReason, Resumed, RouteChanged, Stopped
from ....domain.formats.registry import fold
from ....log.clock import now
from ....log.storage import Claimed
from ....log.store import Log, claim
from ....projections.read_models.batches import find_batch
from ....projections.read_models.contributions import DUE, list_name
from ....projections.read_models.debates import rows_in
from ....projections.read_models.history import load
from ....projections.visibility.erasures import lacks_document
from ...home import Home
from ...runner.progress import Notice, Run, Watch, run_of
from ...runner.runner import AT_ONCE, Runner, run_blocking, run_many
from ...runner.token_limits import token_limit_of
from .launching import new_budget
from .starting import seat_for

_NO_DOCUMENT = "Its document was erased, so it cannot go on."


def resume(
    home: Home,
    debate_id: str,
    *,
    without: Sequence[str] = (),
    reason: str | None = None,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Continues a debate that paused or was interrupted.

    Asks only what is still due. `without` names models that the site could not ask.

    `reason` is logged with each change of route.
    """
    by, debate = checked_name(by), load(home.log, debate_id).debate
    refuse_if_stopped(debate)
    excused = excused_in(home, [debate.id], without)
    why = None if reason is None else checked_reason(reason)
    work = partial(resume_within, debate_id=debate.id, without=excused, by=by, reason=why)
    return run_blocking(home, watch, work, budget_usd)


def refuse_if_stopped(debate: Debate) -> None:
    if debate.status is Status.STOPPED and not has_work(debate):
        raise Refused(f"{debate.id} was stopped, and that is final. Start a new debate.")


def resume_all(
    home: Home,
    *,
    batch: str | None = None,
    at_once: int = AT_ONCE,
    without: Sequence[str] = (),
    reason: str | None = None,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """Resumes every debate that has a step due, or those of one batch."""
    by, ids = checked_name(by), due_debates(home, batch)
    excused = excused_in(home, ids, without)
    why = None if reason is None else checked_reason(reason)

    async def work(runner: Runner) -> list[Run]:
        resume_one = partial(resume_within, runner, without=excused, by=by, reason=why)
        return await run_many(runner, ids, resume_one, at_once, waits_for_others=False)

    return run_blocking(home, watch, work, budget_usd)


def due_debates(home: Home, batch: str | None) -> list[str]:
    only = None if batch is None else find_batch(home.log, batch).id
    return [row.id for row in rows_in(home.read_models.now(), DUE) if only in (None, row.batch)]


def excused_in(home: Home, debate_ids: Sequence[str], without: Sequence[str]) -> set[str]:
    seated = {
        key: None for each in debate_ids if without for key in load(home.log, each).debate.seats
    }
    return {model_key(typed, seated) for typed in without if seated}


def seats_on_resuming(
    runner: Runner, debate: Debate, without: set[str]
) -> tuple[dict[str, Model], dict[str, Model]]:
    """The models that may yet be asked, as logged, and those that the settings have since moved."""
    calls = debate.format.forecast(debate, debate.words_for_models(runner.home.log.words))
    needed = {call.question.model for call in calls} if debate.ended else set(debate.seats)
    staying = [key for key in debate.seats if key in needed - debate.excused - without]
    seated = _as_seated(runner.home.log, debate, staying)
    moved = _route_changes(runner, debate, seated)
    for key in staying:
        if key not in seated:  # a redaction erased its settings, so today's are logged
            moved |= runner.settings.seat([key])
    if debate.started.from_stranger:
        refuse_strangers(moved)
    return seated, moved


async def resume_within(
    runner: Runner,
    debate_id: str,
    without: set[str],
    by: str,
    *,
    reason: str | None = None,
    keeps_budget: bool = False,
) -> Run:
    """With `keeps_budget`, the runner's budget holds beside the debate's, not in its place."""
    home = runner.home
    if lacks_document(home.log, debate_id) and not load(home.log, debate_id).debate.ended:
        await anyio.to_thread.run_sync(partial(stop, home, debate_id, reason=_NO_DOCUMENT, by=by))
        runner.tell(Notice(f"Stopped {debate_id}. {_NO_DOCUMENT} Run its question again."))
        return run_of(runner.follow(debate_id).debate)
    runner.claim(debate_id)
    follower = runner.follow(debate_id)
    debate = follower.debate
    if debate.status is Status.STOPPED or not has_work(debate):
        return await runner.drive(follower, {})
    if _met_unlogged_budget(debate) and runner.budget.run_limit is None:
        raise Refused(f"{debate.id} paused at its run's budget. Give a new one with --budget USD.")
    seated, moved = seats_on_resuming(runner, debate, without)
    try:
        await runner.prepare(seated | moved, token_limit_of(debate))
    except MissingKey as error:
        raise Refused(f"{error}, or go on --without the models that need it.") from None
    except UnusableSeats as error:
        raise Refused(f"{error}\nOr go on --without those models.") from None

    if reason and not moved:
        runner.tell(Notice(f"No route of {debate.id} has changed, so the reason is not logged."))

    def reopen(latest: Debate) -> Iterator[tuple[Event, Draft | None]]:
        yield from ((failed, None) for failed in close_open_asks(latest))
        if latest.status is Status.STOPPED:
            return
        for key in sorted(without.intersection(latest.seats) - latest.excused):
            draft = runner.drafts.new()
            yield ModelExcused(key, draft.add(by)), draft
        for key, model in moved.items():
            draft = runner.drafts.new()
            seat = seat_for(model, draft, home.log, runner.drafts.reviewed)
            why = draft.add(reason) if reason else None
            yield RouteChanged(key, seat, draft.add(by), why), draft
        yield from () if keeps_budget else new_budget(runner, latest, by)
        # A debate that has only been waiting for its turn today was never broken off.
        if latest.version > 1 + bool(latest.embargo) or latest.started_at // DAY < now() // DAY:
            draft = runner.drafts.new()
            yield Resumed(draft.add(by)), draft

    await follower.append(reopen)
    return await runner.drive(follower, seated | moved)


def _met_unlogged_budget(debate: Debate) -> bool:
    """Format 1 logged the pause but not the budget, so nothing else would hold the debate."""
    pause = debate.pause
    if debate.budget or not pause or pause.reason is not PauseReason.RUN_BUDGET:
        return False
    return not (pause.shortfall and pause.shortfall.rest)


def _as_seated(log: Log, debate: Debate, keys: list[str]) -> dict[str, Model]:
    settings = {key: debate.seats[key].settings for key in keys}
    return {
        k: model_in(text, log.words) for k, text in settings.items() if log.words(text) != ERASED
    }


def _route_changes(runner: Runner, debate: Debate, seated: dict[str, Model]) -> dict[str, Model]:
    moved: dict[str, Model] = {}
    for key, model in seated.items():
        configured = runner.settings.models.get(key, model)
        if is_route_change(model, configured, debate.has_answered(key)):
            moved[key] = configured
        elif configured != model:
            kept = f"{debate.id} keeps {model.name}, though [models.{key}] is now another model."
            runner.tell(Notice(kept))
    return moved


def stop(home: Home, debate_id: str, *, reason: str | None = None, by: str = "operator") -> Run:
    """Ends a debate for good. It stays listed, with all that was said."""
    draft = home.drafts().new()
    why = None if reason is None else draft.add(checked_reason(reason))
    stopped = Stopped(draft.add(checked_name(by)), why)
    with home.signing() as log:
        return _stop(log, debate_id, stopped, draft)


def stop_batch(
    home: Home, batch: str, *, reason: str | None = None, by: str = "operator"
) -> list[Run]:
    """Stops each of a batch's debates that has not ended."""
    unended = (Status.WAITING, Status.RUNNING, Status.PAUSED)
    batch_id, runs = find_batch(home.log, batch).id, list[Run]()
    # Last first, so that none starts in the place of one that was just stopped.
    for row in reversed(rows_in(home.read_models.now(), list_name(batch_id))):
        if load(home.log, row.id).debate.status in unended:
            runs.append(stop(home, row.id, reason=reason, by=by))
    return runs[::-1]


def _stop(log: Log, debate_id: str, stopped: Stopped, draft: Draft) -> Run:
    with log.transaction() as transaction:
        debate = load(log, debate_id).debate
        if debate.ended:
            rest = " Ctrl-C ends what a process still does for it." if debate.open_questions else ""
            raise Refused(
                f"{debate.id} is {debate.ended} already, so there is nothing to stop.{rest}"
            )
        transaction.append(debate.id, stopped, draft)
    # A live runner closes its own asks, and may yet log an answer that has arrived.
    with suppress(Claimed), claim(log, debate.id), log.transaction() as transaction:
        for failed in close_open_asks(fold(transaction.stream(debate.id))):
            transaction.append(debate.id, failed)
    return run_of(load(log, debate.id).debate)
