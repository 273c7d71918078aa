"""Judges' recorded votes in a random order, each with all that is needed to ask it again."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import cast

from msgspec import Struct

from ...domain.content.models import Model
from ...domain.content.prompts import spell_out
from ...domain.content.texts import TextId
from ...domain.engine import procedure
from ...domain.engine.debate import Debate
from ...domain.events.attempts import Answered, Asked, Receipt
from ...domain.events.base import Entry, Question
from ...domain.events.readings import Reading
from ...domain.formats.registry import walk
from ...domain.log_format import codec
from ...log.store import Log
from ..formats.choices import choice_in
from ..visibility.gate import Gate, public_words

_ANSWERS = frozenset(codec.tags_of(Answered))


class _Withheld(Exception):
    pass


class RecordedVote(Struct, frozen=True, kw_only=True):
    position: int
    debate: Debate  # as it stood when the judge was asked
    question: Question
    choice: str  # as it was first read, since a correction is the operator's and not the judge's
    judge: Model | None  # its public description, which nothing vouches for
    prompt: str | None  # None if any part of it is withheld
    system: str | None
    response_id: str | None


def places_of_votes(
    log: Log, seed: int, after: int, debate_id: str | None, judges: Sequence[str]
) -> Iterator[tuple[str, int]]:
    """Each one's debate and position. A debate is folded only once one of its answers is drawn."""

    @cache
    def votes_in(stream: str) -> set[int]:
        return {
            entry.position
            for entry, before, _ in walk(log.stream(stream))
            if isinstance(event := entry.event, Answered)
            and (not judges or event.question.model in judges)
            and before.format.is_vote(before, event.question)
            and _choice(entry) is not None
        }

    answers = [
        (stream, position)
        for position, stream, tag in log.outline(after, log.size)
        if tag in _ANSWERS and debate_id in (None, stream)
    ]
    random.Random(seed).shuffle(answers)
    return ((stream, position) for stream, position in answers if position in votes_in(stream))


def vote_at(log: Log, gate: Gate, stream: str, position: int) -> RecordedVote:
    asked: dict[Question, tuple[Asked, Debate]] = {}
    for entry, _, after in walk(log.stream(stream)):
        if isinstance(event := entry.event, Asked):
            asked[event.question] = event, after
        elif entry.position == position and isinstance(event, Answered):
            ask, debate = asked[event.question]
            return RecordedVote(
                position=position,
                debate=debate,
                question=event.question,
                choice=_choice(entry) or "",
                judge=gate.json(debate.seats[event.question.model].profile, Model),
                prompt=_as_sent(ask, debate, gate),
                system=procedure.templates_of(debate, log.words).system(event.question.step),
                response_id=(gate.json(event.receipt, Receipt) or Receipt()).response_id,
            )
    raise ValueError(f"position {position} is no answer in {stream}")


def _choice(answer: Entry) -> str | None:
    return choice_in(cast(Answered[Reading], answer.event).reading)


def _as_sent(asked: Asked, debate: Debate, gate: Gate) -> str | None:
    """Only from public texts, even in the operator's home: a provider is a third party."""

    def words(text: TextId) -> str:
        if (found := gate.original(text)) is None:
            raise _Withheld
        return found

    try:
        return spell_out(asked.prompt, debate.words_for_models(words))
    except _Withheld:
        return None


def choice_of(vote: RecordedVote, answer: str, gate: Gate) -> str | None:
    """A new answer, read as the debate's own edition read the recorded one."""
    reading, _ = procedure.read_apart(vote.debate, vote.question, answer, public_words(gate))
    return choice_in(reading)
