"""Keeps what was hidden or redacted in a model's settings from being logged again with its seat.

As for the site's settings, nothing can tell whether new words hold an erased phrase. The operator
has to say that they do not.
"""

from collections.abc import Iterator

from ....domain.content.texts import TextId
from ....domain.content.validation import Refused
from ....domain.engine.provenance import TextProvenance
from ....domain.events.amendments import ErasureBegun, Hidden, Redacted
from ....domain.events.base import ROSTER, Entry
from ....domain.events.debate import HelperJoined, RouteChanged
from ....domain.events.site import ModelSeated
from ....log.store import Log


def require_review(log: Log, reviewed: int) -> None:
    if reviewed > log.size:
        raise Refused(f"[site] reviewed is past the log's last position, {log.size}.")
    if (position := max(_acts_on_seats(log, reviewed), default=0)) > reviewed:
        raise Refused(
            "A model's settings may hold words that were hidden or redacted at position "
            f"{position}, so they were not logged again. Take those out of onrecord.toml and of "
            f"every page that it names. Then set `reviewed = {position}` under [site]."
        )


def _acts_on_seats(log: Log, after: int) -> Iterator[int]:
    if log.last(Hidden):
        roster = TextProvenance(log.stream(ROSTER))
        seats = {text for entry in roster.entries.values() for text in _seat_texts(entry)}
        yield from (e.position for at, e in roster.hides.items() if seats & roster.covered(at))
    for act in log.entries(after, of=[Redacted, ErasureBegun]):
        if isinstance(act.event, Redacted) and not act.event.by_author:
            texts = list(act.event.erased)
        else:
            texts = list(act.event.texts) if isinstance(act.event, ErasureBegun) else []
        entries = filter(None, map(log.entry, {row.position for row in log.texts(texts).values()}))
        if any(text in texts for entry in entries for text in _seat_texts(entry)):
            yield act.position


def _seat_texts(entry: Entry) -> tuple[TextId, ...]:
    if isinstance(event := entry.event, ModelSeated | HelperJoined | RouteChanged):
        return event.seat.profile, event.seat.settings
    return ()
