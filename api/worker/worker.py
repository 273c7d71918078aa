"""The worker's duties and its dry run. Each duty has a thread, so a slow one delays no other."""

import os
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import takewhile
from pathlib import Path

from ...domain.community.queue import PERIODS, QueueState, leading, waiting
from ...domain.content.phrasing import DAY, SECOND, timestamp
from ...domain.content.validation import Refused
from ...domain.log_format import CHANGES_VISIBILITY
from ...log.clock import now
from ...projections.read_models.community import community_at
from ..formats.registry import BACKGROUND_JOBS, DAILY_RUNS
from ..home import Home
from ..operations.amending.embargoes import EmbargoTimer
from ..operations.community.acting import set_rules
from ..operations.publish import publish
from ..operations.reading.lists import get_spend
from ..operations.running.estimating import (
    CostEstimate,
    estimate_plan,
    estimate_resume,
    total_estimate,
)
from ..operations.running.worker_jobs import DailyRun
from ..runner.budget import checked_budget
from ..runner.progress import Notice, Watch
from ..runner.runner import Interrupted
from .background import BackgroundQueue
from .dispatcher import POLL_S, Dispatcher, Resumable
from .intake import WORKER, issue_launch, topic_launch
from .journal import Journal, Line
from .monitor import monitoring

Duty = Callable[[], object]  # False if it was not tried, so that its last failure still stands
Duties = dict[str, Duty]
_BETWEEN_PUBLICATIONS = 30 * SECOND
_RETRY_AFTER = 1_800 * SECOND  # after a run that was refused


def check_budget(budget_usd: float | None, *, once: bool) -> None:
    if checked_budget(budget_usd) is not None and not once:
        raise Refused("A worker that keeps running has only the daily budget. Give --once too.")


def work(
    home: Home,
    *,
    once: bool = False,
    budget_usd: float | None = None,
    watch: Callable[[Line], None] | None = None,
) -> bool:
    """Runs the queue and the schedules.

    Until Ctrl-C or `home.halted`, or with `once` until nothing is due. False if a job failed.
    """
    check_budget(budget_usd, once=once)
    journal = Journal(watch or (lambda _: None))
    with (
        working(home, journal, once=once, budget_usd=budget_usd) as threads,
        suppress(KeyboardInterrupt),
    ):
        # Not `join`, which takes a thread for ended once a signal has interrupted the wait.
        while any(thread.is_alive() for thread in threads):
            time.sleep(0.05)
    return not journal.has_problems


@contextmanager
def working(
    home: Home, journal: Journal, *, once: bool = False, budget_usd: float | None = None
) -> Generator[list[threading.Thread]]:
    """On leaving, running debates pause cleanly, and the log is signed."""
    home.settings()
    home.signer.check()
    set_rules(home)
    upkeep = Upkeep(home, journal)
    duties = _duties(home, journal, budget_usd)
    if not once:
        duties["upkeep"] = upkeep.run

    def repeat(*names: str) -> None:
        while True:
            for name in takewhile(lambda _: not home.halted.is_set(), names):
                _attempt(name, duties[name], journal)
            if once or home.halted.wait(POLL_S):
                return

    # With a budget, each duty gets what the one before it left.
    turns = [(name,) for name in duties] if budget_usd is None else [tuple(duties)]
    threads = [threading.Thread(target=repeat, args=each, daemon=True) for each in turns]
    others, queues = (
        list(threads),
        [BackgroundQueue(home, each, journal) for each in BACKGROUND_JOBS],
    )
    duties |= {each.name: each.run for each in queues}

    def repeat_in_background(name: str) -> None:
        for thread in others if once else ():  # so that it takes in what they make
            thread.join()
        repeat(name)

    threads += (
        threading.Thread(target=repeat_in_background, args=(q.name,), daemon=True) for q in queues
    )
    with monitoring(home, journal, is_worker=True, once=once):
        try:
            journal.tell("worker.started", pid=os.getpid())
            for thread in threads:
                thread.start()
            yield threads
        finally:
            home.halted.set()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
            home.halted.clear()
            _attempt("upkeep", lambda: upkeep.run(at_once=True), journal)
            journal.tell("worker.stopped")


def _duties(home: Home, journal: Journal, budget_usd: float | None) -> Duties:
    dispatcher, start = Dispatcher(home, journal), home.log.size

    def left() -> float | None:
        if budget_usd is None:
            return None
        return max(0, budget_usd - get_spend(home, since=start).total.cost_usd)

    schedules = (Schedule(home, each, left, journal) for each in DAILY_RUNS)
    return {"debates": lambda: dispatcher.run(left()), **{s.name: s.run for s in schedules}}


def _attempt(name: str, duty: Duty, journal: Journal) -> None:
    """A mistyped setting or a full disk is told, and the next round tries again."""
    try:
        if duty() is not False:
            journal.recovered(name)
    except Interrupted as interrupted:
        for run in interrupted.runs:
            if run.pause:
                journal.ran(run)
    except Exception as error:
        journal.failed(name, error)


class Upkeep:
    """Keeps the log signed, and its rules, embargoes and published folder up to date."""

    def __init__(self, home: Home, journal: Journal) -> None:
        self._home = home
        self._journal = journal
        self._published: tuple[str, int] = "", 0  # the folder, and the log's size
        self._published_at = 0
        self._tried = 0
        self._embargoes = EmbargoTimer(home)

    def run(self, *, at_once: bool = False) -> None:
        home, log = self._home, self._home.log
        set_rules(home)
        for debate_id in self._embargoes.expire():
            self._journal.tell("embargo.expired", id=debate_id)
        signed = log.checkpoints.last()
        if log.size > (signed.size if signed else 0):
            home.signer.sign()
        home.audio.remove_stale(log)  # another machine may have made the redaction
        if log.is_erasure_pending:
            log.finish_erasure(0)
        home.accounts.finish_erasure(0)
        folder = home.settings().worker.publish_to
        if folder is None or not log.size or self._published == (folder, log.size):
            return
        # What was hidden must not wait for the next round.
        is_urgent = at_once or any(log.entries(self._tried, of=CHANGES_VISIBILITY))
        if is_urgent or now() >= self._published_at + _BETWEEN_PUBLICATIONS:
            self._published_at, self._tried = now(), log.size
            done = publish(home, home.path / Path(folder).expanduser())
            self._published = folder, 0 if done.warnings else done.size  # or it is tried again
            for warning in done.warnings:
                self._journal.watch(Notice(warning))
            self._journal.tell("site.published", folder=done.folder, size=done.size)


def is_time(due_at: str | None, moment: int) -> bool:
    return due_at is not None and timestamp(moment)[11:16] >= due_at


class Schedule:
    """Runs a series once a day at its time. The log keeps a second run from repeating one."""

    def __init__(
        self, home: Home, daily: DailyRun, budget_left: Callable[[], float | None], journal: Journal
    ) -> None:
        self.name = daily.name
        self._home = home
        self._daily = daily
        self._budget_left = budget_left
        self._journal = journal
        self._not_before = 0

    def run(self) -> bool:
        moment, due_at = now(), self._daily.time_of_day(self._home.settings())
        if not is_time(due_at, moment) or moment < self._not_before:
            return due_at is None
        self._not_before = moment + _RETRY_AFTER
        self._journal.tell("schedule.due", schedule=self.name)
        budget, watch = self._budget_left(), self._journal.watch
        ran = self._daily.run(self._home, budget_usd=budget, by=WORKER, watch=watch)
        for run in ran if isinstance(ran, list) else [ran]:
            self._journal.ran(run)
        self._not_before = (moment // DAY + 1) * DAY
        return True


def estimate_work(home: Home, *, watch: Watch | None = None) -> CostEstimate:
    """The dry run of `work`.

    All that is due now, though the day's limits may hold some of it back.
    """
    return total_estimate(home, list(_due(home, watch)))


def _due(home: Home, watch: Watch | None) -> Iterator[CostEstimate]:
    moment, community, settings = now(), community_at(home.log), home.settings()
    resumed = Resumable(home).at(moment)
    yield from (estimate_resume(home, each, watch=watch) for each in resumed)
    today = QueueState(community, moment)
    for issue, request in waiting(community):
        if today.wait_of(issue, request) is None:
            yield estimate_plan(home, watch, partial(issue_launch, issue=issue))
    for suggestion in filter(None, (leading(community, each, moment) for each in PERIODS)):
        if not community.is_reported(suggestion.id):
            yield estimate_plan(home, watch, partial(topic_launch, suggestion=suggestion))
    for daily in DAILY_RUNS:
        if is_time(daily.time_of_day(settings), moment):
            yield daily.estimate(home, watch=watch)
