"""Reads across debates: the list, the decision log and the spend, whole or a page at a time."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from msgspec import Struct

from ....domain.content.abridged import Abridged
from ....domain.content.validation import Refused
from ....domain.events.amendments import Correction
from ....domain.events.base import Entry, Status, tag_of
from ....domain.formats.registry import format_named
from ....domain.log_format import codec
from ....projections.read_models.batches import find_batch
from ....projections.read_models.contributions import LISTING, TOLERATED, ListingRow, listing_row_of
from ....projections.read_models.debates import rows_in
from ....projections.read_models.history import (
    Moment,
    as_of,
    position_at,
    position_before,
    streams_between,
)
from ....projections.read_models.runner import View
from ....projections.read_models.spend import Spend, spend_between, stored_spend
from ....projections.records.decisions import Changes, changes, decisions_of
from ....projections.records.fields import Decided
from ....projections.records.lists import Listed, Listing, listing
from ....projections.records.tolerances import Tolerances, tolerances_in
from ....projections.site.publishing.publication import PublishedText
from ....projections.visibility.gate import Gate
from ...home import Home
from ..amending.correcting import streams_named


def list_debates(
    home: Home,
    *,
    format: str | None = None,
    status: str | None = None,
    batch: str | None = None,
    at: Moment | None = None,
) -> Listing:
    """Every debate that the filters leave, whatever became of it."""
    wanted = _wanted(home, format, status, batch, at)

    def listed(values: View) -> Listing:
        lines = [*filter(wanted, values.members(LISTING, ListingRow))]
        return listing(lines, Gate(home.log), values)

    return home.read_models.read(listed, as_of(home.log, at))


def list_tolerances(
    home: Home, *, format: str | None = None, batch: str | None = None, at: Moment | None = None
) -> Tolerances:
    """Every reading for which the reader forgave a slip."""
    wanted = _wanted(home, format, None, batch, at)

    def listed(values: View) -> Tolerances:
        return tolerances_in(
            [row for row in rows_in(values, TOLERATED) if wanted(listing_row_of(row))]
        )

    return home.read_models.read(listed, as_of(home.log, at))


def _wanted(
    home: Home, format: str | None, status: str | None, batch: str | None, at: Moment | None
) -> Callable[[ListingRow], bool]:
    position = as_of(home.log, at)
    name = None if format is None else format_named(format).name
    state = None if status is None else status.strip().lower()
    if state not in (None, *Status):
        raise Refused(f"There is no status {status!r}. Choose from {', '.join(Status)}.")
    only = None if batch is None else find_batch(home.log, batch, position).id
    return lambda each: (
        name in (None, each.format) and state in (None, each.status) and only in (None, each.batch)
    )


class DecisionLog(Abridged, frozen=True):
    as_of: int
    entries: list[Decided]


def read_log(
    home: Home,
    *,
    debate_id: str | None = None,
    batch: str | None = None,
    everything: bool = False,
    type: str | None = None,
    model: str | None = None,
    by: str | None = None,
    since: Moment = 0,
    at: Moment | None = None,
) -> DecisionLog:
    """Reads the log.

    The decisions and whatever they correct; with `everything`, each ask and answer too.

    `type` is any part of an event's type, such as `corrected`.
    """
    if type is not None and not any(type.strip().lower() in each for each in codec.types):
        raise Refused(f"No event's type holds {type!r}. They are: {', '.join(codec.types)}.")
    log, gate, found = home.log, Gate(home.log), list[Decided]()
    (after, until), only = _span(home, since, at), streams_named(log, debate_id, batch)
    for entries in streams_between(log, after, until, only):
        corrected = {e.event.target for e in entries if isinstance(e.event, Correction)}

        def wanted(entry: Entry, corrected: set[int] = corrected) -> bool:
            if type is not None:
                is_shown = type.strip().lower() in tag_of(entry.event.__class__)
            else:
                is_decision = entry.event.is_decision() or entry.position in corrected
                is_shown = everything or is_decision
            names = [each.casefold() for each in entry.event.models]
            return is_shown and entry.position > after and (not model or model.casefold() in names)

        found += decisions_of(entries, gate, wanted)
    found = [each for each in found if not by or (each.by or "").casefold() == by.casefold()]
    return DecisionLog(until, sorted(found, key=lambda each: each.position))


def diff(
    home: Home, since: Moment, at: Moment | None = None, *, debate_id: str | None = None
) -> Changes:
    """What changed between two positions or times."""
    return changes(home.log, *_span(home, since, at), streams_named(home.log, debate_id, None))


def _span(home: Home, since: Moment, at: Moment | None) -> tuple[int, int]:
    log = home.log
    after, until = position_before(log, since), log.size if at is None else position_at(log, at)
    if after > until:
        raise Refused(f"Position {after} comes after position {until}. Give the earlier one first.")
    return after, until


def get_spend(home: Home, *, since: Moment = 0, at: Moment | None = None) -> Spend:
    """What has been spent, by day, by model and by debate."""
    log = home.log
    after, until = position_before(log, since), as_of(log, at)
    if not after and until is None:
        return home.read_models.read(partial(stored_spend, log))
    return spend_between(log, after, log.size if until is None else until)


class DebatesPage(Struct, frozen=True):
    """Its `next` is the following page's `after`."""

    as_of: int
    debates: list[Listed]
    next: int | None


class Logged(Struct, frozen=True):
    position: int
    entry: str  # JSON, exactly as it is hashed
    texts: list[PublishedText]  # those that it introduces, if they are public


class LogPage(Struct, frozen=True):
    entries: list[Logged]
    next: int | None


def page_of_debates(
    home: Home,
    after: int,
    limit: int,
    *,
    format: str | None = None,
    status: Status | None = None,
    at: Moment | None = None,
) -> DebatesPage:
    wanted, values = (
        _wanted(home, format, status, None, at),
        home.read_models.at(as_of(home.log, at)),
    )
    later = values.members(LISTING, ListingRow).after(after)
    rows = [*islice((each for each in later if wanted(each[1])), limit + 1)]
    found = listing([line for _, line in rows[:limit]], Gate(home.log), values)
    following = rows[limit - 1][0] if rows[limit:] else None
    return DebatesPage(found.as_of, found.debates, following)


def page_of_log(home: Home, after: int, limit: int) -> LogPage:
    log, gate, entries = home.log, Gate(home.log), list[Logged]()
    for row in (row for page in log.pages(after, after + limit) for row in page):
        opened = ((text.id, gate.salted(text.id)) for text in codec.decode(row.state).texts)
        texts = [PublishedText(text, *salted) for text, salted in opened if salted]
        entries.append(Logged(row.id, row.state.decode(), texts))
    return LogPage(entries, after + limit if after + limit < log.size else None)
