"""What a format must provide to have pages, and the parts that it builds them from.

Its templates are in the folder `templates`, beside its subclass of `FormatPages`.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from ...domain.engine.debate import Debate
from ..read_models.contributions import list_name
from ..read_models.rows import Row
from ..read_models.selection import Selection
from ..records.format_view import FormatView
from .charts import Chart
from .snapshot import Snapshot

INDEX = "index.html"
_COLOURS = 12


class Page(Struct, frozen=True):
    """All that it shows is read while it is rendered, so that those reads say when it is stale."""

    path: str  # from the site's root; a folder's page ends in a slash, and the home page is empty
    render: Callable[[], bytes]
    # Files that come of the same work. A cache that keeps one had better keep them all.
    made_with: Callable[[], Iterable["Page"]] = tuple

    @property
    def file(self) -> str:
        return self.path + INDEX if is_folder(self.path) else self.path


class Section(Struct, frozen=True):
    """It says only which pages there are, and is listed again when what it read changes."""

    name: str  # no other section has it
    prefix: str | None  # of its pages' paths. None if they are found in another way.
    contents: Callable[[], Iterable["Page | Section"]]

    def find(self, path: str) -> Page | None:
        for each in self.contents():
            if isinstance(each, Page):
                found = each if each.path == path else None
            else:
                found = each.find(path) if each.may_hold(path) else None
            if found:
                return found
        return None

    def may_hold(self, path: str) -> bool:
        return self.prefix is not None and path.startswith(self.prefix)

    def pages(self) -> Iterator[Page]:
        for each in self.contents():
            yield from [each] if isinstance(each, Page) else each.pages()


def is_folder(path: str) -> bool:
    return not path or path.endswith("/")


class Scope(Struct, frozen=True):
    """The debates that one scoreboard is over."""

    path: str
    label: str
    selection: Selection


class Share(NamedTuple):
    """What one debate adds to one number on a scoreboard."""

    model: str  # its slug
    measure: str
    figure: str
    anchor: str  # of the post on the debate's page


class Post(NamedTuple):
    """Words on a debate's page that search can find."""

    anchor: str
    kind: str
    model: str | None  # its author's roster key
    markdown: Sequence[str | None] = ()  # search leaves out the marks that the page does
    plain: Sequence[str | None] = ()  # these come first


class Figure(NamedTuple):
    """One number of a model's record in a format."""

    shown: str
    label: str
    path: str  # of the page with the debates that it counts
    anchor: str


class OwnPage(NamedTuple):
    path: str
    template: str
    context: Callable[[], Mapping[str, Any]]


def colours_of(speakers: Iterable[str]) -> dict[str, str]:
    """A class of the stylesheet for each."""
    return {key: f"s{n % _COLOURS}" for n, key in enumerate(dict.fromkeys(speakers))}


class FormatPages(ABC):
    name: str
    view: FormatView
    title: str
    blurb: str
    board: str | None = None  # the name of its scoreboard, if it has one
    other_tabs: Sequence[tuple[str, str]] = ()  # labels and paths
    other_feeds: Sequence[tuple[str, str]] = ()
    cautions: Sequence[tuple[str, str]] = ()  # for those who quote it: each a point, and more
    total_names: Sequence[str] = ()  # all that `totals` can give
    series_facets: Sequence[str] = ()  # each value has a list, even if it is the only one
    explained: Sequence[type[Enum]] = ()  # labels whose `explanation` its `script` needs

    @abstractmethod
    def teaser(self, snapshot: Snapshot, row: Row) -> str:
        """Who took part and how it ended, for lists and feeds."""

    def kicker(self, snapshot: Snapshot, row: Row) -> str:
        """The short label above a debate's title in lists."""
        return self.title

    def date(self, snapshot: Snapshot, row: Row) -> int | str:
        """In microseconds, or as a day."""
        return row.made_on or row.started_at

    @abstractmethod
    def debate_context(self, snapshot: Snapshot, record: Any) -> Mapping[str, Any]:
        """Its `description`, its `sections` as anchors and labels, and what its macros need."""

    def posts(self, record: Any) -> Iterable[Post]:
        """What search finds besides the title, in the page's order. `record` is a bare one."""
        return ()

    def figures(self, snapshot: Snapshot, slug: str) -> Iterable[Figure]:
        """That model's rating and record, for its own page."""
        return ()

    def facet_words(self, snapshot: Snapshot, facet: str, value: str) -> str | None:
        """What a filter is called, where its value only stands for a text."""
        if facet not in self.view.worded_facets:
            return None
        rows = self.having(snapshot, facet, value)
        return next(filter(None, (snapshot.facet_text(row, facet) for row in rows)), None)

    def is_offered(self, snapshot: Snapshot, facet: str, value: str) -> bool:
        is_worded = facet in self.view.worded_facets
        return not is_worded or self.facet_words(snapshot, facet, value) is not None

    def having(self, snapshot: Snapshot, facet: str, value: str) -> Iterator[Row]:
        """Oldest first and one at a time, so that a page depends only on those that it looks at."""
        members, index = snapshot.values.members(list_name(self.name, facet, value)), 0
        yield from map(snapshot.row, members.page(index))
        while members.is_full(index) and (index := index + 1) < members.pages:
            yield from map(snapshot.row, members.page(index))

    def board_context(self, snapshot: Snapshot, scope: Scope) -> Mapping[str, Any]:
        """What `board.html` needs."""
        return {}

    def shares(self, row: Row) -> Iterable[Share]:
        """Each model's part in a debate that counts."""
        return ()

    def totals(self, row: Row) -> Mapping[str, int | str]:
        """What a debate that counts adds to the overall numbers, as a count or in words."""
        return {}

    def measures(self, snapshot: Snapshot, models: Sequence[str]) -> Mapping[str, str]:
        """The heading of each measure that `shares` can name."""
        return {}

    def other_pages(self, snapshot: Snapshot) -> Iterable[OwnPage]:
        """Pages that only this format has, under its own name."""
        return ()

    def other_files(self, snapshot: Snapshot) -> Iterable[Page | Section]:
        """Files other than HTML that only this format has."""
        return ()

    def charts(self, snapshot: Snapshot, selection: Selection) -> Iterable[Chart]:
        """Of its totals, for `figures` and for a bundle."""
        return ()

    def result_files(self, snapshot: Snapshot, selection: Selection) -> Iterable[tuple[str, bytes]]:
        """By name, what a batch's bundle holds under `results/` beside its totals."""
        return ()

    def procedure(
        self, snapshot: Snapshot, selection: Selection, debates: Sequence[Debate]
    ) -> Iterable[str]:
        """For a batch's methods paragraph: sentences on how it was run, judged and counted."""
        return [self.blurb]

    @property
    def templates(self) -> Path:
        return Path(inspect.getfile(type(self))).with_name("templates")

    @property
    def script(self) -> Path:
        """What the Verify button expects of its debates' pages."""
        return self.templates.with_name("verify.js")

    @property
    def board_path(self) -> str:
        return f"{self.name}/{self.board}/"

    @property
    def tabs(self) -> list[tuple[str, str]]:
        board = [(self.board.capitalize(), self.board_path)] if self.board else []
        how = ("How it works", f"{self.name}/how/")
        return [("Debates", f"{self.name}/"), *board, *self.other_tabs, how]
