"""Byte ranges, by which players seek. Litestar's own file response ignores them."""

import os
import re
from collections.abc import Iterator
from email.utils import formatdate
from pathlib import Path
from typing import Any, NamedTuple

from litestar import Request, Response
from litestar.response import Stream

_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})", re.IGNORECASE)
_PIECE_BYTES = 256 * 1_024


class Part(NamedTuple):
    status: int
    start: int
    end: int
    headers: dict[str, str]


def part_wanted(request: Request[Any, Any, Any], size: int, *versions: str) -> Part:
    """The whole, unless it asks for one range of one of these ETags or dates."""
    headers = {"accept-ranges": "bytes"}
    wanted = _RANGE.fullmatch(request.headers.get("range", ""))
    first, last = wanted.groups() if wanted else ("", "")
    is_backwards = first and last and int(last) < int(first)
    if (
        not (first or last)
        or is_backwards
        or request.headers.get("if-range") not in (None, *versions)
    ):
        return Part(200, 0, size, headers)
    start = int(first) if first else max(size - int(last), 0)
    end = min(int(last) + 1, size) if first and last else size
    if start >= end:
        return Part(416, 0, 0, headers | {"content-range": f"bytes */{size}"})
    return Part(206, start, end, headers | {"content-range": f"bytes {start}-{end - 1}/{size}"})


def file_response(request: Request[Any, Any, Any], path: Path, media_type: str) -> Response[Any]:
    """In pieces, so that a long episode is never in memory whole."""
    file = path.open("rb")
    facts = os.fstat(file.fileno())
    etag = f'"{facts.st_mtime_ns:x}-{facts.st_size:x}"'
    date = formatdate(facts.st_mtime, usegmt=True)
    headers = {"etag": etag, "last-modified": date, "cache-control": "no-cache"}
    if etag in request.headers.get("if-none-match", ""):
        file.close()
        return Response(b"", status_code=304, headers=headers)
    part = part_wanted(request, facts.st_size, etag, date)

    def pieces() -> Iterator[bytes]:
        with file:
            file.seek(part.start)
            for at in range(part.start, part.end, _PIECE_BYTES):
                yield file.read(min(_PIECE_BYTES, part.end - at))

    headers |= part.headers | {"content-length": str(part.end - part.start)}
    return Stream(pieces(), status_code=part.status, media_type=media_type, headers=headers)
