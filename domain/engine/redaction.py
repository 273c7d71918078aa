"""What a redaction erases, and the copies that stand in for texts that held a phrase."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import cast

from ..content.spelling import Phrase
from ..content.texts import Draft, Text, TextId, Words, decode_escapes
from ..content.validation import Refused
from ..events.amendments import Correction, ErasureBegun, Redacted
from ..events.attempts import Answered, Asked, AttemptEnded
from ..events.base import TextRole
from .provenance import Place, TextProvenance

BLACKOUT = "[blacked out by the operator]"
_TEXTS_IN_EVENT = 150  # with their copies, well within an event's size limit

Erasures = dict[TextId, str | None]  # each text, and the words of its copy


def blacked_out(phrase: Phrase, text: str) -> str | None:
    """A copy without the phrase. None if escapes spell it or it would remain: erase it whole."""
    kept: list[str] = []
    done = 0
    for start, end in phrase.spans(text):
        if decode_escapes(text[start:end]) != text[start:end]:
            return None
        kept.append(text[done:start])
        done = end
    copy = BLACKOUT.join([*kept, text[done:]])
    return None if phrase.is_in(copy) else copy


def strings_in(value: object) -> Iterator[str]:
    """Every string value at any depth. Keys are left out, since onrecord wrote them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(cast(dict[str, object], value).values()))
    elif isinstance(value, list):
        for each in cast(list[object], value):
            yield from strings_in(each)


def holds(phrase: Phrase, text: Text, words: str) -> bool:
    return any(map(phrase.is_in, [words] if text.kind == "words" else _values(words)))


def _values(words: str) -> list[str]:
    try:
        return list(strings_in(json.loads(words)))
    except ValueError:  # a key was removed from the middle of an escape
        return [words]


def at_place(provenance: TextProvenance, place: Place) -> Erasures:
    texts = (each for text in provenance.covered(place) for each in provenance.with_copies(text))
    left = set(texts) - set(provenance.redactions)
    return {text: None for text in provenance.texts if text in left}


def of_phrase(
    provenance: TextProvenance, phrase: Phrase, found: Mapping[TextId, str], words: Words
) -> Erasures:
    """`found` is each of the stream's texts that holds the phrase, with its words."""
    erasures: Erasures = {}
    for text, holder in found.items():
        kind = provenance.texts[text].kind
        if kind == "words":
            erasures[text] = blacked_out(phrase, holder)
        elif not provenance.is_needed_by_audit(text):
            erasures[text] = None  # a blackout could leave it invalid JSON
        elif kind != "parts" and any(map(phrase.is_as_typed_in, _values(holder))):
            raise Refused(
                f"The phrase is in a method's prompts, at position {provenance.positions[text]}. "
                "Those cannot be redacted, since every audit needs them. Give a longer phrase, "
                "or type it in capitals to erase it everywhere else."
            )
    found = {text: each for text, each in found.items() if not provenance.is_needed_by_audit(text)}
    # A field holds it, so its raw answer does too, though in some spelling that is not known.
    sources = {each for text in found for each in provenance.texts[text].sources}
    for source in (each for each in provenance.texts if each in sources):
        event = provenance.entries[provenance.positions[source]].event
        if isinstance(event, Answered) and event.answer == source:
            erasures.setdefault(source, None)
    # An excerpt may end in the middle of the phrase, so it goes with the text that it quotes.
    for text in provenance.texts.values():
        entry = provenance.entries[provenance.positions[text.id]]
        is_field = isinstance(entry.event, AttemptEnded | Correction)
        quoted = {each for source in text.sources for each in provenance.with_copies(source)}
        if not (is_field or text.id in provenance.redactions or quoted.isdisjoint(found)):
            erasures[text.id] = None
    holders = {
        t for t in provenance.texts if not found.keys().isdisjoint(provenance.with_copies(t))
    }
    for text in provenance.quoting(holders):
        if text not in found and phrase.has_a_word_in(words(text)):
            erasures |= dict.fromkeys(provenance.with_sources(provenance.with_copies(text)))
    return {text: copy for text, copy in erasures.items() if text not in provenance.redactions}


def redactions(
    erasures: Erasures, reason: str, by: str, new_draft: Callable[[], Draft]
) -> Iterator[tuple[Redacted, Draft]]:
    items = list(erasures.items())
    for start in range(0, len(items), _TEXTS_IN_EVENT):
        draft, some = new_draft(), items[start : start + _TEXTS_IN_EVENT]
        erased = {text: None if copy is None else draft.add(copy) for text, copy in some}
        yield Redacted(erased=erased, reason=draft.add(reason), by=draft.add(by)), draft


def unfinished_erasures(provenance: TextProvenance, request: str, words: Words) -> Erasures:
    """What a redaction must also erase, to end the withholding that it began."""
    return {text: None for text in provenance.unfinished_redactions() if words(text) == request}


def places_awaiting(provenance: TextProvenance, requests: Collection[TextId]) -> list[Place]:
    """What to hide when these redactions are given up, so that no word comes back into view."""
    originals, wanted = (
        {copy: text for text, copy in provenance.copies.items()},
        list[tuple[TextId, Place]](),
    )
    for text in provenance.awaiting_erasure(requests):
        if (
            provenance.texts[text].private
            or provenance.with_copies(text)[-1] in provenance.redactions
        ):
            continue
        first = text
        while first in originals:
            first = originals[first]
        event = provenance.entries[at := provenance.positions[first]].event
        if not (isinstance(event, Asked) or first in event.texts_with(TextRole.RECEIPT)):
            posts = (name for name, own in provenance.posts(at).items() if first in own)
            wanted.append((first, (at, next(posts, None))))
    places, covered = list[Place](), set[TextId]()
    # Posts first, since hiding one also covers the raw answer that holds it.
    for text, place in sorted(wanted, key=lambda each: each[1][1] is None):
        if text not in covered:
            covered |= provenance.covered(place)
            places.append(place)
    return [place for place in places if place not in provenance.hides]


def begin_erasures(
    provenance: TextProvenance,
    erasures: Erasures,
    request: str,
    reason: str,
    by: str,
    new_draft: Callable[[], Draft],
) -> Iterator[tuple[ErasureBegun, Draft]]:
    """Withholds what cannot be erased yet, unless a command that was cut short did so."""
    own = erasures.keys() & provenance.unfinished_redactions().keys()
    awaited = own | provenance.awaiting_erasure(own).keys()
    texts = [text for text in erasures if text not in awaited]
    for start in range(0, len(texts), _TEXTS_IN_EVENT):
        draft, some = new_draft(), tuple(texts[start : start + _TEXTS_IN_EVENT])
        why = {"reason": draft.add(reason), "by": draft.add(by)}
        yield ErasureBegun(texts=some, request=draft.add(request, private=True), **why), draft
