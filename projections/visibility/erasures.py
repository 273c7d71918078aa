"""Finds what a redaction must erase. It reads past the gate, and reports places and matches."""

import re
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from functools import cache
from typing import Any, cast

import msgspec
from msgspec import Struct

from ...domain.community.events import SubmissionTaken
from ...domain.content.spelling import Phrase
from ...domain.content.texts import ERASED, TextId
from ...domain.content.validation import Refused
from ...domain.engine import redaction
from ...domain.engine.debate import Debate
from ...domain.engine.provenance import Place, TextProvenance
from ...domain.engine.redaction import Erasures
from ...domain.events.amendments import ErasureBegun, Redacted
from ...domain.events.base import Entry, TextRole, kind_of
from ...domain.events.debate import DebateStarted
from ...domain.events.documents import DOCUMENT, DocumentAdded
from ...domain.formats.registry import fold
from ...log.store import Log
from ...log.tables import TextRow
from .withholding import withheld_texts

_TEXT_ID = re.compile("[0-9a-f]{64}")
_TELLING_CHARACTERS = 24  # a shorter field is repeated by chance


class Erased(Struct, frozen=True, kw_only=True):
    position: int
    stream: str
    what: str
    text_id: str
    characters: int
    operator_copy: bool
    is_private: bool = False  # it may describe the operator's account or machine
    matches: list[str] = []  # each sentence with the phrase, and only in a preview


class ErasurePlan(Struct, frozen=True):
    erasures: dict[str, Erasures]  # by stream
    texts: list[Erased]
    repeated_at: list[int] = []
    in_method: bool = False  # its prompts have the phrase, spelled another way


def plan_place(log: Log, stream: str, place: Place) -> ErasurePlan:
    provenance = TextProvenance(log.stream(stream))
    erasures = redaction.at_place(provenance, place)
    plan = ErasurePlan(
        {stream: erasures} if erasures else {}, list(_listed(log, provenance, erasures))
    )
    covered, parts = provenance.covered(place), provenance.posts(next(iter(provenance.entries)))
    names = {name for name, texts in parts.items() if not covered.isdisjoint(texts)}
    names |= {"title"} if "resolution" in names else set()  # a debate's name for a topic
    for taken in (
        e.event for e in provenance.entries.values() if isinstance(e.event, SubmissionTaken)
    ):
        debate = TextProvenance(log.stream(taken.debate))
        if copies := _copies_in(log, debate, erasures, names):
            plan.erasures[taken.debate] = copies
            plan.texts.extend(_listed(log, debate, copies))
    plan.repeated_at.extend(_repeats(log, {each.text_id for each in plan.texts}, log.every_text()))
    return plan


def _copies_in(log: Log, debate: TextProvenance, erasures: Erasures, names: set[str]) -> Erasures:
    """A debate begins with its own copy of someone's issue or topic.

    If it was running, that copy is still withheld when the original has gone.
    """
    awaited = debate.awaiting_erasure()
    start, words = next(iter(debate.entries)), set(map(log.words, erasures))
    return {
        text: None
        for name, copy in debate.entries[start].event.fields_with(TextRole.SUBJECT).items()
        if log.words(debate.with_copies(copy)[-1]) in words or (copy in awaited and name in names)
        for text in redaction.at_place(debate, (start, name))
    }


def plan_phrase(log: Log, phrase: Phrase) -> ErasurePlan:
    found: dict[str, dict[TextId, str]] = {}
    for row in log.every_text():
        words = row.body.decode(errors="replace") if row.body else ""
        if phrase.is_in(words) and (stored := log.text(row.id)):
            found.setdefault(stored.stream, {})[row.id] = log.words(row.id)  # checked, for its copy
    plan, in_method = ErasurePlan({}, []), False
    for stream, matched in found.items():
        provenance = TextProvenance(log.stream(stream))
        texts = {
            t: w for t, w in matched.items() if redaction.holds(phrase, provenance.texts[t], w)
        }
        in_method |= any(map(provenance.is_needed_by_audit, texts))
        if erasures := redaction.of_phrase(provenance, phrase, texts, log.words):
            plan.erasures[stream] = erasures
            plan.texts.extend(_listed(log, provenance, erasures))
    return ErasurePlan(plan.erasures, plan.texts, in_method=in_method)


def add_unfinished(log: Log, plan: ErasurePlan, request: str) -> None:
    """Also where another redaction has since taken all that this one found."""
    for stream in dict.fromkeys(entry.stream for entry in log.entries(of=[ErasureBegun])):
        provenance = TextProvenance(log.stream(stream))
        if begun := redaction.unfinished_erasures(provenance, request, log.words):
            plan.erasures.setdefault(stream, {}).update(begun)
            plan.texts.extend(_listed(log, provenance, begun))


def refuse_while_erasing(log: Log, stream: str) -> None:
    """Prompts are not gated, so models would be sent the withheld words."""
    if not log.last(ErasureBegun):
        return
    for begun in TextProvenance(log.stream(stream)).unfinished_redactions().values():
        raise Refused(
            f"{stream} cannot go on, since the redaction begun at position {begun.position} has "
            "not finished. Finish it first: run the same `onrecord redact` again."
        )


def readers_of_documents(log: Log, plan: ErasurePlan) -> list[str]:
    """The debates whose prompts hold a document that it erases."""
    texts = {each.text_id for each in plan.texts if kind_of(each.stream) == DOCUMENT}
    starts = (entry.event for entry in log.entries(of=[DebateStarted])) if texts else ()
    return [e.debate_id for e in starts if isinstance(e, DebateStarted) and texts & {*e.documents}]


def erased_documents(log: Log, started: DebateStarted) -> list[int]:
    """Their positions."""
    return [row.position for row in log.texts(list(started.documents)).values() if row.body is None]


def lacks_document(log: Log, stream: str) -> bool:
    """Whether a model that is yet to be asked would be paid to read a marker in its place."""
    if not (log.last(Redacted) and log.last(DocumentAdded)):
        return False
    entries = log.stream(stream)  # none, if it is claimed in the commit that starts it
    started = entries[0].event if entries else None
    if not (isinstance(started, DebateStarted) and erased_documents(log, started)):
        return False
    debate = fold(entries)
    calls = debate.format.forecast(debate, debate.words_for_models(log.words))
    return any(debate.format.reads_documents(debate, call.question) for call in calls)


def refuse_without_document(log: Log, stream: str) -> None:
    if lacks_document(log, stream):
        raise Refused(
            f"The document of {stream} was erased, so its question must be run again. "
            "`onrecord resume` stops each unfinished debate that needs it."
        )


def refuse_reading_without_document(log: Log, debate: Debate, entry: Entry) -> None:
    """Nothing could tell the document's words from the model's, so they would be published."""
    question = getattr(entry.event, "question", None)
    is_checked = question and debate.format.reads_documents(debate, question)
    if is_checked and erased_documents(log, debate.started):
        raise Refused(
            f"The document of {debate.id} was erased, so no new reading can be checked against "
            "it. The answer can still be voided or hidden."
        )


def events_holding(log: Log, phrase: Phrase) -> list[int]:
    """Events cannot be erased, and hold a few names that the operator chose, as roster keys."""
    is_in = cache(phrase.is_in)
    return [e.position for e in log.entries() if any(map(is_in, _names_in(e.event)))]


def _names_in(value: object) -> Iterator[str]:
    if isinstance(value, Struct):
        value = msgspec.structs.astuple(value)
    elif isinstance(value, dict):
        # A seat is keyed by the operator's name for it, and a parameter by one of ours.
        items = cast(dict[object, object], value).items()
        value = [(key, each) if isinstance(each, Struct) else each for key, each in items]
    if isinstance(value, list | tuple | set | frozenset):
        for each in cast(Iterable[object], value):
            yield from _names_in(each)
    elif isinstance(value, str) and not (isinstance(value, Enum) or _TEXT_ID.fullmatch(value)):
        yield value


def _listed(log: Log, provenance: TextProvenance, erasures: Erasures) -> Iterator[Erased]:
    for text, copy in erasures.items():
        entry = provenance.entries[provenance.positions[text]]
        yield Erased(
            position=entry.position,
            stream=entry.stream,
            what=role_of(text, entry),
            text_id=text,
            characters=_length(log, text),
            operator_copy=copy is not None,
            is_private=provenance.texts[text].private,
        )


def _length(log: Log, text: TextId) -> int:
    """Unchecked, since a damaged text can still be erased whole."""
    stored = log.text(text)
    return len(
        stored.body.decode(errors="replace") if stored and stored.body is not None else ERASED
    )


def still_public(log: Log, stream: str, place: Place) -> list[int]:
    """The entries of a stream whose public texts repeat words of that place."""
    provenance = TextProvenance(log.stream(stream))
    withheld = withheld_texts(provenance)
    public = log.texts([text for text in provenance.texts if text not in withheld]).values()
    return _repeats(log, provenance.covered(place), public)


def _repeats(log: Log, texts: Collection[TextId], among: Iterable[TextRow]) -> list[int]:
    """Another model may have quoted the words, and its answer is a text of its own."""
    bodies = (row.body or b"" for row in log.texts(list(texts)).values())
    telling = [body for body in bodies if len(body) >= _TELLING_CHARACTERS]
    others = (row for row in among if row.id not in texts)
    return sorted({row.position for row in others if any(b in (row.body or b"") for b in telling)})


def role_of(text: str, entry: Entry) -> str:
    """Where the event names the text, such as `answer` or `reading.fields.cost`."""
    stack: list[tuple[str, Any]] = [("", msgspec.to_builtins(entry.event))]
    while stack:
        path, value = stack.pop()
        if value == text:
            return re.sub(r"\.[0-9a-f]{64}", ".copy", path).lstrip(".")
        if isinstance(value, dict):
            stack += [(f"{path}.{k}", v) for k, v in cast(dict[str, Any], value).items()]
        elif isinstance(value, list | tuple):
            stack += [(f"{path}[{n}]", v) for n, v in enumerate(cast(list[Any], value))]
    return "text"
