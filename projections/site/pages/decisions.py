"""The decision log, and the register of corrections and of everything withheld."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from ....domain.events.amendments import Correction
from ....domain.events.base import Entry
from ....domain.formats.registry import is_debate
from ...read_models.debates import rows_named
from ...read_models.decisions import DECISIONS, corrections_of, page_holding
from ...read_models.rows import AMENDED
from ...records.builder import withheld_in
from ...records.decisions import decisions_of
from ...records.fields import Decided, Withheld
from ...visibility.withholding import Reason
from ..format_pages import Section
from ..markup.paging import list_page, paged, path_of
from ..snapshot import Snapshot


class Amended(Struct, frozen=True):
    corrections: list[Decided]
    withheld: list[Withheld]


class _Paths:
    """The page of each decision outside debates, by its position."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def __contains__(self, position: int) -> bool:
        return page_holding(self._snapshot.values, position) is not None

    def __getitem__(self, position: int) -> str:
        index = page_holding(self._snapshot.values, position) or 0
        return path_of(self._snapshot, DECISIONS, "decisions/", index)


def decision_pages(snapshot: Snapshot) -> Section:
    return paged(snapshot, "decisions/", "decisions.html", [DECISIONS], partial(_told, snapshot))


def register_pages(snapshot: Snapshot) -> Section:
    context = partial(_amended, snapshot)
    return paged(snapshot, "corrections/", "corrections.html", [AMENDED], context)


def _told(snapshot: Snapshot, index: int | None) -> Mapping[str, Any]:
    found = list_page(snapshot, DECISIONS, "decisions/", index)
    wanted, log = dict(found.items), snapshot.log
    histories = [snapshot.stream(name) for name in set(filter(is_debate, wanted.values()))]
    # Not the whole stream, or each of the site's notes would change every page that has one.
    histories += (
        [*filter(None, map(log.entry, (position, *corrections_of(snapshot.values, position))))]
        for position, name in wanted.items()
        if not is_debate(name)
    )
    told = [
        decided
        for entries in histories
        for decided in decisions_of(
            entries, snapshot.gate, _among(wanted, entries[0]), for_readers=True
        )
    ]
    told.sort(key=lambda each: -each.position)
    return {"list_page": found, "decisions": told, "paths": _Paths(snapshot)}


def _among(wanted: Container[int], first: Entry) -> Callable[[Entry], bool]:
    return lambda entry: entry.position in wanted and (is_debate(first.stream) or entry is first)


def _amended(snapshot: Snapshot, index: int | None) -> Mapping[str, Any]:
    found = list_page(snapshot, AMENDED, "corrections/", index)
    streams = [name for _, name in found.items]
    own = _amendments(snapshot, [name for name in reversed(streams) if not is_debate(name)])
    # Each seat has private settings. The page says so once.
    withheld = [each for each in own.withheld if each.reason is not Reason.PRIVATE]
    rows = rows_named(snapshot.values, filter(is_debate, streams))
    return {
        "list_page": found,
        "paths": _Paths(snapshot),
        "own": Amended(own.corrections, withheld),
        "debates": [(row, _amendments(snapshot, [row.id])) for row in rows],
    }


def _amendments(snapshot: Snapshot, streams: Sequence[str]) -> Amended:
    found, gate = Amended([], []), snapshot.gate
    for entries in map(snapshot.stream, streams):
        found.corrections.extend(
            decisions_of(
                entries, gate, lambda entry: isinstance(entry.event, Correction), for_readers=True
            )
        )
        found.withheld.extend(each for entry in entries for each in withheld_in(entry, gate))
    return found
