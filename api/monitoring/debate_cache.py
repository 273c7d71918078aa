"""Facts about debates, worked out again only when a debate changes. Thousands may be paused."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from ...log.store import Log
from ...projections.read_models.rows import Row

T = TypeVar("T")


class DebateCache(Generic[T]):
    def __init__(self, work_out: Callable[[Log, str], T]) -> None:
        self._work_out = work_out
        self._known: WeakKeyDictionary[Log, dict[tuple[str, int], T]] = WeakKeyDictionary()

    def of(self, log: Log, rows: Iterable[Row]) -> dict[str, T]:
        """By debate id. It forgets the debates that are not among `rows`."""
        old, keys = self._known.get(log, {}), [(row.id, row.position) for row in rows]
        new = {key: old[key] if key in old else self._work_out(log, key[0]) for key in keys}
        self._known[log] = new
        return {debate_id: value for (debate_id, _), value in new.items()}
