"""Runs the async runner for a caller that just waits."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

import anyio
import anyio.to_thread
from anyio.from_thread import start_blocking_portal

from ...domain.errors import Refused
from ..home import Home
from .progress import Notice, Run, Watch
from .runner import Runner

T = TypeVar("T")
_SIGNING_S = 2
_HALT_POLL_S = 0.2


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
            tasks.start_soon(_heed_halt, home, tasks.cancel_scope)
            results.append(await work(runner))
            tasks.cancel_scope.cancel()

    if home.has_log:
        home.sealer.check()
    try:
        # The loop has its own thread: Ctrl-C then lands here and not in the middle of a step,
        # and a caller that has a loop already, as a notebook does, can call this too.
        with start_blocking_portal() as portal:
            portal.call(within)
        if not results:
            raise KeyboardInterrupt
        return results[0]
    except KeyboardInterrupt:
        raise Interrupted(runner.runs) from None
    except ExceptionGroup as group:
        raise first_of(cast(Any, group)) from None
    finally:
        _sign_last(home, runner)


def run_apart(home: Home, watch: Watch | None, work: Callable[[Runner], Awaitable[T]]) -> T:
    """For work that appends nothing, and so signs nothing."""

    async def within() -> T:
        async with Runner(home, watch) as runner:
            return await work(runner)

    with start_blocking_portal() as portal:
        return portal.call(within)


async def _keep_signing(home: Home) -> None:
    while True:
        await anyio.sleep(_SIGNING_S)
        await anyio.to_thread.run_sync(home.seal_if_possible)


async def _heed_halt(home: Home, scope: anyio.CancelScope) -> None:
    while not home.halted.is_set():  # noqa: ASYNC110 (another thread sets it)
        await anyio.sleep(_HALT_POLL_S)
    scope.cancel()


def _sign_last(home: Home, runner: Runner) -> None:
    """The debates' results stand even if this fails, so it warns and does not raise."""
    try:
        if home.has_log and home.log.size:
            home.sealer.seal()
    except Refused as error:
        runner.tell(Notice(f"The latest events are not signed. {error}"))


def first_of(error: Any) -> Exception:
    """A full disk fails every step at once, and one message is enough."""
    while hasattr(error, "exceptions"):
        error = error.exceptions[0]
    return error
