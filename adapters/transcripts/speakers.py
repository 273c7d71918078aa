"""From the ways that a transcript spells its speakers to one `Voice` for each."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ...domain.errors import Refused
from ...domain.panel.transcripts import Voice

HOSTS = ("host", "moderator")
_ROLES = (*HOSTS, "panelist", "panellist", "guest")
_ASIDE = re.compile(r"(.+?) ?(?:\(([^()]*)\)|, (host|moderator))", re.IGNORECASE)
_NO_MAKER = re.compile(r"[\d:.\s]+|cont.*|clos.*|open.*(?:ing|statement)|round \d+", re.IGNORECASE)


class Hints(Struct, frozen=True):
    """What the operator says of a file."""

    speakers: Sequence[str] = ()
    host: str | None = None
    roster: Sequence[str] = ()  # names that are surely speakers


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def voice_of(label: str) -> Voice:
    """Reads "Name", "Name (host)", "Host (Name)" and "Name (Maker)"."""
    label = " ".join(label.split())
    found = _ASIDE.fullmatch(label)
    name, asides = (found[1], (found[2] or found[3] or "").split(",")) if found else (label, [])
    asides = [each.strip() for each in asides if not _NO_MAKER.fullmatch(each.strip())]
    is_host = any(each.casefold() in HOSTS for each in (name, *asides))
    others = [each for each in asides if each and each.casefold() not in _ROLES]
    if name.casefold() in HOSTS and others:
        name = others.pop(0)
    return Voice(name, "host" if is_host else "panelist", ", ".join(others))


def merged(voices: Iterable[Voice], host: str | None) -> dict[str, Voice]:
    """By folded name. The first spelling stands, and one mention of a role or a maker is enough."""
    known: dict[str, Voice] = {}
    for voice in voices:
        first = known.get(key := folded(voice.name), voice)
        is_host = key == folded(host) if host else "host" in (first.role, voice.role)
        known[key] = Voice(
            first.name, "host" if is_host else "panelist", first.maker or voice.maker
        )
    if host and folded(host) not in known:
        raise Refused(f"the host {host!r} never speaks. Check the spelling.")
    hosts = [key for key, voice in known.items() if voice.role == "host" and key not in HOSTS]
    # A host that is named once may be just "Host" from then on.
    return known | {key: known[hosts[0]] for key in HOSTS if key in known and len(hosts) == 1}
