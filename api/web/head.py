"""Answers HEAD on every route that answers GET. Litestar wants a handler of its own for each."""

from typing import cast

from litestar.types import ASGIApp, Message, Receive, Scope, Send


def answering_head(app: ASGIApp) -> ASGIApp:
    async def either(scope: Scope, receive: Receive, send: Send) -> None:
        async def headers_alone(message: Message) -> None:
            """It ends the response at once, since an event stream may never end."""
            if message["type"] == "http.response.start":
                await send(message)
                await send({"type": "http.response.body", "body": b"", "more_body": False})

        if "method" in scope and scope["method"] == "HEAD":
            await app(cast(Scope, {**scope, "method": "GET"}), receive, headers_alone)
        else:
            await app(scope, receive, send)

    return either
