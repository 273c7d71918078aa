"""The one client for links that models and feeds give. It reaches public addresses only."""

import socket
import ssl
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from ipaddress import ip_address, ip_network
from typing import Any

import anyio
import anyio.to_thread
import httpx
from msgspec import Struct
from publicsuffixlist import PublicSuffixList
from ssrfguard import Policy, SSRFGuardError
from ssrfguard.httpx import AsyncSafeTransport

from ..domain.limits import RESPONSE_BYTES
from ..domain.links import LinkVerdict

_MOST_REDIRECTS = 5
_AT_ONCE = 32
_HEADERS = {"User-Agent": "onrecord"}


class Page(Struct, frozen=True):
    url: str  # after any redirects
    content_type: str
    body: bytes


class NotFetched(Exception):
    def __init__(self, verdict: LinkVerdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict


class Web:
    """The arguments are for a network of one's own, such as a test's."""

    def __init__(
        self,
        resolver: Callable[..., Iterable[Any]] = socket.getaddrinfo,
        also_public: Iterable[str] = (),
        trust: ssl.SSLContext | None = None,
    ) -> None:
        self._resolver = resolver
        self._policy = Policy(allowed_networks=tuple(map(ip_network, also_public)))
        self._given_trust = trust
        self._slots = anyio.CapacityLimiter(_AT_ONCE)

    async def fetch(self, link: str, deadline_s: float) -> Page:
        """The whole page over https, without leaving the link's site. Raises `NotFetched`."""
        try:
            async with self._slots:
                trust = await anyio.to_thread.run_sync(lambda: self._trust)
                # A page that drips bytes resets httpx's own timeout, which is for each read.
                with anyio.fail_after(deadline_s):
                    return await self._follow(httpx.URL(link), trust)
        except TimeoutError:
            raise NotFetched(LinkVerdict.TOO_SLOW) from None
        except SSRFGuardError:
            raise NotFetched(LinkVerdict.NOT_PUBLIC) from None
        except (httpx.HTTPError, OSError):
            raise NotFetched(LinkVerdict.UNREACHABLE) from None
        except (httpx.InvalidURL, ValueError):
            raise NotFetched(LinkVerdict.MALFORMED) from None

    async def _follow(self, url: httpx.URL, trust: ssl.SSLContext) -> Page:
        site = site_of(url.host)
        for _ in range(_MOST_REDIRECTS + 1):
            if site_of(url.host) != site:
                raise NotFetched(LinkVerdict.OFF_SITE)
            if url.scheme != "https":
                raise NotFetched(LinkVerdict.NOT_HTTPS)
            async with (
                await self._client(url, trust) as client,
                client.stream("GET", url) as response,
            ):
                if response.next_request is None:
                    return await _page(response)
                url = response.next_request.url
        raise NotFetched(LinkVerdict.ERROR)

    async def _client(self, url: httpx.URL, trust: ssl.SSLContext) -> httpx.AsyncClient:
        target = self._policy.check_url(str(url))
        # Looked up here, since the guard's own lookup cannot be abandoned at the deadline.
        found = await anyio.to_thread.run_sync(
            lambda: list(self._resolver(target.host, target.port, 0, socket.SOCK_STREAM)),
            abandon_on_cancel=True,
        )
        guard = AsyncSafeTransport(policy=self._policy, resolver=lambda *_: found, verify=trust)
        # No proxy from the environment: it would look the name up again, past the guard.
        return httpx.AsyncClient(transport=guard, trust_env=False, timeout=None, headers=_HEADERS)

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        _suffixes()  # slow to load too, and no link should be blamed for that
        return self._given_trust or httpx.create_ssl_context()


def site_of(host: str) -> str:
    """The registrable domain, such as example.co.uk."""
    try:
        return str(ip_address(host))
    except ValueError:
        return _suffixes().privatesuffix(host.rstrip(".")) or host


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


async def _page(response: httpx.Response) -> Page:
    if not response.is_success:
        raise NotFetched(LinkVerdict.ERROR)
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > RESPONSE_BYTES:
            raise NotFetched(LinkVerdict.TOO_LARGE)
    return Page(str(response.url), response.headers.get("content-type", ""), bytes(body))
