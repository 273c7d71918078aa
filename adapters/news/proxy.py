"""The browser's only way out: a loopback proxy that opens tunnels through the address guard.

Playwright's own request hook misses redirects, so it could be no guard.
"""

import re
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.abc import ByteStream, SocketAttribute
from anyio.streams.buffered import BufferedByteReceiveStream

from ..web import NotFetched, Web

_CONNECT = re.compile(rb"CONNECT ([\w.-]+|\[[0-9a-fA-F:.]+\]):443 HTTP/1\.[01]\r?$", re.MULTILINE)
_HEAD_BYTES = 16_384
_PAGE_BYTES = 40_000_000  # a page and all that it loads
_ENDINGS = (
    *(anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.EndOfStream, OSError),
    *(anyio.DelimiterNotFound, anyio.IncompleteRead),
)


@asynccontextmanager
async def guarded_proxy(web: Web) -> AsyncGenerator[str]:
    async with (
        await anyio.create_tcp_listener(local_host="127.0.0.1") as listener,
        anyio.create_task_group() as tasks,
    ):
        tasks.start_soon(listener.serve, _Tunnels(web).serve)
        yield f"http://127.0.0.1:{listener.extra(SocketAttribute.local_port)}"
        tasks.cancel_scope.cancel()


class _Tunnels:
    def __init__(self, web: Web) -> None:
        self._web = web
        self._bytes_left = _PAGE_BYTES

    async def serve(self, browser: ByteStream) -> None:
        with suppress(*_ENDINGS):
            async with browser:
                head = await BufferedByteReceiveStream(browser).receive_until(
                    b"\r\n\r\n", _HEAD_BYTES
                )
                if (site := await self._open(head)) is None:
                    await browser.send(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                    return
                async with site:
                    await browser.send(b"HTTP/1.1 200 OK\r\n\r\n")
                    async with anyio.create_task_group() as both:
                        both.start_soon(self._copy, browser, site, both.cancel_scope)
                        both.start_soon(self._copy, site, browser, both.cancel_scope)

    async def _open(self, head: bytes) -> ByteStream | None:
        with suppress(NotFetched):
            if found := _CONNECT.match(head):
                return await self._web.connect(found[1].decode())
        return None

    async def _copy(self, source: ByteStream, sink: ByteStream, both: anyio.CancelScope) -> None:
        with suppress(*_ENDINGS):
            while self._bytes_left > 0:
                chunk = await source.receive()
                self._bytes_left -= len(chunk)
                await sink.send(chunk)
        both.cancel()
