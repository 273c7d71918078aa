"""Clears erased texts out of SQLite's files.

A redaction sets a text to NULL in the same commit as its event. The old pages stay in the database
file and its write-ahead log until a checkpoint, which any open reader can hold up.
"""

from ..domain.amendments import Redacted
from ..domain.events import tag_of
from .database import Database

SCHEMA = ["CREATE TABLE IF NOT EXISTS cleared (one INTEGER PRIMARY KEY, position INTEGER)"]


def pending(database: Database) -> int | None:
    """The position of the latest redaction, if the files may still hold what it erased."""
    query = (
        "SELECT max(rowid) FROM stored_events WHERE topic = ? "
        "AND rowid > coalesce((SELECT position FROM cleared), 0)"
    )
    return database.rows(query, tag_of(Redacted))[0][0]


def clear(database: Database, *, vacuum: bool = False) -> bool:
    """One try, under the write lock. True if the files are clean."""
    position = pending(database)
    if position is None:
        return True
    if not database.empty_write_ahead_log(vacuum=vacuum):
        return False
    with database.transaction(commit=True) as cursor:
        cursor.execute("REPLACE INTO cleared VALUES (1, ?)", (position,))
    return True
