"""The stored index of all debates. It holds references and numbers, never text."""

import hashlib
from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from eventsourcing.persistence import Tracking
from eventsourcing.sqlite import SQLiteTrackingRecorder
from filelock import FileLock
from msgspec import Raw

from ..domain.amendments import Correction
from ..domain.debate import Debate
from ..domain.events import Entry
from ..domain.holdings import Holdings
from ..domain.procedure import fold, has_work
from ..domain.withholding import withheld_texts
from ..log.database import Database
from ..log.log import Log
from .history import is_debate, load
from .row import Row
from .views import VIEWS

_NAME = "index"
_LAYOUT = b"5"  # raise it when rows change, and every stored index is built again


def row_of(debate: Debate, entries: Sequence[Entry]) -> Row:
    started = debate.started
    is_corrected = any(isinstance(entry.event, Correction) for entry in entries)
    return Row(
        id=debate.id,
        format=started.format,
        status=debate.status,
        title=VIEWS[started.format].title(debate),
        language=started.language,
        method=started.method.name,
        method_version=started.method.version,
        batch=started.batch,
        started_at=debate.started_at,
        first_position=entries[0].position,
        position=debate.position,
        cost=debate.cost,
        has_work=has_work(debate),
        hidden=debate.hidden,
        models=list(debate.seats),
        is_amended=is_corrected or bool(withheld_texts(Holdings(entries))),
        summary=Raw(msgspec.json.encode(VIEWS[started.format].summary(debate))),
    )


class Index:
    def __init__(self, path: Path, log: Log) -> None:
        self.path = path
        self._log = log

    def rows(self, at: int | None = None) -> list[Row]:
        """Every debate in order of starting, caught up with the log, or as of a position."""
        with self._opened() as store:
            self._catch_up(store)
            rows = store.rows()
        if at is None:
            return rows
        return [
            row if row.position <= at else self._row_at(row.id, at)
            for row in rows
            if row.first_position <= at
        ]

    def _row_at(self, debate_id: str, at: int) -> Row:
        history = load(self._log, debate_id, at)
        return row_of(history.debate, history.entries)

    def delete(self) -> None:
        with FileLock(f"{self.path}.lock"):
            for suffix in ("-wal", "-shm", ""):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    @contextmanager
    def _opened(self) -> Generator["_Store"]:
        remedy = "`onrecord rebuild` makes this file again from the log."
        with FileLock(f"{self.path}.lock"), closing(Database(self.path, remedy)) as database:
            yield _Store(database)

    def _catch_up(self, store: "_Store") -> None:
        position, mark = store.progress()
        if position and mark != self._mark(position):  # another layout, or a restored log
            store.clear()
            position = 0
        size = self._log.size
        for page in self._log.pages(position, size):
            end, rows = page[-1].id, list[Row]()
            for stream in filter(is_debate, {str(stored.originator_id) for stored in page}):
                entries = [each for each in self._log.stream(stream) if each.position <= size]
                if entries[-1].position <= end:  # otherwise a later page will fold it
                    rows.append(row_of(fold(entries), entries))
            store.save(rows, end, self._mark(end))

    def _mark(self, position: int) -> bytes:
        stored = [row.state for page in self._log.pages(position - 1, position) for row in page]
        return hashlib.sha256(b"".join([_LAYOUT, *stored])).digest()


class _Store(SQLiteTrackingRecorder):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._database = database
        self.create_table_statements += [
            "CREATE TABLE IF NOT EXISTS debates (first_position INTEGER PRIMARY KEY, row BLOB)",
            "CREATE TABLE IF NOT EXISTS mark (one INTEGER PRIMARY KEY, digest BLOB)",
        ]
        with database.transaction(commit=True) as cursor:
            for statement in self.create_table_statements:
                cursor.execute(statement)

    def progress(self) -> tuple[int, bytes | None]:
        marks = self._database.rows("SELECT digest FROM mark")
        return self.max_tracking_id(_NAME) or 0, marks[0][0] if marks else None

    def rows(self) -> list[Row]:
        decode = msgspec.json.Decoder(Row).decode
        stored = self._database.rows("SELECT row FROM debates ORDER BY first_position")
        return [decode(each[0]) for each in stored]

    def save(self, rows: Sequence[Row], position: int, mark: bytes) -> None:
        with self._database.transaction(commit=True) as cursor:
            self._insert_tracking(cursor, Tracking(_NAME, position))
            cursor.execute("REPLACE INTO mark VALUES (1, ?)", (mark,))
            values = [(row.first_position, msgspec.json.encode(row)) for row in rows]
            cursor.executemany("REPLACE INTO debates VALUES (?, ?)", values)

    def clear(self) -> None:
        with self._database.transaction(commit=True) as cursor:
            for table in ("debates", "mark", "tracking"):
                cursor.execute(f"DELETE FROM {table}")
