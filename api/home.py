"""A home: the folder that holds the settings, the key, the log and the projections."""

import copy
import os
import secrets
import threading
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..adapters.accounts.store import Accounts
from ..domain.content.texts import SALT_BYTES, Draft, KeyRemover
from ..domain.content.validation import Refused
from ..domain.rules.screen import screen
from ..log.shared_state import SharedState, in_file, in_postgres
from ..log.signer import CheckpointSigner
from ..log.sqlite.clone import ReadOnly
from ..log.store import Log
from ..projections.formats.registry import VIEWS
from ..projections.read_models.runner import ReadModels
from ..projections.site.audio import AudioFolder
from .location import CLONE_FILE, SETTINGS_FILE, LogLocation
from .memory import Memory
from .restoring import keep_erased
from .revocations import remembering
from .unfinished_backups import remove_unfinished

# Late, as these load the HTTP client, which a command that only reads does not need.
if TYPE_CHECKING:
    from ..adapters.settings import Settings
    from ..adapters.web.client import Web
    from ..log.postgres.outages import Outages


class Home:
    """Wires the layers together. Nothing is made on disk until an operation needs it."""

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, database_url: str | None = None
    ) -> None:
        """`database_url` selects PostgreSQL. "" is SQLite, whatever the environment says."""
        self.database_url = (
            os.environ.get("ONRECORD_DATABASE_URL", "") if database_url is None else database_url
        )
        self.path = Path(path or os.environ.get("ONRECORD_HOME") or "record").expanduser()
        if self.is_clone:
            self.database_url = ""  # that is the database of some other home
        self.settings_file = self.path / SETTINGS_FILE
        self.key_file = self.path / "signing.key"
        self.location = LogLocation(self.path, self.database_url)
        self.log_file = self.location.log_file
        self.shared_file = self.path / "shared.sqlite3"
        self.ledgers = self.path / "ledgers"  # what each published folder holds
        self.memory = Memory(self.path)
        self._accounts = Accounts(self.location.accounts_file, self.database_url)
        self.halted = threading.Event()  # as Ctrl-C, for runs in threads that no signal reaches
        self._log: Log | None = None
        self._read_models: ReadModels | None = None
        self._outages: Outages | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_clone(self) -> bool:
        return os.path.exists(self.path / CLONE_FILE)  # noqa: PTH110 - Path raises if it may not look

    def refuse_if_clone(self) -> None:
        if self.is_clone:
            raise ReadOnly(self.path)

    def close(self) -> None:
        log, self._log = self._log, None
        self._accounts.close()
        if self._read_models and self._read_models.log is log:
            self._read_models.store.close()
        if log:
            log.close()

    @contextmanager
    def for_requests(self) -> Generator[Self]:
        """This home, but failing at once in an outage of the database, and not waiting it out.

        It shares no connection or lock with this one, so it never queues behind work that waits.
        """
        if not self.database_url:
            yield self
            return
        from ..log.postgres.outages import Outages

        other = copy.copy(self)
        other._log, other._opening = None, threading.Lock()
        other._outages = outages = Outages(self.database_url)
        other._accounts = Accounts(self.location.accounts_file, self.database_url, outages)
        with closing(outages), other:
            yield other

    def settings(self) -> "Settings":
        from ..adapters.settings import load_settings

        if not self.settings_file.exists():
            self.refuse_if_clone()
            raise Refused(
                f"There is no {self.settings_file}. Run `onrecord init` to write one, "
                "or name another home with --home."
            )
        return load_settings(self.settings_file)

    def settings_or_defaults(self) -> "Settings":
        from ..adapters.settings import Settings

        return self.settings() if self.settings_file.exists() else Settings()

    @property
    def log(self) -> Log:
        """The log of a home that exists. A mistyped path must not pass for an empty home."""
        if not (self.has_log or self.settings_file.exists()):
            raise Refused(
                f"There is no home at {self.path}. Make one with `onrecord init` or "
                "`onrecord demo`, or name another with --home."
            )
        return self.make_log()

    def make_log(self) -> Log:
        with self._opening:
            if self._log is None:
                self.path.mkdir(parents=True, exist_ok=True)
                if not os.access(self.path, os.W_OK):
                    raise Refused(
                        f"{self.path} is read-only, and even reading needs locks in it. Use a copy."
                    )
                if self.is_clone:  # it has no accounts, and learns of redactions by pulling
                    self._log = self.location.open_clone()
                    return self._log
                log = self.location.open_log(self._outages)
                try:
                    self.location.refuse_lost_accounts(log, self._accounts)
                    self._keep_erased(log)
                except BaseException:
                    log.close()
                    raise
                self._log = log
            return self._log

    def keep_erased(self, *sites: Path) -> None:
        """Remembers the log's redactions, and repeats any that it lacks but these sites have."""
        self.refuse_if_clone()
        self._keep_erased(self.log, *sites)

    def _keep_erased(self, log: Log, *sites: Path) -> None:
        remove_unfinished(self.path)
        if keep_erased(log, self._accounts, self.memory, self.key_file, sites):
            self.audio.remove_stale(log)

    @property
    def accounts(self) -> Accounts:
        if self.database_url or self.log_file.exists() or self.location.had_events:
            self.make_log()  # which refuses another home's database, and a newer format
        else:
            self.location.check()
        return self._accounts

    def changing_account(self, account: int) -> AbstractContextManager[None]:
        """Goes around whatever takes something from an account, so that no restore returns it."""
        return remembering(self.log, self.accounts, self.memory, account)

    @property
    def read_models(self) -> ReadModels:
        log = self.log
        with self._opening:
            if self._read_models is None or self._read_models.log is not log:
                store = log.storage.projection_store(self.path / "projections.sqlite3")
                self._read_models = ReadModels(log, store, VIEWS)
            return self._read_models

    @property
    def shared(self) -> SharedState:
        return in_postgres(self.log.storage) if self.database_url else in_file(self.shared_file)

    @property
    def audio(self) -> AudioFolder:
        return AudioFolder(self.path / "audio")

    @property
    def has_log(self) -> bool:
        return (
            self._log is not None
            or self.log_file.exists()
            or self.location.mark.exists()
            or self.location.had_events
            or (bool(self.database_url) and self.settings_file.exists())
        )

    @property
    def signer(self) -> CheckpointSigner:
        self.refuse_if_clone()
        return CheckpointSigner(self.log, self.key_file)

    @contextmanager
    def signing(self) -> Generator[Log]:
        """For whatever appends: refuses first if it could not be signed, and signs it after."""
        self.signer.check()
        try:
            yield self.log
        finally:
            self.audio.remove_stale(self.log)
            if self.log.size:
                self.signer.sign()

    def sign_if_possible(self) -> None:
        """For work that a missing key should not end, such as a debate that is being paid for."""
        with suppress(Refused, OSError):
            if self.has_log and self.log.size:
                self.signer.sign()

    def web(self) -> "Web":
        """The client for links that models give. A subclass can put it on another network."""
        from ..adapters.web.client import Web

        return Web()

    def drafts(self) -> "Drafts":
        from ..adapters.providers.registry import configured_keys

        settings = self.settings_or_defaults()
        return Drafts(configured_keys(settings.models.values()), settings.site.reviewed)


class Drafts:
    """Makes drafts with fresh salts, which remove the configured keys."""

    def __init__(self, keys: Iterable[str], reviewed: int) -> None:
        self.reviewed = reviewed  # the settings hold nothing that was withheld up to this position
        self._keys = set(keys)
        self.remove_keys = KeyRemover(self._keys)

    def also_remove(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self._keys:
            self._keys |= new
            self.remove_keys = KeyRemover(self._keys)

    def new(self) -> Draft:
        return Draft(lambda _: secrets.token_bytes(SALT_BYTES), screen, self.remove_keys)
