"""A debate's own files: its page, where each post came from, and its JSON."""

import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ....domain.content.phrasing import dollars
from ....domain.content.texts import TextId
from ....domain.content.validation import Refused
from ....domain.engine.provenance import TextProvenance
from ....domain.events.amendments import ReadingCorrected
from ....domain.events.attempts import Answered, Asked
from ....domain.events.base import Entry
from ...read_models.history import History, load
from ...records.builder import build_record, told_fields
from ...records.decisions import corrected_by, decisions_of, readers_wording
from ...records.fields import Attempt, Decided, Record
from ...records.markdown import embargo_notice
from ...records.output import to_json
from ...records.translation import Translator
from ...visibility.gate import Gate
from ..format_pages import Page, colours_of
from ..markup.readings import Fields, fields_of
from ..markup.rendering import page
from ..pictures.cards import debate_card
from ..snapshot import Snapshot
from .community import people_context
from .verify_button import positions_elsewhere

_LONG_CHARACTERS = 200
_FACTS = {
    "asked_position": "Asked at position",
    "model_id": "Model id",
    "route": "Route",
    "parameters": "Parameters",
    "escape": "Prompt escaped as",
    "served_host": "Served by",
    "served_model": "Served as",
    "response_id": "Provider's id",
    "outcome": "Outcome",
    "cause": "Cause",
    "unreadable": "Unreadable",
    "tolerances": "Slips forgiven",
    "finish_reason": "Finish reason",
    "input_tokens": "Input tokens",
    "output_tokens": "Output tokens",
    "reasoning_tokens": "Reasoning tokens",
    "cost_usd": "Cost",
    "seconds": "Seconds",
}


def debate_pages(snapshot: Snapshot, debate_id: str) -> Iterator[Page]:
    base, context = f"debates/{debate_id}/", partial(debate_context, snapshot, debate_id)
    yield page(snapshot, base, "debate.html", context)
    yield page(snapshot, f"{base}record/", "provenance.html", context)
    yield Page(f"{base}debate.json", partial(_json, snapshot, debate_id))
    yield debate_card(snapshot, debate_id)


def has_debate(snapshot: Snapshot, debate_id: str) -> bool:
    try:
        return load(snapshot.log, debate_id, snapshot.size).debate.id == debate_id
    except Refused:
        return False


def debate_context(snapshot: Snapshot, debate_id: str) -> dict[str, Any]:
    history, record = _record(snapshot, debate_id)
    if record.decisions or record.corrections or record.interventions:
        record = replace(record, **told_fields(history, snapshot.quoting, for_readers=True))
    pages, models = snapshot.formats[record.format], snapshot.models
    say = Translator(record.language, record.wording)
    is_held = snapshot.quoting.holds_result(history.debate)
    return {
        "record": record,
        "format": pages,
        "language": record.language,
        "say": say,
        "embargo": record.embargo and embargo_notice(record.embargo, say),
        "is_held": is_held,
        "cast": {each.model: each for each in record.models},
        "word": readers_wording(history.debate, snapshot.quoting).word,
        "slugs": {
            key: models.slug(models.identity(seat))
            for key, seat in history.debate.first_seats.items()
        },
        "colours": colours_of(each.model for each in record.models),
        "positions": [entry.position for entry in history.entries],
        "elsewhere": partial(positions_elsewhere, snapshot, history),
        "is_over": history.debate.ended is not None,
        "provenance": Provenance(history, record, snapshot.quoting),
        "prefix": "",  # of its anchors, where one file holds several debates
        "kicker": pages.title,
        "dated": record.made_on or record.started_at,
        **people_context(snapshot, debate_id, history.debate, record),
        **pages.debate_context(snapshot, record),
        **({"sections": []} if is_held else {}),
    }


def _record(snapshot: Snapshot, debate_id: str) -> tuple[History, Record]:
    def build() -> tuple[History, Record]:
        history = load(snapshot.log, debate_id, snapshot.size)
        view = snapshot.views[history.debate.started.format]
        return history, build_record(history, snapshot.quoting, view)

    return snapshot.shared(debate_id, build, is_large=True)


def _json(snapshot: Snapshot, debate_id: str) -> bytes:
    return to_json(_record(snapshot, debate_id)[1])


class Step(Struct, frozen=True, kw_only=True):
    told: Decided
    attempt: Attempt | None
    prompt: list[tuple[str, int | None]] | None  # words, or the position that shows them already
    other_attempts: list[Attempt]  # at the same question
    reading: Fields
    before: Fields  # the reading that a correction replaced
    was: str | None  # how the entry that it corrects was told

    @property
    def changed(self) -> set[str]:
        return {name for name, _ in set(self.before) ^ set(self.reading)}

    @property
    def not_posted(self) -> Fields:
        return [(each.kind, each.text) for each in self.attempt.not_posted] if self.attempt else []

    @property
    def facts(self) -> Iterator[tuple[str, object]]:
        for name, label in _FACTS.items():
            value: Any = getattr(self.attempt, name)
            if name in ("parameters", "tolerances"):
                value = msgspec.json.encode(value).decode() if value else None
            if name == "cost_usd" and self.attempt and value is not None:
                value = "at most " * self.attempt.cost_is_at_most + dollars(value)
            if value is not None:
                yield label, value


class Provenance:
    def __init__(self, history: History, record: Record, gate: Gate) -> None:
        self._entries = history.entries
        self._record = record
        self._gate = gate
        self._is_held = gate.holds_result(history.debate)
        self._provenance = TextProvenance(history.entries)
        self._corrected_by = corrected_by(history.entries)

    def corrections_of(self, position: int | None) -> list[int]:
        """With the corrections of those corrections."""
        found = list(self._corrected_by.get(position or 0, ()))
        for each in found:
            found += [later for later in self._corrected_by.get(each, ()) if later > each]
        return sorted(found)

    def steps(self) -> Iterator[Step]:
        """An ask that has an outcome is shown with it."""
        attempts = {each.position: each for each in self._record.attempts}
        asks = {each.asked_position for each in attempts.values()}
        shown: dict[TextId, int] = {}
        everything = list(decisions_of(self._entries, self._gate, lambda _: True, for_readers=True))
        summaries = {each.position: each.summary for each in everything}
        for told in (each for each in everything if each.position not in asks):
            entry, attempt = self._provenance.entries[told.position], attempts.get(told.position)
            earlier = [
                e for e in self._provenance.readings(told.position) if e.position < told.position
            ]
            yield Step(
                told=told,
                attempt=attempt,
                prompt=attempt and self._prompt(attempt, shown),
                other_attempts=[
                    each
                    for each in attempts.values()
                    if attempt and each is not attempt and _question(each) == _question(attempt)
                ],
                reading=_beside(attempt, self._reading(entry)),
                before=self._reading(earlier[-1]) if earlier else [],
                was=summaries.get(earlier[-1].position if earlier else told.corrects or 0),
            )
            if attempt or earlier:
                shown |= {text.id: told.position for text in entry.texts if text.sources}

    def _prompt(
        self, attempt: Attempt, shown: dict[TextId, int]
    ) -> list[tuple[str, int | None]] | None:
        """A long text is given once, or each turn of a debate would repeat all before it."""
        asked = cast(Asked, self._provenance.entries[attempt.asked_position].event)
        if (parts := self._gate.prompt_parts(asked.prompt)) is None:
            return None
        found: list[tuple[str, int | None]] = []
        for text, words in parts:
            is_long = text is not None and len(words) > _LONG_CHARACTERS
            at = shown.get(text or "") if is_long else None
            found.append(
                (
                    textwrap.shorten(words[:_LONG_CHARACTERS], 60, placeholder="…")
                    if at
                    else words,
                    at,
                )
            )
            if text and is_long:
                shown.setdefault(text, attempt.position)
        return found

    def _reading(self, entry: Entry) -> Fields:
        if self._is_held or not isinstance(event := entry.event, Answered | ReadingCorrected):
            return []
        return fields_of(cast(Answered, event).reading, self._words)

    def _words(self, value: str) -> str | None:
        return self._gate.text(value) if value in self._provenance.texts else value


def _beside(attempt: Attempt | None, reading: Fields) -> Fields:
    """A long speech that is the whole of its answer is not given twice."""
    answer = ((attempt and attempt.answer) or "").strip()
    is_long = len(answer) > _LONG_CHARACTERS
    return [
        (name, "The whole raw answer" if is_long and value == answer else value)
        for name, value in reading
    ]


def _question(attempt: Attempt) -> tuple[str, str, int]:
    return attempt.model, attempt.step, attempt.turn
