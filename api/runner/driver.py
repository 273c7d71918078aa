"""Takes a debate's due steps until none is left. It knows nothing of rounds or judges."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import anyio
from anyio.abc import TaskGroup
from msgspec import Struct

from ...adapters.formats.registry import FETCHERS
from ...adapters.settings import Settings
from ...domain.content.texts import Draft, Words
from ...domain.engine import procedure
from ...domain.engine.debate import Debate
from ...domain.engine.format import Transition
from ...domain.engine.procedure import Ask, Step, due
from ...domain.events.base import Event, Status
from ...domain.events.debate import Paused
from ...domain.events.fetches import CheckLink, FetchStep, LinkChecked, LinkVerdict
from ...log.store import Transaction
from ..home import Drafts
from .admission import Admission
from .asker import Asker
from .children import ChildProcesses, TooLong, run_if_short
from .follower import Follower
from .witnessed import Witnesses

if TYPE_CHECKING:
    from ...adapters.web.client import Web


_POLL_S = 0.25  # how soon another process's stop is noticed
_DEADLINE_S = 5.0


class Fetcher(Struct, frozen=True, kw_only=True):
    """Takes the steps that read the web: checks of links, and a format's own fetches."""

    follower: Follower
    words: Words
    children: ChildProcesses
    web: Callable[[], "Web"]  # most debates have no link, and need not load it
    drafts: Drafts
    settings: Settings
    notice: Callable[[str], None]

    async def check(self, step: CheckLink) -> None:
        debate = self.follower.debate
        on_sight = partial(_verdict_without_opening, debate, step)
        try:
            verdict = run_if_short(on_sight, self.words)
        except TooLong:
            verdict = await self.children.run(on_sight, self.words)
        verdict = verdict or await self._open(debate.words_for_models(self.words)(step.link))
        checked = LinkChecked(step.link, verdict)
        await self.follower.append(lambda latest: [(checked, None)] if step in due(latest) else [])

    async def fetch(self, step: FetchStep) -> None:
        from ...adapters.web.client import FetchContext

        debate, draft = self.follower.debate, self.drafts.new()
        context = FetchContext(
            web=self.web(),
            edition=debate.edition,
            words=debate.words_for_models(self.words),
            draft=draft,
            deadline_s=self.settings.limits.fetch_timeout_s,
            notice=self.notice,
        )
        seen = await FETCHERS[debate.started.format](step, context, self.settings)
        await self.follower.append(lambda latest: [(seen, draft)] if step in due(latest) else [])

    async def _open(self, link: str) -> LinkVerdict:
        from ...adapters.web.client import NotFetched

        try:
            await self.web().fetch(link, _DEADLINE_S)
        except NotFetched as error:
            return error.verdict
        return LinkVerdict.OPENED


def _verdict_without_opening(debate: Debate, step: CheckLink, words: Words) -> LinkVerdict | None:
    return debate.edition.check_link(debate.words_for_models(words)(step.link))


class Driver:
    def __init__(
        self, asker: Asker, fetcher: Fetcher, admission: Admission, witnesses: Witnesses
    ) -> None:
        self._witnesses = witnesses
        self._admission = admission
        self._fetcher = fetcher
        self._asker = asker
        self._follower = asker.follower
        self._taken: set[Ask | CheckLink | FetchStep] = set()
        self._changed = anyio.Event()

    async def drive(self) -> None:
        """However this ends, it leaves no attempt open and no debate marked as running."""
        try:
            await self._witnesses.admit(self._follower)
            with self._admission.leaving(self._follower):
                await self._admission.enter(self._follower, self._asker.models, self._asker.words)
                async with anyio.create_task_group() as tasks:
                    while not self._is_over(self._follower.debate):
                        await self._advance(tasks)
                    tasks.cancel_scope.cancel()
            await self._asker.settle_costs()
        finally:
            if procedure.events_on_leaving(self._follower.debate):
                await self._follower.append(
                    lambda d: [(e, None) for e in procedure.events_on_leaving(d)]
                )

    async def _advance(self, tasks: TaskGroup) -> None:
        self._changed = anyio.Event()
        for step in self._follower.due():
            if isinstance(step, Transition | Paused):
                await self._follower.append_within(self._decide)
                return
            if step not in self._taken and self._can_take(step):
                self._taken.add(step)
                tasks.start_soon(self._take, step)
        with anyio.move_on_after(_POLL_S):
            await self._changed.wait()
            return
        await self._follower.catch_up(_POLL_S)

    async def _take(self, step: Ask | CheckLink | FetchStep) -> None:
        match step:
            case Ask():
                await self._asker.ask(step)
            case CheckLink():
                await self._fetcher.check(step)
            case FetchStep():
                await self._fetcher.fetch(step)
        self._taken.remove(step)
        self._changed.set()

    def _decide(self, debate: Debate, transaction: Transaction) -> Iterator[tuple[Event, Draft]]:
        step = next(
            (each for each in self._follower.due(debate) if isinstance(each, Transition | Paused)),
            None,
        )
        asker, draft = self._asker, self._asker.drafts.new()
        if isinstance(step, Paused):
            yield step, draft
        elif step:
            elsewhere = transaction.every(step.spans)
            yield (
                procedure.decide(debate, step, asker.templates, asker.words, draft, elsewhere),
                draft,
            )

    def _can_take(self, step: Step) -> bool:
        """A correction may make a question due for a model that this run did not prepare."""
        return not isinstance(step, Ask) or step.question.model in self._asker.seats

    def _is_over(self, debate: Debate) -> bool:
        """A stop abandons the open attempts. A pause waits for them."""
        goes_on = debate.open_questions or any(map(self._can_take, self._follower.due(debate)))
        return debate.status is Status.STOPPED or not goes_on
