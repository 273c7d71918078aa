"""Limits how many pages are rendered at once. Requests for the same page share one rendering."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import TypeVar
from urllib.parse import parse_qs
from weakref import WeakValueDictionary

import anyio
from anyio import to_thread
from litestar.exceptions import ServiceUnavailableException
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from .rate_limits import limits_of
from .responses import AnyRequest

T = TypeVar("T")
_MOST_WAITING = 1_000


class Renders:
    """Python renders one page at a time, so more threads would only hold more memory."""

    def __init__(self, at_once: int, most_waiting: int = _MOST_WAITING) -> None:
        self._at_once, self._most_waiting, self._waiting = at_once, most_waiting, 0
        self._limiter: anyio.CapacityLimiter | None = None  # made on the event loop
        self._turns: WeakValueDictionary[Hashable, anyio.Lock] = WeakValueDictionary()

    async def run(
        self, name: Hashable, cached: Callable[[], Awaitable[T | None]], render: Callable[[], T]
    ) -> T:
        """Requests for one `name` take turns, so all but the first find it `cached`."""
        with self._queued() as limiter:
            async with self._turns.setdefault(name, anyio.Lock(fast_acquire=True)):
                return await cached() or await to_thread.run_sync(render, limiter=limiter)

    @asynccontextmanager
    async def turn(self) -> AsyncGenerator[None]:
        """For work that has a thread of its own. Any task may end it."""
        with self._queued() as limiter:
            await limiter.acquire_on_behalf_of(borrower := object())
            try:
                yield
            finally:
                limiter.release_on_behalf_of(borrower)

    @contextmanager
    def _queued(self) -> Generator[anyio.CapacityLimiter]:
        if self._waiting >= self._most_waiting:
            raise ServiceUnavailableException(
                "The site is busy. Try again in a moment.", headers={"retry-after": "5"}
            )
        self._limiter = self._limiter or anyio.CapacityLimiter(self._at_once)
        self._waiting += 1
        try:
            yield self._limiter
        finally:
            self._waiting -= 1


def queue_past_views(app: ASGIApp) -> ASGIApp:
    """The JSON API's views of the past queue with the pages', since each may fold the whole log."""

    async def queued(scope: Scope, receive: Receive, send: Send) -> None:
        is_read = "method" in scope and scope["method"] == "GET"
        query = scope["query_string"].decode(errors="replace")
        if not (is_read and scope["path"].startswith("/api/") and "at" in parse_qs(query)):
            await app(scope, receive, send)
            return
        request = AnyRequest(scope)
        await to_thread.run_sync(limits_of(request).hit_costly_read, request)
        renders: Renders = scope["litestar_app"].state["past renders"]
        async with AsyncExitStack() as turn:

            async def after_turn(message: Message) -> None:
                await turn.aclose()  # or a slow reader would hold up the others
                await send(message)

            await turn.enter_async_context(renders.turn())
            await app(scope, receive, after_turn)

    return queued
