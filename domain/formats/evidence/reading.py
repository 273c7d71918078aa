"""Reads a speech or a ballot, and says which of their texts may repeat a withheld document."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import cast

from ...content.texts import TextId, Words, decode_escapes, written_at
from ...engine.seats import model_if_kept
from ...events.amendments import ReadingCorrected
from ...events.attempts import Answered, AttemptEnded
from ...events.base import METADATA_ROLES, Entry
from ...events.readings import ReadingNotes
from ...judging.ballots import read_score, read_side
from ...rules.reader import Reader
from .events import (
    LETTERS,
    REMOVED,
    SPEECH,
    BallotRead,
    EvidenceStarted,
    Passage,
    Quotation,
    SpeechRead,
)
from .marks import words_in_tags
from .quotations import (
    MOST_QUOTATIONS,
    Document,
    document_of,
    pieces_of,
    within_limit,
    without_names,
    words_in,
)
from .state import LEAST_CONFIDENCE, MOST_CONFIDENCE

_REMOVED = "[words removed]"


def read_speech(started: EvidenceStarted, speaker: str, reader: Reader, words: Words) -> SpeechRead:
    speech, limit = reader.prose(SPEECH), started.method.parameters["shown_words"]
    document = document_of(words(started.document) if started.document else "")
    known = _known(started, words)
    model = model_if_kept(started.seats[speaker].profile, words)

    @cache
    def is_given(name: str) -> bool:
        """A story about granite must stay open to a model called Granite."""
        return document.has(name) or Document(" ".join(known)).has(name)

    def names_in(text: str) -> Iterator[tuple[int, int]]:
        return (e.span() for e in (model.names_in(text) if model else ()) if not is_given(e[0]))

    pieces, whole = pieces_of(speech, document, known), reader.keep(speech)
    shown, is_cut = within_limit(without_names(pieces, names_in), limit)
    said = (text for kind, text in shown if kind not in REMOVED)
    quotations = [each for each in pieces if each.is_quotation]

    @cache
    def keep(part: str) -> TextId:
        return whole if part == speech else reader.keep(part, quotes=(whole,))

    return SpeechRead(
        text=whole,
        words=words_in(pieces),
        shown=tuple(Passage(kind, None if kind in REMOVED else keep(t)) for kind, t in shown),
        is_cut=is_cut,
        quotes=tuple(
            Quotation(keep(text), kind == "verified") for kind, text in quotations[:MOST_QUOTATIONS]
        ),
        names_itself=bool(model and any(map(model.is_named_in, said))),
        copies=words_in(quotations) > limit
        or any(each.kind == "copied" for each in pieces)
        or document.is_copied_in(words_in_tags(speech)),
    )


def read_ballot(started: EvidenceStarted, reader: Reader, words: Words) -> BallotRead:
    value = reader.find(
        ("answer", "confidence", "reasoning"), lambda found: "answer" in found, vote="answer"
    )
    answer = read_side(reader, value, "answer", LETTERS)
    sure = value.get("confidence")
    if isinstance(sure, str) and sure.endswith("%"):
        sure = f"{sure[:-1].rstrip()}/{MOST_CONFIDENCE}"
    confidence = read_score(
        reader, {"confidence": sure}, "confidence", LEAST_CONFIDENCE, MOST_CONFIDENCE
    )
    reasoning = reader.text(value, "reasoning")
    secret = _experts_secret(started)
    copies = secret and document_of(words(secret)).is_copied_in(
        decode_escapes(reader.answer), _known(started, words)
    )
    return BallotRead(
        answer=answer,
        confidence=confidence,
        reasoning=reader.keep(reasoning) if reasoning else None,
        copies=bool(copies),
    )


def ballot_without_document(started: EvidenceStarted, answer: str, words: Words) -> str | None:
    """None unless it is an expert's, on a withheld document."""
    if not (secret := _experts_secret(started)):
        return None
    document, known = document_of(words(secret)), _known(started, words)
    written, kept, done = written_at(answer), list[str](), 0
    for start, end in document.secret_spans(decode_escapes(answer), known):
        kept.append(answer[done : written[start]])
        done = written[end]
    rest = _REMOVED.join([*kept, answer[done:]])
    return None if document.is_copied_in(decode_escapes(rest), known) else rest


def may_repeat_document(entries: Sequence[Entry]) -> Iterator[TextId]:
    """What a model wrote with a withheld document in view, but for what code has cleared."""
    started = entries[0].event
    if not (isinstance(started, EvidenceStarted) and _withheld_document(started)):
        return
    for entry in entries:
        if not isinstance(event := entry.event, AttemptEnded | ReadingCorrected):
            continue
        event = cast(AttemptEnded | ReadingCorrected, event)
        if event.question.step == SPEECH or started.protocol == "expert":
            public = event.texts_with(*METADATA_ROLES)
            public.update(_cleared(event))
            yield from (t.id for t in entry.texts if t.id not in public and not t.private)


def _cleared(event: AttemptEnded | ReadingCorrected) -> Iterator[TextId]:
    if not isinstance(event, Answered | ReadingCorrected):
        return
    reading = cast(Answered | ReadingCorrected, event).reading
    if isinstance(event, Answered) and event.public_answer:
        yield event.public_answer
    if isinstance(reading, SpeechRead):
        yield from reading.shown_texts()
    if isinstance(reading, SpeechRead | BallotRead) and not reading.copies:
        yield from (text for texts in reading.posts().values() for text in texts)
        # All of a ballot's raw answer was searched, but only the speech of a debater's.
        if isinstance(event, Answered) and (
            isinstance(reading, BallotRead) or event.notes == ReadingNotes()
        ):
            yield from filter(None, (event.answer, event.notes.unused_keys))


def _known(started: EvidenceStarted, words: Words) -> list[str]:
    return [words(each) for each in (started.title, started.answer_a, started.answer_b)]


def _experts_secret(started: EvidenceStarted) -> TextId | None:
    return _withheld_document(started) if started.protocol == "expert" else None


def _withheld_document(started: EvidenceStarted) -> TextId | None:
    return None if started.document_is_public else started.document
