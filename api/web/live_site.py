"""The site as the log stands now, or stood at a position or a checkpoint."""

import threading
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from anyio import to_thread

from ...domain.log_format import CHANGES_VISIBILITY
from ...log.dependencies import ALWAYS, recording, stream_key
from ...projections.formats.registry import FORMAT_PAGES
from ...projections.read_models.invalidation import ATTEMPTS
from ...projections.read_models.runner import View
from ...projections.site.contents import contents, page_at
from ...projections.site.format_pages import Page, Section
from ...projections.site.publishing.publication import CHECKPOINT, MANIFEST, PublishedLog, manifest
from ...projections.site.snapshot import Snapshot
from ...projections.visibility.gate import VISIBILITY
from ..home import Home
from ..witnessing.publishing import note_to_serve
from .interruptions import Interruptions
from .page_cache import PageCache
from .responses import AnyRequest, Body, body_of

T = TypeVar("T")
MOST_MOMENTS = 4
# While debates only ask and answer, lists and totals may lag this much.
_LAG_S = 1.0
_MOST_SKIPPED = 200  # events


class PageRequest(NamedTuple):
    path: str
    at: int | None = None
    is_signed: bool = False  # `at` is a checkpoint's size, and the page is as it was published then

    @property
    def follows_signing(self) -> bool:
        return self.path == MANIFEST or self.path.startswith("log/")


class LiveSite:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.is_closing = False
        self._log, self._read_models = home.log, home.read_models
        self._pages = PageCache()
        self._moving = threading.RLock()  # taken before the read models' lock
        self._interruptions = Interruptions(self._log)
        self._now = self._present(self._read_models.now()), self._pages.version
        self._interruptions.follow(self._now[0].values)
        self._caught_up_at = 0.0
        self._past_values = lru_cache(MOST_MOMENTS)(self._values_at)
        self._past = lru_cache(1)(self._snapshot)

    def snapshot(self) -> Snapshot:
        """It asks the log each time, since any process may have appended to it."""
        return self._current()[0]

    def is_interrupted(self, debate_id: str) -> bool:
        self._look_for_interruptions()
        return self._interruptions.has(debate_id)

    async def small_read(self, query: Callable[[], T]) -> T:
        """From an event loop. Only PostgreSQL can be slow enough to need a thread."""
        return await to_thread.run_sync(query) if self.home.database_url else query()

    def consistently(self, render: Callable[[], T]) -> T:
        """Tries again under lock if the log grew, since newer read models can fail a page."""
        position = self._now[0].values.position
        try:
            return render()
        except Exception:
            if self._log.size == position:
                raise
        with self._moving, self._read_models.store.lock():
            self._catch_up()
            return render()

    def cached(self, wanted: PageRequest) -> Body | None:
        """The page, if it is in the cache and current. It never waits for a lock."""
        if wanted.at is not None or wanted.follows_signing or self._interruptions.is_due:
            return None
        if not self._is_current(size := self._log.size):
            if not self._moving.acquire(blocking=False):
                return None
            try:
                if not self._skip_to(size):
                    return None
            finally:
                self._moving.release()
        return self._pages.get(wanted)

    def body(self, wanted: PageRequest) -> Body | None:
        render = self._signed_file if wanted.follows_signing else self._page
        return self.consistently(partial(render, wanted))

    def _page(self, wanted: PageRequest) -> Body | None:
        self._look_for_interruptions()
        snapshot, version, name = self._view(wanted)
        if (body := self._pages.get(name)) is None:
            with recording() as reads:
                if (page := page_at(snapshot, wanted.path)) is None:
                    return None
                body = body_of(page.file, page.render())
                others = page.made_with() if wanted.at is None else ()
                more = {
                    PageRequest(each.path): body_of(each.file, each.render()) for each in others
                }
            if wanted.at is not None:  # today's withholding is all that can change the past
                reads = {key for key in reads if key.startswith(VISIBILITY)}
            for own, kept in (*more.items(), (name, body)):
                self._pages.keep(own, kept, reads, version)
        return body

    def _look_for_interruptions(self) -> None:
        self._current()
        if self._interruptions.is_due:
            with self._moving:
                if keys := self._interruptions.look():
                    self._pages.changed(keys)
                    self._now = self._now[0], self._pages.version

    def _view(self, wanted: PageRequest) -> tuple[Snapshot, int, object]:
        """Also the cache's version, and the page's name in it."""
        snapshot, version = self._current()
        if wanted.at is None:
            return snapshot, version, wanted
        amended = self._log.last(*CHANGES_VISIBILITY)
        amended_at = amended and amended.position
        frame = None if wanted.is_signed else (snapshot.identity, str(snapshot.key))
        past = self._past(self._past_values(wanted.at, amended_at), not wanted.is_signed, version)
        return past, version, (wanted, amended_at, frame)

    def _signed_file(self, wanted: PageRequest) -> Body | None:
        """Signing changes these, and leaves the log's size as it was."""
        stored = self._log.checkpoints.last(wanted.at if wanted.is_signed else None)
        if stored is None or (wanted.is_signed and stored.size != wanted.at):
            return None
        if (path := wanted.path) == CHECKPOINT:  # without reading the tree, for those who poll it
            return body_of(path, note_to_serve(self.home, stored, exactly=wanted.is_signed))
        snapshot, version = self._current(stored.size)
        if path == MANIFEST:
            snapshot = self._view(wanted)[0] if wanted.is_signed else snapshot
        elif wanted.is_signed:  # whose key may not be today's
            snapshot = Snapshot(self._log, snapshot.values, FORMAT_PAGES, size=stored.size)
        names = (path, stored.size, wanted.is_signed), (path, "whole")
        # A bundle's texts at an earlier checkpoint may be only some of the whole bundle's.
        if body := self._pages.get(names[0]) or (
            not wanted.is_signed and self._pages.get(names[1])
        ):
            return body
        files = PublishedLog(snapshot, stored.checkpoint()).section
        page = _manifest_of(files, snapshot) if path == MANIFEST else files.find(path)
        if page is None:
            return None
        with recording() as reads:
            body = body_of(path, page.render())
        is_lasting = (
            path.startswith(("log/tile/", "log/texts/"))
            and ALWAYS not in reads
            and not wanted.is_signed
        )
        self._pages.keep(names[is_lasting], body, reads - {ALWAYS}, version)
        return body

    def _current(self, at_least: int = 0) -> tuple[Snapshot, int]:
        """`at_least` is a position that the read models must have reached."""
        size = self._log.size
        if not self._is_current(size) or self._now[0].values.position < at_least:
            with self._moving:
                if self._now[0].values.position < at_least or not self._skip_to(size):
                    self._catch_up()
        return self._now

    def _is_current(self, size: int) -> bool:
        snapshot = self._now[0]
        is_level = snapshot.values.position == snapshot.size
        return snapshot.size >= size and (
            is_level or time.monotonic() < self._caught_up_at + _LAG_S
        )

    def _skip_to(self, size: int) -> bool:
        """Leaves the read models behind, if they just caught up and only attempts came since."""
        if self._is_current(size):
            return True
        old = self._now[0]
        if time.monotonic() >= self._caught_up_at + _LAG_S or size > old.size + _MOST_SKIPPED:
            return False
        new = list(self._log.outline(old.size, size))
        if not all(tag in ATTEMPTS for _, _, tag in new):
            return False
        self._pages.changed({stream_key(stream) for _, stream, _ in new})
        self._now = self._present(old.values, size), self._pages.version
        return True

    def _catch_up(self) -> None:
        old, new = self._now[0].values, self._present(self._read_models.now())
        self._interruptions.follow(new.values)
        self._pages.changed(self._read_models.changed_since(old.position, old.generation))
        self._now, self._caught_up_at = (new, self._pages.version), time.monotonic()

    def _values_at(self, position: int, _amended_at: int | None) -> View:
        return self._read_models.at(position)

    def _present(self, values: View, size: int | None = None) -> Snapshot:
        snapshot = Snapshot(self._log, values, FORMAT_PAGES, size=size, is_live=True)
        snapshot.is_interrupted = self._interruptions.has
        return snapshot

    def _snapshot(self, values: View, is_past: bool, _version: int) -> Snapshot:
        """A snapshot caches what is withheld, so `_version` keys it to the page cache's."""
        return Snapshot(self._log, values, FORMAT_PAGES, is_live=True, is_past=is_past)


def _manifest_of(files: Section, snapshot: Snapshot) -> Page:
    def render() -> bytes:
        pages = (*files.pages(), *contents(snapshot).pages())
        return manifest((page.file for page in pages), is_live=True)

    return Page(MANIFEST, render)


def site_of(request: AnyRequest) -> LiveSite:
    return request.app.state["site"]


def query_of(request: AnyRequest) -> str:
    return request.scope["query_string"].decode(errors="replace")


def path_of(request: AnyRequest) -> str:
    """Litestar's own path has lost its final slash, on which relative links depend."""
    return unquote(request.scope["raw_path"].decode(errors="replace"))[1:]
