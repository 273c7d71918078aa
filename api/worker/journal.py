"""What the worker tells its operator. None of it is text that the public cannot see."""

import threading
from collections.abc import Callable

from ...domain.content.phrasing import timestamp
from ...log.clock import now
from ..runner.progress import Notice, Progress, Run
from ..runner.runner import first_error

Line = dict[str, object]


class Journal:
    def __init__(self, write: Callable[[Line], None]) -> None:
        self._write = write
        self._problems: dict[str, str] = {}
        self._told: set[str] = set()  # each until any job gets past it: some are seldom tried
        self._failing: dict[str, tuple[Exception, int]] = {}  # with the time of the last try
        self._recovered: set[str] = set()
        self._lock = threading.Lock()

    @property
    def has_problems(self) -> bool:
        return bool(self._problems)

    def tell(self, event: str, level: str = "info", **facts: object) -> None:
        self._write({"at": timestamp(now()), "level": level, "event": event, **facts})

    def ran(self, run: Run) -> None:
        why = {"why": run.pause.explanation} if run.pause else {}
        level = "warning" if run.pause else "info"
        self.tell("debate.ran", level, id=run.id, status=run.status, cost_usd=run.cost_usd, **why)

    def failed(self, job: str, error: Exception) -> None:
        """Once for each problem, however many jobs meet it and however often."""
        cause = first_error(error)
        problem = f"{type(cause).__name__}: {cause}"
        with self._lock:
            self._failing[job] = cause, now()
            if self._problems.get(job) == problem:
                return
            self._told.discard(self._problems.get(job, ""))
            is_new = problem not in self._told
            self._told.add(problem)
            self._problems[job] = problem
        if is_new:
            self.tell("job.failed", "error", job=job, why=problem)

    def recovered(self, job: str) -> None:
        with self._lock:
            self._told.discard(self._problems.pop(job, ""))
            self._failing.pop(job, None)
            self._recovered.add(job)

    def outcomes(self) -> tuple[dict[str, tuple[Exception, int]], set[str]]:
        """The jobs that are failing, and those that have worked since this was last called."""
        with self._lock:
            recovered, self._recovered = self._recovered, set()
            return dict(self._failing), recovered

    def watch(self, progress: Progress) -> None:
        if isinstance(progress, Notice):
            self.tell("notice", text=progress.text)
