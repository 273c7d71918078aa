"""A running debate's state, kept up to date with its stream."""

from collections.abc import Callable, Iterable
from functools import reduce

import anyio.to_thread

from ...domain.content.texts import Draft, NewText
from ...domain.engine.debate import Debate
from ...domain.engine.procedure import Step, due, evolve
from ...domain.events.base import Entry, Event
from ...log.committer import Committer
from ...log.store import Log, Transaction
from .known_words import KnownWords

Events = Iterable[tuple[Event, Draft | None]]


class Follower:
    def __init__(
        self,
        debate: Debate,
        log: Log,
        committer: Committer,
        on_entry: Callable[[Entry, Debate], None],
    ) -> None:
        self.debate = debate  # only ever what is durable
        self.log = log
        self._known = KnownWords(log.words)
        self.words = self._known.__getitem__
        self._committer = committer
        self._on_entry = on_entry
        self._due: tuple[Debate | None, list[Step]] = None, []
        self._uncommitted: dict[int, tuple[Entry, Debate]] = {}  # by version

    async def append(self, decide: Callable[[Debate], Events]) -> bool:
        """Append what `decide` makes of the very latest state. False if that was nothing."""
        return await self.append_within(lambda debate, _: decide(debate))

    async def append_within(self, decide: Callable[[Debate, Transaction], Events]) -> bool:
        """The same, for a rule that spans debates."""

        def job(transaction: Transaction) -> tuple[list[Entry], list[Entry], list[NewText]]:
            known = self.debate
            missed = transaction.stream(known.id, known.version)
            events = decide(reduce(self._after, missed, known), transaction)
            appended = [transaction.append(known.id, event, draft) for event, draft in events]
            return missed, appended, [t for e in appended for t in transaction.texts[e.position]]

        missed, appended, texts = await self._committer.run(job)
        self._known.learn(texts)
        self._absorb(missed + appended)
        return bool(appended)

    def forget_words(self) -> None:
        self._known.clear()

    def due(self, debate: Debate | None = None) -> list[Step]:
        """Worked out once for each state, since every step asks."""
        debate = debate or self.debate
        known, steps = self._due
        if known is not debate:
            self._due = debate, (steps := due(debate))
        return steps

    async def catch_up(self, every_s: float) -> None:
        await self._committer.poll(every_s)
        known = self.debate
        seen = self.log.versions.last_seen(known.id)
        if seen is None or seen > known.version:
            self._absorb(await anyio.to_thread.run_sync(self._missed, known))

    def _missed(self, known: Debate) -> list[Entry]:
        is_behind = self.log.versions.of(known.id) > known.version
        return self.log.stream(known.id, known.version) if is_behind else []

    def _after(self, debate: Debate, entry: Entry) -> Debate:
        """Each entry is folded once, though every later job in its commit starts from it."""
        seen, after = self._uncommitted.get(entry.version, (None, debate))
        if seen is not entry:
            self._uncommitted[entry.version] = entry, (after := evolve(debate, entry))
        return after

    def _absorb(self, entries: list[Entry]) -> None:
        for entry in entries:
            if entry.version > self.debate.version:
                self.debate = self._after(self.debate, entry)
                self._uncommitted.pop(entry.version, None)
                self._on_entry(entry, self.debate)
