"""Runs the async runner for a caller that just waits."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, cast

from anyio.from_thread import start_blocking_portal

from ..home import Home
from .progress import Run, Watch
from .runner import Runner

T = TypeVar("T")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, raised once the running debates have paused cleanly."""

    def __init__(self, runs: list[Run]) -> None:
        super().__init__()
        self.runs = runs


def run_blocking(home: Home, watch: Watch | None, work: Callable[[Runner], Awaitable[T]]) -> T:
    runner = Runner(home, watch)

    async def within() -> T:
        async with runner:
            return await work(runner)

    try:
        # The loop has its own thread: Ctrl-C then lands here and not in the middle of a step,
        # and a caller that has a loop already, as a notebook does, can call this too.
        with start_blocking_portal() as portal:
            return portal.call(within)
    except KeyboardInterrupt:
        raise Interrupted(runner.runs) from None
    except ExceptionGroup as group:
        raise _first(cast(Any, group)) from None


def _first(error: Any) -> Exception:
    """A full disk fails every step at once, and one message is enough."""
    while hasattr(error, "exceptions"):
        error = error.exceptions[0]
    return error
