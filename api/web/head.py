"""Answers HEAD on every route that answers GET. Litestar wants a handler of its own for each."""

import anyio
from litestar.types import ASGIApp, Message, Receive, Scope, Send


def answering_head(app: ASGIApp) -> ASGIApp:
    async def either(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "HEAD":
            return await app(scope, receive, send)
        as_get = scope.copy()
        as_get["method"] = "GET"  # pyright: ignore[reportGeneralTypeIssues]
        with anyio.CancelScope() as body:

            async def headers_alone(message: Message) -> None:
                if message["type"] == "http.response.start":
                    await send(message)
                    await send({"type": "http.response.body", "body": b"", "more_body": False})
                    body.cancel()  # an event stream would never end

            return await app(as_get, receive, headers_alone)

    return either
