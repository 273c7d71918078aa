"""Every page of the site, and the page at a path."""

# pyright: reportMissingTypeStubs=false, reportUnknownMemberType=false

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from html import escape
from itertools import islice
from typing import Any

from feedgenerator import Atom1Feed

from ...domain.content.phrasing import one_line
from ...domain.content.texts import WITHHELD
from ...domain.engine.languages import prompts_in, wording_in
from ...domain.engine.methods import Prompts
from ...domain.events.base import METHODS, Status
from ...domain.events.site import MethodLogged
from ...domain.formats.registry import is_debate
from ..read_models.contributions import ALL, LISTING, TOLERATED, ListingRow, list_name
from ..read_models.debates import newest_in
from ..read_models.rows import Row
from ..records.decisions import corrected_by
from ..records.output import to_json
from .format_pages import FormatPages, Page, Section
from .markup.paging import each_of, paged_debates
from .markup.rendering import asset_pages, given, page
from .pages.boards import batch_pages, board_pages, list_pages
from .pages.brand import brand_sections
from .pages.community import people_sections
from .pages.debates import debate_pages, has_debate
from .pages.decisions import decision_pages, register_pages
from .pages.feeds import DatedFromLog, address, began, lasting_id, moment
from .pages.search import search_pages
from .pages.sitemap import sitemap_pages
from .pages.specification import specification_pages
from .pages.verify_button import button_pages
from .pictures.cards import DESCRIPTION
from .snapshot import Snapshot

_ON_THE_FRONT, _RECENT = 7, 100
_ENTRIES = 50


def contents(snapshot: Snapshot) -> Section:
    """Without the published log, which is of a checkpoint."""
    return Section("site", "", partial(_top, snapshot))


def page_at(snapshot: Snapshot, path: str) -> Page | None:
    match path.split("/"):
        case ["debates", name, _, *_] if is_debate(name):
            own = debate_pages(snapshot, name) if has_debate(snapshot, name) else ()
            return next((each for each in own if each.path == path), None)
        case _:
            return contents(snapshot).find(path)


def _top(snapshot: Snapshot) -> Iterator[Page | Section]:
    yield page(snapshot, "", "home.html", partial(_front, snapshot))
    yield feed_page(snapshot)
    yield page(snapshot, "cautions/", "cautions.html")
    yield page(snapshot, "verify/", "verify.html")
    yield from brand_sections(snapshot)
    yield Section("sitemap", "sitemap", partial(sitemap_pages, snapshot))
    yield Section("search", "search/", partial(search_pages, snapshot))
    yield Section("assets", "assets/", asset_pages)
    yield Section("button", "assets/verify/", partial(button_pages, snapshot))
    yield Section("specification", "spec/", specification_pages)
    yield each_of(snapshot, list_name(ALL), None, partial(debate_pages, snapshot))
    yield list_pages(snapshot, None)
    yield from totals_pages(snapshot)
    yield Section("batches", "batches/", partial(batch_pages, snapshot))
    yield decision_pages(snapshot)
    yield register_pages(snapshot)
    yield paged_debates(snapshot, "tolerances/", "tolerances.html", TOLERATED, lambda _: {})
    yield Section("methods", "methods/", partial(method_pages, snapshot))
    yield Section("models", "models/", partial(model_pages, snapshot))
    for name, pages in snapshot.formats.items():
        yield Section(f"format {name}", f"{name}/", partial(_format, snapshot, pages))
    yield from people_sections(snapshot)


def _front(snapshot: Snapshot) -> Mapping[str, Any]:
    latest: dict[str, Row] = {}  # one for each title, or a tournament would fill the page
    for row in islice(newest_in(snapshot.values, list_name(ALL, "readable")), _RECENT):
        latest.setdefault(snapshot.title(row) or row.id, row)
        if len(latest) == _ON_THE_FRONT:
            break
    running = newest_in(snapshot.values, list_name(ALL, "status", Status.RUNNING))
    shown = islice((row for row in running if not row.hidden), _ON_THE_FRONT)
    return {"finished": list(latest.values()), "running": list(shown)}


def _format(snapshot: Snapshot, pages: FormatPages) -> Iterator[Page | Section]:
    yield list_pages(snapshot, pages)
    yield page(snapshot, f"{pages.name}/how/", "how.html", given(format=pages))
    yield feed_page(snapshot, pages.name)
    yield from pages.other_files(snapshot)
    if pages.board:
        yield board_pages(snapshot, pages)
    for own in pages.other_pages(snapshot):
        yield page(snapshot, *own)


def method_pages(snapshot: Snapshot) -> Iterator[Page]:
    def changes() -> dict[str, Any]:
        entries = snapshot.stream(METHODS)
        adoptions = [entry for entry in entries if isinstance(entry.event, MethodLogged)]
        return {"changes": adoptions, "corrected_by": corrected_by(entries)}

    def own(path: str) -> Mapping[str, Any]:
        adopted = _adoptions(snapshot)[path]
        prompts = snapshot.gate.json(adopted.method.prompts, Prompts) or {}
        return {
            **changes(),
            "adopted": adopted,
            "prompts": {code: prompts_in(each) for code, each in prompts.items()},
            "wording": {code: wording_in(each) for code, each in prompts.items()},
        }

    yield page(snapshot, "methods/", "methods.html", changes)
    for path in _adoptions(snapshot):
        yield page(snapshot, path, "method.html", partial(own, path))


def _adoptions(snapshot: Snapshot) -> dict[str, MethodLogged]:
    return {
        f"methods/{event.format}/{event.method.name}-v{event.method.version}/": event
        for entry in snapshot.stream(METHODS)
        if isinstance(event := entry.event, MethodLogged)
    }


def model_pages(snapshot: Snapshot) -> Iterator[Page | Section]:
    def counts() -> Mapping[str, Any]:
        return {
            "counts": {
                slug: _appearances(snapshot, slug) for slug in sorted(snapshot.models.seatings)
            }
        }

    yield page(snapshot, "models/", "models.html", counts)
    for slug in snapshot.models.seatings:
        name, context = list_name(ALL, "model", slug), partial(_model, snapshot, slug)
        yield paged_debates(snapshot, f"models/{slug}/", "model.html", name, context)


def _appearances(snapshot: Snapshot, slug: str) -> int:
    return len(snapshot.values.members(list_name(ALL, "model", slug)))


def _model(snapshot: Snapshot, slug: str, is_newest: bool) -> Mapping[str, Any]:
    if not is_newest:
        return {"model": slug, "seatings": [], "others": []}
    every, earned = snapshot.models.seatings, Counter[str]()
    keys = {each.key for each in every[slug]}
    for key, subjects in snapshot.upvotes.models.items():
        for subject, count in subjects.items():
            if snapshot.row(snapshot.community.debate_of(subject) or subject).slugs[key] == slug:
                earned[subject] += count
    return {
        "model": slug,
        "seatings": every[slug],
        "count": _appearances(snapshot, slug),
        "others": [o for o, own in every.items() if o != slug and any(e.key in keys for e in own)],
        "earned": earned,
    }


def totals_pages(snapshot: Snapshot) -> Iterator[Page]:
    yield Page("debates/index.json", partial(_index, snapshot))
    yield Page("debates/batches.json", lambda: to_json({"batches": [*snapshot.batches.values()]}))
    for name in snapshot.views:
        yield Page(f"debates/{name}-totals.json", partial(_totals, snapshot, name))


def _index(snapshot: Snapshot) -> bytes:
    """With no titles, so that it need not change when one is withheld."""
    lines = list(snapshot.values.members(LISTING, ListingRow))
    debates = [
        {
            "id": each.id,
            "format": each.format,
            "status": each.status,
            "language": each.language,
            "batch": each.batch,
            "hidden": each.hidden,
            "as_of": each.position,
        }
        for each in lines
    ]
    return to_json({"as_of": max((each.position for each in lines), default=0), "debates": debates})


def _totals(snapshot: Snapshot, name: str) -> bytes:
    return to_json(snapshot.views[name].totals(snapshot.select(name)))


class _Feed(DatedFromLog, Atom1Feed):
    pass


def feed_page(snapshot: Snapshot, format_name: str | None = None) -> Page:
    path = f"{format_name}/feed.xml" if format_name else "feed.xml"
    return Page(path, partial(_feed, snapshot, path, format_name))


def _feed(snapshot: Snapshot, path: str, format_name: str | None) -> bytes:
    name = one_line(snapshot.identity.name)
    feed = _Feed(
        title=f"{name}: {snapshot.formats[format_name].title}" if format_name else name,
        link=address(snapshot, path.removesuffix("feed.xml"), path),
        description=DESCRIPTION,
        subtitle=one_line(snapshot.identity.brand.tagline or "") or None,
        author_name=name,
        feed_url=address(snapshot, path, path),
        feed_guid=lasting_id(snapshot, path),
        since=began(snapshot),
    )
    for row in islice(
        newest_in(snapshot.values, list_name(format_name or ALL, "readable")), _ENTRIES
    ):
        latest, pages = snapshot.log.entry(row.position), snapshot.formats[row.format]
        feed.add_item(
            title=one_line(snapshot.title(row) or WITHHELD),
            link=address(snapshot, f"debates/{row.id}/", path),
            # Readers take a summary as HTML.
            description=escape(one_line(pages.teaser(snapshot, row))),
            unique_id=lasting_id(snapshot, row.id, row.first_position),
            pubdate=moment(row.launch.at if row.launch else pages.date(snapshot, row)),
            updateddate=moment(latest.at if latest else row.started_at),
        )
    return str(feed.writeString("utf-8")).encode()
