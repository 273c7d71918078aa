"""Every path that no other route takes is a file of the site."""

import re
from urllib.parse import parse_qs, quote

from anyio import to_thread
from litestar import Response, get
from litestar.exceptions import NotFoundException

from ...projections.moments import position_at
from ...projections.publication import AS_SIGNED
from ...projections.site.page import INDEX, is_folder
from .live_site import Edition, path_of, site_of
from .responses import AnyRequest, respond
from .signed_in import own_copy


@get(["/", "/{rest:path}"], include_in_schema=False)
async def site_file(request: AnyRequest) -> Response[bytes]:
    edition, path = site_of(request).edition(), path_of(request)
    is_plain = not (request.scope["query_string"] or "cookie" in request.headers)
    if is_plain and (body := edition.kept.get((path, None))):
        return respond(request, body)
    return await to_thread.run_sync(_rendered, request, edition, path)


def _rendered(request: AnyRequest, edition: Edition, path: str) -> Response[bytes]:
    query = parse_qs(request.scope["query_string"].decode(errors="replace"))
    if is_folder(folder := path.removesuffix(INDEX)):
        path = folder
    if AS_SIGNED in query:
        return _as_signed(request, path, query[AS_SIGNED][0])
    moment = query.get("at")
    at = position_at(site_of(request).home.log, moment[0]) if moment else None
    if at is None and is_folder(path) and (own := own_copy(request, path)):
        return own
    if body := edition.body(path, at):
        return respond(request, body)
    if not is_folder(path) and edition.body(f"{path}/", at):
        # Relative, so that it holds behind a proxy that adds a prefix.
        target = f"./{quote(path.rpartition('/')[2])}/" + ("" if at is None else f"?at={at}")
        return Response(b"", status_code=308, headers={"location": target})
    then = "" if at is None else f" as of position {at}"
    raise NotFoundException(f"There is no such page{then}.")


def _as_signed(request: AnyRequest, path: str, size: str) -> Response[bytes]:
    edition = site_of(request).as_signed(int(size)) if re.fullmatch("[0-9]{1,18}", size) else None
    if not (body := edition and edition.body(path, None)):
        raise NotFoundException("There is no such page at a checkpoint of that size.")
    return respond(request, body)
