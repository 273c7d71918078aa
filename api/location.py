"""Where a home's log and accounts are. One that is lost is never taken for a new one."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..adapters.accounts.database import TABLES as ACCOUNT_TABLES
from ..adapters.accounts.store import Accounts
from ..domain.community.events import AuthorJoined, Vote
from ..domain.content.file_errors import naming_file
from ..domain.content.texts import TextId
from ..domain.content.validation import Refused
from ..log.signer import LAST_CHECKPOINT
from ..log.sqlite.clone import CloneLog
from ..log.sqlite.storage import SqliteStorage
from ..log.storage import Damaged, Storage
from ..log.store import Log
from ..log.tables import TABLES, Tables
from ..projections.visibility.gate import Gate
from ..projections.visibility.withholding import Reason
from .memory import Memory, first_event

if TYPE_CHECKING:
    from ..log.postgres.outages import Outages

LOG_FILE, ACCOUNTS_FILE, SETTINGS_FILE = "log.sqlite3", "accounts.sqlite3", "onrecord.toml"
CLONE_FILE = "clone.json"  # names the site, and makes the home a clone
WITHDRAWN_FILE = "withdrawn-text"  # a failed pull left words that the clone's site has withdrawn
_HOLDS_WITHDRAWN = (
    "This clone still holds words that its site has hidden or erased, since a pull failed. "
    "Do not pass them on. `serve` shows nothing until a pull passes."
)
_SMALLEST_PAGE = 512


class LogLocation:
    """Which database holds a home's log. Opening another would start a second history."""

    def __init__(self, home: Path, database_url: str) -> None:
        self._home, self._url = home, database_url
        self.log_file = home / LOG_FILE
        self.accounts_file = home / ACCOUNTS_FILE
        self.moved_file = home / f"{LOG_FILE}.moved"  # release 1.0.0 left it, texts and all
        self.clone_file = home / CLONE_FILE
        self.withdrawn_file = home / WITHDRAWN_FILE
        self.mark = home / "uses-postgresql"  # holds the hash of the log's first event

    @property
    def has_sqlite(self) -> bool:
        return self.log_file.exists() or self.accounts_file.exists()

    @property
    def had_events(self) -> bool:
        """By what the home keeps outside its database."""
        return (
            (self._home / LAST_CHECKPOINT).exists()
            or self.clone_file.exists()
            or bool(self._url and self._first_event())
            or Memory(self._home).had_events()
        )

    def withdrawn_warning(self) -> str | None:
        is_marked = os.path.exists(self.withdrawn_file)  # noqa: PTH110 - Path raises if it may not look
        return _HOLDS_WITHDRAWN if is_marked else None

    def check(self) -> None:
        if self._url and self.has_sqlite:
            raise Refused(
                f"{self._home} is on SQLite, and ONRECORD_DATABASE_URL is set. "
                "Unset it, or move the home there with `onrecord move`."
            )
        if not self._url and self.mark.exists() and not self.has_sqlite:
            raise Refused(f"The log of {self._home} is in PostgreSQL. Set ONRECORD_DATABASE_URL.")

    def open_log(self, outages: "Outages | None" = None) -> Log:
        self.check()
        # Before the database is read, since another process may be signing its first events.
        had_events, known = self.had_events, self._first_event()
        if not self._url:
            # Not even opened: SQLite would discard the write-ahead log of an empty file.
            if had_events and _size(self.log_file) < _SMALLEST_PAGE:
                raise self._lost(f"{self.log_file} is missing or empty")
            return self._opened(SqliteStorage(self.log_file), had_events)
        log = self._opened(_postgres(self._url, outages), had_events)
        if not known:
            self.remember(log)
        elif known != first_event(log):
            log.close()
            raise Refused(
                f"{log.name} does not hold the log of {self._home}. Check ONRECORD_DATABASE_URL."
            )
        return log

    def open_clone(self) -> CloneLog:
        if _size(self.log_file) < _SMALLEST_PAGE:
            raise Damaged(f"{self.log_file} is missing or empty. Clone the site again.")
        log = CloneLog(self.log_file)

        @lru_cache(1)
        def gate_at(_size: int) -> Gate:
            return Gate(log)

        def is_withheld(text: TextId) -> bool:
            why = gate_at(log.size).withholding(text)
            return why is not None and why.reason is not Reason.MISSING

        log.checked.may_lack = is_withheld
        return log

    def remember(self, log: Log) -> None:
        with naming_file(self.mark):
            self.mark.write_text(first_event(log))

    def refuse_lost_accounts(self, log: Log, accounts: Accounts) -> None:
        if log.last(AuthorJoined, Vote) is None:
            return
        if all(map(log.storage.has_table, ACCOUNT_TABLES)) if self._url else accounts.last_id:
            return
        abandoned = self._home / "accounts.abandoned"
        if not abandoned.exists():
            lost = (
                f"{log.name} has no tables of accounts"
                if self._url
                else f"{self.accounts_file} is missing or empty"
            )
            raise Damaged(
                f"{lost}, but the log has members. Restore the accounts from a backup. "
                f"To go on with none, make an empty file {abandoned}."
            )
        accounts.skip_ids(1)  # which makes the store
        abandoned.unlink(missing_ok=True)

    def _opened(self, storage: Storage, had_events: bool) -> Log:
        """Checked before any table is made, since those would be in the way of a restore."""
        try:
            if had_events and not (all(map(storage.has_table, TABLES)) and Tables(storage).size()):
                if self._url:
                    raise self._lost(
                        f"{storage.name} does not hold the log of {self._home}",
                        "Check ONRECORD_DATABASE_URL. ",
                    )
                raise self._lost(f"{storage.name} has lost its tables or its events")
            if isinstance(storage, SqliteStorage):
                storage.refuse_if_cut_short()
        except BaseException:
            storage.close()
            raise
        return Log(storage)

    def _lost(self, problem: str, check: str = "") -> Damaged:
        return Damaged(
            f"{problem}, but this home has had events. {check}Restore it from a backup. "
            "To start a new log, use a new home."
        )

    def _first_event(self) -> str:
        return self.mark.read_text() if self.mark.exists() else ""


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def postgres_log(url: str) -> Log:
    return Log(_postgres(url))


def _postgres(url: str, outages: "Outages | None" = None) -> Storage:
    try:
        from ..log.postgres.storage import PostgresStorage
    except ImportError:
        raise Refused('PostgreSQL needs an extra: pip install "onrecord[postgres]".') from None
    return PostgresStorage(url, outages)
