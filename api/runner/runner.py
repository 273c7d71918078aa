"""Runs one or many debates, which share routes, commits and a budget. The caller blocks."""

import gc
from collections.abc import Awaitable, Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import anyio
import anyio.to_thread

from ...adapters.providers.prices import UnusableSeats
from ...adapters.providers.registry import configured_keys
from ...adapters.providers.routes import Routes
from ...adapters.web.loop import event_loop
from ...domain.content.models import Model
from ...domain.content.phrasing import SECOND, usd
from ...domain.content.validation import Refused
from ...domain.engine import procedure
from ...domain.engine.debate import Debate
from ...domain.events.base import Entry, tag_of
from ...domain.events.debate import Finished, GaveUp
from ...domain.formats.registry import fold
from ...log.committer import Committer
from ...log.storage import Claimed, StorageFailed
from ...log.store import Transaction, claim
from ...projections.records.decisions import narrate
from ...projections.visibility.erasures import refuse_while_erasing, refuse_without_document
from ...projections.visibility.gate import Gate
from ..home import Home
from .admission import Admission
from .asker import Asker
from .budget import Budget
from .children import ChildProcesses
from .driver import Driver, Fetcher
from .follower import Follower
from .progress import (
    Happened,
    Notice,
    Overall,
    Progress,
    Run,
    Watch,
    as_notices,
    provider_reason,
    run_of,
)
from .token_limits import token_limits_in_force
from .witnessed import Witnesses

if TYPE_CHECKING:
    from ...adapters.web.client import Web


T = TypeVar("T")
AT_ONCE = 50  # each holds a file open for its claim
_RETRY_S = 0.25
_SIGNING_S = 2
_HALT_POLL_S = 0.2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Runner:
    def __init__(
        self, home: Home, watch: Watch | None = None, budget_usd: float | None = None
    ) -> None:
        self.home = home
        self.settings = home.settings_or_defaults()
        self.drafts = home.drafts()
        self.budget = Budget(budget_usd, self.settings.limits.day_limit_usd)
        self._admission = Admission(self.budget)
        self._children = ChildProcesses()
        self.routes = Routes(home.path)
        self.witnesses = Witnesses(home, self.commit, self.tell)
        self.on_finish: dict[str, Callable[[], None]] = {}
        self._watch = watch
        self._priced: dict[Model, Model] = {}
        self._cautioned: set[str] = set()
        self._claims: dict[str, ExitStack] = {}
        self._followers: dict[str, Follower] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for debate_id in list(self._claims):
            self.release(debate_id)
        with anyio.CancelScope(shield=True):
            await self.routes.close()

    @property
    def runs(self) -> list[Run]:
        """Where each debate that this runner followed now stands."""
        return [run_of(follower.debate) for follower in self._followers.values()]

    def tell(self, progress: Progress) -> None:
        if self._watch:
            self._watch(progress)

    async def prepare(self, models: Mapping[str, Model], token_limit: int | None = None) -> None:
        """Refuses what could never work before any slow set-up, and before anything is logged."""
        await self.price(models, token_limit)
        for key, model in models.items():
            await self.routes.to(key, model).prepare(self.tell)

    async def price(
        self, models: Mapping[str, Model], token_limit: int | None = None
    ) -> dict[str, Model]:
        """Also makes the free check. `token_limit` defaults to the lowest of any method."""
        unbuilt: dict[str, Refused] = {}
        for key, model in models.items():
            try:
                self.routes.to(key, model)
            except Refused as error:
                unbuilt.setdefault(str(error), error)
        if unbuilt:
            raise UnusableSeats("\n".join(unbuilt)) if len(unbuilt) > 1 else unbuilt.popitem()[1]
        # A model may have been logged with a key_env that the settings no longer name.
        self.drafts.also_remove(configured_keys(models.values()))
        review = await self.routes.prices.review(
            models, token_limit or min(token_limits_in_force(self.home))
        )
        for caution in review.cautions:
            if caution not in self._cautioned:
                self._cautioned.add(caution)
                self.tell(Notice(caution))
        self._priced |= {model: review.priced[key] for key, model in models.items()}
        return review.priced

    async def commit(self, job: Callable[[Transaction], T]) -> T:
        result = await self._committer.run(job)
        # So that even an early crash leaves a signed log.
        if self.home.log.checkpoints.last() is None:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(self.home.sign_if_possible)
        return result

    def claim(self, debate_id: str) -> None:
        with ExitStack() as held:
            held.enter_context(claim(self.home.log, debate_id))
            refuse_while_erasing(self.home.log, debate_id)
            refuse_without_document(self.home.log, debate_id)
            self._claims[debate_id] = held.pop_all()

    def release(self, debate_id: str) -> None:
        self._claims.pop(debate_id, ExitStack()).close()

    def follow(self, debate_id: str) -> Follower:
        log = self.home.log
        follower = Follower(fold(log.stream(debate_id)), log, self._committer, self._on_entry)
        self._followers[debate_id] = follower
        return follower

    async def drive(self, follower: Follower, models: Mapping[str, Model]) -> Run:
        """Runs a claimed debate with prepared models until it ends or pauses."""
        words = follower.words
        asker = Asker(
            follower=follower,
            seats={
                key: (self._priced[model], self.routes.to(key, model))
                for key, model in models.items()
            },
            templates=procedure.templates_of(follower.debate, words),
            words=words,
            drafts=self.drafts,
            budget=self.budget,
            children=self._children,
            max_wait=round(self.settings.limits.max_wait_s * SECOND),
        )
        fetcher = Fetcher(
            follower=follower,
            words=words,
            children=self._children,
            web=lambda: self._web,
            drafts=self.drafts,
            settings=self.settings,
            notice=as_notices(self.tell),
        )
        try:
            await Driver(asker, fetcher, self._admission, self.witnesses).drive()
        finally:
            follower.forget_words()  # the follower is kept to the end of the run
        self.release(follower.debate.id)
        return run_of(follower.debate)

    @cached_property
    def _web(self) -> "Web":
        return self.home.web()

    @cached_property
    def _committer(self) -> Committer:
        return Committer(self.home.make_log())

    def _on_entry(self, entry: Entry, debate: Debate) -> None:
        if isinstance(entry.event, Finished | GaveUp) and debate.id in self.on_finish:
            self.on_finish[debate.id]()
        if self._watch:
            happened = Happened(
                debate_id=debate.id,
                position=entry.position,
                type=tag_of(type(entry.event)),
                text=narrate(entry, debate, Gate(self.home.log, preview=True)),
                status=debate.status,
                waiting_for=tuple(question.model for question in debate.open_questions),
                cost_usd=usd(debate.cost),
                provider_reason=provider_reason(entry.event, self.home.log.words),
            )
            self._watch(happened)


async def run_many(
    runner: Runner,
    debate_ids: Sequence[str],
    run_one: Callable[[str], Awaitable[Run]],
    at_once: int,
    *,
    waits_for_others: bool,
) -> list[Run]:
    """`run_one` claims its debate only when its turn comes, so the rest wait in the log.

    One that cannot go on holds up no other.
    """
    places, done, skipped = anyio.Semaphore(max(1, at_once)), list[str](), set[str]()
    for debate_id in debate_ids:
        runner.follow(debate_id)

    async def run_to_end(debate_id: str, leave: Callable[[], None]) -> None:
        for tries in count():
            try:
                await run_one(debate_id)
            except Claimed:
                if not tries:
                    runner.tell(Notice(f"Another process holds {debate_id}."))
                if waits_for_others:
                    await anyio.sleep(_RETRY_S)
                    continue
                skipped.add(debate_id)
            except StorageFailed:
                raise
            except Refused as error:
                runner.release(debate_id)
                runner.tell(Notice(f"{debate_id} cannot go on. {error}"))
            break
        leave()
        done.append(debate_id)
        runner.tell(Overall(len(done) - len(skipped), len(debate_ids) - len(skipped)))

    runner.tell(Overall(0, len(debate_ids)))
    async with anyio.create_task_group() as tasks:
        for debate_id in debate_ids:
            await places.acquire()
            # A finished debate gives up its place, though its grouping or a link check may go on.
            leave = runner.on_finish[debate_id] = cache(lambda: places.release())
            tasks.start_soon(run_to_end, debate_id, leave)
    return [run for run in runner.runs if run.id not in skipped]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, raised once the running debates have paused cleanly."""

    def __init__(self, runs: list[Run]) -> None:
        super().__init__()
        self.runs = runs


def run_blocking(
    home: Home,
    watch: Watch | None,
    work: Callable[[Runner], Awaitable[T]],
    budget_usd: float | None = None,
) -> T:
    runner, results = Runner(home, watch, budget_usd), list[T]()

    async def within() -> None:
        async with runner, anyio.create_task_group() as tasks:
            tasks.start_soon(_keep_signing, home)
            tasks.start_soon(runner.witnesses.keep_up)
            tasks.start_soon(_cancel_on_halt, home, tasks.cancel_scope)
            results.append(await work(runner))
            tasks.cancel_scope.cancel()

    if home.has_log:
        home.signer.check()
    runner.witnesses.begin()
    try:
        # The loop has its own thread: Ctrl-C then lands here and not in the middle of a step,
        # and a caller that has a loop already, as a notebook does, can call this too.
        with _fewer_collections(), event_loop() as portal:
            portal.call(within)
        if not results:
            raise KeyboardInterrupt
        return results[0]
    except KeyboardInterrupt:
        raise Interrupted(runner.runs) from None
    except ExceptionGroup as group:
        raise first_error(cast(Any, group)) from None
    finally:
        _sign_last(home, runner)
        runner.witnesses.cosign_latest()


def run_dry(home: Home, watch: Watch | None, work: Callable[[Runner], Awaitable[T]]) -> T:
    """For work that appends nothing, and so signs nothing."""

    async def within() -> T:
        async with Runner(home, watch) as runner:
            return await work(runner)

    if home.has_log:
        home.signer.check()  # a dry run refuses what the real one would
    with event_loop() as portal:
        return portal.call(within)


@contextmanager
def _fewer_collections() -> Generator[None]:
    """At Python's usual threshold, a tenth of a run goes on looking over the calls in flight."""
    usual = gc.get_threshold()
    is_ours = 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS  # or another run will put it back
    if is_ours:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(*usual)


async def _keep_signing(home: Home) -> None:
    while True:
        await anyio.sleep(_SIGNING_S)
        await anyio.to_thread.run_sync(home.sign_if_possible)


async def _cancel_on_halt(home: Home, scope: anyio.CancelScope) -> None:
    while not home.halted.is_set():  # noqa: ASYNC110 (another thread sets it)
        await anyio.sleep(_HALT_POLL_S)
    scope.cancel()


def _sign_last(home: Home, runner: Runner) -> None:
    """The debates' results stand even if this fails, so it warns and does not raise."""
    try:
        if home.has_log and home.log.size:
            home.signer.sign()
    except Refused as error:
        runner.tell(Notice(f"The latest events are not signed. {error}"))


def first_error(error: Any) -> Exception:
    """The first of a group. A full disk fails every step at once, and one message is enough."""
    while hasattr(error, "exceptions"):
        error = error.exceptions[0]
    return error
