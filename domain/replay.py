"""The procedure check: the rules must have allowed each entry of a debate when it was made."""

from collections.abc import Callable, Sequence
from functools import cached_property

from . import steps
from .amendments import Amendment, Noted, ReadingCorrected
from .corrections import reread
from .debate import Debate, Status
from .errors import Refused
from .events import (
    Answered,
    Asked,
    AttemptEnded,
    Entry,
    Failed,
    ModelExcused,
    Paused,
    PauseReason,
    Question,
    Resumed,
    RouteChanged,
    Stopped,
)
from .failures import Cause
from .format import Decision
from .holdings import Holdings
from .procedure import Ask, due, evolve, fold
from .prompts import Templates
from .reader import Reader
from .roster import model_in
from .texts import SALT_BYTES, Draft, Text, TextId

Opened = Callable[[TextId], tuple[bytes, str]]
"""A text's salt and words. Raises `Withheld`."""


class Withheld(Exception):
    """A check needs a text that the auditor does not have."""


class Breach(Exception):
    """An entry that the rules did not allow."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Breach(problem)


class Replay:
    def __init__(self, start: Entry, holdings: Holdings, opened: Opened) -> None:
        """`holdings` must be kept level with the entries that have been admitted."""
        self.debate: Debate = fold([start])
        self._holdings = holdings
        self._opened = opened

    def check(self, entry: Entry) -> None:
        """Raises `Withheld` only after every check that needs no text has passed."""
        debate = self.debate
        match event := entry.event:
            case Asked():
                self._ask(entry, event)
            case AttemptEnded():
                self._outcome(entry, event)
            case Paused(reason=PauseReason.BLOCKED):
                require(event in due(debate), "the debate paused, though no model was blocked")
            case Paused() | Resumed():
                require(debate.status is not Status.STOPPED, "the debate had been stopped")
            case Stopped():
                require(not debate.ended, "the debate had ended already")
            case ModelExcused():
                require(event.model in debate.seats, f"{event.model} is not in the debate")
            case RouteChanged():
                self._route_change(event)
            case ReadingCorrected():
                self._correction(entry, event)
            case Amendment() | Noted():
                pass
            case _:
                self._decision(entry)

    def admit(self, entry: Entry) -> None:
        self.debate = evolve(self.debate, entry)

    def _ask(self, entry: Entry, asked: Asked) -> None:
        question = asked.question
        allowed = {(s.question, s.attempt) for s in due(self.debate) if isinstance(s, Ask)}
        answered = self.debate.inquiry(question).position
        why = f"it had answered at position {answered}" if answered else "that was not due"
        require(
            (question, asked.attempt) in allowed,
            f"{question.model} was asked to {question.step}, though {why}",
        )
        prompt = steps.prompt_for(self.debate, question, self._templates, self._draft(entry.texts))
        require(
            prompt == asked.prompt,
            f"the prompt for {question.model} is not the one that the method called for",
        )

    def _outcome(self, entry: Entry, ended: AttemptEnded) -> None:
        asked = self.debate.inquiry(ended.question).open
        require(asked and asked.attempt == ended.attempt, "this is the outcome of no open ask")
        match ended:
            case Answered():
                self._reading(entry, ended)
            case Failed(cause=Cause.EMPTY, partial=str(partial)):
                require(not self._words(partial).strip(), "an answer is logged as empty")
            case _:
                pass

    def _reading(self, entry: Entry, answered: Answered) -> None:
        own = [text.id for text in entry.texts]
        require(answered.answer in own, "the answer is not a text of this entry")
        fields = entry.texts[own.index(answered.answer) + 1 :]
        draft = self._draft(fields)
        reader = Reader(self._words(answered.answer), answered.answer, draft)
        again = steps.read(self.debate, answered.question, reader, self._words, draft)
        require(
            again == (answered.reading, answered.notes) and _made(draft) == fields,
            f"the reading does not follow from the raw answer of {answered.question.model}",
        )

    def _correction(self, entry: Entry, event: ReadingCorrected) -> None:
        self._require_answer(event.target, event.question)
        draft, given = self._draft(entry.texts), event.given and self._words(event.given)
        try:
            again = reread(self.debate, self._holdings, event.target, given, self._words, draft)
        except Refused as refusal:
            raise Breach(f"the correction should have been refused. {refusal}") from None
        require(
            event == ReadingCorrected(**again, reason=event.reason, by=event.by)
            and _made(draft) == entry.texts[: len(draft.texts)],
            "the corrected reading does not follow from the raw answer",
        )

    def _require_answer(self, target: int, question: Question) -> None:
        readings = self._holdings.readings(target)
        require(
            readings and self._holdings.answer(target).question == question,
            f"position {target} is not an answer to the question that is corrected",
        )

    def _route_change(self, event: RouteChanged) -> None:
        require(event.model in self.debate.seats, f"{event.model} is not in the debate")
        seats = self.debate.seats[event.model], event.seat
        old, new = (model_in(seat.profile, self._words) for seat in seats)
        require((old.name, old.lab) == (new.name, new.lab), "another model was put in the seat")

    def _decision(self, entry: Entry) -> None:
        steps_due = due(self.debate)
        decisions = [step for step in steps_due if isinstance(step, Decision)]
        waiting = [step.question for step in steps_due if isinstance(step, Ask)]
        for skipped in (*waiting, *self.debate.open_questions):
            require(decisions, f"{skipped.model} had yet to {skipped.step}, and was passed over")
        require(decisions, "no decision was due")
        for decision in decisions:
            draft = self._draft(entry.texts)
            again = steps.decide(self.debate, decision, self._templates, draft)
            if (again, _made(draft)) == (entry.event, entry.texts):
                return
        raise Breach(f"the rules called for {decisions[0].name}, and this entry differs from that")

    @cached_property
    def _templates(self) -> Templates:
        return steps.templates_of(self.debate, self._words)

    def _words(self, text: TextId) -> str:
        return self._opened(text)[1]

    def _draft(self, texts: Sequence[Text]) -> Draft:
        """Makes texts with the logged salts, so that the same words give the same ids."""
        return Draft(lambda n: self._opened(texts[n].id)[0] if texts[n:] else bytes(SALT_BYTES))


def _made(draft: Draft) -> tuple[Text, ...]:
    return tuple(new.text for new in draft.texts)
