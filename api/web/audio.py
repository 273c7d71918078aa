"""An episode's sound, for as long as its record has any."""

import re

from litestar import Response, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath

from ...domain.panel.state import audio_of
from ...projections.history import load
from ...projections.panel.pages import AUDIO_TYPE
from ...projections.site.debates import has_debate
from .live_site import site_of
from .responses import AnyRequest

# Players seek by asking for a range, which Litestar's own file response ignores.
_RANGE = re.compile(r"bytes=([0-9]{1,15})-([0-9]{0,15})")


@get("/audio/{name:str}", sync_to_thread=True, include_in_schema=False)
def audio_file(request: AnyRequest, name: FromPath[str]) -> Response[bytes]:
    site, debate_id = site_of(request), name.removesuffix(".mp3")
    is_episode = re.fullmatch(r"panel-[0-9]+\.mp3", name) and has_debate(site.snapshot(), debate_id)
    audio = audio_of(load(site.home.log, debate_id).debate) if is_episode else None
    if audio is None or not (file := site.home.audio.file(debate_id)).is_file():
        raise NotFoundException("There is no such sound.")
    headers = {"accept-ranges": "bytes", "cache-control": "no-cache"}
    wanted = _RANGE.fullmatch(request.headers.get("range", ""))
    if wanted is None:
        return Response(file.read_bytes(), media_type=AUDIO_TYPE, headers=headers)
    first, last = int(wanted[1]), min(int(wanted[2] or audio.size), audio.size - 1)
    if first > last:
        return Response(b"", status_code=416, headers={"content-range": f"bytes */{audio.size}"})
    headers["content-range"] = f"bytes {first}-{last}/{audio.size}"
    with file.open("rb") as sound:
        sound.seek(first)
        part = sound.read(last - first + 1)
    return Response(part, status_code=206, media_type=AUDIO_TYPE, headers=headers)
