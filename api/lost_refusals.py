"""Keeps a debate that was refused from starting when an older log is put back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from ..domain.community import events as ev
from ..domain.community.rules import allow
from ..domain.content.texts import Draft
from ..domain.content.validation import Refused
from ..domain.events.base import Entry
from ..log.clock import now
from ..log.store import Log
from ..projections.read_models.community import StreamContext, community_at
from .memory import Refusal

REFUSING_EVENTS = (
    *(ev.DebateDeclined, ev.DebateRequested, ev.DebateWithdrawn, ev.DebateOrdered),
    *(ev.TopicRuled, ev.TopicUnapproved, ev.Retracted),
)
_WHY = "That had been decided before this log was restored from an older copy."


def refusals_in(entries: Iterable[Entry]) -> Iterator[Refusal]:
    """From the whole of a log."""
    times: dict[str, int] = {}
    for entry in entries:
        yield from _refusals(entry, times.setdefault(entry.stream, entry.at))


def unremembered_refusals(log: Log, remembered: Iterable[Refusal]) -> Iterator[Refusal]:
    known = {(each.stream, each.at) for each in remembered}
    for entry in log.entries(of=REFUSING_EVENTS):
        if (entry.stream, entry.at) not in known and any(_refusals(entry, 0)):
            yield from _refusals(entry, log.stream(entry.stream)[0].at)


def refuse_again(
    log: Log, refusals: Iterable[Refusal], by: str, new_draft: Callable[[], Draft]
) -> int:
    """`refusals` includes the log's own. No lost request, order or approval is repeated.

    One that has nothing to stop yet waits, and is repeated if a debate is queued against it.
    """
    latest = {(e.stream, e.written, e.act): e for e in sorted(refusals, key=lambda e: e.at)}
    standing = [each for each in latest.values() if not each.lifts]
    if not (standing and any(_lost(log, standing))):
        return 0
    count, around = 0, StreamContext(log.stream, log.words)
    with log.transaction() as transaction:
        community = community_at(log)
        for refusal in list(_lost(log, standing)):
            event = _event(refusal, by, draft := new_draft())
            with suppress(Refused):
                allow(community, refusal.stream, event, now(), around)
                community = community.after([transaction.append(refusal.stream, event, draft)])
                count += 1
    return count


def _refusals(entry: Entry, written: int) -> Iterator[Refusal]:
    stream, at = entry.stream, entry.at
    match event := entry.event:
        case ev.DebateDeclined() | ev.DebateRequested():
            yield Refusal(stream, written, at, "declined", isinstance(event, ev.DebateRequested))
        case ev.DebateWithdrawn() | ev.DebateOrdered():
            yield Refusal(stream, written, at, "withdrawn", isinstance(event, ev.DebateOrdered))
        case ev.TopicRuled():
            yield Refusal(stream, written, at, "rejected", event.approved)
            yield Refusal(stream, written, at, "unapproved", lifts=True)
        case ev.TopicUnapproved():
            yield Refusal(stream, written, at, "unapproved")
        case ev.Retracted(is_erased=False):  # erased words are erased again, and so not debated
            yield Refusal(stream, written, at, "retracted")
        case _:
            pass


def _lost(log: Log, standing: list[Refusal]) -> Iterator[Refusal]:
    """Another process may have repeated one since `standing` was read."""
    entries = log.entries(of=REFUSING_EVENTS)
    logged = {(e.stream, e.act): e.at for entry in entries for e in _refusals(entry, 0)}
    for each in standing:
        is_lacking = logged.get((each.stream, each.act), 0) < each.at
        if is_lacking and any(first.at == each.written for first in log.stream(each.stream)[:1]):
            yield each


def _event(refusal: Refusal, by: str, draft: Draft) -> ev.CommunityEvent:
    match refusal.act:
        case "declined":
            return ev.DebateDeclined()
        case "retracted":
            return ev.Retracted(is_erased=False)
        case "withdrawn":
            return ev.DebateWithdrawn(by=draft.add(by), reason=draft.add(_WHY))
        case "rejected":
            return ev.TopicRuled(approved=False, by=draft.add(by), reason=draft.add(_WHY))
        case "unapproved":
            return ev.TopicUnapproved(by=draft.add(by), reason=draft.add(_WHY))
