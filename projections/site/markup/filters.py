"""What a list or a board can be narrowed to, and what each choice is called."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ....domain.events.base import Status
from ...read_models.contributions import ALL, FACETS, LIST_FACETS, counts_key, list_name
from ..format_pages import FormatPages
from ..snapshot import Snapshot
from .rendering import facet_value

Choices = dict[str, list[str]]  # each facet's values
Labelled = dict[str, dict[str, str]]  # the same, each with its label
STATUSES = sorted(map(str, Status))


def _values(snapshot: Snapshot, scope: str, group: str) -> Choices:
    found = defaultdict[str, list[str]](list)
    for facet, value in sorted(snapshot.values.counts(counts_key(scope, group))):
        found[facet].append(value)
    return dict(found)


def board_choices(snapshot: Snapshot, scope: str, always: Sequence[str] = ()) -> Choices:
    """Only the facets that tell some of the debates apart."""
    found = _values(snapshot, scope, FACETS).items()
    return {name: own for name, own in found if name != "status" and (name in always or own[1:])}


def list_choices(snapshot: Snapshot, pages: FormatPages | None) -> Choices:
    scope = pages.name if pages else ALL
    statuses = _values(snapshot, scope, FACETS).get("status", [Status.FINISHED.value])
    own = _values(snapshot, scope, LIST_FACETS)
    if snapshot.is_past:  # its rows know nothing of what was withheld later
        own = {
            facet: [each for each in values if _is_offered(snapshot, pages, facet, each)]
            for facet, values in own.items()
        }
    shared = board_choices(snapshot, scope, pages.series_facets if pages else ())
    return {"status": statuses, **shared, **{facet: each for facet, each in own.items() if each}}


def _having(
    snapshot: Snapshot, pages: FormatPages | None, facet: str, value: str
) -> Iterator[FormatPages]:
    """That format, or else each one with such a debate."""
    for each in [pages] if pages else snapshot.formats.values():
        own = snapshot.values.members(list_name(each.name, facet, value))
        # Once a page is full its size is not read, or each new debate would render older pages.
        if pages or own.is_full(0) or len(own):
            yield each


def _is_offered(snapshot: Snapshot, pages: FormatPages | None, facet: str, value: str) -> bool:
    formats = _having(snapshot, pages, facet, value)
    return any(each.is_offered(snapshot, facet, value) for each in formats)


def each_choice(choices: Choices) -> Iterator[tuple[str, str]]:
    return ((facet, value) for facet, values in choices.items() for value in values)


def label_of(snapshot: Snapshot, pages: FormatPages | None, facet: str, value: str) -> str:
    def label() -> str:
        formats = _having(snapshot, pages, facet, value) if facet != "status" else ()
        words = (each.facet_words(snapshot, facet, value) for each in formats)
        return next(filter(None, words), facet_value(value, facet))

    return snapshot.shared(("label", pages and pages.name, facet, value), label)


def labelled(snapshot: Snapshot, pages: FormatPages | None, choices: Choices) -> Labelled:
    found: Labelled = {}
    for facet, values in choices.items():
        labels = {value: label_of(snapshot, pages, facet, value) for value in values}
        found[facet] = dict(sorted(labels.items(), key=lambda each: each[1].lower()))
    return found


def named(snapshot: Snapshot, pages: FormatPages | None, only: Sequence[str]) -> str:
    """For headings and titles. `only` is a facet and its value, or nothing."""
    if not only:
        return ""
    label = label_of(snapshot, pages, only[0], only[1])
    return f"{only[0]} {label if label == facet_value(only[1], only[0]) else f'“{label}”'}"
