"""What a home's processes tell each other outside the log: counts for rate limits, and notes.

None of it is a fact of the record. Losing it resets the limits, and repeats the open alerts.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from .clock import now
from .storage import Storage, StorageFailed

T = TypeVar("T")
Run = Callable[..., Sequence[Any]]  # a statement and its values, to rows
_LOCK_TIMEOUT_S = 30
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NEVER = 2**62
_NOTES = """CREATE TABLE IF NOT EXISTS shared_notes (
    kind text, name text, value text NOT NULL, expires bigint NOT NULL, PRIMARY KEY (kind, name))"""
_COUNTS = """TABLE IF NOT EXISTS rate_counts (
    who text, expires bigint, number bigint NOT NULL, PRIMARY KEY (who, expires))"""
_COUNT_ONE = """INSERT INTO rate_counts VALUES (?, ?, 1) ON CONFLICT (who, expires)
    DO UPDATE SET number = rate_counts.number + 1 WHERE rate_counts.number < ? RETURNING 1"""
_PUT = """INSERT INTO shared_notes VALUES (?, ?, ?, ?) ON CONFLICT (kind, name)
    DO UPDATE SET value = excluded.value, expires = excluded.expires RETURNING 1"""


class SharedState:
    """Each statement is its own transaction, and none waits for the log's write lock."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def count(self, who: str, most: int, expires: int) -> int | None:
        """Counts one until `expires`. If `most` are counted already, gives when the first ends."""
        query = "SELECT expires, number FROM rate_counts WHERE who = ? AND expires > ?"
        counted = dict[int, int](self._run(query, who, now()))
        # Only the newest count can grow meanwhile, and the database compares that one itself.
        room = most - sum(number for until, number in counted.items() if until != expires)
        if counted.get(expires, 0) < room and self._run(_COUNT_ONE, who, expires, room):
            return None
        return min(counted, default=expires)

    def notes(self, kind: str, of: type[T]) -> dict[str, T]:
        query = "SELECT name, value FROM shared_notes WHERE kind = ? AND expires > ? ORDER BY 1"
        return {n: msgspec.json.decode(v, type=of) for n, v in self._run(query, kind, now())}

    def has(self, kind: str, name: str) -> bool:
        query = "SELECT 1 FROM shared_notes WHERE kind = ? AND name = ? AND expires > ?"
        return bool(self._run(query, kind, name, now()))

    def put(self, kind: str, name: str, value: object = None, lasts: int | None = None) -> None:
        expires = _NEVER if lasts is None else now() + lasts
        self._run(_PUT, kind, name, msgspec.json.encode(value).decode(), expires)

    def remove(self, kind: str, name: str) -> None:
        self._run("DELETE FROM shared_notes WHERE kind = ? AND name = ? RETURNING 1", kind, name)

    def remove_expired(self) -> None:
        for table in ("rate_counts", "shared_notes"):
            self._run(f"DELETE FROM {table} WHERE expires <= ? RETURNING 1", now())

    def copy_notes_to(self, other: "SharedState") -> None:
        for row in self._run("SELECT * FROM shared_notes"):
            other._run(_PUT, *row)


def in_file(path: Path) -> SharedState:
    def once(query: str, *values: object) -> Sequence[Any]:
        if not path.exists():
            if not query.startswith("INSERT"):
                return []
            path.touch(0o600)
        with closing(
            sqlite3.connect(path, timeout=_LOCK_TIMEOUT_S, isolation_level=None)
        ) as database:
            database.executescript(f"PRAGMA secure_delete=ON; {_NOTES}; CREATE {_COUNTS}")
            return database.execute(query, values).fetchall()

    def run(query: str, *values: object) -> Sequence[Any]:
        try:
            try:
                return once(query, *values)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF not in _DAMAGE:
                    raise
            path.unlink(missing_ok=True)
            return once(query, *values)
        except (sqlite3.Error, OSError) as error:
            raise StorageFailed(f"{path}: {error}. Check the disk and the file.") from error

    return SharedState(run)


def in_postgres(storage: Storage) -> SharedState:
    def run(query: str, *values: object) -> Sequence[Any]:
        try:
            return storage.rows(query, *values)
        except StorageFailed as error:
            if type(error) is not StorageFailed:  # an outage or damage, and not a missing table
                raise
        # Unlogged, so that no archive of the server's write-ahead log keeps a count.
        storage.write((_NOTES, [()]), (f"CREATE UNLOGGED {_COUNTS}", [()]))
        return storage.rows(query, *values)

    return SharedState(run)
