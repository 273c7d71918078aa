"""What only staff may read: an event with its withheld words, and the list of what is hidden."""

from typing import cast

from msgspec import Struct

from ....domain.community.erasing import authored_in
from ....domain.community.state import CommunityState
from ....domain.content.abridged import Abridged
from ....domain.content.texts import TextId
from ....domain.content.validation import Refused
from ....domain.engine.provenance import Place, TextProvenance
from ....domain.engine.redaction import at_place
from ....domain.events.amendments import Hidden
from ....domain.events.attempts import Asked, AttemptEnded
from ....domain.events.base import Entry, Status, TextRole
from ....domain.formats.registry import fold, is_debate
from ....projections.read_models.community import community_at
from ....projections.records.community import Author, author_shown, why_withheld
from ....projections.records.decisions import decisions_of, readers_wording
from ....projections.records.fields import Decided
from ....projections.visibility.erasures import role_of
from ....projections.visibility.gate import Gate
from ....projections.visibility.withholding import Reason
from ...home import Home
from ..amending.correcting import as_decided, entry_at, place_of
from ..amending.hiding import as_target, would_allow


class Seen(Struct, frozen=True):
    what: str
    words: str | None  # None once erased
    withheld: Reason | None
    because: str | None  # with the reason that was given


class Inspected(Struct, frozen=True):
    told: Decided
    texts: list[Seen]


class Item(Struct, frozen=True, kw_only=True):
    target: str
    stream: str
    position: int | None
    status: Status | None  # of a debate
    author: Author | None
    posts: list[str]
    hides: list[str]  # those in force in its stream, as `unhide` takes them
    can_hide: list[str]  # of it and its posts, for whoever asks
    can_unhide: list[str]
    can_redact: bool
    entries: list[Inspected]


class Hide(Struct, frozen=True, kw_only=True):
    target: str  # as `unhide` takes it
    stream: str
    told: Decided
    author: Author | None
    words: list[Seen]
    can_unhide: bool  # for whoever asks


class Hides(Abridged, frozen=True):
    hides: list[Hide]
    next: int | None = None


def inspect_entry(home: Home, target: int | str, *, by: str = "operator") -> Item:
    stream, (position, _) = place_of(home.log, target)
    entries, gate = home.log.stream(stream), Gate(home.log, private=True)
    provenance = TextProvenance(entries)

    def is_wanted(entry: Entry) -> bool:
        return entry.position == position if position else not isinstance(entry.event, Asked)

    def texts_of(position: int) -> list[Seen]:
        return _seen(provenance, [text.id for text in provenance.entries[position].texts], gate)

    is_answer = position and isinstance(provenance.entries[position].event, AttemptEnded)
    posts: list[str] = []
    if position and is_answer:
        receipt = provenance.entries[position].event.fields_with(TextRole.RECEIPT)
        posts = [name for name in provenance.posts(position) if name not in receipt]
    hides = [as_target(stream, each) for each in provenance.hides]
    targets = [str(position or stream), *(f"{position}:{post}" for post in posts)]
    return Item(
        target=targets[0],
        stream=stream,
        position=position,
        status=fold(entries).status if is_debate(stream) else None,
        author=author_of(community_at(home.log), stream, gate),
        posts=posts,
        hides=hides,
        can_hide=[t for t in targets if t not in hides and would_allow(home, "hide", t, by)],
        can_unhide=[t for t in hides if would_allow(home, "unhide", t, by)],
        can_redact=position is not None and _has_words(provenance, position),
        entries=[
            Inspected(told, texts_of(told.position))
            for told in decisions_of(entries, gate, is_wanted)
        ],
    )


def list_hides(home: Home, *, before: int = 0, limit: int = 50, by: str = "operator") -> Hides:
    """The hides in force, newest first. `before` is the last page's `next`."""
    community, gate = community_at(home.log), Gate(home.log, private=True)
    latest: dict[tuple[str, Place], Entry] = {}
    for entry in home.log.entries(of=[Hidden]):
        event = cast(Hidden, entry.event)
        if (place := (event.target, event.post)) in community.hides.get(entry.stream, ()):
            latest[entry.stream, place] = entry
    found = sorted(latest.items(), key=lambda each: -each[1].position)
    found = [each for each in found if not before or each[1].position < before]
    hides = [
        Hide(
            target=as_target(stream, place),
            stream=stream,
            told=as_decided(home.log, entry),
            author=author_of(community, stream, gate),
            words=words_at(TextProvenance(home.log.stream(stream)), place, gate),
            can_unhide=would_allow(home, "unhide", as_target(stream, place), by),
        )
        for (stream, place), entry in found[:limit]
    ]
    return Hides(hides, hides[-1].told.position if found[limit:] else None)


def author_of(community: CommunityState, stream: str, gate: Gate) -> Author | None:
    author = stream if stream in community.authors else community.writer_of(stream)
    return author_shown(community, author, gate) if author else None


def words_at(provenance: TextProvenance, place: Place, gate: Gate) -> list[Seen]:
    """What a reader would call the post. A whole debate has its title."""
    (target, post), first = place, next(iter(provenance.entries.values()))
    if target is None:
        title = first.event.text_with(TextRole.SUBJECT) or first.event.text_with(TextRole.TITLE)
        texts = [title or ""] if is_debate(first.stream) else authored_in(provenance)
    else:
        posts = provenance.posts(target).items()
        texts = [text for name, own in posts if post in (None, name) for text in own]
        texts = texts or [text.id for text in provenance.entries[target].texts]
    copies = set(provenance.copies.values())
    return _seen(provenance, [t for t in texts if t in provenance.texts and t not in copies], gate)


def _seen(provenance: TextProvenance, texts: list[TextId], gate: Gate) -> list[Seen]:
    seen: list[Seen] = []
    for text in map(provenance.texts.__getitem__, dict.fromkeys(texts)):
        entry, why = provenance.entries[provenance.positions[text.id]], gate.withholding(text.id)
        is_actor = text.id == entry.event.text_with(TextRole.ACTOR)
        # A private text may describe the operator's machine, so not even staff get it here.
        if text.kind == "words" and not (text.private or is_actor):
            words, because = gate.text(text.id), why_withheld([text.id], gate)
            seen.append(Seen(role_of(text.id, entry), words, why and why.reason, because))
    return seen


def _has_words(provenance: TextProvenance, position: int) -> bool:
    try:
        return bool(at_place(provenance, (position, None)))
    except Refused:
        return False


class RawAnswer(Struct, frozen=True):
    words: str | None
    letters: dict[str, str]  # the model behind each letter that it was shown


def raw_answer(home: Home, position: int) -> RawAnswer | None:
    """Of an answer, or of the answer that a correction is about."""
    entries = home.log.stream(entry_at(home.log, position).stream)
    if not (provenance := TextProvenance(entries)).readings(position):
        return None
    debate, answer, gate = fold(entries), provenance.answer(position), Gate(home.log, private=True)
    name, letters = (
        readers_wording(debate, gate).name,
        debate.format.letters(debate, answer.question),
    )
    return RawAnswer(gate.text(answer.answer), {k: name(model) for k, model in letters.items()})
