"""Runs the queue, the featured debates and whatever can be resumed, on one runner."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup
from msgspec import Struct

from ...domain.community import events as ev
from ...domain.community.queue import PERIODS, QueueState, leading, waiting
from ...domain.community.state import CommunityState
from ...domain.content.phrasing import DAY, SECOND
from ...domain.content.validation import Refused
from ...domain.events.base import Status, kind_of
from ...domain.events.debate import PauseReason
from ...log.clock import now
from ...log.storage import Claimed, StorageFailed
from ...log.store import is_claimed
from ...projections.read_models.community import community_at
from ...projections.read_models.contributions import DUE
from ...projections.read_models.debates import rows_in
from ...projections.read_models.history import History, load
from ..home import Home
from ..monitoring.debate_cache import DebateCache
from ..operations.community.acting import acting
from ..operations.running.resuming import resume_within
from ..runner.progress import Run
from ..runner.runner import Runner, first_error, run_blocking
from .intake import WORKER, Outcome, StartedDebate, take_issue, take_topic
from .journal import Journal

POLL_S = 1.0
_RETRY_AFTER = 300 * SECOND  # before a job that could not start is tried again
_RETRY_SOON = 5 * SECOND  # the same, where the fault was not the job's
_LOGGED_WAITS = (ev.Wait.DAY_LIMIT, ev.Wait.AUTHOR_LIMIT)
_RESUME_AFTER = {
    PauseReason.INTERRUPTED: 0,
    PauseReason.REDACTION: 60 * SECOND,
    PauseReason.BLOCKED: 3_600 * SECOND,
    PauseReason.OUTAGE: 900 * SECOND,
    PauseReason.UNWITNESSED: 300 * SECOND,
}


class Job(Struct, frozen=True):
    name: str  # of a debate, an issue or a suggestion
    take: Callable[[Runner], Awaitable[Outcome]] | None = None  # None resumes a debate
    period: ev.Period | None = None  # of a featured debate


class Dispatcher:
    def __init__(self, home: Home, journal: Journal) -> None:
        self._home = home
        self._journal = journal
        self._running: set[str] = set()
        self._delayed: dict[str, int] = {}
        self._resumable = Resumable(home)
        self._short: set[str] = set()  # the delayed jobs that lack money
        self._is_short = False  # an issue lacked money this round, so later ones wait too
        self._changed: anyio.Event | None = None

    def run(self, budget_usd: float | None = None) -> None:
        """Returns once nothing is running and nothing is due."""
        if self._due(self._now()):
            run_blocking(self._home, self._journal.watch, self._keep_busy, budget_usd)

    async def _keep_busy(self, runner: Runner) -> None:
        async with anyio.create_task_group() as tasks:
            while True:
                self._changed = anyio.Event()
                jobs = await anyio.to_thread.run_sync(self._due, self._now())
                if not (jobs or self._running or self._changed.is_set()):
                    return
                self._is_short = False
                for job in jobs:
                    await self._begin(runner, tasks, job)
                with anyio.move_on_after(POLL_S if self._running else POLL_S / 20):
                    await self._changed.wait()

    async def _begin(self, runner: Runner, tasks: TaskGroup, job: Job) -> None:
        if len(self._running) >= runner.settings.worker.at_once:
            outcome = ev.Wait.TURN
        elif job.take is None:
            self._running.add(job.name)
            self._journal.tell("debate.resuming", id=job.name)
            work = partial(resume_within, runner, job.name, set(), WORKER, keeps_budget=True)
            tasks.start_soon(self._run_to_end, runner, job.name, work)
            return
        else:
            outcome = await self._take(runner, job.name, job.take)
        if isinstance(outcome, StartedDebate):
            self._running.add(outcome.id)
            self._journal.tell("debate.started", id=outcome.id, on=job.name)
            work = partial(runner.drive, runner.follow(outcome.id), outcome.models)
            tasks.start_soon(self._run_to_end, runner, outcome.id, work)
        elif outcome:
            await anyio.to_thread.run_sync(self._log_wait, job.name, outcome, job.period)

    async def _take(
        self, runner: Runner, name: str, take: Callable[[Runner], Awaitable[Outcome]]
    ) -> Outcome:
        is_issue = kind_of(name) == ev.ISSUE
        try:
            outcome = ev.Wait.BUDGET if is_issue and self._is_short else await take(runner)
            self._journal.recovered(name)
        except Exception as error:
            self._journal.failed(name, error)
            self._delay(name)
            return ev.Wait.MODELS
        if outcome is ev.Wait.BUDGET:
            self._is_short |= is_issue
            if not (self._changed and self._changed.is_set()):
                self._delay(name)
                self._short.add(name)
        return outcome

    async def _run_to_end(
        self, runner: Runner, debate_id: str, work: Callable[[], Awaitable[Run]]
    ) -> None:
        delay = _RETRY_SOON
        try:
            self._journal.ran(await work())
            self._journal.recovered(debate_id)
        except Claimed:
            pass  # another worker was quicker
        except Exception as error:
            self._journal.failed(debate_id, error)
            delay = (
                _RETRY_SOON
                if isinstance(first_error(error), StorageFailed | Claimed)
                else _RETRY_AFTER
            )
        finally:
            runner.release(debate_id)
            self._running.discard(debate_id)
        # What it did not spend may cover a debate that waits for the budget.
        while self._short:
            self._delayed.pop(self._short.pop(), None)
        self._delay(debate_id, delay)
        assert self._changed
        self._changed.set()

    def _delay(self, name: str, delay: int = _RETRY_AFTER) -> None:
        moment = now()
        self._delayed = {each: until for each, until in self._delayed.items() if until > moment}
        self._delayed[name] = min(moment + delay, (moment // DAY + 1) * DAY)

    def _now(self) -> int:
        """The time as the log would record it, since the queue's rules use that."""
        with self._home.log.dry_run() as transaction:
            return transaction.now()

    def _due(self, moment: int) -> list[Job]:
        jobs = (*self._resumptions(now()), *self._topics(moment), *self._issues(moment))
        return [job for job in jobs if self._delayed.get(job.name, 0) <= now()]

    def _resumptions(self, moment: int) -> Iterator[Job]:
        for debate_id in self._resumable.at(moment):
            if debate_id not in self._running and not is_claimed(self._home.log, debate_id):
                yield Job(debate_id)

    def _topics(self, moment: int) -> Iterator[Job]:
        community = community_at(self._home.log)
        for period in PERIODS:
            if (suggestion := leading(community, period, moment)) is None:
                continue
            if community.is_reported(suggestion.id):
                self._log_wait(suggestion.id, ev.Wait.REPORTED, period)
            else:
                take = partial(take_topic, suggestion=suggestion, period=period)
                yield Job(suggestion.id, take, period)

    def _issues(self, moment: int) -> Iterator[Job]:
        community = community_at(self._home.log)
        today = QueueState(community, moment)
        for issue, request in waiting(community):
            if (wait := today.wait_of(issue, request)) is None:
                yield Job(issue.id, partial(take_issue, issue=issue))
            elif wait in _LOGGED_WAITS:
                self._log_wait(issue.id, wait)

    def _log_wait(self, name: str, wait: ev.Wait, period: ev.Period | None = None) -> None:
        def has_changed(community: CommunityState) -> bool:
            if period:
                return community.delays.get(period) != (name, wait)
            request = community.issues[name].request if name in community.issues else None
            return request is not None and request.wait is not wait

        if has_changed(community_at(self._home.log)):
            event = ev.TopicDelayed(period=period, wait=wait) if period else ev.DebateDelayed(wait)
            # The rules refuse a reason that has stopped being true.
            with suppress(Refused), acting(self._home) as act:
                if has_changed(act.community):
                    act.append(name, event)
                    self._journal.tell("debate.waits", on=name, why=wait)


class Resumable:
    """The debates that the worker may resume, and from when."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._size = 0
        self._cache = DebateCache(lambda log, debate_id: _due_at(load(log, debate_id)))
        self._times: dict[str, int | None] = {}

    def at(self, moment: int) -> list[str]:
        log = self._home.log
        if (size := log.size) != self._size:
            ours = community_at(log).origins
            # An operator's debate that has not begun belongs to their run, and to its budget.
            due = (
                row
                for row in rows_in(self._home.read_models.now(), DUE)
                if row.status is not Status.WAITING or row.id in ours
            )
            self._times = self._cache.of(log, due)
            self._size = size
        return [each for each, at in self._times.items() if at is not None and at <= moment]


def _due_at(history: History) -> int | None:
    """When to resume it. None after its run's budget or a fork, which need the operator."""
    # The log's time may have run ahead of the real one.
    pause, last = history.debate.pause, min(history.debate.at, now())
    if pause is None:
        return last
    if pause.reason is PauseReason.DAILY_BUDGET:
        return (last // DAY + 1) * DAY
    return last + _RESUME_AFTER[pause.reason] if pause.reason in _RESUME_AFTER else None
