"""The procedure check: the rules must have allowed each entry of a debate when it was made."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ..content.prompts import Templates
from ..content.texts import ERASED, SALT_BYTES, Draft, Text, TextId, Words
from ..content.validation import Refused
from ..engine import procedure
from ..engine.corrections import adopt, reread
from ..engine.debate import Debate
from ..engine.figures import figures_of
from ..engine.format import Transition
from ..engine.procedure import Ask, due, evolve
from ..engine.provenance import TextProvenance
from ..engine.seats import (
    allows_strangers,
    is_route_change,
    model_in,
    sampling_for,
    unexpected_parameter,
)
from ..events.amendments import ReadingCorrected
from ..events.attempts import Answered, Asked, AttemptEnded, Cause, CostSettled, Failed
from ..events.base import ANY_STREAM, Entry, Event, Question, Seat, Status
from ..events.debate import (
    BudgetSet,
    CheckedAct,
    DebateStarted,
    HelperJoined,
    ModelExcused,
    Paused,
    PauseReason,
    Resumed,
    RouteChanged,
    Stopped,
)
from ..events.embargoes import EmbargoEnded, EmbargoExpired, EmbargoSet
from ..events.fetches import CheckLink, LinkChecked, LinkVerdict, Observed
from ..events.readings import Aside, Reading
from ..formats.registry import fold
from ..rules.editions import Edition, edition_numbered
from ..rules.identity import fits_profile

# A text's salt and words. Raises `TextUnavailable`.
OpenText = Callable[[TextId], tuple[bytes, str]]
# The whole log's entries of those types, before that position.
EarlierEntries = Callable[[tuple[type[Event], ...], int], Sequence[Entry]]


class TextUnavailable(Exception):
    """A check needs a text that the auditor does not have."""


class RuleViolation(Exception):
    """An entry that the rules did not allow."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise RuleViolation(problem)


def check_identity(seat: Seat, edition: Edition, opened: OpenText) -> None:
    require(seat.identity or not edition.fits_profile, "a model is seated with no identity")
    if seat.identity:
        with suppress(TextUnavailable):
            model = model_in(seat.profile, lambda text: opened(text)[1])
            is_right = (edition.fits_profile or fits_profile)(seat.identity, model)
            require(is_right, "a model's identity does not follow from its profile")


class Replay:
    def __init__(
        self, start: Entry, provenance: TextProvenance, opened: OpenText, earlier: EarlierEntries
    ) -> None:
        """`provenance` must hold the entries that have been admitted so far."""
        self.debate: Debate = fold([start])
        self._provenance = provenance
        self._opened = opened
        self._earlier = earlier

    def check(self, entry: Entry) -> None:
        """Raises `TextUnavailable` only after every check that needs no text has passed."""
        debate = self.debate
        if isinstance(entry.event, RouteChanged | HelperJoined):
            check_identity(entry.event.seat, debate.edition, self._opened)
        match event := entry.event:
            case Asked():
                self._ask(entry, event)
            case AttemptEnded():
                self._outcome(entry, event)
            case Paused(reason=PauseReason.BLOCKED):
                require(event in due(debate), "the debate paused, though no model was blocked")
            case Paused(reason=PauseReason.OUTAGE):
                require(event in due(debate), "the debate paused, though no round had failed")
            case CostSettled():
                require(procedure.charged_for(debate, event), "that attempt's cost was known")
                require(event.cost >= 0, "its cost is negative")
            case Paused(reason=PauseReason.RUN_BUDGET | PauseReason.DAILY_BUDGET, shortfall=short):
                require(short and short.spent + short.needed > short.limit, "no budget was short")
            case Paused() | Resumed() | BudgetSet():
                require(debate.status is not Status.STOPPED, "the debate had been stopped")
            case Stopped():
                require(not debate.ended, "the debate had ended already")
            case ModelExcused():
                require(event.model in debate.seats, f"{event.model} is not in the debate")
            case RouteChanged():
                self._route_change(event)
            case EmbargoSet():
                is_with_start = entry.position == debate.start_position + 1
                require(is_with_start, "an embargo was set after the debate had begun")
            case EmbargoExpired():
                until = debate.embargo.until if debate.embargo else None
                require(until is not None and until <= entry.at, "no embargo's time had come")
            case EmbargoEnded():
                require(debate.embargo, "the debate was under no embargo")
            case LinkChecked():
                self._link(event)
            case Observed():
                require(any(map(event.answers, due(debate))), "no such look at the web was due")
                require(event.is_consistent(self._words), "its measures do not fit its texts")
            case DebateStarted() | CheckedAct():
                self._allow(event)
            case ReadingCorrected():
                self._correction(entry, event)
            case _ if event.joins == ANY_STREAM:
                pass
            case _:
                self._transition(entry)

    def admit(self, entry: Entry) -> None:
        if entry.version > self.debate.version:
            self.debate = evolve(self.debate, entry)

    def _ask(self, entry: Entry, asked: Asked) -> None:
        question = asked.question
        allowed = {(s.question, s.attempt) for s in due(self.debate) if isinstance(s, Ask)}
        answered = self.debate.attempt_state(question).position
        why = f"it had answered at position {answered}" if answered else "that was not due"
        require(
            (question, asked.attempt) in allowed,
            f"{question.model} was asked to {question.step}, though {why}",
        )
        budget, named = self.debate.budget, asked.terms.budgets if asked.terms else ()
        require(not (budget and asked.reserved) or budget in named, "it ignores the run's budget")
        prompt = procedure.prompt_for(
            self.debate, question, self._templates, self._open_draft(entry)
        )
        is_listed = all(text.kind == "parts" for text in entry.texts if text.id == prompt)
        require(
            prompt == asked.prompt and is_listed,
            f"the prompt for {question.model} is not the one that the method called for",
        )
        model = model_in(self.debate.seats[question.model].profile, self._words)
        require(model.is_tool or not asked.escape, "the prompt was changed, and needed no change")
        is_allowed = allows_strangers(model) or not self.debate.started.from_stranger
        require(is_allowed, "a stranger's issue went to a command-line tool")
        sampling = sampling_for(self.debate, question, model)
        odd = unexpected_parameter(self._words(asked.parameters), sampling, model)
        require(odd is None, f"the parameter {odd!r} does not follow from the method and the model")

    def _outcome(self, entry: Entry, ended: AttemptEnded) -> None:
        asked = self.debate.attempt_state(ended.question).open
        require(asked and asked.attempt == ended.attempt, "this is the outcome of no open attempt")
        require((ended.usage.cost or 0) >= 0, "its cost is negative")
        match ended:
            case Answered():
                self._reading(entry, ended)
            case Failed(cause=Cause.EMPTY, partial=str(partial)):
                require(not self._words(partial).strip(), "an answer is logged as empty")
            case _:
                pass

    def _reading(self, entry: Entry, answered: Answered) -> None:
        own = [text.id for text in entry.texts]
        require(answered.answer in own, "the answer is not a text of this event")
        fields = entry.texts[own.index(answered.answer) + 1 :]
        draft = self._draft(fields)
        self._public_answer(answered, own)
        raw = self._words(answered.answer)
        shown = self._shown(raw, answered.notes.echoes)
        try:
            again = procedure.read(
                self.debate, answered.question, answered.answer, raw, self._words, draft, shown
            )
        except TextUnavailable:
            self._vote(self.debate, answered, answered.reading, shown)
            raise
        require(
            again == (answered.reading, answered.notes) and _made(draft) == fields,
            f"the reading does not follow from the raw answer of {answered.question.model}",
        )
        if answered.public_answer:
            rest = procedure.public_answer(self.debate, answered.question, raw, self._words)
            require(
                rest == self._words(answered.public_answer),
                "the public answer is not the raw answer less a document's words",
            )

    def _public_answer(self, answered: Answered, own: Sequence[TextId]) -> None:
        """It must give the logged vote, since a stranger has it in the raw answer's place."""
        if answered.public_answer is None:
            return
        debate, question = self.debate, answered.question
        require(answered.public_answer in own, "the public answer is not a text of this event")
        reads = debate.format.reads_documents(debate, question)
        require(
            reads
            and debate.format.is_vote(debate, question)
            and not all(debate.started.documents.values()),
            "it has a public answer, though it is no vote on a withheld document",
        )
        with suppress(TextUnavailable):
            rest = self._words(answered.public_answer)
            again, _ = procedure.read_apart(debate, question, rest, self._shown(rest, ()))
            require(
                figures_of(again) == figures_of(answered.reading),
                f"the reading does not follow from the public answer of {question.model}",
            )

    def _shown(self, raw: str, echoes: Sequence[Aside]) -> Words:
        """A withheld part of the prompt is taken to hold what the log says was copied from it.

        For a vote, that is listed among the interventions as taken on trust.
        """

        def words(text: TextId) -> str:
            with suppress(TextUnavailable):
                return self._words(text)
            return " ".join([ERASED, *(raw[each.start : each.end] for each in echoes)])

        return words

    def _vote(self, debate: Debate, answered: Answered, logged: Reading, shown: Words) -> None:
        """From the raw answer alone, so that withholding another text cannot hide a forgery."""
        question = answered.question
        if not debate.format.is_vote(debate, question):
            return
        raw = self._words(answered.answer)
        again, _ = procedure.read_apart(debate, question, raw, self._shown(raw, ()), shown)
        require(
            figures_of(again) == figures_of(logged),
            f"the reading does not follow from the raw answer of {question.model}",
        )

    def _correction(self, entry: Entry, event: ReadingCorrected) -> None:
        self._require_answer(event.target, event.question)
        draft, given = self._draft(entry.texts), event.given and self._words(event.given)
        try:
            if event.reader is None:
                again = reread(
                    self.debate, self._provenance, event.target, given, self._words, draft
                )
            else:
                again = self._adoption(event, edition_numbered(event.reader), draft)
        except Refused as refusal:
            raise RuleViolation(f"the correction should have been refused. {refusal}") from None
        require(
            event == ReadingCorrected(**again, reason=event.reason, by=event.by)
            and _made(draft) == entry.texts[: len(draft.texts)],
            "the corrected reading does not follow from the raw answer",
        )

    def _adoption(self, event: ReadingCorrected, edition: Edition, draft: Draft) -> dict[str, Any]:
        debate, answered = self.debate, self._provenance.answer(event.target)
        require(edition.number > debate.edition.number, "it adopts no later edition's reading")
        shown = self._shown(self._words(answered.answer), event.echoes)
        try:
            return adopt(debate, self._provenance, event.target, edition, self._words, draft, shown)
        except TextUnavailable:
            later = replace(debate, edition=replace(debate.edition, reader=edition.reader))
            self._vote(later, answered, event.reading, shown)
            raise

    def _require_answer(self, target: int, question: Question) -> None:
        readings = self._provenance.readings(target)
        require(
            readings and self._provenance.answer(target).question == question,
            f"position {target} is not an answer to the step that is corrected",
        )

    def _allow(self, event: DebateStarted | CheckedAct) -> None:
        try:
            self.debate.format.allow(self.debate, event, self._words)
        except Refused as refusal:
            raise RuleViolation(f"this should have been refused. {refusal}") from None

    def _link(self, checked: LinkChecked) -> None:
        require(CheckLink(checked.link) in due(self.debate), "no check of this link was due")
        on_sight = self.debate.edition.check_link(
            self.debate.words_for_models(self._words)(checked.link)
        )
        require(
            checked.verdict is on_sight
            if on_sight
            else checked.verdict is not LinkVerdict.WITHHELD,
            "the verdict does not fit the link",
        )

    def _route_change(self, event: RouteChanged) -> None:
        require(event.model in self.debate.seats, f"{event.model} is not in the debate")
        seats = self.debate.seats[event.model], event.seat
        old, new = (model_in(seat.profile, self._words) for seat in seats)
        require(
            (old.name, old.lab) == (new.name, new.lab),
            "it puts in another model, not only another route",
        )
        old, new = (model_in(seat.settings, self._words) for seat in seats)
        is_allowed = is_route_change(old, new, self.debate.has_answered(event.model))
        require(is_allowed, "it puts in another model, not only another route")

    def _transition(self, entry: Entry) -> None:
        steps_due = due(self.debate)
        transitions = [step for step in steps_due if isinstance(step, Transition)]
        waiting = [step.question for step in steps_due if isinstance(step, Ask)]
        for skipped in (*waiting, *self.debate.open_questions):
            require(transitions, f"{skipped.model} had yet to {skipped.step}, and was passed over")
        require(transitions, "no such step was due")
        problem = f"the rules called for {transitions[0].name}, and this event differs from that"
        transition = next(
            (each for each in transitions if isinstance(entry.event, each.makes)), None
        )
        if transition is None:
            raise RuleViolation(problem)
        draft = self._open_draft(entry)
        elsewhere = self._earlier(transition.spans, entry.position) if transition.spans else ()
        again = procedure.decide(
            self.debate, transition, self._templates, self._words, draft, elsewhere
        )
        for made, logged in zip(_made(draft), entry.texts, strict=False):
            require(made.kind == logged.kind, problem)
            self._opened(logged.id)
        require((again, _made(draft)) == (entry.event, entry.texts), problem)

    @cached_property
    def _templates(self) -> Templates:
        return procedure.templates_of(self.debate, self._words)

    def _words(self, text: TextId) -> str:
        return self._opened(text)[1]

    def _open_draft(self, entry: Entry) -> Draft:
        """For part lists, which are never withheld: to lack one is a fault, not an excuse."""

        def salt(index: int) -> bytes:
            with suppress(TextUnavailable, IndexError):
                return self._opened(entry.texts[index].id)[0]
            return bytes(SALT_BYTES)

        return Draft(salt, self.debate.edition.screen)

    def _draft(self, texts: Sequence[Text]) -> Draft:
        """Makes texts with the logged salts, so that the same words give the same ids."""

        def salt(index: int) -> bytes:
            return self._opened(texts[index].id)[0] if texts[index:] else bytes(SALT_BYTES)

        return Draft(salt, self.debate.edition.screen)


def _made(draft: Draft) -> tuple[Text, ...]:
    return tuple(new.text for new in draft.texts)
