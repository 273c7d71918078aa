"""Tells a speaker's label from prose that has the same shape, or refuses to guess."""

import re
from collections import Counter
from collections.abc import Sequence

from ...domain.errors import Refused
from .labels import Labelled
from .speakers import Hints, folded

_PROSE = re.compile(
    r"(?:note|n\.?b\.?|p\.?s\.?|example|e\.g\.|first|second|third|fourth|fifth|one|two|three"
    r"|finally|lastly|also|summary|conclusion|result|reason|problem|solution|answer|question"
    r"|point|fact|source|warning|caveat|tl;dr|pros?|cons?|yes|no|remember|consider|again|look"
    r"|however|bottom line|key point|short answer|transcript|introduction|laughter|applause"
    r"|(?:opening|closing)(?: \w+)?|follow-up|(?:round|part|step|point|option) \w+)s?"
)
_OPENS_A_SENTENCE = re.compile(
    r"(?:the|an?|my|our|your|i|we|you|it|this|that|here|one|in|to|for|so|and|but|what|put|let)\b"
)
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "do", "dos", "el", "la", "van", "von"}
_MOST_WORDS = 6


def speakers_labels(shaped: Sequence[Labelled], hints: Hints, introduced: str) -> list[Labelled]:
    """`introduced` is the text above the first turn, which may name the panel."""
    named = {folded(name): name for name in (*hints.speakers, *filter(None, [hints.host]))}
    sure = {*named, *(each.key for each in shaped if each.voice.role == "host")}
    if hints.speakers:
        if silent := named.keys() - {each.key for each in shaped}:
            raise Refused(f"no label names {named[min(silent)]!r}. Check the spelling.")
        chosen = [each for each in shaped if each.key in sure]
        return [each for each in chosen if not _is_within_a_speech(each, chosen[0])]
    sure |= set(map(folded, hints.roster))
    possible = [each for each in shaped if each.key in sure or not _PROSE.fullmatch(each.key)]
    names = sure | {each.key for each in possible if _is_like_a_name(each.voice.name)}
    if (first := next((each for each in possible if each.key in names), None)) is None:
        return []
    possible = [each for each in possible if not _is_within_a_speech(each, first)]
    labels = [each for each in possible if each.key in names]
    turns = Counter(each.key for each in possible)
    has_rounds = any(turns[each.key] > 1 for each in labels if each.key != first.key)
    is_spaced = 2 * sum(each.follows_blank for each in labels[1:]) > len(labels[1:])
    opening = folded(f"{introduced} {first.rest}")
    for each in possible:
        stands_out = (
            each.form != first.form
            or (is_spaced and not each.follows_blank and each is not first)
            or (each.rest[:1].islower() and not first.rest[:1].islower())
        )
        if each.key not in names:
            is_short = len(each.key.split()) <= 3 and not _OPENS_A_SENTENCE.match(each.key)
            is_unclear = is_short and (turns[each.key] > 1 or not stands_out)
        elif each.key in sure or turns[each.key] > 1:
            is_unclear = each.form != first.form
        else:
            is_known = each.key in opening or any(each.key.startswith(f"{k} ") for k in turns)
            is_unclear = stands_out or (has_rounds and not is_known)
        if is_unclear:
            raise Refused(
                f"line {each.line}: {each.voice.name!r} may be a speaker, or part of a speech. "
                "Name all the speakers with --speakers."
            )
    return labels


def _is_within_a_speech(each: Labelled, first: Labelled) -> bool:
    """A list item, a heading or a remark in brackets, where turns do not begin that way."""
    is_other_form = each.form in ("heading", "bracket") and each.form != first.form
    return is_other_form or (each.is_list_item and not first.is_list_item)


def _is_like_a_name(name: str) -> bool:
    words = name.split()
    small = [word for word in words if word.isalpha() and word.islower() and word not in _PARTICLES]
    is_model = small == words[-1:] and any(map(str.isdigit, name))  # such as "GPT-6 mini"
    fits = len(words) == 1 or not small or is_model
    return fits and len(words) <= _MOST_WORDS and any(map(str.isalpha, name))
