"""Reads a page as a visitor sees it, in the system's Chromium."""

import os
import re
import shutil
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

import anyio
import httpx
from anyio.abc import ByteStream, SocketAttribute
from anyio.streams.buffered import BufferedByteReceiveStream

from ...domain.events.fetches import LinkVerdict
from .client import NotFetched, Web, site_of

if TYPE_CHECKING:
    from playwright.async_api import Page


_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_DEADLINE_S, _SETTLING_S, _POLL_S = 60, 5, 0.25
# Nothing may go around the proxy: not loopback, a lookup of the browser's own, or UDP.
_FLAGS = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
)
_KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TMPDIR", "XDG_RUNTIME_DIR")  # and so no keys
# A style may show in capitals what was not written so.
_VISIBLE_TEXT = """() => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { text-transform: none !important }");
  document.adoptedStyleSheets.push(sheet);
  return (document.body?.innerText ?? "").slice(0, 2000000);
}"""
_CONNECT = re.compile(rb"CONNECT ([\w.-]+|\[[0-9a-fA-F:.]+\]):443 HTTP/1\.[01]\r?$", re.MULTILINE)
_HEAD_BYTES = 16_384
_PAGE_BYTES = 40_000_000  # a page and all that it loads
_ENDINGS = (
    *(anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.EndOfStream, OSError),
    *(anyio.DelimiterNotFound, anyio.IncompleteRead),
)


class NoBrowser(Exception):
    """Its message says what to install or change."""


async def visible_text(
    web: Web, link: str, program: str | None, is_enough: Callable[[str], bool]
) -> str:
    """Waits for scripts until the text is enough, or the page has settled. Raises `NotFetched`."""
    path = next(filter(None, map(shutil.which, [program] if program else _PROGRAMS)), None)
    if path is None or find_spec("playwright") is None:
        raise NoBrowser('Install Chromium, and pip install "onrecord[browser]".')
    # Chromium will not start its sandbox as root. Only a network of one's own may do without.
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--no-sandbox" not in web.browser_flags:
        raise NoBrowser("Chromium has no sandbox as root. Run onrecord as another user.")
    from playwright.async_api import Error, async_playwright

    outcome: str | Exception = NotFetched(LinkVerdict.TOO_SLOW)
    async with guarded_proxy(web) as proxy, async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=path,
                args=[f"--proxy-server={proxy}", *_FLAGS, *web.browser_flags],
                env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
                chromium_sandbox=True,
            )
        except Error as error:
            outcome = NoBrowser(f"{path} did not start: {error.message.splitlines()[0]}")
        else:
            try:
                with anyio.move_on_after(_DEADLINE_S):
                    page = await browser.new_page(accept_downloads=False, service_workers="block")
                    outcome = await _read(page, link, is_enough)
            except (Error, NotFetched):
                outcome = NotFetched(LinkVerdict.UNREACHABLE)
            finally:
                with anyio.move_on_after(10, shield=True), suppress(Error):
                    await browser.close()
    # Raised out here, or the proxy's task group would wrap it.
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


async def _read(page: "Page", link: str, is_enough: Callable[[str], bool]) -> str:
    from playwright.async_api import Error

    response = await page.goto(link, wait_until="domcontentloaded")
    if not (response and response.ok):
        raise NotFetched(LinkVerdict.ERROR)
    text, settled = "", anyio.current_time() + _SETTLING_S
    while not is_enough(text):
        is_last = anyio.current_time() > settled
        with suppress(Error):  # a script may be taking the page elsewhere
            text = str(await page.evaluate(_VISIBLE_TEXT))
        if site_of(httpx.URL(page.url).host) != site_of(httpx.URL(link).host):
            raise NotFetched(LinkVerdict.OFF_SITE)
        if is_last:
            break
        await anyio.sleep(_POLL_S)
    return text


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
    """The browser's only way out: a loopback proxy that opens tunnels through the address guard.

    Playwright's own request hook misses redirects, so it could be no guard.
    """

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
