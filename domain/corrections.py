"""Reading an answer again on an operator's word, without putting words in a model's mouth."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from .debate import Debate
from .errors import Refused
from .escapes import decode_escapes
from .events import Question
from .holdings import Holdings
from .reader import Reader, as_list, as_object
from .readings import CannotRead, Reading, Voided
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
    fields: dict[str, Any] = {"target": target, "question": answered.question}
    if given is None:
        return fields | {"reading": Voided()}
    if answered.answer in holdings.redactions:
        raise Refused("That answer was redacted, so nobody could check a new reading. Use --void.")
    stored = {
        (words(text.id), text.screened): text.id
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
        stored: Mapping[tuple[str, Match | None], TextId],
    ) -> None:
        super().__init__(given, source, draft)
        self._raw = decode_escapes(raw)
        self._stored = stored

    def checked(self, debate: Debate, question: Question, words: Words) -> Reading:
        try:
            reading = reading_of(debate, question, self, words)
        except CannotRead as error:
            raise Refused(
                f"The new reading cannot be used: {error.flaw.explanation}. "
                "Give one JSON object, of the shape that the prompt asked for."
            ) from None
        # Labels may be in another letter case, as they may in an answer.
        folded = self._raw.casefold()
        for value in _strings(self.value):
            _require_span(value.casefold(), folded, value)
        return reading

    def keep(self, words: str, screened: Match | None = None) -> TextId:
        _require_span(words, self._raw, words)
        # Unchanged words stay the same text, so a reply to them still stands.
        return self._stored.get((words, screened or screen(words))) or super().keep(words, screened)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str) and value.strip():
        yield value.strip()
    for inner in as_list(value) or (as_object(value) or {}).values():
        yield from _strings(inner)


def _require_span(span: str, raw: str, shown: str) -> None:
    """Whole words only, or "workable" could be cut out of "unworkable"."""
    before, after = (r"\b" if re.match(r"\w", end) else "" for end in (span[0], span[-1]))
    if span not in raw or not re.search(before + re.escape(span) + after, raw):
        quoted = shown[:_QUOTED_CHARACTERS] + ("..." if shown[_QUOTED_CHARACTERS:] else "")
        raise Refused(
            f"The model never wrote “{quoted}”. Each field of a reading must be one unbroken "
            "span of whole words from the raw answer."
        )
