"""One debate's state, kept level with its stream while other processes append to it too."""

from collections.abc import Callable, Iterable

import anyio.to_thread

from ...domain.debate import Debate
from ...domain.events import Entry, Event
from ...domain.procedure import evolve, fold
from ...domain.texts import Draft
from ...log.committer import Committer
from ...log.log import Log, Transaction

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
        self._log = log
        self._committer = committer
        self._on_entry = on_entry

    async def append(self, decide: Callable[[Debate], Events]) -> bool:
        """Append what `decide` makes of the very latest state. False if that was nothing."""
        return await self.append_within(lambda debate, _: decide(debate))

    async def append_within(self, decide: Callable[[Debate, Transaction], Events]) -> bool:
        """The same, for a rule that spans debates."""

        def job(transaction: Transaction) -> tuple[list[Entry], list[Entry]]:
            known = self.debate
            missed = transaction.stream(known.id, known.version)
            events = decide(fold(missed, known), transaction)
            return missed, [transaction.append(known.id, event, draft) for event, draft in events]

        missed, appended = await self._committer.run(job)
        self._absorb(missed + appended)
        return bool(appended)

    async def catch_up(self) -> None:
        known = self.debate
        self._absorb(await anyio.to_thread.run_sync(self._log.stream, known.id, known.version))

    def _absorb(self, entries: list[Entry]) -> None:
        for entry in entries:
            if entry.version > self.debate.version:
                self.debate = evolve(self.debate, entry)
                self._on_entry(entry, self.debate)
