"""Reading an answer again on an operator's word, without putting words in a model's mouth."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from .debate import Debate
from .errors import Refused
from .escapes import decode_escapes
from .events import Question
from .formats import format_of
from .holdings import Holdings
from .json_objects import without_reasoning
from .reader import Reader, as_list, as_object
from .readings import CannotRead, Flaw, Reading, Voided
from .screen import Match, screen
from .steps import reading_of
from .texts import Draft, TextId, Words

_QUOTED_CHARACTERS = 80


def reread(
    debate: Debate, holdings: Holdings, target: int, given: str | None, words: Words, draft: Draft
) -> dict[str, Any]:
    """The fields of a `ReadingCorrected`. `given` is JSON in the answer's shape; None voids."""
    if not holdings.readings(target):
        raise Refused(
            f"Position {target} is not an answer, so it has no reading. "
            "An attempt's position is in `onrecord export` and `onrecord log --all`."
        )
    answered = holdings.answer(target)
    if format_of(debate).policy(debate, answered.question).is_final:
        raise Refused(
            "The debate has acted on this reading, so it stands. "
            "Correct it with a reason alone, or hide it."
        )
    fields: dict[str, Any] = {"target": target, "question": answered.question}
    if given is None:
        return fields | {"reading": Voided()}
    if answered.answer in holdings.redactions:
        raise Refused("That answer was redacted, so nobody could check a new reading. Use --void.")
    stored = {
        (words(text.id), text.screened, text.quotes): text.id
        for entry in holdings.readings(target)
        for text in entry.texts
        if text.kind == "words" and text.sources == (answered.answer,)
    }
    fields["given"] = draft.add(given)
    reader = _SpanReader(given, answered.answer, draft, words(answered.answer), stored)
    return fields | {"reading": reader.checked(debate, answered.question, words)}


class _SpanReader(Reader):
    def __init__(
        self,
        given: str,
        source: TextId,
        draft: Draft,
        raw: str,
        stored: Mapping[tuple[str, Match | None, tuple[TextId, ...]], TextId],
    ) -> None:
        super().__init__(given, source, draft)
        self._whole = raw
        self._stored = stored
        self._kept: set[str] = set()

    @cached_property
    def _raw(self) -> str:
        return decode_escapes(without_reasoning(self._whole))

    def checked(self, debate: Debate, question: Question, words: Words) -> Reading:
        try:
            given = as_object(json.loads(self.answer))
        except (ValueError, RecursionError):
            given = None
        try:
            if not given:
                raise CannotRead(Flaw.MALFORMED if given is None else Flaw.WRONG_SHAPE)
            reading = reading_of(debate, question, self, words)
        except CannotRead as error:
            schema = format_of(debate).schema(debate, question) or {}
            keys = schema.get("anyOf", [schema])[0].get("properties", ())
            raise Refused(
                f"The new reading cannot be used: {error.flaw.explanation}. "
                "Give one JSON object and nothing else, of the shape that the prompt asked for"
                + (f", with the keys {', '.join(keys)}." if keys else ".")
            ) from None
        for key, value in _strings("", given):
            # A label may be spelt another way, but only where the model gave it for this very key.
            label = rf'"{re.escape(key)}"\s*:\s*"(?:\w+ )?{re.escape(value)}"'
            if value not in self._kept and not re.search(label, self._raw, re.IGNORECASE):
                self._require_span(value)
        for key in _keys(given):
            if not key.isidentifier() and f'"{key}"' not in self._raw:
                self._require_span(key)
        return reading

    def hundredths(self, value: object) -> int | None:
        if (number := super().hundredths(value)) is not None:
            self._require_span(f"{number / 100:g}")
        return number

    def keep(
        self, words: str, screened: Match | None = None, quotes: tuple[TextId, ...] = ()
    ) -> TextId:
        self._require_span(words)
        self._kept.add(words)
        # Unchanged words stay the same text, so a reply to them still stands.
        same = self._stored.get((words, screened or screen(words), quotes))
        return same or super().keep(words, screened, quotes)

    def _require_span(self, span: str) -> None:
        """Whole words only, or "able" could be cut from "unable", and "can" from "can't"."""
        before = r"(?<!\w)(?<!\w[-'\u2019])" if re.match(r"\w", span) else ""
        after = r"(?![-'\u2019]?\w)" if re.match(r"\w", span[-1:]) else ""
        not_a_key = r'(?!"\s*:)'  # or any ballot could be turned to either side
        if span not in self._raw or not re.search(
            before + re.escape(span) + after + not_a_key, self._raw
        ):
            quoted = span[:_QUOTED_CHARACTERS] + ("..." if span[_QUOTED_CHARACTERS:] else "")
            raise Refused(
                f"The model never wrote “{quoted}” in its answer. Each field of a reading must be "
                "one unbroken span of whole words from the raw answer, outside its reasoning."
            )


def _strings(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value.strip():
        yield key, value.strip()
    for item in as_list(value) or ():
        yield from _strings(key, item)
    for name, member in (as_object(value) or {}).items():
        yield from _strings(name, member)


def _keys(value: object) -> Iterator[str]:
    members = as_object(value) or {}
    yield from members
    for inner in as_list(value) or members.values():
        yield from _keys(inner)
