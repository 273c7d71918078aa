"""The solutions format, as the runner sees it."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ..events import DebateStarted, Entry, Event, Question
from ..failures import Cause
from ..format import Decision
from ..inquiries import Policy
from ..prompts import Part, Templates
from ..reader import Reader
from ..readings import Reading
from ..texts import Draft, Words
from . import prompts, reading, rounds, schemas
from .events import (
    PROPOSE,
    CritiqueRead,
    CritiquesOpened,
    RepliesOpened,
    RepliesRead,
    SolutionRead,
    SolutionsStarted,
)
from .state import Rounds, SolutionsDebate


class Solutions:
    name = SolutionsStarted.format
    edition = 1
    default_method = "mechanism"
    started: type[DebateStarted] = SolutionsStarted
    events: Sequence[type[Event]] = (CritiquesOpened, RepliesOpened)
    readings: Sequence[type[Reading]] = (SolutionRead, CritiqueRead, RepliesRead)

    def begin(self, started: DebateStarted) -> Rounds:
        assert isinstance(started, SolutionsStarted)
        return Rounds(started)

    def evolve(self, state: Rounds, entry: Entry) -> Rounds:
        match event := entry.event:
            case CritiquesOpened():
                return replace(state, critiques=event)
            case RepliesOpened():
                return replace(state, invitations=state.invitations + event.invitations)
            case _:
                return state

    def due(self, debate: SolutionsDebate) -> Sequence[Question | Decision]:
        return rounds.due(debate)

    def questions(self, debate: SolutionsDebate) -> Sequence[Question]:
        return rounds.questions(debate)

    def because_of(self, debate: SolutionsDebate, question: Question) -> Sequence[int]:
        return rounds.because_of(debate, question)

    def policy(self, debate: SolutionsDebate, question: Question) -> Policy:
        is_second = question.step == PROPOSE and question.turn > 1
        return Policy(
            attempts=debate.state.parameter("attempts"),
            max_tokens=debate.state.parameter("max_tokens"),
            retry_only=frozenset({Cause.SERVER_ERROR}) if is_second else None,
        )

    def decide(
        self, debate: SolutionsDebate, decision: Decision, templates: Templates, draft: Draft
    ) -> Event:
        if decision == rounds.OPEN_CRITIQUES:
            return rounds.open_critiques(debate, templates, draft)
        return rounds.open_replies(debate)

    def prompt(
        self, debate: SolutionsDebate, question: Question, templates: Templates
    ) -> Sequence[Part]:
        return prompts.prompt(debate, question, templates)

    def schema(self, debate: SolutionsDebate, question: Question) -> Mapping[str, Any]:
        return schemas.schema(debate.state, question)

    def read(
        self, debate: SolutionsDebate, question: Question, reader: Reader, words: Words
    ) -> Reading:
        return reading.read(debate.state, question, reader, words)
