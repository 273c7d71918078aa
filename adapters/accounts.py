"""The accounts store: all that must stay out of the log. Its SQL is here and nowhere else."""

import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..domain.errors import Refused
from ..domain.people.accounts import Account, Role, likeness

_LOCK_TIMEOUT_S = 60
_SCHEMA = """
CREATE TABLE IF NOT EXISTS accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    login TEXT UNIQUE,
    name TEXT NOT NULL,
    likeness TEXT UNIQUE,
    role TEXT NOT NULL,
    owner INTEGER REFERENCES accounts ON DELETE CASCADE,
    name_text TEXT,
    password_hash TEXT);
CREATE TABLE IF NOT EXISTS tokens (
    digest TEXT PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    expires INTEGER);
CREATE INDEX IF NOT EXISTS tokens_by_account ON tokens (account);
CREATE TABLE IF NOT EXISTS pseudonyms (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    subject TEXT NOT NULL,
    pseudonym TEXT NOT NULL,
    PRIMARY KEY (account, subject));
"""
_ACCOUNTS = """SELECT id, login, name, role, owner, name_text,
    owner IS NULL OR EXISTS (SELECT 1 FROM tokens WHERE account = id) FROM accounts"""


class AccountsFailed(Refused):
    """The store could not be read or written. The message may name a file."""


class Accounts:
    """Reading makes no file, so a site that nobody has joined has none."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(
        self,
        *,
        login: str | None,
        name: str | None,
        role: Role,
        password_hash: str | None = None,
        owner: int | None = None,
    ) -> Account:
        """With no public name, it is known by a number."""
        with self._writing() as database:
            key = name and likeness(name)
            for column, value, what in (("login", login, "account"), ("likeness", key, "public")):
                if database.execute(f"{_ACCOUNTS} WHERE {column} = ?", (value,)).fetchone():
                    raise Refused(f"That {what} name is taken. Choose another.")
            number = database.execute(
                "INSERT INTO accounts (login, name, likeness, role, owner, password_hash) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                (login, name or "", key, role, owner, password_hash),
            ).lastrowid
            database.execute(
                "UPDATE accounts SET name = 'Member ' || id WHERE id = ? AND name = ''", (number,)
            )
            return _account(database.execute(f"{_ACCOUNTS} WHERE id = ?", (number,)).fetchone())

    def get(self, account: int) -> Account | None:
        return next(iter(self._accounts("id = ?", account)), None)

    def named(self, login: str) -> Account | None:
        return next(iter(self._accounts("login = ?", login)), None)

    def with_role(self, *roles: Role) -> list[Account]:
        return self._accounts(f"role IN ({', '.join('?' * len(roles))})", *roles)

    def agents_of(self, account: int) -> list[Account]:
        return self._accounts("owner = ?", account)

    def holder_of(self, digest: str, now: int) -> Account | None:
        unexpired = "SELECT account FROM tokens WHERE digest = ? AND coalesce(expires > ?, TRUE)"
        return next(iter(self._accounts(f"id IN ({unexpired})", digest, now)), None)

    def password_hash(self, account: int) -> str | None:
        rows = self._rows("SELECT password_hash FROM accounts WHERE id = ?", account)
        return rows[0][0] if rows else None

    def set_password(self, account: int, password_hash: str) -> None:
        """Signs the account out everywhere."""
        with self._writing() as database:
            update = "UPDATE accounts SET password_hash = ? WHERE id = ?"
            database.execute(update, (password_hash, account))
            database.execute("DELETE FROM tokens WHERE account = ?", (account,))

    def set_role(self, account: int, role: Role) -> None:
        self._change("UPDATE accounts SET role = ? WHERE id = ?", role, account)

    def set_name_text(self, account: int, text: str) -> None:
        self._change("UPDATE accounts SET name_text = ? WHERE id = ?", text, account)

    def add_token(self, digest: str, account: int, now: int, expires: int | None) -> None:
        with self._writing() as database:
            database.execute("DELETE FROM tokens WHERE expires <= ?", (now,))
            database.execute("INSERT INTO tokens VALUES (?, ?, ?)", (digest, account, expires))

    def remove_token(self, digest: str) -> None:
        self._change("DELETE FROM tokens WHERE digest = ?", digest)

    def remove_tokens(self, account: int) -> None:
        self._change("DELETE FROM tokens WHERE account = ?", account)

    def pseudonyms(self, account: int) -> dict[str, str]:
        query = "SELECT subject, pseudonym FROM pseudonyms WHERE account = ?"
        return dict(self._rows(query, account))

    def keep_pseudonym(self, account: int, subject: str, pseudonym: str) -> None:
        self._change("INSERT INTO pseudonyms VALUES (?, ?, ?)", account, subject, pseudonym)

    def remove(self, account: int) -> None:
        """With its agents, logins and pseudonyms."""
        self._change("DELETE FROM accounts WHERE id = ?", account)
        with self._opened() as database:
            database.execute("VACUUM")  # SQLite can leave stale copies of deleted rows

    def back_up(self, path: Path) -> None:
        if self.path.exists():
            path.touch(0o600)
            with self._opened() as database:
                database.execute("VACUUM INTO ?", (str(path.absolute()),))

    def _accounts(self, where: str, *values: object) -> list[Account]:
        return list(map(_account, self._rows(f"{_ACCOUNTS} WHERE {where} ORDER BY id", *values)))

    def _rows(self, query: str, *values: object) -> list[Any]:
        if not (self.path.exists() and self.path.stat().st_size):
            return []
        with self._opened() as database:
            return database.execute(query, values).fetchall()

    def _change(self, statement: str, *values: object) -> None:
        with self._writing() as database:
            database.execute(statement, values)

    @contextmanager
    def _writing(self) -> Generator[sqlite3.Connection]:
        if not self.path.exists():
            self.path.touch(0o600)
        with self._opened() as database, database:
            database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA}")
            yield database

    @contextmanager
    def _opened(self) -> Generator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(self.path, _LOCK_TIMEOUT_S, isolation_level=None)
            with closing(connection) as database:
                database.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;")
                yield database
        except sqlite3.IntegrityError:
            raise Refused("That account has been deleted.") from None
        except sqlite3.Error as error:
            raise AccountsFailed(f"{self.path}: {error}. Check the disk and the file.") from error


def _account(row: Any) -> Account:
    number, login, name, role, owner, name_text, is_active = row
    return Account(
        id=number,
        login=login,
        name=name,
        role=Role(role),
        owner=owner,
        name_text=name_text,
        is_active=bool(is_active),
    )
