"""The sitemap, in parts of which a new debate changes only the last."""

from collections.abc import Iterator
from functools import partial

from ....domain.events.base import Status
from ....log.dependencies import note, recording
from ...read_models.contributions import ALL, list_name
from ...read_models.debates import rows_named
from ..format_pages import Page
from ..markup.rendering import render
from ..snapshot import Snapshot
from .feeds import address

_SITEMAP_PAGES = 10  # of the list of debates, in one file


_FIXED = ("", "debates/", "models/", "methods/", "batches/", "decisions/", "corrections/")


def sitemap_pages(snapshot: Snapshot) -> Iterator[Page]:
    yield Page("sitemap.xml", partial(_sitemap, snapshot, "sitemap.xml"))
    if len(parts := _sitemap_parts(snapshot)) > 1:
        yield from (Page(path, partial(_sitemap, snapshot, path)) for path in parts)


def _sitemap_parts(snapshot: Snapshot) -> dict[str, range]:
    """Each holds some pages of the list of all debates, so that a new one changes only the last."""
    pages = snapshot.values.members(list_name(ALL)).pages
    starts = range(0, max(pages, 1), _SITEMAP_PAGES)
    return {f"sitemap-{n}.xml": range(at, at + starts.step) for n, at in enumerate(starts, 1)}


def _sitemap(snapshot: Snapshot, path: str) -> bytes:
    with recording() as keys:
        parts = _sitemap_parts(snapshot)
    is_top, last = path == "sitemap.xml", list(parts)[-1]
    note(*keys if is_top or path == last else ())
    if is_top and len(parts) > 1:
        kind, paths = "sitemapindex", list(parts)
    else:
        pages, members = parts[last if is_top else path], snapshot.values.members(list_name(ALL))
        with recording():
            filled = range(pages.start, min(pages.stop, members.pages))
        rows = rows_named(snapshot.values, (each for _, each in members.numbered(filled)))
        debates = (f"debates/{r.id}/" for r in rows if r.status is Status.FINISHED and not r.hidden)
        kind, paths = "urlset", [*([] if pages.start else _fixed_paths(snapshot)), *debates]
    addresses = [address(snapshot, each, path) for each in paths]
    return render(snapshot, path, "sitemap.xml", kind=kind, addresses=addresses)


def _fixed_paths(snapshot: Snapshot) -> list[str]:
    tabs = (path for pages in snapshot.formats.values() for _, path in pages.tabs)
    models = (f"models/{model}/" for model in snapshot.models.seatings)
    own = (each.path for each in snapshot.identity.brand.menu)
    return [*_FIXED, "cautions/", "verify/", *own, *tabs, *models]
