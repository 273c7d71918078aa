"""Replays streams through the rules. Debates are independent, so the cores share them."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, lru_cache, partial

from ...domain.audit.misreadings import misreadings_in
from ...domain.audit.moderation import check_rank
from ...domain.audit.replay import (
    EarlierEntries,
    OpenText,
    Replay,
    TextUnavailable,
)
from ...domain.audit.streams import (
    SiteRules,
    check_entry,
    check_stream,
    check_text,
)
from ...domain.content.texts import TextId
from ...domain.engine.debate import Debate
from ...domain.engine.provenance import TextProvenance
from ...domain.engine.timeline import Timeline
from ...domain.events.base import Entry, Event
from ...domain.events.documents import DocumentAdded
from ...domain.events.site import LogOpened, MethodLogged, ModelSeated
from ...domain.formats.registry import is_debate
from ...log.storage import Storage
from ...log.store import Log
from ..formats.registry import VIEWS
from ..processes import shared_work
from ..read_models.history import streams_between
from ..read_models.rows import Row, row_of
from ..visibility.gate import Gate
from .report import Findings

_FEWEST_FOR_PROCESSES = 100  # debates. Starting one costs about as much as 30.
_DEBATES_IN_A_TASK = 20
Replayed = tuple[list[Row], Findings]


@contextmanager
def replaying(log: Log, size: int) -> Generator[Iterator[Replayed]]:
    """Other processes begin at once, so the caller can meanwhile check what spans debates."""
    names = [name for name in streams_in(log, size) if is_debate(name)]
    tasks = [names[at : at + _DEBATES_IN_A_TASK] for at in range(0, len(names), _DEBATES_IN_A_TASK)]
    prepare, is_much = partial(_elsewhere, log.storage.reopen, size), names[_FEWEST_FOR_PROCESSES:]

    def here() -> Iterator[Replayed]:
        yield from map(StreamReplays(log, size), tasks)

    with shared_work(prepare, tasks, at_once=True) if is_much else nullcontext() as shared:
        yield shared or here()


def streams_in(log: Log, size: int) -> list[str]:
    return list(dict.fromkeys(str(stream) for _, stream, _ in log.outline(0, size)))


def _elsewhere(reopen: Callable[[], Storage], size: int) -> "StreamReplays":
    return StreamReplays(Log(reopen()), size)


class StreamReplays:
    def __init__(self, log: Log, size: int, unchecked: Collection[int] = ()) -> None:
        """`unchecked` are positions that a withheld text has kept from another check."""
        self._log, self._size, self._unchecked = log, size, unchecked
        self._opened, self._earlier, self._gate = opener(log), _earlier(log, size), Gate(log)
        self._rules = SiteRules(self._opened)
        # Only for the editions and the shared texts. The check of these entries is made elsewhere.
        shared = LogOpened, ModelSeated, MethodLogged, DocumentAdded
        for entry in log.entries(up_to=size, of=shared):
            with Findings().catching("procedure"):
                self._rules.admit(entry)

    def __call__(self, names: Sequence[str]) -> Replayed:
        rows, findings = list[Row](), Findings()
        for entries in streams_between(self._log, 0, self._size, names) if names else ():
            with findings.catching("procedure", entries[-1].position):
                stream = _Stream(
                    self._rules, self._unchecked, self._opened, self._earlier, findings
                )
                if debate := stream.replay(entries):
                    rows.append(row_of(debate, entries, VIEWS, self._log, self._gate))
        return rows, findings


class _Stream:
    def __init__(
        self,
        site: SiteRules,
        unchecked: Collection[int],
        opened: OpenText,
        earlier: EarlierEntries,
        findings: Findings,
    ) -> None:
        self._site = site
        self._unchecked = unchecked
        self._opened = opened
        self._earlier = earlier
        self._findings = findings
        self._provenance = TextProvenance()
        self._replay: Replay | None = None

    def replay(self, entries: Sequence[Entry]) -> Debate | None:
        """Stops at the first fault, since all that follows would stand on it."""
        for entry in entries:
            with self._findings.catching("procedure", entry.position):
                whole = self._check(entry)
                (self._findings.checked if whole else self._findings.withheld)["procedure"] += 1
                continue
            return None
        if self._replay is None:
            return None
        debate = self._replay.debate
        self._findings.misreadings += misreadings_in(debate, self._provenance, self._words)
        return debate

    def _words(self, text: TextId) -> str:
        return self._opened(text)[1]

    def _check(self, entry: Entry) -> bool:
        """False if a withheld text kept the entry from being replayed."""
        whole = entry.position not in self._unchecked
        check_stream(entry)
        if is_debate(entry.stream):
            self._replay = self._replay or Replay(
                entry, self._provenance, self._opened, self._earlier
            )
            try:
                self._replay.check(entry)
            except TextUnavailable:
                whole = False
            self._replay.admit(entry)
        check_entry(entry, self._provenance, self._site.shared)
        if self._site.edition_at(entry.position).number > 1:  # release 1.0.0 had no such rule
            try:
                check_rank(entry, self._provenance, self._words)
            except TextUnavailable:
                whole = False
        replay = self._replay
        edition = replay.debate.edition if replay else self._site.edition_at(entry.position)
        for text in entry.texts:
            with suppress(TextUnavailable):
                check_text(entry, text, self._opened, edition.screen)
        self._provenance.add(entry)
        return whole


def _earlier(log: Log, size: int) -> EarlierEntries:
    @cache
    def every(types: tuple[type[Event], ...]) -> Timeline:
        return Timeline(log.entries(up_to=size, of=types))

    return lambda types, before: every(types).before(before)


def _opened(log: Log, text: TextId) -> tuple[bytes, str]:
    stored = log.text(text)
    if stored is None or stored.salt is None or stored.body is None:
        raise TextUnavailable
    return stored.salt, stored.body.decode()


def opener(log: Log) -> OpenText:
    return lru_cache(2_048)(partial(_opened, log))
