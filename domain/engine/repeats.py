"""Finds the debates that ask an earlier question of the same models again."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable

from ..content.texts import ERASED, Words
from ..events.base import Entry
from ..events.debate import DebateStarted
from ..events.embargoes import EmbargoEnded, EmbargoSet
from .seats import identity_in

TITLE_EVENTS = (DebateStarted, EmbargoSet, EmbargoEnded)


class Repeats:
    """Takes starts in order. A title is read only once another debate has the same models.

    To name a debate is to tell its title, so one under embargo takes its turn when that ends.
    """

    def __init__(self, words: Words, earlier: Iterable[DebateStarted] = ()) -> None:
        self._words = words
        self._unread: dict[Hashable, list[DebateStarted]] = defaultdict(list)
        self._first: dict[tuple[Hashable, str], DebateStarted] = {}
        self._last: DebateStarted | None = None
        self.embargoed: dict[str, DebateStarted] = {}
        for started in earlier:
            self.add(started)

    def admit(self, entry: Entry) -> None:
        if isinstance(entry.event, DebateStarted):
            self.add(entry.event)
        elif isinstance(entry.event, EmbargoSet):
            self.hold(entry.stream)
        elif isinstance(entry.event, EmbargoEnded) and entry.stream in self.embargoed:
            self.add(self.embargoed.pop(entry.stream))

    def hold(self, debate: str) -> None:
        """An embargo is set just after its debate's start."""
        started, self._last = self._last, None
        if started and started.debate_id == debate:
            self.embargoed[debate] = started
            if started.can_repeat:
                self._unread[self._lineup(started)].pop()

    def release(self, debate: str) -> str | None:
        """The debate that its embargo's end must name, which may have started after it."""
        if (started := self.embargoed.pop(debate, None)) is None:
            return None
        other = self.repeated_by(started, self._words(started.title))
        self.add(started)
        return other

    def add(self, started: DebateStarted) -> None:
        self._last = started
        if started.can_repeat:
            self._unread[self._lineup(started)].append(started)

    def repeated_by(self, started: DebateStarted, title: str) -> str | None:
        """The earlier debate. Repeats that were planned together came before any answer."""
        lineup, self._last = self._lineup(started), None
        for each in self._unread.pop(lineup, ()):
            if (words := self._words(each.title)) != ERASED:
                self._first.setdefault((lineup, _plain(words)), each)
        first = self._first.get((lineup, _plain(title)))
        if not first or not started.can_repeat or title == ERASED:
            return None
        is_together = (first.batch, first.extension) == (started.batch, started.extension)
        return None if first.batch and is_together else first.debate_id

    def _lineup(self, started: DebateStarted) -> Hashable:
        models = [identity_in(seat, self._words) for seat in started.seats.values()]
        return started.format, started.setup, *(models if started.has_sides else sorted(models))


def _plain(title: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", title).casefold())) or title
