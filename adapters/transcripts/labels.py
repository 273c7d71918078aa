"""Tells a speaker's label from prose that happens to have a colon."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ...domain.errors import Refused
from ...domain.panel.transcripts import Voice
from .speakers import Hints, folded, voice_of

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:\.\d+)?[\])]?"
_LEAD = re.compile(rf"\s*+(?:[-*>+] +|\d{{1,4}}[.)] +)?(?:{_TIME}\s+(?:[-\u2013] )?)?")
_NAME = r"(?P<name>[^\W_][^:*\[\]\"\u201c\u201d?!]{0,79}?(?: ?\([^()]{0,60}\))?)"
_THEN = rf"(?: {_TIME})?"
_REST = r"(?:\s++(?P<rest>.*))?"
_MARKED = [
    re.compile(each)
    for each in (
        rf"(\*\*?|__?){_NAME}{_THEN} ?:\1\s*+(?P<rest>.*)",
        rf"(\*\*?|__?){_NAME}\1(?: (?P<aside>\([^()]{{0,60}}\)))?{_THEN}(?: ?:{_REST}|\s*+)",
        rf"#{{1,6}} +(\*\*)?{_NAME}{_THEN}:?(?:\*\*)?:?\s*+",
    )
]
_PLAIN = [
    re.compile(each)
    for each in (
        rf"{_NAME}{_THEN} ?[:\uff1a](?!//)(?!\d)\s*+(?P<rest>.*)",
        rf"\[{_NAME}\]:?{_REST}",
    )
]
_PROSE = re.compile(
    r"(?:note|n\.?b\.?|p\.?s\.?|example|e\.g\.|first|second|third|fourth|fifth|one|two|three"
    r"|finally|lastly|also|summary|conclusion|result|reason|problem|solution|answer|question"
    r"|point|fact|source|warning|caveat|tl;dr|pros?|cons?|yes|no|remember|consider|again|look"
    r"|however|bottom line|key point|short answer|transcript|introduction|laughter|applause"
    r"|(?:opening|closing)(?: \w+)?|follow-up|(?:round|part|step|point|option) \w+)s?"
)
_MOST_WORDS = 6


class Labelled(Struct, frozen=True):
    line: int
    voice: Voice
    rest: str
    is_marked: bool  # in bold, or a heading

    @property
    def key(self) -> str:
        return folded(self.voice.name)


def labelled(number: int, line: str) -> Labelled | None:
    """Whatever has the shape of a label."""
    start = lead.end() if (lead := _LEAD.match(line)) else 0
    for pattern in (*_MARKED, *_PLAIN):
        if found := pattern.fullmatch(line, start):
            parts = found.groupdict("")
            voice = voice_of(f"{parts['name']} {parts.get('aside', '')}")
            return Labelled(number, voice, parts.get("rest", ""), pattern in _MARKED)
    return None


def speakers_labels(shaped: Sequence[Labelled], text: str, hints: Hints) -> list[Labelled]:
    """Refuses a label that could be either."""
    if hints.speakers:
        named = {folded(name): name for name in (*hints.speakers, *filter(None, [hints.host]))}
        if silent := named.keys() - {each.key for each in shaped}:
            raise Refused(f"no label names {named[min(silent)]!r}. Check the spelling.")
        return [each for each in shaped if each.key in named or each.voice.role == "host"]
    sure = {folded(name) for name in (*hints.roster, hints.host or "")}
    sure |= {each.key for each in shaped if each.voice.role == "host"}
    possible = [each for each in shaped if each.key in sure or not _PROSE.fullmatch(each.key)]
    names = sure | {each.key for each in possible if _is_like_a_name(each.voice.name)}
    labels = [each for each in possible if each.key in names]
    turns = Counter(each.key for each in possible)
    marked = {each.key for each in labels if each.is_marked}
    usually_marked = 2 * sum(each.is_marked for each in labels) > len(labels)
    has_rounds = any(
        turns[each.key] > 1
        for each in labels
        if each.line > labels[0].line and each.key != labels[0].key
    )
    prose = folded(text)
    for each in possible:
        if each.key not in names:
            is_unclear = turns[each.key] > 1 and len(each.key.split()) <= 3
        elif each.key in sure or turns[each.key] > 1:
            is_unclear = False
        else:
            is_odd = has_rounds or (each.key in marked) != usually_marked
            is_unclear = is_odd and len(re.findall(rf"\b{re.escape(each.key)}\b", prose)) < 2
        if is_unclear:
            raise Refused(
                f"line {each.line}: {each.voice.name!r} may be a speaker, or part of a speech. "
                "Name all the speakers with --speakers."
            )
    return labels


def _is_like_a_name(name: str) -> bool:
    words = name.split()
    is_sentence = len(words) > 1 and any(word.isalpha() and word.islower() for word in words[:-1])
    ends_plainly = len(words) > 1 and words[-1].isalpha() and words[-1].islower()
    is_model = ends_plainly and any(map(str.isdigit, name))  # such as "GPT-6 mini"
    has_letter = any(map(str.isalpha, name))
    return (
        has_letter
        and len(words) <= _MOST_WORDS
        and not is_sentence
        and (is_model or not ends_plainly)
    )
