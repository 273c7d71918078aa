"""Lists as pages. They are numbered from the oldest, so that a new item changes only the newest."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from msgspec import Struct

from ...read_models.debates import rows_named
from ...read_models.rows import Row
from ..format_pages import Page, Section
from ..snapshot import Snapshot
from .rendering import page

T = TypeVar("T")
Item = tuple[int, str]  # its number, such as a position, and its id


class ListPage(Struct, Generic[T], frozen=True):
    items: Sequence[T]  # newest first
    older: str | None
    newer: str | None

    def holding(self, items: Sequence[Any]) -> "ListPage[Any]":
        return ListPage(items, self.older, self.newer)


def list_page(snapshot: Snapshot, name: str, base: str, index: int | None) -> ListPage[Item]:
    """With no index, the newest. That takes the remainder too, so it is never nearly empty."""
    members = snapshot.values.members(name)
    if index is None:
        index = max(members.full_pages - 1, 0)
        items, newer = members.numbered(range(index, members.pages)), None
    else:
        items, newer = members.numbered([index]), path_of(snapshot, name, base, index + 1)
    return ListPage(items[::-1], _older_path(base, index - 1) if index else None, newer)


def is_older(snapshot: Snapshot, name: str, index: int) -> bool:
    """Whether that page of the list has a path of its own."""
    return snapshot.values.members(name).is_full(index + 1)


def path_of(snapshot: Snapshot, name: str, base: str, index: int) -> str:
    return _older_path(base, index) if is_older(snapshot, name, index) else base


def _older_path(base: str, index: int) -> str:
    return f"{base}page/{index + 1}/"


def paged(
    snapshot: Snapshot,
    base: str,
    template: str,
    names: Sequence[str],
    context: Callable[[int | None], Mapping[str, Any]],
) -> Section:
    """As many pages as the longest of the lists needs. `context` gets each one's index."""

    def contents() -> Iterator[Page]:
        yield page(snapshot, base, template, partial(context, None))
        for index in range(max(snapshot.values.members(name).full_pages for name in names) - 1):
            yield page(snapshot, _older_path(base, index), template, partial(context, index))

    return Section(f"pages of {base}", base, contents)


def paged_debates(
    snapshot: Snapshot,
    base: str,
    template: str,
    name: str,
    context: Callable[[bool], Mapping[str, Any]],
) -> Section:
    """`context` is told whether the page is the newest, which alone may show a total."""

    def whole(index: int | None) -> Mapping[str, Any]:
        return {**context(index is None), "list_page": debates_on(snapshot, name, base, index)}

    return paged(snapshot, base, template, [name], whole)


def debates_on(snapshot: Snapshot, name: str, base: str, index: int | None) -> ListPage[Row]:
    found = list_page(snapshot, name, base, index)
    return found.holding(rows_named(snapshot.values, (each for _, each in found.items)))


def each_of(
    snapshot: Snapshot, name: str, prefix: str | None, pages: Callable[[str], Iterable[Page]]
) -> Section:
    """The pages of each item of a list, in a section for each page of that list."""
    members = snapshot.values.members(name)

    def some(index: int) -> Iterator[Page]:
        return (each for item in members.page(index) for each in pages(item))

    def contents() -> Iterator[Section]:
        for index in reversed(range(members.pages)):
            yield Section(f"{name} {index}", prefix, partial(some, index))

    return Section(name, prefix, contents)
