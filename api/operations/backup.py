"""Copies a home, and checks the copy before it takes the backup's name."""

import os
import shutil
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path

from msgspec import Struct

from ...adapters.accounts.store import Accounts
from ...adapters.imports.paths import given_path
from ...adapters.web.site_folder import stays_inside
from ...domain.content.file_errors import naming_file
from ...domain.content.validation import Refused
from ...log.copying import catch_up
from ...log.durable import sync
from ...log.sqlite.storage import SqliteStorage
from ...log.storage import Damaged
from ...log.store import Log
from ...log.transparency.checkpoints import Checkpoint
from ...projections.audit.home import audit_home
from ...projections.audit.report import Findings
from ...projections.site.publishing.publication import CHECKPOINT
from ..home import Home
from ..unfinished_backups import remove_unfinished, unfinished_backup


class BackedUp(Struct, frozen=True):
    folder: str
    size: int


def backup(home: Home, folder: str | PathLike[str]) -> BackedUp:
    """Copies the home into a folder.

    The copy is a home that can be read and audited. It has no signing key.
    """
    target, log = given_path(folder, "folder").expanduser(), home.log
    remove_unfinished(home.path)
    _refuse_place(home, target)
    home.sign_if_possible()
    signed = home.signer.last_signed()  # before copying, so that a running debate cannot outpace it
    settings = _settings_files(home)
    with unfinished_backup(home.path, target, settings) as unfinished:
        _refuse_place(home, target, unfinished)  # another backup may have finished there meanwhile
        with Home(unfinished, database_url="") as copy:
            _copy_log(log, copy.log_file)
            # After the log, so every voter in it is known.
            home.location.refuse_lost_accounts(log, home.accounts)
            with closing(Accounts(copy.location.accounts_file)) as accounts:
                home.accounts.copy_to(accounts)
            for name in settings:
                _copy_file(home.path / name, copy.path / name)
                # Its age tells whether it was saved before a redaction.
                saved = (home.path / name).stat().st_mtime_ns
                os.utime(copy.path / name, ns=(saved, saved))
            _refuse_damage(log, copy, signed)
            size, last_account = copy.log.size, copy.accounts.last_id
        home.memory.leave_origin(unfinished, target, last_account, size)
    return BackedUp(str(target), size)


def _settings_files(home: Home) -> list[Path]:
    """From the home. A file that the settings name elsewhere stays there."""
    names = [Path(home.settings_file.name)]
    with suppress(Refused):  # a mistake in the settings must not stop a backup
        own = home.settings()
        named = own.witnesses.policy, own.site.logo, own.podcast.artwork, *own.site.pages
        names += (Path(each) for each in named if each and stays_inside(Path(each).as_posix()))
    return [name for name in dict.fromkeys(names) if (home.path / name).is_file()]


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with naming_file(target), target.open("wb") as file:
        shutil.copymode(source, target)
        file.write(source.read_bytes())
        sync(file)


def _refuse_place(home: Home, target: Path, own: Path | None = None) -> None:
    if target.exists() and (not target.is_dir() or {*target.resolve().iterdir()} - {own}):
        raise Refused(f"{target} is not empty. Name a new folder, so that no backup is lost.")
    if target.resolve().is_relative_to(home.path.resolve()):
        raise Refused(
            f"{target} is inside the home, where a redaction would miss it. Name another."
        )
    if any((each / CHECKPOINT).exists() for each in target.resolve().parents):
        raise Refused(
            f"{target} is inside a published site, and would hold private text. Name another."
        )


def _copy_log(log: Log, path: Path) -> None:
    """A backup is a SQLite file, whichever database it is of."""
    if isinstance(log.storage, SqliteStorage):
        path.touch(0o600)
        log.storage.copy_to(path)
        return
    with closing(Log(storage := SqliteStorage(path))) as copy:
        catch_up(log, copy)
        with log.write_lock():
            catch_up(log, copy)
        copy.finish_erasure(0, vacuum=True)
        storage.mark_as_backup()


def _refuse_damage(source: Log, copy: Home, signed: Checkpoint | None) -> None:
    assert isinstance(copy.log.storage, SqliteStorage)
    if (flaw := copy.log.storage.first_flaw()) is None:
        audit = audit_home(
            copy.log, copy.read_models, None, signed, None, Findings(), replays=False
        )
        flaw = next((fault for check in audit.checks for fault in check.faults), None)
    if flaw:
        raise Damaged(
            f"No backup was made, since {source.name} is damaged: {flaw}. "
            "Keep your earlier backups, and restore one. `onrecord verify` lists the damage."
        )
