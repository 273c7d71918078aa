"""Pages over many debates: lists, scoreboards with the debates behind each number, and batches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ....domain.events.base import Status
from ....domain.events.site import BatchPlanned
from ...read_models.batches import Batch, batch_of, extension_sentence, plan_sentences
from ...read_models.contributions import ALL, BY_DATE, OUTLINE, list_name
from ...read_models.rows import Row
from ...read_models.selection import Selection
from ...read_models.values import counted_under
from ...records.lists import batch_decisions, batch_index
from ...records.output import to_json
from ..format_pages import FormatPages, Page, Scope, Section
from ..markup.filters import STATUSES, board_choices, each_choice, labelled, list_choices, named
from ..markup.paging import ListPage, debates_on, is_older, paged, paged_debates
from ..markup.rendering import page
from ..snapshot import Snapshot

Counted = tuple[Row, str, str]  # a debate, what it adds, and the anchor of the post
Evidence = tuple[str, str, ListPage[Counted]]  # a measure, its heading, and its debates
_LEFT_OUT = {"hidden": "Hidden, and left out", "left-out": "Left out with their batch"}


def list_pages(snapshot: Snapshot, pages: FormatPages | None) -> Section:
    """Of one format, or of all. Each status always has a list, so that a link to one lasts."""
    scope, base = (pages.name, f"{pages.name}/") if pages else (ALL, "debates/")

    def is_public(row: Row, facet: str) -> bool:
        return facet not in row.facet_texts or bool(snapshot.facet_text(row, facet))

    def listed(*only: str) -> Section:
        path = base + "".join(f"{each}/" for each in only)
        name = list_name(scope, *only) if pages or only else BY_DATE

        def context(index: int | None) -> Mapping[str, Any]:
            # Others name only their own, or pages would grow with the number of topics.
            if only:
                shown = {only[0]: STATUSES if only[0] == "status" else [only[1]]}
            else:
                shown = list_choices(snapshot, pages) if index is None else {}
            found = debates_on(snapshot, name, path, index)
            if snapshot.is_past and only:
                found = found.holding([row for row in found.items if is_public(row, only[0])])
            return {
                "format": pages,
                "base": base,
                "chosen": path,
                "choices": labelled(snapshot, pages, shown),
                "narrowed": named(snapshot, pages, only),
                "list_page": found,
            }

        return paged(snapshot, path, "list.html", [name], context)

    def contents() -> Iterator[Section]:
        yield listed()
        choices = list_choices(snapshot, pages) | {"status": STATUSES}
        yield from (listed(*each) for each in each_choice(choices))

    return Section(f"lists of {base}", base, contents)


def board_pages(snapshot: Snapshot, pages: FormatPages) -> Section:
    choices = partial(board_choices, snapshot, pages.name)

    def board(*only: str, is_untouched: bool = False) -> Section:
        words = (*only, *["untouched"] * is_untouched)
        path = pages.board_path + "".join(f"{each}/" for each in words)

        def scope() -> Scope:
            selection = snapshot.select(pages.name, "/".join((pages.name, *only)))
            label = ", ".join(filter(None, (named(snapshot, pages, only), *words[len(only) :])))
            return Scope(path, label, selection.untouched() if is_untouched else selection)

        def context() -> Mapping[str, Any]:
            own, shown = scope(), {only[0]: [only[1]]} if only else choices()
            return {
                "format": pages,
                "scope": own,
                "choices": labelled(snapshot, pages, shown),
                **pages.board_context(snapshot, own),
            }

        def contents() -> Iterator[Page | Section]:
            yield page(snapshot, path, "board.html", context)
            yield from evidence_pages(snapshot, pages, scope)
            if not is_untouched and scope().selection.is_touched:
                yield board(*only, is_untouched=True)

        return Section(f"board at {path}", path, contents)

    def contents() -> Iterator[Section]:
        yield board()
        yield from (board(*each) for each in each_choice(choices()))

    return Section(f"boards of {pages.name}", pages.board_path, contents)


def evidence_pages(
    snapshot: Snapshot, pages: FormatPages, scope: Callable[[], Scope]
) -> Iterator[Section]:
    """The debates behind the overall numbers, and those behind each model's.

    Untouched totals list only the debates that differ, or a first hide would double these pages.
    """
    path, selection = scope().path, scope().selection
    lists = {status.value: list_name(selection.scope, "status", status) for status in Status}
    lists |= {kind: list_name(selection.scope, kind) for kind in _LEFT_OUT}
    if selection.is_untouched:
        lists = dict.fromkeys(map(str, Status), list_name(selection.scope, "touched"))

    def context(subject: str, sections: Iterable[Evidence]) -> Mapping[str, Any]:
        return {"format": pages, "scope": scope(), "subject": subject, "sections": list(sections)}

    def overall(index: int | None) -> Mapping[str, Any]:
        return context("The totals", _overall(snapshot, pages, scope(), lists, index))

    def own(slug: str, index: int | None) -> Mapping[str, Any]:
        return context(snapshot.name(slug), _own(snapshot, pages, scope(), slug, index))

    yield paged(snapshot, f"{path}debates/", "evidence.html", list(lists.values()), overall)
    for slug in counted_under(selection.counts(OUTLINE), "model"):
        names = [_list_of(selection, slug)]
        yield paged(snapshot, f"{path}models/{slug}/", "evidence.html", names, partial(own, slug))


def _list_of(selection: Selection, slug: str) -> str:
    return list_name(selection.scope, *(["touched"] if selection.is_untouched else ["model", slug]))


def _overall(
    snapshot: Snapshot,
    pages: FormatPages,
    scope: Scope,
    lists: Mapping[str, str],
    index: int | None,
) -> Iterator[Evidence]:
    """Each list is paged on its own, and those with the same page number share a file."""
    for measure, name in lists.items():
        if index is not None and not is_older(snapshot, name, index):
            continue
        found = debates_on(snapshot, name, f"{scope.path}debates/", index)
        is_apart = measure in _LEFT_OUT
        rows = [row for row in scope.selection.as_counted(found.items) if row.counts != is_apart]
        rows = [row for row in rows if is_apart or row.status == measure]
        counted: dict[str, list[Counted]] = {measure: [(row, "", "") for row in rows]}
        if measure == Status.FINISHED:  # so that a link finds its heading on any page
            counted |= {total: [] for total in pages.total_names}
        for row in () if is_apart else rows:
            for total, count in pages.totals(row).items():
                figure = count if isinstance(count, str) else f"{count:,}"
                counted.setdefault(total, []).extend([(row, figure, "")] * bool(count))
        for each, own in counted.items():
            heading = each[0].upper() + each[1:].replace("-", " ")
            yield each, _LEFT_OUT.get(each, heading), found.holding(own)


def _own(
    snapshot: Snapshot, pages: FormatPages, scope: Scope, slug: str, index: int | None
) -> Iterator[Evidence]:
    """Every measure, over one page of the model's debates."""
    name = _list_of(scope.selection, slug)
    found = debates_on(snapshot, name, f"{scope.path}models/{slug}/", index)
    counted, met = defaultdict[str, list[Counted]](list), set[str]()
    for row in (row for row in scope.selection.as_counted(found.items) if row.counts):
        for model, measure, figure, anchor in pages.shares(row):
            met.add(model)
            counted[measure] += [(row, figure, anchor)] * (model == slug)
    if index is None:  # where the board's links lead, so each of them finds its heading
        met |= set(counted_under(scope.selection.counts(OUTLINE), "model"))
    for measure, heading in pages.measures(snapshot, sorted(met - {slug})).items():
        yield measure, heading, found.holding(counted[measure])


def batch_pages(snapshot: Snapshot) -> Iterator[Page | Section]:
    yield page(snapshot, "batches/", "batches.html")
    for entry in snapshot.log.entries(up_to=snapshot.size, of=[BatchPlanned]):
        if isinstance(plan := entry.event, BatchPlanned):
            contents = partial(_batch_pages, snapshot, entry.stream, snapshot.formats[plan.format])
            yield Section(entry.stream, f"batches/{entry.stream}/", contents)


def _batch_pages(snapshot: Snapshot, name: str, pages: FormatPages) -> Iterator[Page | Section]:
    def batch() -> Batch:
        return batch_of(snapshot.log, snapshot.gate, name, snapshot.size)

    def index() -> bytes:
        return to_json(batch_index(batch(), snapshot.select(pages.name, name), pages.view))

    base = f"batches/{name}/"
    yield page(snapshot, base, "batch.html", lambda: batch_context(snapshot, batch()))
    yield Page(f"{base}batch.json", index)
    yield paged_debates(
        snapshot, f"{base}list/", "batch_list.html", list_name(name), lambda _: {"batch": batch()}
    )
    yield from evidence_pages(snapshot, pages, partial(_scope, snapshot, pages, name))


def batch_context(snapshot: Snapshot, batch: Batch) -> dict[str, Any]:
    pages = snapshot.formats[batch.format]
    scope = _scope(snapshot, pages, batch.id)
    return {
        "batch": batch,
        "plan": plan_sentences(batch.plan) if batch.plan else [],
        "growth": extension_sentence(batch.extensions),
        "format": pages,
        "scope": scope,
        "decisions": batch_decisions(scope.selection, for_readers=True),
        **pages.board_context(snapshot, scope),
    }


def _scope(snapshot: Snapshot, pages: FormatPages, batch: str) -> Scope:
    return Scope(f"batches/{batch}/", batch, snapshot.select(pages.name, batch))
