"""Moves a home's log from SQLite to PostgreSQL."""

from contextlib import closing

from msgspec import Struct

from ...domain.errors import Refused
from ...log.claims import claim
from ...log.copying import catch_up, require_prefix
from ...log.sqlite.storage import SqliteStorage
from ..home import Home, postgres_log


class Moved(Struct, frozen=True):
    size: int
    old_file: str  # no redaction reaches it, so it is for the operator to delete


def move_to_postgres(home: Home) -> Moved:
    """Into the database of `home.database_url`. A move that was cut short goes on."""
    if not home.database_url:
        raise Refused("Name the database first: export ONRECORD_DATABASE_URL=postgresql://...")
    if not home.log_file.exists():
        raise Refused(f"{home.path} has no SQLite log to move.")
    with (
        Home(home.path, database_url="") as old,
        closing(postgres_log(home.database_url)) as target,
    ):
        source = old.log
        assert isinstance(source.storage, SqliteStorage)
        with source.write_lock(), target.write_lock():
            for row in (row for row in old.index.rows() if row.has_work):
                with claim(source, row.id):  # refuses while a debate is running
                    pass
            if source.size:
                old.sealer.seal()
            require_prefix(source, target)
            catch_up(source, target)
            require_prefix(source, target)
            old.accounts.copy_to(home.accounts)
            source.storage.retire()
        size = target.size
        target.finish_erasure(0)
        old.index.delete()
    home.postgres_mark.touch()
    home.log_file.replace(home.moved_file)
    home.accounts.path.unlink(missing_ok=True)  # or deleting an account would miss it
    return Moved(size, str(home.moved_file))
