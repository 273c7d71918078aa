"""Finds the lines that have the shape of a speaker's label."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ...domain.errors import Refused
from ...domain.panel.transcripts import TURNS, Voice
from .speakers import folded, voice_of

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:\.\d+)?[\])]?"
_LEAD = re.compile(rf"\s*+(?P<item>[-*>+] +|\d{{1,4}}[.)] +)?(?:{_TIME}\s+(?:[-\u2013] )?)?")
_NAME = r"(?P<name>[^\W_][^:*\[\]\"\u201c\u201d?!]{0,79}?(?: ?\([^()]{0,60}\))?)"
_THEN = rf"(?: {_TIME})?"
_ASIDE = r"(?: (?P<aside>\([^()]{0,60}\)))?"
_REST = r"(?:\s++(?P<rest>.*))?"
_FORMS = [
    (form, re.compile(pattern))
    for form, pattern in (
        ("bold", rf"(\*\*?|__?){_NAME}{_THEN} ?:\1\s*+(?P<rest>.*)"),
        ("bold", rf"(\*\*?|__?){_NAME}\1{_ASIDE}{_THEN}(?:(?: ?:| [-\u2013\u2014]){_REST}|\s*+)"),
        ("heading", rf"#{{1,6}} +(\*\*)?{_NAME}{_THEN}:?(?:\*\*)?:?\s*+"),
        ("plain", rf"{_NAME}{_THEN} ?[:\uff1a](?!//)(?!(?<=\d:)\d)\s*+(?P<rest>.*)"),
        ("bracket", rf"\[{_NAME}\]:?{_REST}"),
    )
]
_MARK = re.compile(r"[:\uff1a*_#\[]")
_FENCE = re.compile(r"\s*+(```|~~~)")
_MOST = 5 * TURNS


class Labelled(Struct, frozen=True, kw_only=True):
    line: int
    voice: Voice
    key: str
    rest: str
    form: str
    is_list_item: bool
    follows_blank: bool


def shaped_like_labels(lines: Sequence[str]) -> Iterator[Labelled]:
    """Nothing inside a block of code is one."""
    count, fenced_since = 0, 0
    for number, line in enumerate(lines, 1):
        if _FENCE.match(line):
            fenced_since = 0 if fenced_since else number
        elif not fenced_since and (found := _labelled(number, line, lines)):
            if (count := count + 1) > _MOST:
                raise Refused(f"line {number}: it is over the limit of {TURNS:,} turns.")
            yield found
    if fenced_since:
        raise Refused(f"line {fenced_since}: this block of code is never closed.")


def _labelled(number: int, line: str, lines: Sequence[str]) -> Labelled | None:
    if not (_MARK.search(line) and (lead := _LEAD.match(line))):
        return None
    for form, pattern in _FORMS:
        if found := pattern.fullmatch(line, lead.end()):
            parts = found.groupdict("")
            voice = voice_of(f"{parts['name']} {parts.get('aside', '')}")
            return Labelled(
                line=number,
                voice=voice,
                key=folded(voice.name),
                rest=parts.get("rest", ""),
                form=form,
                is_list_item=bool(lead["item"]),
                follows_blank=number == 1 or not lines[number - 2].strip(),
            )
    return None
