"""What the accounts store needs of a database, and the one in a SQLite file.

Queries have a `?` for each value.
"""

import sqlite3
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from ...domain.content.validation import Refused

TABLES = ("accounts", "tokens", "pseudonyms")  # every release has these
LATER_TABLES = {
    "codes": "account, digest, expires",
    "suspensions": "account, suspender",
    "revocations": "id",
    "renewals": "account, erasure",
    "name_index": "account, bucket, version",
    "requests": "id, expires, log_size, outcome",
}
# In a backup, and in a move.
KEPT_TABLES = (*TABLES, "codes", "suspensions", "renewals", "revocations")
SCHEMA = """
CREATE TABLE IF NOT EXISTS accounts (
    id {never_reused},
    login TEXT UNIQUE,
    name TEXT NOT NULL,
    likeness TEXT UNIQUE,
    role TEXT NOT NULL,
    owner BIGINT REFERENCES accounts ON DELETE CASCADE,
    name_text TEXT,
    password_hash TEXT);
CREATE INDEX IF NOT EXISTS accounts_by_owner ON accounts (owner);
CREATE TABLE IF NOT EXISTS tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    expires BIGINT);
CREATE INDEX IF NOT EXISTS tokens_by_account ON tokens (account);
CREATE INDEX IF NOT EXISTS tokens_by_expiry ON tokens (expires);
CREATE TABLE IF NOT EXISTS pseudonyms (
    account BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    subject TEXT NOT NULL,
    pseudonym TEXT NOT NULL,
    PRIMARY KEY (account, subject));
CREATE TABLE IF NOT EXISTS codes (
    account BIGINT PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    digest TEXT NOT NULL,
    expires BIGINT);
CREATE TABLE IF NOT EXISTS suspensions (
    account BIGINT PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    suspender TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS revocations (id TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS renewals (
    account BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    erasure TEXT NOT NULL,
    PRIMARY KEY (account, erasure));
CREATE TABLE IF NOT EXISTS name_index (
    account BIGINT PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    bucket INTEGER NOT NULL,
    version TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS names_by_bucket ON name_index (bucket);
CREATE TABLE IF NOT EXISTS requests (
    id TEXT PRIMARY KEY,
    expires BIGINT NOT NULL,
    log_size BIGINT NOT NULL,
    outcome TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS requests_by_expiry ON requests (expires);
"""
DELETED = "That account has been deleted."
Run = Callable[..., list[Any]]  # a query and its values, to rows
_LOCK_TIMEOUT_S = 60
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Without the last two, a commit on macOS stays in the drive's cache.
_SETTINGS = """PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA synchronous=FULL;
    PRAGMA fullfsync=ON; PRAGMA checkpoint_fullfsync=ON"""
_SCHEMA = SCHEMA.format(never_reused="INTEGER PRIMARY KEY AUTOINCREMENT")


class AccountsFailed(Refused):
    """The store could not be read or written. The message may name a file."""


class Outages(Protocol):
    """Lends PostgreSQL connections that fail at once while the server is down."""

    @property
    def connection_class(self) -> Any: ...

    def connection(self, pool: Any) -> AbstractContextManager[Any]: ...


class Database(Protocol):
    last_id: str  # a query for the highest id that was ever given

    def rows(self, query: str, *values: object) -> list[Any]: ...

    def writing(self) -> AbstractContextManager[Run]:
        """One transaction, with no other writer."""
        ...

    def skip_ids(self, run: Run, up_to: int) -> None: ...

    def scrub(self, wait_s: float) -> bool:
        """True once the files hold no deleted row, and no earlier version of a changed one."""
        ...

    def close(self) -> None: ...


class SqliteAccounts:
    """Reading makes no file, so a site that nobody has joined has none."""

    last_id = "SELECT seq FROM sqlite_sequence"

    def __init__(self, path: Path) -> None:
        self._path = path

    def rows(self, query: str, *values: object) -> list[Any]:
        if not (self._path.exists() and self._path.stat().st_size):
            return []
        with self._opened() as database:
            # Reading changes no file, so an older one gets empty tables for those that it lacks.
            names = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            for table in LATER_TABLES.keys() - names:
                database.execute(f"CREATE TEMP TABLE {table} ({LATER_TABLES[table]})")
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

    def scrub(self, wait_s: float) -> bool:
        self.rows("VACUUM")
        return True

    def close(self) -> None:
        """No connection outlives its query."""

    @contextmanager
    def _opened(self) -> Generator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(self._path, timeout=_LOCK_TIMEOUT_S, isolation_level=None)
            with closing(connection) as database:
                database.executescript(_SETTINGS)
                yield database
        except sqlite3.IntegrityError:
            raise Refused(DELETED) from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            is_damage = code in _DAMAGE or str(error).startswith("no such table")
            remedy = (
                "It is damaged. Restore it from a backup"
                if is_damage
                else "Check the disk and the file"
            )
            raise AccountsFailed(f"{self._path}: {error}. {remedy}.") from error
