"""An operator's correction of an answer's reading, and the counts that it changes."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..content.phrasing import Wording, listed
from ..content.texts import Draft, Words
from ..content.validation import Refused
from ..events.attempts import Answered
from ..events.readings import CannotRead, Unreadable, Voided
from ..rules.editions import Edition
from ..rules.reader import Stored
from .debate import Debate
from .format import Result
from .procedure import prompt_of, reading_of, reading_or_flaw
from .provenance import TextProvenance


def reread(
    debate: Debate,
    provenance: TextProvenance,
    target: int,
    given: str | None,
    words: Words,
    draft: Draft,
) -> dict[str, Any]:
    """The fields of a `ReadingCorrected`. `given` is JSON in the answer's shape; None voids."""
    answered = _correctable(debate, provenance, target)
    fields: dict[str, Any] = {"target": target, "question": answered.question}
    if given is None:
        return fields | {"reading": Voided()}
    raw = _raw(provenance, answered, words)
    for echo in answered.notes.echoes:  # what was in the prompt counts in no reading
        raw = raw[: echo.start] + "\0" * (echo.end - echo.start) + raw[echo.end :]
    stored = _stored(provenance, target, words)
    fields["given"], edition = draft.add(given), debate.edition
    reader = edition.correction_reader(given, answered.answer, draft, raw, stored, edition.screen)
    try:
        reading = reader.checked(lambda each: reading_of(debate, answered.question, each, words))
    except CannotRead as error:
        schema = debate.format.schema(debate, answered.question) or {}
        keys = schema.get("anyOf", [schema])[0].get("properties", ())
        raise Refused(
            f"The new reading cannot be used: {error.flaw.explanation}. "
            "Give one JSON object and nothing else, of the shape that the prompt asked for"
            + (f", with the keys {', '.join(keys)}." if keys else ".")
        ) from None
    return fields | {"reading": reading}


def adopt(
    debate: Debate,
    provenance: TextProvenance,
    target: int,
    edition: Edition,
    words: Words,
    draft: Draft,
    shown: Words | None = None,
) -> dict[str, Any]:
    """The fields of a `ReadingCorrected` that takes what a later edition's reader finds.

    The debate's other rules, such as its screen, stay those that it began with.
    """
    answered = _correctable(debate, provenance, target)
    if edition.number <= debate.edition.number:
        raise Refused(f"Position {target} was read by today's reader already.")
    raw, question = _raw(provenance, answered, words), answered.question
    reader = edition.reader(
        raw, answered.answer, draft, prompt_of(debate, question, shown or words)
    )
    reader.reuse(_stored(provenance, target, words), debate.edition.screen)
    reading, now = reading_or_flaw(debate, question, reader, words, draft), debate.reading(question)
    if reading == now or (isinstance(reading, Unreadable) and isinstance(now, Unreadable)):
        raise Refused(f"Today's reader gives position {target} the reading that it has.")
    fields = {"target": target, "question": question, "reading": reading}
    return fields | {"reader": edition.number, "echoes": reader.echoes}


def _correctable(debate: Debate, provenance: TextProvenance, target: int) -> Answered:
    if not provenance.readings(target):
        raise Refused(
            f"Position {target} is not an answer, so it has no reading. "
            "An attempt's position is in `onrecord export` and `onrecord log --all`."
        )
    answered = provenance.answer(target)
    if debate.format.policy(debate, answered.question).is_final:
        raise Refused(
            "The debate has acted on this reading, so it stands. "
            "Correct it with a reason alone, or hide it."
        )
    return answered


def _raw(provenance: TextProvenance, answered: Answered, words: Words) -> str:
    if answered.answer in provenance.redactions:
        raise Refused("That answer was redacted, so nobody could check a new reading. Use --void.")
    return words(answered.answer)


def _stored(provenance: TextProvenance, target: int, words: Words) -> Stored:
    answer = provenance.answer(target).answer
    return {
        (words(text.id), text.screened, text.quotes): text.id
        for entry in provenance.readings(target)
        for text in entry.texts
        if text.kind == "words" and text.sources == (answer,)
    }


class Moved(Struct, frozen=True):
    model: str
    count: str
    before: int
    after: int


class Effect(Struct, frozen=True, kw_only=True):
    moved: list[Moved]
    verdict: str | None  # the format's word for it, such as pick
    verdict_before: list[str]
    verdict_after: list[str]
    verdict_changed: bool


def effect_of(before: Result, after: Result) -> Effect:
    counts = (
        Moved(*key, before.counts.get(key, 0), after.counts.get(key, 0))
        for key in before.counts | after.counts
    )
    return Effect(
        moved=[each for each in counts if each.before != each.after],
        verdict=after.verdict_name,
        verdict_before=before.verdict,
        verdict_after=after.verdict,
        verdict_changed=before.verdict != after.verdict,
    )


def worded(effect: Effect, wording: Wording) -> Effect:
    return replace(
        effect,
        moved=[
            replace(each, model=wording.name(each.model), count=wording.word(each.count))
            for each in effect.moved
        ],
        verdict_before=[*map(wording.name, effect.verdict_before)],
        verdict_after=[*map(wording.name, effect.verdict_after)],
    )


def tell_effect(effect: Effect) -> Iterator[str]:
    for each in effect.moved:
        way = "rose" if each.after > each.before else "fell"
        yield f"The {each.count} count of {each.model} {way} from {each.before} to {each.after}."
    if not effect.moved:
        yield "No count moved."
    before, after = named_verdict(effect.verdict_before), named_verdict(effect.verdict_after)
    if effect.verdict_changed:
        yield f"The {effect.verdict} changed from {before} to {after}."
    elif effect.verdict:
        yield f"The {effect.verdict} did not change: {after}."


def named_verdict(models: list[str]) -> str:
    return f"a tie between {listed(models)}" if len(models) > 1 else listed(models) or "none"


def effect_between(before: Debate | None, after: Debate) -> Effect:
    """With no `before`, from when it had not begun."""
    result = after.format.result
    return effect_of(result(before) if before else Result(), result(after))
