"""The news series, each once a day at its time. The log keeps a second run from repeating one."""

from collections.abc import Callable, Sequence

from ...domain.inquiries import SECOND
from ...domain.money import DAY
from ...log.log import now
from ...projections.words import timestamp
from ..runner.progress import Run
from .journal import Journal

_REST = 1_800 * SECOND  # after a run that was refused


def is_time(due_at: str | None, moment: int) -> bool:
    return due_at is not None and timestamp(moment)[11:16] >= due_at


class Schedule:
    def __init__(
        self,
        name: str,
        time_of_day: Callable[[], str | None],
        work: Callable[[], Sequence[Run]],
        journal: Journal,
    ) -> None:
        self.name = name
        self._time_of_day = time_of_day
        self._work = work
        self._journal = journal
        self._not_before = 0

    def run(self) -> None:
        moment, due_at = now(), self._time_of_day()
        if not is_time(due_at, moment) or moment < self._not_before:
            return
        self._not_before = moment + _REST
        self._journal.tell("schedule.due", schedule=self.name)
        for run in self._work():
            self._journal.ran(run)
        self._not_before = (moment // DAY + 1) * DAY
