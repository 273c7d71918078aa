"""Beside a worker or a server: sends alerts, and reports its heartbeat and failed jobs."""

import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

from ...domain.content.phrasing import DAY, SECOND
from ...domain.content.validation import Refused
from ...log.clock import now
from ...log.storage import Claimed
from ...log.store import claim, is_claimed
from ..home import Home
from ..monitoring.failures import FAILED_JOB, JOB_KEPT, FailedJob, failed_job
from ..monitoring.readiness import WORKER_NOTE
from .alerts import ALERTS, Alerter
from .journal import Journal

ROUND_S = 5.0
_DEAD_WORKER_KEPT = 7 * DAY
_STEP = 60 * SECOND  # a job that keeps failing is noted again this often


class Monitor:
    def __init__(self, home: Home, journal: Journal) -> None:
        self._home = home
        self._journal = journal
        self._claim: str | None = None

    @contextmanager
    def as_worker(self) -> Generator[None]:
        """Claims the first free worker's number, and clears the notes of workers that died."""
        home = self._home
        with ExitStack() as held:
            for number in count(1):
                with suppress(Claimed):
                    held.enter_context(claim(home.log, name := f"worker-{number}"))
                    self._claim = name
                    break
            self.report()
            for other in home.shared.notes(WORKER_NOTE, int):
                if not is_claimed(home.log, other):
                    home.shared.remove(WORKER_NOTE, other)
            try:
                yield
            except KeyboardInterrupt:
                self._leave()
                raise
            self._leave()

    def _leave(self) -> None:
        """Only a worker that was stopped on purpose takes its note away."""
        with suppress(Refused):
            self._home.shared.remove(WORKER_NOTE, self._claim or "")

    def report(self) -> None:
        shared = self._home.shared
        if self._claim:
            shared.put(WORKER_NOTE, self._claim, now(), _DEAD_WORKER_KEPT)
        shared.remove_expired()
        noted, (failing, recovered) = shared.notes(FAILED_JOB, FailedJob), self._journal.outcomes()
        for name in recovered & noted.keys():
            shared.remove(FAILED_JOB, name)
        for name, (error, at) in failing.items():
            old = None if name in recovered else noted.get(name)
            if now() - at < JOB_KEPT and (not old or at - old.last >= _STEP):
                job = failed_job(self._home, error, old.since if old else at, at)
                shared.put(FAILED_JOB, name, job, JOB_KEPT)


@contextmanager
def monitoring(
    home: Home, journal: Journal, *, is_worker: bool, once: bool = False
) -> Generator[None]:
    """With `once`, only on leaving. A slow channel never delays a heartbeat."""
    monitor, alerter, over = Monitor(home, journal), Alerter(home, once=once), threading.Event()

    def attempt(name: str, duty: Callable[[], None]) -> None:
        try:
            duty()
            journal.recovered(name)
        except Exception as error:
            journal.failed(name, error)

    def repeat(name: str, duty: Callable[[], None]) -> None:
        while not over.wait(ROUND_S):
            attempt(name, duty)

    duties = {"monitor": monitor.report} | ({ALERTS: alerter.run} if alerter.channels else {})
    threads = [threading.Thread(target=repeat, args=each, daemon=True) for each in duties.items()]
    with ExitStack() as stack:
        if is_worker and not once:
            stack.enter_context(monitor.as_worker())
        try:
            for thread in () if once else threads:
                thread.start()
            yield
        finally:
            over.set()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
            # Again after the alerts, so that a channel's failure is noted too.
            for name in (*duties, "monitor") if is_worker else ():
                attempt(name, duties[name])
