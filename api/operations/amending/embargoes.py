"""Reads the end that an operator gives an embargo, and logs that end when its time comes."""

import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache

from ....domain.content.phrasing import microseconds, readable_time, timestamp
from ....domain.content.validation import Refused
from ....domain.engine.repeats import TITLE_EVENTS, Repeats
from ....domain.events.base import Entry
from ....domain.events.embargoes import EmbargoEnded, EmbargoExpired, EmbargoSet, embargoes_in
from ....log.clock import now
from ....log.store import Transaction
from ...home import Home

Until = str | datetime  # a time, or the word "release"
EMBARGO_EVENTS = (EmbargoSet, EmbargoEnded)
_POLL_S = 1.0


def embargo_until(until: Until | None) -> EmbargoSet | None:
    """A time with no zone is UTC, and a date is the start of its day."""
    if until is None:
        return None
    if isinstance(until, str) and until.strip().lower() == "release":
        return EmbargoSet()
    try:
        words = str(until).strip().upper().removesuffix("UTC").strip()
        time = datetime.fromisoformat(words)
        moment = microseconds(time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise Refused(
            f"An embargo cannot last until {str(until)[:80]!r}. Write release, or a time with the "
            "year first, such as 2031-03-04T09:00+01:00."
        ) from None
    if moment <= now():
        past = readable_time(timestamp(moment))
        raise Refused(f"An embargo cannot last until {past}, which is past. Give a later time.")
    return EmbargoSet(moment)


def expire_embargoes(home: Home) -> list[str]:
    """Ends each whose time has come, and gives their debates. It writes nothing if none has."""
    if home.is_clone or not _due(home.log.entries(of=EMBARGO_EVENTS)):
        return []
    with home.signing() as log, log.transaction() as transaction:
        due = _due(transaction.every(EMBARGO_EVENTS))
        repeats = unnamed_repeats(transaction, due)
        for debate_id in due:
            transaction.append(debate_id, EmbargoExpired(repeats=repeats.get(debate_id)))
    return due


def unnamed_repeats(transaction: Transaction, debates: Sequence[str]) -> dict[str, str]:
    """The public debate with the same question as each of these, if they are released in order."""
    repeats = Repeats(cache(transaction.words))
    for entry in transaction.every(TITLE_EVENTS):
        repeats.admit(entry)
    return {debate: other for debate in debates if (other := repeats.release(debate))}


def _due(entries: Iterable[Entry]) -> list[str]:
    moment = now()
    embargoes = embargoes_in(entries).items()
    return [name for name, each in embargoes if each.until is not None and each.until <= moment]


class EmbargoTimer:
    """For a process that keeps looking. It reads the embargoes again only when they change."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._latest: Entry | None = None
        self._next: int | None = None

    def expire(self) -> list[str]:
        log = self._home.log
        if (latest := log.last(*EMBARGO_EVENTS)) != self._latest:
            embargoes = embargoes_in(log.entries(of=EMBARGO_EVENTS)).values()
            self._next = min((e.until for e in embargoes if e.until is not None), default=None)
            self._latest = latest
        return [] if self._next is None or now() < self._next else expire_embargoes(self._home)


@contextmanager
def expiring_embargoes(home: Home) -> Generator[None]:
    """In a thread of its own, so that no reader's request writes to the log."""
    timer, over = EmbargoTimer(home), threading.Event()

    def look() -> None:
        with suppress(Refused, OSError):  # as in an outage. The debate stays held meanwhile.
            timer.expire()

    def keep_looking() -> None:
        while not over.wait(_POLL_S):
            look()

    look()
    thread = threading.Thread(target=keep_looking, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(_POLL_S)  # it may be waiting for a database that is down
