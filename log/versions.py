"""Where each stream stands, kept up with one query for the whole log."""

import threading

from .recorder import Tables

_MOST_BEHIND = 1_000


class Versions:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._known: dict[str, int] = {}
        self._size = tables.size()
        self._lock = threading.Lock()

    def refresh(self) -> int:
        """Returns the log's size."""
        with self._lock:
            newer = self._tables.versions_after(self._size, _MOST_BEHIND)
            if len(newer) == _MOST_BEHIND:
                self._size, self._known = self._tables.size(), {}
            for position, stream, version in newer[: len(newer) % _MOST_BEHIND]:
                self._size = position
                if stream in self._known:
                    self._known[stream] = max(version, self._known[stream])
            return self._size

    def of(self, stream: str) -> int:
        """As of the last refresh, or later."""
        with self._lock:
            if stream not in self._known:
                self._known[stream] = self._tables.version(stream)
            return self._known[stream]

    def last_seen(self, stream: str) -> int | None:
        """It never waits, so an event loop may ask."""
        return self._known.get(stream)
