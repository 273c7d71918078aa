"""Errors, as a page for people and as JSON under `/api`."""

import logging
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from anyio import to_thread
from litestar import Response
from litestar.exceptions import HTTPException, ValidationException
from litestar.types import Receive, Scope, Send
from msgspec import Struct

from ...adapters.accounts.database import AccountsFailed
from ...domain.community.accounts import NotAllowed
from ...domain.content.validation import Refused
from ...log.storage import StorageFailed
from ...log.texts import DamagedText
from ...projections.site.markup.rendering import render
from ..operations.amending.copies import CopiesLeft
from .live_site import path_of, site_of
from .responses import AnyRequest

_OURS = (StorageFailed, AccountsFailed, DamagedText)
_FOR_A_TERMINAL = re.compile(r"`onrecord |(?<!\S)--[a-z]|Ctrl-C")
_QUOTED = re.compile(r"“[^”]*+(?:”|\Z)|(?<!\w)'[^']*'")
_SENTENCE = re.compile(r"(?:“[^”]*+(?:”|\Z)|.)+?(?:\.(?:\s+|\Z)|\n|\Z)", re.DOTALL)


class Problem(Struct, frozen=True):
    status_code: int
    detail: str


class _MadeInThread(Response[Any]):
    """Litestar calls an exception's handler on the event loop, where nothing may wait."""

    def __init__(self, make: Callable[[], Response[Any]]) -> None:
        super().__init__(b"")
        self._make = make

    def to_asgi_response(self, *args: Any, **kwargs: Any) -> Any:
        async def respond(scope: Scope, receive: Receive, send: Send) -> None:
            made: Any = await to_thread.run_sync(self._make)
            await made.to_asgi_response(*args, **kwargs)(scope, receive, send)

        return respond


def explain(request: AnyRequest, error: Exception) -> Response[Any]:
    return _MadeInThread(lambda: _explained(request, error))


def _explained(request: AnyRequest, error: Exception) -> Response[Problem | bytes]:
    problem, path = problem_of(error), path_of(request)
    status = HTTPStatus(problem.status_code)
    headers = error.headers if isinstance(error, HTTPException) else None
    # After a fault of our own, a page may not render either.
    if path.startswith("api/") or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Response(problem, status_code=status, headers=headers, media_type="application/json")
    context = {
        "status": status.value,
        "title": status.phrase.capitalize(),
        "detail": problem.detail,
    }
    try:
        page = render(site_of(request).snapshot(), path, "error.html", **context)
    except _OURS as failure:
        return _explained(request, failure)
    return Response(page, status_code=status, headers=headers, media_type="text/html")


def is_refusal(error: Exception) -> bool:
    """The request was at fault, and nothing was changed."""
    if isinstance(error, HTTPException):
        return error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR
    return isinstance(error, Refused) and not isinstance(error, (*_OURS, CopiesLeft))


def without_commands(message: str) -> str:
    """Operations also serve the command line, whose advice is of no use on the site."""
    first, *rest = _SENTENCE.findall(message) or [""]
    kept = (each for each in rest if not _FOR_A_TERMINAL.search(_QUOTED.sub("", each)))
    if _FOR_A_TERMINAL.search(_QUOTED.sub("", first)):
        first = re.sub(r"(?<!\S)--(?=[a-z])", "", re.sub(r"`onrecord ([^`]*)`", r"\1", first))
    return "".join([first, *kept]).strip()


def problem_of(error: Exception) -> Problem:
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        return Problem(
            400,
            " ".join(f"{each.get('key', 'The body')}: {each['message']}." for each in error.extra),
        )
    if isinstance(error, HTTPException) and error.status_code != HTTPStatus.INTERNAL_SERVER_ERROR:
        return Problem(error.status_code, error.detail)
    if isinstance(error, NotAllowed):
        return Problem(403, str(error))
    if isinstance(error, CopiesLeft):
        return Problem(500, without_commands(str(error)))
    if isinstance(error, Refused) and not isinstance(error, _OURS):
        return Problem(400, without_commands(str(error)))
    # Its words may name a file, so only the operator gets them.
    logger = logging.getLogger("onrecord")
    if isinstance(error, _OURS):
        logger.error("A request failed. %s", error)
        if isinstance(error, DamagedText):
            return Problem(
                500, f"A text at position {error.position} is damaged, and is not shown."
            )
        return Problem(503, "The site cannot reach its records just now.")
    logger.error("A request failed.", exc_info=error)
    return Problem(500, "The server failed. Its operator can see why.")
