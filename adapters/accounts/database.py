"""What the accounts store needs of a database. Queries have a `?` for each value."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from ...domain.errors import Refused

TABLES = ("accounts", "tokens", "pseudonyms")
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
CREATE TABLE IF NOT EXISTS tokens (
    digest TEXT PRIMARY KEY,
    account BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    expires BIGINT);
CREATE INDEX IF NOT EXISTS tokens_by_account ON tokens (account);
CREATE TABLE IF NOT EXISTS pseudonyms (
    account BIGINT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    subject TEXT NOT NULL,
    pseudonym TEXT NOT NULL,
    PRIMARY KEY (account, subject));
"""
DELETED = "That account has been deleted."
Run = Callable[..., list[Any]]  # a query and its values, to rows


class AccountsFailed(Refused):
    """The store could not be read or written. The message may name a file."""


class Database(Protocol):
    last_id: str  # a query for the highest id that was ever given

    def rows(self, query: str, *values: object) -> list[Any]: ...

    def writing(self) -> AbstractContextManager[Run]:
        """One transaction, with no other writer."""
        ...

    def skip_ids(self, run: Run, up_to: int) -> None: ...

    def scrub(self) -> None:
        """Clears deleted rows out of the files."""
        ...

    def close(self) -> None: ...
