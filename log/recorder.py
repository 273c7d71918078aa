"""The log's tables: eventsourcing's events, and the texts written in the same transaction."""

from collections.abc import Sequence
from typing import Any

from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor
from msgspec import Struct

from ..domain.texts import NewText, TextId
from .database import Database


def _forbid(name: str, action: str, why: str, when: str = "1") -> str:
    return (
        f"CREATE TRIGGER IF NOT EXISTS {name} BEFORE {action} WHEN {when} "
        f"BEGIN SELECT RAISE(ABORT, '{why}'); END"
    )


_SCHEMA = [
    "CREATE INDEX IF NOT EXISTS events_by_topic ON stored_events (topic)",
    _forbid("events_stay", "DELETE ON stored_events", "events are never deleted"),
    _forbid("events_never_change", "UPDATE ON stored_events", "events are never changed"),
    # This also stops INSERT OR REPLACE, which deletes without firing the trigger above.
    _forbid(
        "events_follow_on",
        "INSERT ON stored_events",
        "an event must be the next of its stream",
        """NEW.rowid != -1 OR NEW.originator_version IS NOT 1 + coalesce((
            SELECT max(originator_version) FROM stored_events
            WHERE originator_id = NEW.originator_id), 0)""",
    ),
    # Appended in key order and never deleted, so SQLite leaves no stale copy of an erased text.
    """CREATE TABLE IF NOT EXISTS texts (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        position INTEGER NOT NULL,
        salt BLOB,
        body BLOB)""",
    _forbid("texts_stay", "DELETE ON texts", "a text is erased, never deleted"),
    _forbid(
        "texts_are_only_erased",
        "UPDATE ON texts",
        "a text can only be erased",
        """NEW.body IS NOT NULL OR NEW.salt IS NOT NULL
        OR (NEW.number, NEW.id, NEW.position) IS NOT (OLD.number, OLD.id, OLD.position)""",
    ),
]


class StoredText(Struct, frozen=True):
    position: int  # of the event that introduced it
    stream: str
    salt: bytes | None  # None once erased
    body: bytes | None


class Recorder(SQLiteApplicationRecorder):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._database = database

    def construct_create_table_statements(self) -> list[str]:
        return super().construct_create_table_statements() + _SCHEMA

    def _insert_events(
        self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> Sequence[int] | None:
        texts: dict[int, Sequence[NewText]] = kwargs["texts"]
        positions = super()._insert_events(c, stored_events)
        if positions != list(texts):
            raise RuntimeError("the log grew while its write lock was held")
        c.executemany(
            "INSERT INTO texts (id, position, salt, body) VALUES (?, ?, ?, ?)",
            [(new.text.id, at, new.salt, new.body) for at in texts for new in texts[at]],
        )
        return positions

    def select_text(self, text: TextId) -> StoredText | None:
        rows = self._database.rows(
            "SELECT position, originator_id, salt, body FROM texts "
            "JOIN stored_events ON stored_events.rowid = position WHERE id = ?",
            text,
        )
        return StoredText(*rows[0]) if rows else None

    def last_position_of(self, topic: str) -> int:
        query = "SELECT max(rowid) FROM stored_events WHERE topic = ?"
        return self._database.rows(query, topic)[0][0] or 0
