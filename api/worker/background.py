"""Does a format's background work on finished debates, such as voicing them."""

from ...domain.content.phrasing import SECOND
from ...log.clock import now
from ..home import Home
from ..operations.running.worker_jobs import BackgroundJob
from .intake import WORKER
from .journal import Journal

_BEFORE_RETRYING = 300 * SECOND


class BackgroundQueue:
    def __init__(self, home: Home, job: BackgroundJob, journal: Journal) -> None:
        self.name = job.name
        self._home = home
        self._job = job
        self._journal = journal
        self._seen = 0
        self._due: dict[str, int] = {}  # debates, and when each may be tried

    def run(self) -> None:
        while not self._home.halted.is_set() and (debate_id := self._next()):
            name = f"{self.name} of {debate_id}"
            del self._due[debate_id]
            try:
                if self._job.do(self._home, debate_id, WORKER):
                    self._journal.tell(self._job.told, id=debate_id)
                self._journal.recovered(name)
            except Exception as error:
                self._journal.failed(name, error)
                self._due[debate_id] = now() + _BEFORE_RETRYING

    def _next(self) -> str | None:
        """What has just changed goes before a backlog."""
        if not self._job.is_on(self._home.settings()):
            self._seen, self._due = 0, {}
        elif (size := self._home.log.size) > self._seen:
            new = dict.fromkeys(self._job.candidates(self._home, self._seen), 0)
            self._seen, self._due = size, new | self._due | new
        moment = now()
        return next((each for each, at in self._due.items() if at <= moment), None)
