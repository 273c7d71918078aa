"""Accounts in a SQLite file. Reading makes no file, so a site that nobody has joined has none."""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...domain.errors import Refused
from .database import DELETED, SCHEMA, AccountsFailed, Run

_LOCK_TIMEOUT_S = 60
_SCHEMA = SCHEMA.format(never_reused="INTEGER PRIMARY KEY AUTOINCREMENT")


class SqliteAccounts:
    last_id = "SELECT seq FROM sqlite_sequence"

    def __init__(self, path: Path) -> None:
        self._path = path

    def rows(self, query: str, *values: object) -> list[Any]:
        if not (self._path.exists() and self._path.stat().st_size):
            return []
        with self._opened() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def writing(self) -> Generator[Run]:
        if not self._path.exists():
            self._path.touch(0o600)
        with self._opened() as database, database:

            def run(query: str, *values: object) -> list[Any]:
                return database.execute(query, values).fetchall()

            database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA}")
            yield run

    def skip_ids(self, run: Run, up_to: int) -> None:
        run("DELETE FROM sqlite_sequence")
        run("INSERT INTO sqlite_sequence VALUES ('accounts', ?)", up_to)

    def scrub(self) -> None:
        self.rows("VACUUM")

    def close(self) -> None:
        """No connection outlives its query."""

    @contextmanager
    def _opened(self) -> Generator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(self._path, timeout=_LOCK_TIMEOUT_S, isolation_level=None)
            with closing(connection) as database:
                database.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;")
                yield database
        except sqlite3.IntegrityError:
            raise Refused(DELETED) from None
        except sqlite3.Error as error:
            raise AccountsFailed(f"{self._path}: {error}. Check the disk and the file.") from error
