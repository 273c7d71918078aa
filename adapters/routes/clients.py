"""HTTP clients, each lent to one request at a time.

One shared client would do, but its pool checks every connection for every waiting request, so its
cost grows with the square of the calls in flight.
"""

import ssl
from collections import defaultdict
from collections.abc import Generator
from contextlib import contextmanager
from functools import cached_property

import httpx


class Clients:
    def __init__(self) -> None:
        self._made: list[httpx.AsyncClient] = []
        self._idle: dict[tuple[str, bytes], list[httpx.AsyncClient]] = defaultdict(list)

    @contextmanager
    def lend(self, url: httpx.URL) -> Generator[httpx.AsyncClient]:
        idle = self._idle[url.scheme, url.netloc]
        client = idle.pop() if idle else self._make(url)
        try:
            yield client
        finally:
            idle.append(client)

    async def close(self) -> None:
        for client in self._made:
            await client.aclose()

    def _make(self, url: httpx.URL) -> httpx.AsyncClient:
        # Loading the authorities takes a tenth of a second, and plain http trusts none of them.
        trust = self._trust if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._made.append(httpx.AsyncClient(verify=trust))
        return self._made[-1]

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()
