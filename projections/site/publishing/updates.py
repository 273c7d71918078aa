"""Works out which files of a published site must be rendered again, added or removed."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ....log.dependencies import recording
from ....log.sqlite.projection_store import SqliteProjectionStore
from ....log.storage import Storage
from ....log.store import Log
from ...processes import shared_work
from ...read_models.runner import ReadModels
from ..format_pages import FormatPages, Page, Section
from ..snapshot import Snapshot

SECTION = ":"  # before a section's name, to tell it from a file's
_PAGES_IN_A_TASK = 30
_FEWEST_FOR_PROCESSES = 600  # pages. Starting one costs about as much as 100.


class Task(NamedTuple):
    """Pages of one section, named so that another process can find them."""

    sections: tuple[str, ...]  # from below the top, down to their own
    files: Sequence[str]


class Rendered(NamedTuple):
    file: str
    data: bytes
    reads: set[str]


class Update:
    """`parents` has the section of each file and section that was published before.

    `stale` are those among them that read something which has changed since.
    """

    def __init__(self, top: Section, parents: Mapping[str, str], stale: Iterable[str]) -> None:
        self.tasks: list[Task] = []
        self.added: dict[str, str] = {}  # with their parents
        self.reads: dict[str, set[str]] = {}  # of the sections that were listed again
        self._parents, self._due = parents, set[str]()
        self._listed: set[str] = set()
        for name in stale:
            while name and name not in self._due:
                self._due.add(name)
                name = parents.get(name, "")
        if (name := SECTION + top.name) not in parents:
            self.added[name] = ""
        self._visit(top, ())
        self.removed = self._gone()

    def _visit(self, section: Section, path: tuple[str, ...]) -> None:
        parent, files = SECTION + section.name, list[str]()
        with recording() as self.reads[parent]:
            contents = list(section.contents())
        for each in contents:
            name = each.file if isinstance(each, Page) else SECTION + each.name
            self._listed.add(name)
            if self._parents.get(name) != parent:
                self.added[name] = parent
            elif name not in self._due:
                continue
            if isinstance(each, Page):
                files.append(name)
            else:
                self._visit(each, (*path, each.name))
        starts = range(0, len(files), _PAGES_IN_A_TASK)
        self.tasks += (Task(path, files[at : at + starts.step]) for at in starts)

    def _gone(self) -> set[str]:
        """What a section no longer lists, with all that was below it."""
        gone = set[str]()
        parents, listed = set(self.reads), self._listed
        while found := {n for n, p in self._parents.items() if p in parents and n not in listed}:
            gone |= found
            if not (parents := {name for name in found if name.startswith(SECTION)}):
                break
        return gone


def render_task(top: Section, task: Task) -> Iterator[Rendered]:
    section = top
    for name in task.sections:
        section = next(e for e in section.contents() if isinstance(e, Section) and e.name == name)
    pages = {each.file: each for each in section.contents() if isinstance(each, Page)}
    for file in task.files:
        with recording() as reads:
            data = pages[file].render()
        yield Rendered(file, data, reads)


@contextmanager
def rendering(
    top: Callable[[Snapshot], Section], snapshot: Snapshot, store: Path, tasks: Sequence[Task]
) -> Generator[Iterator[Rendered]]:
    """On every core, if there is enough to do. `store` holds the snapshot's read models."""
    prepare = partial(
        _renderer,
        top,
        snapshot.log.storage.reopen,
        store,
        snapshot.size,
        snapshot.formats,
        snapshot.is_live,
    )
    is_much = sum(len(task.files) for task in tasks) >= _FEWEST_FOR_PROCESSES
    with shared_work(prepare, tasks) if is_much else nullcontext() as shared:
        yield chain.from_iterable(shared or map(partial(render_task, top(snapshot)), tasks))


def _renderer(
    top: Callable[[Snapshot], Section],
    reopen: Callable[[], Storage],
    store: Path,
    size: int,
    formats: Mapping[str, FormatPages],
    is_live: bool,
) -> Callable[[Task], list[Rendered]]:
    log, views = Log(reopen()), {name: pages.view for name, pages in formats.items()}
    values = ReadModels(log, SqliteProjectionStore(store), views).exactly(size)
    section = top(Snapshot(log, values, formats, is_live=is_live))
    return lambda task: list(render_task(section, task))
