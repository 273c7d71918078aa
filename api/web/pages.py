"""The site's files and its sound. Every path that no other handler takes is a file."""

import re
from functools import partial
from urllib.parse import parse_qs, quote

from anyio import to_thread
from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath

from ...projections.read_models.history import position_at
from ...projections.site.audio import AUDIO_TYPE
from ...projections.site.format_pages import INDEX, is_folder
from ...projections.site.pages.debates import has_debate
from ...projections.site.publishing.publication import AS_SIGNED
from .access import GivenSite, personal_copy
from .live_site import PageRequest, path_of, query_of, site_of
from .ranges import file_response
from .rate_limits import limits_of
from .renders import Renders
from .responses import AnyRequest, respond


@get(["/", "/{rest:path}"], include_in_schema=False)
async def site_file(request: AnyRequest) -> Response[bytes]:
    site, path = site_of(request), path_of(request)
    if is_folder(folder := path.removesuffix(INDEX)):
        path = folder
    query = parse_qs(query_of(request))
    is_past, is_signed = "at" in query, AS_SIGNED in query
    may_be_own = is_folder(path) and "cookie" in request.headers and not (is_past or is_signed)

    async def cached() -> Response[bytes] | None:
        if is_past or is_signed or may_be_own:
            return None
        body = await site.small_read(partial(site.cached, PageRequest(path)))
        return body and respond(request, body)

    def rendered() -> Response[bytes]:
        if is_signed:
            return _as_signed(request, path, query[AS_SIGNED][0])
        at = position_at(site.home.log, query["at"][0]) if is_past else None
        own = site.consistently(partial(personal_copy, request, path)) if may_be_own else None
        return own or _public(request, path, at)

    if is_past or is_signed:  # before it queues, so that one address cannot keep the queue full
        moment = query[AS_SIGNED if is_signed else "at"][0]
        await to_thread.run_sync(limits_of(request).hit_costly_read, request, moment)
    # The past may fold the whole log, so it must not keep today's pages waiting.
    renders: Renders = request.app.state["past renders" if is_past or is_signed else "renders"]
    name = object() if may_be_own else (path, *query.get("at", ()), *query.get(AS_SIGNED, ()))
    return await cached() or await renders.run(name, cached, rendered)


def _public(request: AnyRequest, path: str, at: int | None) -> Response[bytes]:
    site = site_of(request)
    if body := site.body(PageRequest(path, at)):
        return respond(request, body)
    if not is_folder(path) and site.body(PageRequest(f"{path}/", at)):
        # Relative, so that it holds behind a proxy that adds a prefix.
        target = f"./{quote(path.rpartition('/')[2])}/" + ("" if at is None else f"?at={at}")
        return Response(b"", status_code=308, headers={"location": target})
    then = "" if at is None else f" as of position {at}"
    raise NotFoundException(f"There is no such page{then}.")


def _as_signed(request: AnyRequest, path: str, size: str) -> Response[bytes]:
    """The site at one checkpoint, so that an audit can read all of it while the log grows."""
    site, at = site_of(request), int(size) if re.fullmatch("[0-9]{1,18}", size) else -1
    stored = site.home.log.checkpoints.last(at)
    if not (
        body := stored and stored.size == at and site.body(PageRequest(path, at, is_signed=True))
    ):
        raise NotFoundException("There is no such page at a checkpoint of that size.")
    return respond(request, body)


@get("/audio/{name:str}", sync_to_thread=True, include_in_schema=False)
def audio_file(request: AnyRequest, site: GivenSite, name: FromPath[str]) -> Response[bytes]:
    debate_id = name.removesuffix(".mp3")
    exists = name.endswith(".mp3") and has_debate(site.snapshot(), debate_id)
    if not (file := exists and site.home.audio.current(site.home.log, debate_id)):
        raise NotFoundException("There is no such sound.")
    return file_response(request, file, AUDIO_TYPE)
