"""The log: events in one total order, and the texts that they commit to."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import msgspec
from eventsourcing.persistence import Notification, StoredEvent
from filelock import FileLock

from ..domain import codec
from ..domain.amendments import Redacted
from ..domain.errors import Refused
from ..domain.events import LOG_FORMAT, SITE, Entry, Event, LogOpened, tag_of
from ..domain.texts import ERASED, Draft, NewText, TextId
from . import erasure
from .application import LogApplication, entry_of
from .checkpoints import Seals
from .database import Database
from .recorder import EventRow, Recorder, StoredText, TextRow

PAGE = 1_000
_LOCK_POLL_S = 0.002
_ERASURE_POLL_S = 0.1
_BACKUP_MARK = 1


def now() -> int:
    return time.time_ns() // 1_000


class Log:
    """Safe to share between threads, and to open in several processes at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._threads = threading.RLock()
        self._processes = FileLock(f"{path}.lock", thread_local=False)
        with self.write_lock():
            if not path.exists():
                path.touch(0o600)  # it holds withheld text, and SQLite's other files follow it
        self._database = Database(path, "Check the disk's free space and the file's permissions.")
        self._recorder = Recorder(self._database)
        self._application = LogApplication(self._recorder)
        self.seals = Seals(self._database)
        with self.write_lock():
            self._recorder.create_table()
            self._refuse_newer_format()
            erasure.clear(self._database)  # one that a crash or a reader left pending

    def close(self) -> None:
        with self.write_lock():  # closing the last connection checkpoints the file
            self._database.close()

    @property
    def size(self) -> int:
        return self._recorder.max_notification_id() or 0

    def stream(self, name: str, after: int = 0) -> list[Entry]:
        """A stream's entries past the version `after`."""
        return cast(list[Entry], list(self._application.events.get(name, gt=after)))

    def version(self, stream: str) -> int:
        last = self._recorder.select_events(stream, desc=True, limit=1)
        return last[0].originator_version if last else 0

    def pages(
        self, after: int = 0, up_to: int | None = None, topics: Sequence[str] = ()
    ) -> Iterator[Sequence[Notification]]:
        """The stored rows, undecoded."""
        while page := self._recorder.select_notifications(after + 1, PAGE, up_to, topics):
            yield page
            after = page[-1].id

    def stored(self, after: int = -(2**63)) -> Iterator[EventRow]:
        """The rows as they are, however damaged."""
        return self._recorder.every_event(after)

    def entries(
        self, after: int = 0, up_to: int | None = None, of: Iterable[type[Event]] = ()
    ) -> Iterator[Entry]:
        pages = self.pages(after, up_to, [tag_of(each) for each in of])
        return (entry_of(row) for page in pages for row in page)

    def entry(self, position: int) -> Entry | None:
        return next(self.entries(position - 1, position), None) if 0 < position < 2**63 else None

    def last(self, *types: type[Event]) -> Entry | None:
        return self.entry(max(self._recorder.last_position_of(tag_of(each)) for each in types))

    def text(self, text: TextId) -> StoredText | None:
        return self._recorder.select_text(text)

    def texts(self, ids: Sequence[TextId]) -> dict[TextId, TextRow]:
        return {row.id: row for row in self._recorder.select_texts(ids)}

    def every_text(self) -> Iterator[TextRow]:
        return self._recorder.every_text()

    def count_texts(self, up_to: int) -> int:
        return self._recorder.count_texts(up_to)

    def words(self, text: TextId) -> str:
        """For prompts and readings. Whatever is shown to people goes through the gate instead."""
        stored = self.text(text)
        return ERASED if stored is None or stored.body is None else stored.body.decode()

    @contextmanager
    def transaction(self) -> Generator["Transaction"]:
        """Catch up, decide and append with no other writer in between. Durable on leaving."""
        with self.write_lock():
            transaction = Transaction(self)
            yield transaction
            if entries := transaction.entries:
                texts = transaction.texts
                redactions = (each.event for each in entries if isinstance(each.event, Redacted))
                self._application.events.put(
                    cast(list[Any], entries),
                    positions=list(texts),
                    texts=[(t.text.id, at, t.salt, t.body) for at in texts for t in texts[at]],
                    erased=[text for redaction in redactions for text in redaction.erased],
                )

    @contextmanager
    def rehearsal(self) -> Generator["Transaction"]:
        """A transaction that is never written."""
        yield Transaction(self)

    def copy_in(self, events: Sequence[EventRow], texts: Sequence[TextRow]) -> None:
        """Append another log's rows byte for byte, so that it can be audited here."""
        stored = [StoredEvent(row.stream, row.version, row.topic, row.state) for row in events]
        with self.write_lock():
            self._recorder.insert_events(
                stored, positions=[e.position for e in events], texts=texts
            )

    @property
    def is_erasure_pending(self) -> bool:
        return erasure.pending(self._database) is not None

    def finish_erasure(self, wait_s: float, *, vacuum: bool = False) -> bool:
        """True once no file of the database holds an erased text."""
        deadline = time.monotonic() + wait_s
        while True:
            with self.write_lock():
                if erasure.clear(self._database, vacuum=vacuum):
                    return True
            if time.monotonic() >= deadline:
                return False
            vacuum = False
            time.sleep(_ERASURE_POLL_S)

    def back_up(self, path: Path) -> None:
        self._database.copy_to(path, _BACKUP_MARK)

    @property
    def is_backup(self) -> bool:
        return self._database.rows("PRAGMA user_version")[0][0] == _BACKUP_MARK

    def forget_being_a_backup(self) -> None:
        if self.is_backup:
            with self.write_lock(), self._database.transaction(commit=True) as cursor:
                cursor.execute("PRAGMA user_version=0")

    @contextmanager
    def write_lock(self) -> Generator[None]:
        # Not SQLite's own lock: before 3.51.3, a checkpoint that races a write can lose commits.
        with self._threads, self._processes.acquire(poll_interval=_LOCK_POLL_S):
            yield

    def _refuse_newer_format(self) -> None:
        position = self._recorder.last_position_of(tag_of(LogOpened))
        try:
            opened = next(self.stored(position - 1)).state
            found = int(msgspec.json.decode(opened)["event"]["format"])
        except (StopIteration, LookupError, TypeError, ValueError):
            return  # empty, or damaged: an audit must still be able to open it
        if found > LOG_FORMAT:
            self.close()
            raise Refused(
                f"{self.path} is in format {found}, and this onrecord reads up to "
                f"{LOG_FORMAT}. Upgrade onrecord."
            )


class Transaction:
    """The log as it will be once these appends are committed."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.entries: list[Entry] = []
        self.texts: dict[int, Sequence[NewText]] = {}
        self._versions: dict[str, int] = {}
        self._head = log.entry(log.size)

    def stream(self, name: str, after: int = 0) -> list[Entry]:
        pending = [each for each in self.entries if each.stream == name and each.version > after]
        return self.log.stream(name, after) + pending

    def last(self, *types: type[Event]) -> Entry | None:
        pending = (each for each in reversed(self.entries) if isinstance(each.event, types))
        return next(pending, None) or self.log.last(*types)

    def every(self, types: Sequence[type[Event]]) -> list[Entry]:
        pending = (each for each in self.entries if isinstance(each.event, tuple(types)))
        return [*self.log.entries(of=types), *pending] if types else []

    def words(self, text: TextId) -> str:
        latest_first = (new for texts in reversed(self.texts.values()) for new in texts)
        pending = (new for new in latest_first if new.text.id == text)
        return new.body.decode() if (new := next(pending, None)) else self.log.words(text)

    def now(self) -> int:
        """A clock that is set back reorders nothing."""
        previous = self.entries[-1] if self.entries else self._head
        return max(now(), previous.at if previous else 0)

    def append(self, stream: str, event: Event, draft: Draft | None = None) -> Entry:
        previous = self.entries[-1] if self.entries else self._head
        if previous is None and not isinstance(event, LogOpened):
            previous = self.append(SITE, LogOpened(LOG_FORMAT))
        texts = list(draft.texts) if draft else []
        entry = Entry(
            position=previous.position + 1 if previous else 1,
            stream=stream,
            version=(self._versions.get(stream) or self.log.version(stream)) + 1,
            at=self.now(),
            event=event,
            texts=tuple(new.text for new in texts),
        )
        codec.check(entry)
        self.entries.append(entry)
        self._versions[stream] = entry.version
        self.texts[entry.position] = texts
        return entry

    @contextmanager
    def savepoint(self) -> Generator[None]:
        """An error inside drops only the appends made inside."""
        kept = len(self.entries)
        try:
            yield
        except BaseException:
            while len(self.entries) > kept:
                dropped = self.entries.pop()
                del self.texts[dropped.position]
                self._versions[dropped.stream] = dropped.version - 1
            raise
