"""The accounts store, the same on either database. Passwords and tokens are kept as hashes."""

import hashlib
import secrets
import threading
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from ...domain.community.accounts import Account, Role, likeness
from ...domain.content.file_errors import naming_file
from ...domain.content.validation import Refused
from .database import KEPT_TABLES, Database, Outages, Run, SqliteAccounts
from .name_index import note_renamed, require_unused
from .requests import Requests

_ACCOUNTS = """SELECT id, login, name, role, owner, name_text,
    owner IS NULL OR EXISTS (SELECT 1 FROM tokens WHERE account = id),
    EXISTS (SELECT 1 FROM suspensions WHERE account IN (id, owner)) FROM accounts"""
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none can be taken for another
_HASHER = PasswordHasher()
_AT_ONCE = threading.BoundedSemaphore(2)  # each takes 64 MiB


class Accounts:
    def __init__(self, path: Path, database_url: str = "", outages: Outages | None = None) -> None:
        self.path = path
        self._database_url, self._outages = database_url, outages
        # There from before an erasure until its scrub, so that a crash leaves it pending.
        self._unscrubbed = path.with_name("accounts.unscrubbed")

    @property
    def requests(self) -> Requests:
        return Requests(self._database)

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
        with self._database.writing() as run:
            if run(f"{_ACCOUNTS} WHERE login = ?", login):
                raise Refused(f"The account name “{login}” is taken. Choose another.")
            key = name and _unused(run, name)
            ((number,),) = run(
                "INSERT INTO accounts (login, name, likeness, role, owner, password_hash) "
                "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
                *(login, name or "", key, role.value, owner, password_hash),
            )
            run("UPDATE accounts SET name = 'Member ' || id WHERE id = ? AND name = ''", number)
            return _account(*run(f"{_ACCOUNTS} WHERE id = ?", number))

    def get(self, account: int) -> Account | None:
        return next(iter(self._accounts("id = ?", account)), None)

    def named(self, login: str) -> Account | None:
        return next(iter(self._accounts("login = ?", login)), None)

    def known_as(self, name: str) -> Account | None:
        """By its public name."""
        found = self._accounts("likeness = ? OR lower(name) = ?", likeness(name), name.lower())
        return next(iter(found), None)

    def with_name_text(self, text: str) -> Account | None:
        return next(iter(self._accounts("name_text = ?", text)), None)

    def with_role(self, *roles: Role) -> list[Account]:
        return self._accounts(f"role IN ({', '.join('?' * len(roles))})", *roles)

    def suspended(self) -> list[Account]:
        return self._accounts("id IN (SELECT account FROM suspensions)")

    def agents_of(self, account: int) -> list[Account]:
        return self._accounts("owner = ?", account)

    def holder_of(self, digest: str, now: int) -> Account | None:
        unexpired = "SELECT account FROM tokens WHERE digest = ? AND coalesce(expires > ?, TRUE)"
        return next(iter(self._accounts(f"id IN ({unexpired})", digest, now)), None)

    def password_hash(self, account: int) -> str | None:
        rows = self._rows("SELECT password_hash FROM accounts WHERE id = ?", account)
        return rows[0][0] if rows else None

    def set_password(self, account: int, password_hash: str | None) -> None:
        """Signs the account out everywhere, and ends its recovery code. None locks it."""
        with self._database.writing() as run:
            _set_password(run, account, password_hash)

    def new_code(self, account: int, expires: int | None = None) -> str:
        """A recovery code, in the place of any other. It has over 120 random bits."""
        groups = ("".join(secrets.choice(_CODE_LETTERS) for _ in range(5)) for _ in range(5))
        code = "-".join(groups)
        with self._database.writing() as run:
            run("DELETE FROM codes WHERE account = ?", account)
            run("INSERT INTO codes VALUES (?, ?, ?)", account, _code_digest(code), expires)
        return code

    def has_code(self, account: int) -> bool:
        return bool(self._rows("SELECT 1 FROM codes WHERE account = ?", account))

    def use_code(self, account: int, code: str, password_hash: str, now: int) -> bool:
        """Sets the password if the code is right, and revokes the keys of its agents."""
        query = (
            "SELECT 1 FROM codes WHERE account = ? AND digest = ? AND coalesce(expires > ?, TRUE)"
        )
        with self._database.writing() as run:
            if not run(query, account, _code_digest(code), now):
                return False
            _set_password(run, account, password_hash)
            agents = "SELECT id FROM accounts WHERE owner = ?"
            run(f"DELETE FROM tokens WHERE account IN ({agents})", account)
        return True

    def set_name(self, account: Account, name: str | None, after: Collection[str] = ()) -> None:
        """With none, it is known by its number. `after` are the erasures of its earlier names."""
        with self._database.writing() as run:
            values = name or account.numbered_name, name and _unused(run, name, account.id)
            run("UPDATE accounts SET name = ?, likeness = ? WHERE id = ?", *values, account.id)
            note_renamed(run, account.id, values[0])
            for each in after:
                run("INSERT INTO renewals VALUES (?, ?) ON CONFLICT DO NOTHING", account.id, each)

    def renewals(self, account: int) -> set[str]:
        """The erasures that its name is newer than."""
        rows = self._rows("SELECT erasure FROM renewals WHERE account = ?", account)
        return {erasure for (erasure,) in rows}

    def suspender(self, account: int) -> Role | None:
        """The role of whoever suspended it."""
        rows = self._rows("SELECT suspender FROM suspensions WHERE account = ?", account)
        return Role(rows[0][0]) if rows else None

    def set_suspender(self, account: int, suspender: Role | None) -> None:
        """None reinstates it."""
        with self._database.writing() as run:
            run("DELETE FROM suspensions WHERE account = ?", account)
            if suspender:
                run("INSERT INTO suspensions VALUES (?, ?)", account, suspender.value)

    def set_role(self, account: int, role: Role) -> None:
        self._change("UPDATE accounts SET role = ? WHERE id = ?", role, account)

    def set_name_text(self, account: int, text: str) -> None:
        self._change("UPDATE accounts SET name_text = ? WHERE id = ?", text, account)

    def add_token(self, digest: str, account: int, now: int, expires: int | None) -> None:
        with self._database.writing() as run:
            run("DELETE FROM tokens WHERE expires <= ?", now)
            run("INSERT INTO tokens VALUES (?, ?, ?)", digest, account, expires)

    def remove_token(self, digest: str) -> None:
        self._change("DELETE FROM tokens WHERE digest = ?", digest)

    def remove_tokens(self, account: int) -> None:
        self._change("DELETE FROM tokens WHERE account = ?", account)

    def credentials(self, account: int) -> set[str]:
        """A digest of its password's hash, its recovery code, its logins and its agents' keys."""
        own = "SELECT id FROM accounts WHERE id = ? OR owner = ?"
        rows = self._rows(
            f"SELECT digest FROM tokens WHERE account IN ({own}) "
            "UNION ALL SELECT digest FROM codes WHERE account = ?",
            *[account] * 3,
        )
        hashed = self.password_hash(account)
        return {digest for (digest,) in rows} | ({digest_of(hashed)} if hashed else set())

    def revoke(self, credentials: Collection[str]) -> tuple[list[int], int]:
        """Gives the accounts that are left with no password, and how many others it ended."""
        with self._database.writing() as run:
            hashes = run("SELECT id, password_hash FROM accounts ORDER BY id")
            locked = [n for n, hashed in hashes if hashed and digest_of(hashed) in credentials]
            for account in locked:
                _set_password(run, account, None)
            others = [
                (table, digest)
                for table in ("tokens", "codes")
                for (digest,) in run(f"SELECT digest FROM {table}")
                if digest in credentials
            ]
            for table, digest in others:
                run(f"DELETE FROM {table} WHERE digest = ?", digest)
        return locked, len(others)

    def revocations(self) -> set[str]:
        """The ids of those that it has had. One that it lacks is newer than this copy."""
        return {each for (each,) in self._rows("SELECT id FROM revocations")}

    def has_had(self, revocation: str) -> bool:
        return bool(self._rows("SELECT 1 FROM revocations WHERE id = ?", revocation))

    def note_revocations(self, ids: Iterable[str]) -> None:
        with self._database.writing() as run:
            for each in ids:
                run("INSERT INTO revocations VALUES (?) ON CONFLICT DO NOTHING", each)

    def pseudonyms(self, account: int) -> dict[str, str]:
        query = "SELECT subject, pseudonym FROM pseudonyms WHERE account = ?"
        return dict(self._rows(query, account))

    def keep_pseudonym(self, account: int, subject: str, pseudonym: str) -> None:
        self._change("INSERT INTO pseudonyms VALUES (?, ?, ?)", account, subject, pseudonym)

    def among(self, ids: Collection[int]) -> list[Account]:
        return self._accounts(f"id IN ({', '.join(f'{each:d}' for each in ids)})") if ids else []

    def remove(self, account: int) -> None:
        """With its agents, logins and pseudonyms. An open reader leaves the erasure pending."""
        self._erase("DELETE FROM accounts WHERE id = ?", account)
        self.finish_erasure(0)

    def erase_name(self, account: Account) -> None:
        update = "UPDATE accounts SET name = ?, likeness = NULL WHERE id = ?"
        self._erase(update, account.numbered_name, account.id)
        with self._database.writing() as run:
            for (name,) in run("SELECT name FROM accounts WHERE id = ?", account.id):
                note_renamed(run, account.id, name)

    def erase_login(self, account: Account) -> None:
        """It keeps its password, and stays signed in."""
        login = account.numbered_login
        if self.named(login):
            login += f"-{secrets.token_hex(4)}"
        self._erase("UPDATE accounts SET login = ? WHERE id = ?", login, account.id)

    @property
    def is_erasure_pending(self) -> bool:
        return self._unscrubbed.exists()

    def finish_erasure(self, wait_s: float) -> bool:
        """True once no file holds an erased name."""
        try:
            erasures = self._unscrubbed.read_bytes()
        except FileNotFoundError:
            return True
        with self._database.writing():
            pass  # an erasure that has left its mark is committed by now
        if not self._database.scrub(wait_s):
            return False
        with self._database.writing():
            if self.is_erasure_pending and self._unscrubbed.read_bytes() == erasures:
                self._unscrubbed.unlink()
        return True

    @property
    def last_id(self) -> int:
        return max(self._rows(self._database.last_id), default=(0,))[0]

    def skip_ids(self, up_to: int) -> None:
        """A restored store would give out again the ids of accounts that it never knew."""
        if self.last_id < up_to:
            with self._database.writing() as run:
                if max(run(self._database.last_id), default=(0,))[0] < up_to:
                    self._database.skip_ids(run, up_to)

    def copy_to(self, other: "Accounts") -> None:
        """In the place of what the other holds. No deleted account's id is given out again."""
        if not self._rows(self._database.last_id):
            return
        with self._database.writing() as read, other._database.writing() as write:
            write("DELETE FROM accounts")
            write("DELETE FROM revocations")
            for table in KEPT_TABLES:
                for row in read(f"SELECT * FROM {table} ORDER BY 1"):
                    write(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)
            other._database.skip_ids(write, read(self._database.last_id)[0][0])

    def close(self) -> None:
        if database := self.__dict__.get("_database"):
            database.close()

    @cached_property
    def _database(self) -> Database:
        if not self._database_url:
            return SqliteAccounts(self.path)
        try:
            from .postgres import PostgresAccounts
        except ImportError:
            raise Refused('PostgreSQL needs an extra: pip install "onrecord[postgres]".') from None
        return PostgresAccounts(self._database_url, self._outages)

    def _accounts(self, where: str, *values: object) -> list[Account]:
        return list(map(_account, self._rows(f"{_ACCOUNTS} WHERE {where} ORDER BY id", *values)))

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._database.rows(query, *values)

    def _erase(self, statement: str, *values: object) -> None:
        with self._database.writing() as run:
            with naming_file(self._unscrubbed):
                self._unscrubbed.write_text(secrets.token_hex(8))
            run(statement, *values)

    def _change(self, statement: str, *values: object) -> None:
        with self._database.writing() as run:
            run(statement, *values)


def _account(row: Any) -> Account:
    number, login, name, role, owner, name_text, is_active, is_suspended = row
    return Account(
        id=number,
        login=login,
        name=name,
        role=Role(role),
        owner=owner,
        name_text=name_text,
        is_active=bool(is_active),
        is_suspended=bool(is_suspended),
    )


def _unused(run: Run, name: str, own: int = 0) -> str:
    require_unused(run, name, own)
    return likeness(name)


def _set_password(run: Run, account: int, password_hash: str | None) -> None:
    run("UPDATE accounts SET password_hash = ? WHERE id = ?", password_hash, account)
    run("DELETE FROM tokens WHERE account = ?", account)
    run("DELETE FROM codes WHERE account = ?", account)


def _code_digest(typed: str) -> str:
    return digest_of("".join(filter(str.isalnum, typed)).upper())


def hash_password(password: str) -> str:
    with _AT_ONCE:
        return _HASHER.hash(_as_bytes(password))


def is_password(password: str, hashed: str | None) -> bool:
    if hashed is None:
        hash_password(password)  # so that the time taken does not tell which names exist
        return False
    try:
        with _AT_ONCE:
            return _HASHER.verify(hashed, _as_bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def stretched(secret: bytes, salt: str) -> bytes:
    """A key that is as slow to guess at as a password's hash."""
    with _AT_ONCE:
        return hashlib.sha256(_HASHER.hash(secret, salt=salt.encode()).encode()).digest()


def new_token() -> str:
    return secrets.token_hex(32)


def digest_of(token: str) -> str:
    """A token is random and long, so a fast hash is enough."""
    return hashlib.sha256(_as_bytes(token)).hexdigest()


def _as_bytes(secret: str) -> bytes:
    """Keyboards differ in how they spell an accent."""
    return unicodedata.normalize("NFKC", secret).encode(errors="surrogatepass")
