"""The log's tables: eventsourcing's events, and the texts written in the same transaction."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from eventsourcing.persistence import StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor
from msgspec import Struct

from ..domain.texts import TextId
from . import checkpoints, erasure
from .database import Database, forbid

_TEXT_ROW = "id, position, CAST(salt AS BLOB), CAST(body AS BLOB)"
_SCHEMA = [
    "CREATE INDEX IF NOT EXISTS events_by_topic ON stored_events (topic)",
    forbid("events_stay", "DELETE ON stored_events", "events are never deleted"),
    forbid("events_never_change", "UPDATE ON stored_events", "events are never changed"),
    # This also stops INSERT OR REPLACE, which deletes without firing the trigger above.
    forbid(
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
    forbid("texts_stay", "DELETE ON texts", "a text is erased, never deleted"),
    forbid(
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


class TextRow(NamedTuple):
    id: TextId
    position: int
    salt: bytes | None
    body: bytes | None


class EventRow(NamedTuple):
    position: int
    stream: str
    version: int
    topic: str
    state: bytes


class Recorder(SQLiteApplicationRecorder):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._database = database

    def construct_create_table_statements(self) -> list[str]:
        return (
            super().construct_create_table_statements()
            + _SCHEMA
            + checkpoints.SCHEMA
            + erasure.SCHEMA
        )

    def _insert_events(
        self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> Sequence[int] | None:
        positions = super()._insert_events(c, stored_events)
        if positions != kwargs["positions"]:
            raise RuntimeError("the log grew while its write lock was held")
        insert = "INSERT INTO texts (id, position, salt, body) VALUES (?, ?, ?, ?)"
        c.executemany(insert, kwargs["texts"])
        erase = "UPDATE texts SET salt = NULL, body = NULL WHERE id = ?"
        c.executemany(erase, [(text,) for text in kwargs.get("erased", ())])
        return positions

    def select_text(self, text: TextId) -> StoredText | None:
        rows = self._database.rows(
            "SELECT position, originator_id, CAST(salt AS BLOB), CAST(body AS BLOB) FROM texts "
            "JOIN stored_events ON stored_events.rowid = position WHERE id = ?",
            text,
        )
        return StoredText(*rows[0]) if rows else None

    def select_texts(self, texts: Sequence[TextId]) -> list[TextRow]:
        query = f"SELECT {_TEXT_ROW} FROM texts WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._database.rows(query, msgspec.json.encode(texts).decode())
        return [TextRow(*row) for row in rows]

    def every_text(self) -> Iterator[TextRow]:
        query = f"SELECT number, {_TEXT_ROW} FROM texts WHERE number > ? ORDER BY number LIMIT 100"
        return (TextRow(*row[1:]) for row in self._paged(query, -(2**63)))

    def count_texts(self, up_to: int) -> int:
        return self._database.rows("SELECT count(*) FROM texts WHERE position <= ?", up_to)[0][0]

    def every_event(self, after: int) -> Iterator[EventRow]:
        query = (
            "SELECT rowid, originator_id, originator_version, topic, "
            "CAST(coalesce(state, '') AS BLOB) FROM stored_events "
            "WHERE rowid > ? ORDER BY rowid LIMIT 1000"
        )
        return (EventRow(*row) for row in self._paged(query, after))

    def _paged(self, query: str, after: int) -> Iterator[Any]:
        """A short read for each page, since a long one would hold up an erasure."""
        while page := self._database.rows(query, after):
            yield from page
            after = page[-1][0]

    def last_position_of(self, topic: str) -> int:
        query = "SELECT max(rowid) FROM stored_events WHERE topic = ?"
        return self._database.rows(query, topic)[0][0] or 0
