"""Responses with an ETag, and the headers that every response gets."""

import gzip
import hashlib
import re
from typing import Any, NamedTuple

from litestar import Request, Response
from litestar.types import Message, Scope

from ...projections.site.markup.rendering import POLICY
from .ranges import part_wanted

AnyRequest = Request[Any, Any, Any]

_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "png": "image/png",
    "jpg": "image/jpeg",
    "vtt": "text/vtt",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "md": "text/plain",  # browsers show this, and only download text/markdown
    "zip": "application/zip",
    "xml": "application/xml",
    "log/key": "text/plain",
    "log/checkpoint": "text/plain",
}
_TILES, _TEXTS = "log/tile/", "log/texts/"
_TAKES_GZIP = re.compile(r"(?:^|,)\s*gzip\s*(?:$|,|;\s*q=(?:1|0\.0*[1-9]))", re.IGNORECASE)
_SECURITY = [
    (name.encode(), value.encode())
    for name, value in {
        "content-security-policy": f"{POLICY}; frame-ancestors 'none'",
        "x-content-type-options": "nosniff",
        "x-frame-options": "DENY",
        "referrer-policy": "same-origin",
        "cross-origin-opener-policy": "same-origin",
        "permissions-policy": "camera=(), geolocation=(), microphone=()",
    }.items()
]


class Body(NamedTuple):
    data: bytes
    media_type: str
    etag: str
    gzipped: bytes = b""  # where that is worth keeping
    is_immutable: bool = False


def body_of(file: str, data: bytes) -> Body:
    media_type = _TYPES.get(file.rpartition(".")[2], "application/octet-stream")
    if file.endswith("feed.xml"):
        media_type = "application/atom+xml"
    etag = f'"{hashlib.blake2b(data, digest_size=16).hexdigest()}"'
    gzipped = gzip.compress(data, 6, mtime=0) if file.startswith((_TILES, _TEXTS)) else data
    # Compressing makes a tile of hashes larger.
    return Body(
        data, media_type, etag, gzipped * (len(gzipped) < len(data)), file.startswith(_TILES)
    )


def respond(request: AnyRequest, body: Body) -> Response[Any]:
    # For all but tiles, a cache must ask each time, or it would go on showing what has been hidden.
    caching = "public, max-age=31536000, immutable" if body.is_immutable else "no-cache"
    data, headers, encoding = body.data, {"etag": body.etag, "cache-control": caching}, {}
    if body.gzipped:
        headers["vary"] = "accept-encoding"
        if _TAKES_GZIP.search(request.headers.get("accept-encoding", "")):
            data, encoding = body.gzipped, {"content-encoding": "gzip"}
            headers["etag"] = f'{body.etag[:-1]}-gzip"'
    held = next((v for name, v in request.scope["headers"] if name == b"if-none-match"), b"")
    if held == b"*" or headers["etag"].encode() in held:
        return Response(b"", status_code=304, headers=headers)
    part = part_wanted(request, len(data), headers["etag"])
    return Response(
        data[part.start : part.end],
        status_code=part.status,
        media_type=body.media_type,
        headers=headers | encoding | part.headers,
    )


async def add_security_headers(message: Message, _: Scope) -> None:
    if message["type"] == "http.response.start":
        message["headers"] = [*message["headers"], *_SECURITY]
