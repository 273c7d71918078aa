"""One streamed POST to a provider, under a deadline and a size limit."""

from collections.abc import AsyncIterator, Mapping
from typing import Any

import anyio
import httpx
import msgspec
from httpx_sse import EventSource
from msgspec.structs import replace

from ...domain.errors import Refused
from ...domain.failures import Cause
from ...domain.limits import RESPONSE_BYTES
from ...domain.replies import Reply
from .classify import heeding, wait_hint
from .wire import Assembly, TooLarge

_EVENT_STREAM = "text/event-stream"
_CONNECT_S = 30.0
_LINGER_S = 0.05
# A stream wraps every few letters in some 300 bytes, so its limit is on what it carries.
_STREAM_BYTES = 8 * RESPONSE_BYTES


def endpoint(base_url: str | None, path: str) -> httpx.URL:
    """The base may already end with the start of the path, such as `/v1`."""
    if base_url is None:
        raise Refused('its route needs a base_url, such as "http://localhost:8080/v1". Add it.')
    try:
        base = httpx.URL(base_url.strip())
    except httpx.InvalidURL as error:
        raise Refused(f"base_url is not a valid address ({error}). Correct it.") from None
    if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65_535:
        raise Refused("base_url must be an address such as http://localhost:8080/v1. Correct it.")
    if base.userinfo or base.query:
        raise Refused("base_url must not hold a password or a query. Use key_env for the key.")
    root, ends = base.path.rstrip("/"), [at for at, each in enumerate(f"{path}/") if each == "/"]
    shared = next(path[:end] for end in reversed(ends) if root.endswith(path[:end]))
    return base.copy_with(path=root.removesuffix(shared) + path)


async def get(client: httpx.AsyncClient, url: httpx.URL) -> bytes:
    async with client.stream("GET", url, timeout=None) as response:
        return await _whole_body(response.raise_for_status())


async def post(
    client: httpx.AsyncClient,
    url: httpx.URL,
    headers: Mapping[str, str],
    body: Mapping[str, Any],
    timeout_s: float,
    assembly: Assembly,
) -> Reply:
    status, heard, broken_by, detail = 200, httpx.Headers(), None, None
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
                status, heard = response.status_code, response.headers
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
    hint = wait_hint(heard)
    reply = replace(
        reply,
        wait_hint=reply.wait_hint if hint is None else hint,
        error=reply.error or detail,
        message=reply.message or detail,
    )
    return heeding(heard.get("x-should-retry"), reply)


async def _read(response: httpx.Response, assembly: Assembly) -> None:
    kind = response.headers.get("content-type", "").lower() if response.is_success else ""
    if _EVENT_STREAM in kind:
        limited = _limited(response, _STREAM_BYTES)
        stream = httpx.Response(200, headers={"content-type": _EVENT_STREAM}, content=limited)
        with anyio.CancelScope() as reading:
            async for event in EventSource(stream).aiter_sse():
                if event.data == "[DONE]":
                    # Only a connection that was read to its end can be used again.
                    reading.deadline = anyio.current_time() + _LINGER_S
                elif event.data:
                    assembly.take(event.data)
    elif "ndjson" in kind:
        async for line in _lines(_limited(response, _STREAM_BYTES)):
            assembly.take(line.decode(errors="replace"))
    else:
        assembly.take((await _whole_body(response)).decode("utf-8-sig", errors="replace"))


async def _whole_body(response: httpx.Response) -> bytes:
    return b"".join([chunk async for chunk in _limited(response, RESPONSE_BYTES)])


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Not httpx's own, which also splits at line separators inside strings."""
    pieces: list[bytes] = []
    async for chunk in chunks:
        *ended, rest = chunk.split(b"\n")
        for end in ended:
            if line := b"".join([*pieces, end]).strip():
                yield line
            pieces = []
        pieces.append(rest)
    if line := b"".join(pieces).strip():
        yield line


async def _limited(response: httpx.Response, most: int) -> AsyncIterator[bytes]:
    total = line = 0
    async for chunk in response.aiter_bytes():
        total += len(chunk)
        line = len(chunk) - chunk.rfind(b"\n") if b"\n" in chunk else line + len(chunk)
        if total > most or line > RESPONSE_BYTES:
            raise TooLarge
        yield chunk
