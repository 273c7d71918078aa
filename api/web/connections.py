"""Limits on connections that send nothing, or send or read too slowly. Uvicorn sets none."""

import asyncio
from typing import Any

import h11
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

REQUEST_S = 30.0  # for all of a request to arrive, from when it could begin
UNREAD_S = 60.0  # for a client to take more of a response
_PIECE_BYTES = 65_536


class TimeoutProtocol(H11Protocol):
    _request_timer: asyncio.TimerHandle | None = None
    _unread_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._await_request()

    def data_received(self, data: bytes) -> None:
        cycle = self.cycle
        super().data_received(data)
        if self.cycle is not cycle:  # the headers are in, and a body gets its own time
            _cancel(self._request_timer)
            self._request_timer = None
        self._await_request()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._await_request()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._unread_timer = self.loop.call_later(UNREAD_S, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        _cancel(self._unread_timer)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        _cancel(self._request_timer)
        _cancel(self._unread_timer)

    def _await_request(self) -> None:
        """Starts the timer once for each request, so a trickle of bytes does not extend it."""
        if self.conn.their_state not in (h11.IDLE, h11.SEND_BODY):
            _cancel(self._request_timer)
            self._request_timer = None
        elif self._request_timer is None and not self.transport.is_closing():
            self._request_timer = self.loop.call_later(REQUEST_S, self.transport.close)


def in_pieces(app: ASGIApp) -> ASGIApp:
    """Sends a large body in pieces, or each connection would copy it whole and seem stalled."""

    async def sending(scope: Scope, receive: Receive, send: Send) -> None:
        async def pieces(message: Message) -> None:
            if message["type"] != "http.response.body" or len(message["body"]) <= _PIECE_BYTES:
                await send(message)
                return
            body, more = message["body"], message.get("more_body", False)
            for end in range(_PIECE_BYTES, len(body) + _PIECE_BYTES, _PIECE_BYTES):
                piece = body[end - _PIECE_BYTES : end]
                await send({**message, "body": piece, "more_body": more or end < len(body)})

        await app(scope, receive, pieces)

    return sending


def _cancel(timer: asyncio.TimerHandle | None) -> None:
    if timer:
        timer.cancel()
