"""Looks after a home: makes it, moves it to PostgreSQL and rebuilds its projections."""

import shutil
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from ...adapters.accounts.store import Accounts
from ...adapters.settings import default_settings
from ...domain.content.validation import Refused
from ...log.copying import catch_up, require_copy, require_prefix
from ...log.durable import write_atomically
from ...log.key_file import make_key
from ...log.shared_state import in_postgres
from ...log.signer import key_in_force
from ...log.sqlite.storage import SqliteStorage
from ...projections.read_models.contributions import ALL, list_name
from ..home import Home
from ..location import postgres_log
from .amending.copies import remove_database, unknown_ledgers
from .site.files import publishing


class Initialised(Struct, frozen=True):
    settings_file: str
    wrote_settings: bool  # a file that was there already is left alone
    key: str  # the public verifier key


def init(home: Home, *, direct: bool = False) -> Initialised:
    """Makes a home, with its settings and its signing key.

    `direct` seats the first four models on their makers' own APIs.
    """
    home.path.mkdir(parents=True, exist_ok=True)
    is_new = not home.settings_file.exists()
    if is_new:
        write_atomically(home.settings_file, default_settings(direct=direct))
    key = (home.has_log and key_in_force(home.log)) or make_key(home.key_file).verifier
    return Initialised(str(home.settings_file), is_new, str(key))


class Moved(Struct, frozen=True):
    size: int
    old_file: str  # the SQLite file, which has been removed


def move_to_postgres(home: Home) -> Moved:
    """Moves a home's log and accounts from SQLite to PostgreSQL.

    Into the database of `home.database_url`. A move that was cut short goes on.
    """
    url, where = home.database_url, home.location
    if not url:
        raise Refused("Name the database first: export ONRECORD_DATABASE_URL=postgresql://...")
    if not where.has_sqlite:
        raise Refused(f"{home.path} has nothing in SQLite to move.")
    old = Home(home.path, database_url="")
    with old:
        old.make_log()
    # SQLite deletes this file when its last connection closes.
    if Path(f"{where.log_file}-wal").exists():
        raise Refused(f"Another process has {where.log_file} open. Stop serve and any worker.")
    with (
        old,
        closing(postgres_log(url)) as target,
        closing(Accounts(where.accounts_file, url)) as accounts,
    ):
        source = old.log
        assert isinstance(source.storage, SqliteStorage)
        with source.write_lock(), target.write_lock():
            if source.size:
                old.signer.check()  # a backup must not slip past the guard against two histories
                old.signer.sign()
            require_prefix(source, target)
            catch_up(source, target)
            require_copy(source, target)
            old.accounts.copy_to(accounts)
            old.shared.copy_notes_to(in_postgres(target.storage))  # or alerts would be repeated
            source.storage.retire()
        target.finish_erasure(0)
        old.read_models.store.close()
        remove_database(home.path / old.read_models.store.name)
        where.remember(target)
        size = target.size
    where.accounts_file.unlink(missing_ok=True)  # or deleting an account would miss it
    remove_database(home.shared_file)
    remove_database(where.log_file)  # and a redaction would miss this
    return Moved(size, str(where.log_file))


class Rebuilt(Struct, frozen=True):
    events: int
    debates: int


def rebuild(home: Home) -> Rebuilt:
    """Makes the read models again from the log."""
    home.read_models.rebuild()
    home.audio.remove_stale(home.log)
    with publishing(home):
        unknown = unknown_ledgers(home)
        shutil.rmtree(home.ledgers, ignore_errors=True)
        for ledger in unknown:  # its name is the only trace of a folder that 1.0.0 published
            home.ledgers.mkdir(exist_ok=True)
            ledger.touch()
    debates = len(home.read_models.now().members(list_name(ALL)))
    return Rebuilt(home.log.size, debates)
