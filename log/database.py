"""A SQLite file, set up for durable commits and for erasure."""

import sqlite3
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from eventsourcing.persistence import PersistenceError
from eventsourcing.sqlite import (
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteCursor,
    SQLiteDatastore,
)

from ..domain.errors import Refused

_LOCK_TIMEOUT_S = 120


class StorageFailed(Refused):
    """A database file could not be read or written."""


class _Pool(SQLiteConnectionPool):
    def _create_connection(self) -> SQLiteConnection:
        connection = super()._create_connection()
        # The defaults of both differ between builds of SQLite.
        connection.cursor().execute("PRAGMA synchronous=FULL")
        connection.cursor().execute("PRAGMA secure_delete=ON")
        return connection


class Database(SQLiteDatastore):
    def __init__(self, path: Path, remedy: str) -> None:
        # Fully escaped: the library takes a name with ":memory:" in it for a memory database.
        uri = "file:" + quote(bytes(path.absolute()))
        super().__init__(uri, originator_id_type="text")
        self.pool = _Pool(db_name=uri, lock_timeout=_LOCK_TIMEOUT_S, max_overflow=100)
        self._path = path
        self._remedy = remedy

    @contextmanager
    def transaction(self, *, commit: bool) -> Generator[SQLiteCursor]:
        try:
            with super().transaction(commit=commit) as cursor:
                yield cursor
        except (PersistenceError, sqlite3.Error) as error:
            raise StorageFailed(f"{self._path}: {error}. {self._remedy}") from error

    def rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        with self.transaction(commit=False) as cursor:
            cursor.execute(query, parameters)
            return cursor.fetchall()
