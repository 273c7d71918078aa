"""One streamed POST to a provider, under a deadline and a size limit."""

from collections.abc import AsyncIterator, Mapping
from typing import Any, Protocol

import anyio
import httpx
import msgspec
from httpx_sse import EventSource
from msgspec.structs import replace

from ...domain.errors import Refused
from ...domain.failures import Cause
from ...domain.limits import RESPONSE_BYTES
from ...domain.replies import Reply
from .classify import wait_hint

_EVENT_STREAM = "text/event-stream"
_CONNECT_S = 30.0
_LINGER_S = 0.05
# A stream wraps every few letters in some 300 bytes, so its limit is on what it carries.
_STREAM_BYTES = 8 * RESPONSE_BYTES


class TooLarge(Exception):
    pass


class Assembly(Protocol):
    """Builds a reply from one protocol's response."""

    def take(self, document: str) -> None:
        """One stream event, or a whole body. May raise `TooLarge`."""
        ...

    def reply(self, status: int, broken_by: Cause | None) -> Reply: ...


def endpoint(base_url: str, path: str) -> httpx.URL:
    try:
        base = httpx.URL(base_url.strip())
    except httpx.InvalidURL as error:
        raise Refused(f"base_url is not a valid address ({error}). Correct it.") from None
    if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65_535:
        raise Refused("base_url must be an address such as http://localhost:8080/v1. Correct it.")
    if base.userinfo or base.query:
        raise Refused("base_url must not hold a password or a query. Use key_env for the key.")
    return base.copy_with(path=base.path.rstrip("/").removesuffix(path) + path)


async def post(
    client: httpx.AsyncClient,
    url: httpx.URL,
    headers: Mapping[str, str],
    body: Mapping[str, Any],
    timeout_s: float,
    assembly: Assembly,
) -> Reply:
    status, hint, broken_by, detail = 200, None, None, None
    try:
        # Keep-alive comments reset httpx's own timeout, which is for each read.
        with anyio.fail_after(timeout_s):
            async with client.stream(
                "POST",
                url,
                headers={"Content-Type": "application/json", **headers},
                content=msgspec.json.encode(body),
                timeout=httpx.Timeout(None, connect=min(_CONNECT_S, timeout_s * 0.9)),
            ) as response:
                status, hint = response.status_code, wait_hint(response.headers)
                await _read(response, assembly)
    except TimeoutError:
        broken_by = Cause.TIMEOUT
    except TooLarge:
        broken_by = Cause.TOO_LARGE
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        broken_by, detail = Cause.UNREACHABLE, repr(error)
    except httpx.RequestError as error:
        broken_by, detail = Cause.SERVER_ERROR, repr(error)
    reply = assembly.reply(status, broken_by)
    return replace(reply, wait_hint=hint, error=reply.error or detail)


async def _read(response: httpx.Response, assembly: Assembly) -> None:
    if response.is_success and _EVENT_STREAM in response.headers.get("content-type", "").lower():
        limited = _limited(response, _STREAM_BYTES)
        stream = httpx.Response(200, headers={"content-type": _EVENT_STREAM}, content=limited)
        with anyio.CancelScope() as reading:
            async for event in EventSource(stream).aiter_sse():
                if event.data == "[DONE]":
                    # Only a connection that was read to its end can be used again.
                    reading.deadline = anyio.current_time() + _LINGER_S
                elif event.data:
                    assembly.take(event.data)
    else:
        body = b"".join([chunk async for chunk in _limited(response, RESPONSE_BYTES)])
        assembly.take(body.decode("utf-8-sig", errors="replace"))


async def _limited(response: httpx.Response, most: int) -> AsyncIterator[bytes]:
    total = line = 0
    async for chunk in response.aiter_bytes():
        total += len(chunk)
        line = len(chunk) - chunk.rfind(b"\n") if b"\n" in chunk else line + len(chunk)
        if total > most or line > RESPONSE_BYTES:
            raise TooLarge
        yield chunk
