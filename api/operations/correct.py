"""Corrects an entry, replaces the reading of an answer, or voids it."""

from ...domain import limits
from ...domain.amendments import EntryCorrected, ReadingCorrected
from ...domain.corrections import reread
from ...domain.errors import Refused
from ...domain.holdings import Holdings
from ...domain.procedure import fold
from ...domain.typed import checked
from ...projections.history import is_debate
from ...projections.record import Decided
from ..home import Home
from .amending import attributed, entry_at, told


def correct(
    home: Home,
    position: int,
    reason: str,
    *,
    reading: str | None = None,
    void: bool = False,
    by: str = "operator",
) -> Decided:
    """`reading` is JSON in the shape that the model was asked for, made of its own words."""
    if reading is not None:
        if void:
            raise Refused("Give a new reading or void the old one, not both.")
        reading = checked("The reading", reading, limits.READING_CHARACTERS, required=True)
    stream, draft = entry_at(home.log, position).stream, home.drafts().new()
    with home.signing() as log, log.transaction() as transaction:
        if reading is None and not void:
            event = EntryCorrected(target=position, **attributed(draft, reason, by))
        elif is_debate(stream):
            entries = transaction.stream(stream)
            fields = reread(fold(entries), Holdings(entries), position, reading, log.words, draft)
            event = ReadingCorrected(**fields, **attributed(draft, reason, by))
        else:
            raise Refused(f"Position {position} is not an answer, so it has no reading.")
        entry = transaction.append(stream, event, draft)
    return told(log, entry)
