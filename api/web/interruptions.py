"""The running debates that no process holds. The log cannot know that a process has died."""

import time
from collections.abc import Sequence

from ...domain.events.base import Status
from ...log.dependencies import note
from ...log.store import Log, is_claimed
from ...projections.read_models.contributions import ALL, list_name
from ...projections.read_models.runner import View

LOOK_EVERY_S = 3


class Interruptions:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._running: Sequence[str] = ()
        self._versions: dict[str, int] = {}  # so that one ends with the first entry of a resume
        self._due_at = 0.0

    def follow(self, values: View) -> None:
        self._running = list(values.members(list_name(ALL, "status", Status.RUNNING)))

    @property
    def is_due(self) -> bool:
        return bool(self._running) and time.monotonic() >= self._due_at

    def has(self, debate_id: str) -> bool:
        note(_key(debate_id))
        version = self._versions.get(debate_id)
        return version is not None and version == self._log.version(debate_id)

    def look(self) -> set[str]:
        """The keys of those that have changed."""
        # Versions come first, or a debate that has just finished would seem to be left.
        versions = {each: self._log.version(each) for each in self._running}
        left = {each: at for each, at in versions.items() if not is_claimed(self._log, each)}
        changed = left.items() ^ self._versions.items()
        self._versions, self._due_at = left, time.monotonic() + LOOK_EVERY_S
        return {_key(each) for each, _ in changed}


def _key(debate_id: str) -> str:
    return f"interrupted/{debate_id}"
