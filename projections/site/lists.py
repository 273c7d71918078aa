"""Lists of debates, paged and filtered."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ..row import Row
from .format_pages import FormatPages
from .frame import given, paged
from .page import Page
from .snapshot import Snapshot

Filters = dict[str, dict[str, list[Row]]]  # by facet, then by value


def filters_of(
    rows: Sequence[Row], facets: Callable[[Row], Mapping[str, str]], always: Sequence[str] = ()
) -> Filters:
    """Only the facets that tell some of the rows apart."""
    found: Filters = {}
    for row in rows:
        for facet, value in facets(row).items():
            found.setdefault(facet, {}).setdefault(value, []).append(row)
    return {
        facet: dict(sorted(values.items()))
        for facet, values in found.items()
        if facet in always or len(next(iter(values.values()))) < len(rows)
    }


def choices_of(filters: Filters) -> dict[str, list[str]]:
    return {facet: list(values) for facet, values in filters.items()}


def list_pages(snapshot: Snapshot, pages: FormatPages | None) -> Iterator[Page]:
    """Of one format, or of all."""
    rows = snapshot.rows_of(pages.name) if pages else snapshot.rows
    base = f"{pages.name}/" if pages else "debates/"
    filters = filters_of(
        rows,
        lambda row: {"status": row.status, **(pages.facets(snapshot, row) if pages else {})},
        pages.series_facets if pages else (),
    )
    choices = choices_of(filters)
    lists = {base: rows} | {
        f"{base}{facet}/{value}/": own
        for facet, values in filters.items()
        for value, own in values.items()
    }
    for path, own in lists.items():
        context = given(format=pages, base=base, chosen=path, choices=choices)
        yield from paged(snapshot, path, "list.html", own, context, choices)
