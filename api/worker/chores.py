"""Keeps up with a format's work on finished debates, such as voicing them."""

from ...domain.content.phrasing import SECOND
from ...log.clock import now
from ..home import Home
from ..operations.running.launching import Chore
from .intake import WORKER
from .journal import Journal

_REST = 300 * SECOND  # before a debate that failed is tried again


class ChoreQueue:
    def __init__(self, home: Home, chore: Chore, journal: Journal) -> None:
        self.name = chore.name
        self._home = home
        self._chore = chore
        self._journal = journal
        self._seen = 0
        self._due: dict[str, int] = {}  # debates, and when each may be tried

    def run(self) -> None:
        while not self._home.halted.is_set() and (debate_id := self._next()):
            job = f"{self.name} of {debate_id}"
            del self._due[debate_id]
            try:
                if self._chore.do(self._home, debate_id, WORKER):
                    self._journal.tell(self._chore.told, id=debate_id)
                self._journal.recovered(job)
            except Exception as error:
                self._journal.failed(job, error)
                self._due[debate_id] = now() + _REST

    def _next(self) -> str | None:
        """What has just changed goes before a backlog."""
        if not self._chore.is_on(self._home.settings()):
            self._seen, self._due = 0, {}
        elif (size := self._home.log.size) > self._seen:
            new = dict.fromkeys(self._chore.candidates(self._home, self._seen), 0)
            self._seen, self._due = size, new | self._due | new
        moment = now()
        return next((each for each, at in self._due.items() if at <= moment), None)
