"""Keeps hidden words hidden when an older log is put back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from ..domain.content.texts import Draft
from ..domain.content.validation import Refused
from ..domain.engine.provenance import Place, TextProvenance
from ..domain.events.amendments import Hidden, Unhidden
from ..domain.events.base import Entry
from ..log.store import Log
from .memory import Hide

_WHY = "It had been hidden before this log was restored from an older copy."


def hides_in(entries: Iterable[Entry]) -> Iterator[Hide]:
    """From the whole of a log."""
    times: dict[int | str, int] = {}
    for entry in entries:
        times[entry.position] = entry.at
        times.setdefault(entry.stream, entry.at)
        if isinstance(event := entry.event, Hidden | Unhidden):
            yield _hide(entry, event, times.get(event.target or entry.stream, 0))


def unremembered_hides(log: Log, remembered: Iterable[Hide]) -> Iterator[Hide]:
    known = {each.id for each in remembered}
    for entry in log.entries(of=[Hidden, Unhidden]):
        if isinstance(event := entry.event, Hidden | Unhidden) and event.reason not in known:
            yield _hide(entry, event, _time_of(log, entry.stream, event.target))


def hide_again(log: Log, hides: Iterable[Hide], by: str, new_draft: Callable[[], Draft]) -> int:
    """`hides` includes the log's own. Nothing is signed, and no lost unhide is repeated."""
    standing = _standing(hides)
    if not (standing and any(_lost(log, standing))):
        return 0
    with log.transaction() as transaction:
        lost = list(_lost(log, standing))
        for hide in lost:
            draft = new_draft()
            event = Hidden(
                target=hide.target,
                post=hide.post,
                along_with=hide.along_with,
                reason=draft.add(_WHY),
                by=draft.add(by),
            )
            transaction.append(hide.stream, event, draft)
    return len(lost)


def _hide(entry: Entry, event: Hidden | Unhidden, written: int) -> Hide:
    return Hide(
        id=event.reason,
        at=entry.at,
        stream=entry.stream,
        written=written,
        target=event.target,
        post=event.post,
        along_with=event.along_with if isinstance(event, Hidden) else None,
        lifts=isinstance(event, Unhidden),
    )


def _time_of(log: Log, stream: str, target: int | None) -> int:
    entry = log.entry(target) if target else next(iter(log.stream(stream)), None)
    return entry.at if entry and entry.stream == stream else 0


def _standing(hides: Iterable[Hide]) -> list[Hide]:
    """Those that nothing lifted or replaced afterwards."""
    found: dict[tuple[str, int, int | None], dict[str | None, Hide]] = {}
    for hide in sorted(dict.fromkeys(hides), key=lambda each: each.at):
        posts = found.setdefault((hide.stream, hide.written, hide.target), {})
        if not hide.lifts:
            posts[hide.post] = hide
        elif hide.post:
            posts.pop(hide.post, None)
        else:
            posts.clear()
    return [hide for posts in found.values() for hide in posts.values()]


def _lost(log: Log, standing: list[Hide]) -> Iterator[Hide]:
    logged = log.texts([each.id for each in standing])
    for hide in standing:
        if hide.id in logged or _time_of(log, hide.stream, hide.target) != hide.written:
            continue
        provenance = TextProvenance(log.stream(hide.stream))
        if (place := (hide.target, hide.post)) not in provenance.hides:
            yield from [hide] * _can_hide(provenance, place)


def _can_hide(provenance: TextProvenance, place: Place) -> bool:
    with suppress(Refused):  # a post that a lost correction read
        provenance.covered(place)
        return True
    return False
