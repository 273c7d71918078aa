"""The panel format, as the runner sees it."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ...content.phrasing import SECOND
from ...content.prompts import PROSE, TITLE, Part, Schema, Templates, list_of, object_of, sentences
from ...content.texts import Draft, TextId, Words
from ...content.validation import Refused
from ...engine.debate import Policy
from ...engine.format import Format, PendingStep, PlannedCall, Result, Transition
from ...events.base import Entry, Event, Narrator, Question, Status
from ...events.debate import CheckedAct, DebateStarted, Held, Released
from ...events.readings import Reading
from ...rules.reader import Reader
from . import prompts
from .display import narrate_reading
from .events import (
    ANSWER,
    CHECK,
    NOTE,
    PITCH,
    QUESTION,
    TRIAGE,
    Assignment,
    CalledOff,
    CastChosen,
    CheckRead,
    FloorOpened,
    PanelStarted,
    Published,
    QuestionRead,
    Retried,
    TurnImported,
    TurnRead,
    Voiced,
)
from .forecast import forecast
from .news import procedure
from .news.editor import evidence_in, read_pitch, read_triage, weigh
from .news.procedure import CHOOSE, OPEN, REQUEST, SIFT, TAKE_UP, WEIGH, assignment_of, open_desk
from .note import read_note
from .procedure import (
    CAST,
    HOLD,
    OPEN_FLOOR,
    PUBLISH,
    cast,
    may_be_retried,
    open_floor,
    publish,
    questions_called,
    revived_by,
    steps_due,
)
from .state import Episode, PanelState, billing_of, evolve_desk, running_order, said, speakers_of

# Reaching the token limit still shows that the route works.
_QUICK_CHECK = Policy(attempts=1, max_tokens=256, patience=5 * SECOND, deadline_s=120)
_SHIPPED = {"talk-show": ("5a2753b85712c487",)}
_SMALL_MODELS_SENTENCES = 2
_OF_THE_WIRE = {REQUEST: procedure.request, SIFT: procedure.sift, CHOOSE: procedure.choose}
_PLAIN_WORDS = {"follow_up": "follow-up", "close": "closing", "pitch": "story proposal"}


class Panel(Format[PanelState]):
    name = PanelStarted.format
    default_method = "talk-show"
    method_specs = prompts.METHOD_SPECS
    shipped_methods = _SHIPPED
    renews_prompts = True
    plain_words = _PLAIN_WORDS

    def begin(self, started: DebateStarted) -> PanelState:
        assert isinstance(started, PanelStarted)
        return PanelState(started)

    def evolve(self, state: PanelState, entry: Entry) -> PanelState:
        match event := entry.event:
            case CastChosen():
                slots = running_order(event.host, event.panel, event.billing.shape.rounds)
                return replace(state, cast=event, slots=slots)
            case FloorOpened():
                return replace(
                    state, transcript=event.transcript, heard=event.turns, heard_at=entry.position
                )
            case TurnImported():
                return replace(state, imported=(*state.imported, (entry.position, event)))
            case Released():
                return replace(state, is_released=True)
            case Retried():
                return replace(state, is_retried=True)
            case Published():
                return replace(state, published=event, published_at=entry.at)
            case CalledOff():
                return replace(state, called_off=(entry.position, event.cause))
            case _:
                return replace(state, desk=evolve_desk(state.desk, entry))

    def due(self, debate: Episode) -> Sequence[PendingStep]:
        return steps_due(debate)

    def questions(self, debate: Episode) -> Sequence[Question]:
        return questions_called(debate)

    def forecast(self, debate: Episode, words: Words) -> Iterable[PlannedCall]:
        return forecast(debate, words)

    def because_of(self, debate: Episode, question: Question) -> Sequence[int]:
        return revived_by(debate)

    def policy(self, debate: Episode, question: Question) -> Policy:
        if question.step == CHECK:
            return _QUICK_CHECK
        parameters, assignment = debate.started.method.parameters, debate.state.started.assignment
        is_talk = question.step not in (QUESTION, NOTE, PITCH, TRIAGE)
        return replace(
            super().policy(debate, question),
            temperature=parameters["temperature_percent"] / 100 if is_talk else None,
            is_final=question.step in (QUESTION, PITCH, TRIAGE)
            and bool(debate.state.cast or debate.state.desk.chosen),
            searches=bool(question.step == PITCH and assignment and assignment.searches),
        )

    def decide(
        self,
        debate: Episode,
        transition: Transition,
        templates: Templates,
        words: Words,
        draft: Draft,
        elsewhere: Sequence[Entry],
    ) -> Event:
        if event := _decide_at_desk(debate, transition, templates, words, draft, elsewhere):
            return event
        if transition == CAST:
            return cast(debate, words, draft, elsewhere)
        if transition == OPEN_FLOOR:
            return open_floor(debate, templates, draft)
        if transition == PUBLISH:
            return publish(debate, elsewhere)
        return Held() if transition == HOLD else CalledOff(str(transition.name))

    def allow(self, debate: Episode, event: DebateStarted | CheckedAct, words: Words) -> None:
        if isinstance(event, PanelStarted):
            _check_start(event)
        elif isinstance(event, TurnImported):
            recording = debate.state.started.recording
            has_room = recording and len(debate.state.imported) < recording.turns
            if not (recording and has_room and event.speaker in recording.speakers):
                raise Refused("This turn is no part of an imported recording.")
        elif isinstance(event, Released):
            if debate.status is not Status.HELD:
                raise Refused(f"{debate.id} is {debate.status}. Only a held episode is released.")
        elif isinstance(event, Retried):
            if not may_be_retried(debate):
                raise Refused(f"{debate.id} is no daily episode that failed.")
        elif not isinstance(event, Voiced):
            raise Refused("An episode has no such act.")
        elif not debate.state.published or debate.hidden:
            status = "hidden" if debate.hidden else debate.status
            raise Refused(f"{debate.id} is {status}. Only a published episode is voiced.")

    def prompt(self, debate: Episode, question: Question, templates: Templates) -> Sequence[Part]:
        return prompts.prompt(debate, question, templates)

    def schema(self, debate: Episode, question: Question) -> Schema | None:
        if question.step in (PITCH, TRIAGE):
            return None  # a model that needs one is no editor for the news
        if question.step == CHECK:
            return object_of(reply={"enum": ["OK"]})
        if question.step == QUESTION:
            return object_of(question=PROSE)
        if question.step == NOTE:
            quotes = list_of(object_of(speaker={"type": "string", "maxLength": 60}, quote=TITLE), 1)
            return object_of(items=list_of(object_of(point=PROSE, quotes=quotes), 2))
        billing = billing_of(debate)
        has_one = question.step == ANSWER and billing and billing.shape.sentences == 1
        return object_of(speech=sentences(1 if has_one else _SMALL_MODELS_SENTENCES))

    def read(self, debate: Episode, question: Question, reader: Reader, words: Words) -> Reading:
        if question.step == CHECK:
            return CheckRead()
        if question.step in (PITCH, TRIAGE):
            return _read_at_desk(debate, question, reader)
        if question.step == NOTE:
            return read_note(debate, reader, words)
        if question.step == QUESTION:
            value = reader.find(("question",), lambda found: "question" in found)
            return QuestionRead(reader.keep(reader.required(value, "question")))
        text = reader.prose("speech")
        return TurnRead(reader.keep(text), len(text.split()))

    def title(self, debate: Episode) -> TextId:
        state = debate.state
        return (
            state.cast.billing.question if state.cast and state.published else state.started.title
        )

    def result(self, debate: Episode) -> Result:
        counts = {(key, "turn"): 0 for key in speakers_of(debate)}
        for slot in debate.state.slots:
            counts[slot.question.model, "turn"] += bool(said(debate, slot))
        return Result(counts, verdict_name=None)

    def narrate_reading(
        self, debate: Episode, question: Question, reading: Reading, tell: Narrator
    ) -> str:
        return narrate_reading(debate, question, reading, tell)

    def evidence(self, entries: Sequence[Entry]) -> Iterable[TextId]:
        return evidence_in(entries)


class _PanelOfEdition1(Panel):
    """A retry sent the first attempt's prompt, even with a turn in it that was since voided."""

    renews_prompts = False


Panel.earlier = {1: _PanelOfEdition1()}


def _check_start(started: PanelStarted) -> None:
    seated = started.seats | started.helpers
    if started.recording:
        if seated or started.shape or started.editor or started.assignment:
            raise Refused("A recording seats no model.")
    elif started.assignment:
        _check_assignment(started, started.assignment)
    elif started.shape is None or started.series != "panel":
        raise Refused("An episode needs a shape, and belongs to the panel series.")
    elif started.seats and len(started.seats) != started.shape.size:
        raise Refused("Its panel is not of the size that it states.")
    if any(
        key and key not in seated for key in (started.host, started.editor, *started.candidates)
    ):
        raise Refused("It names a model that it does not seat.")
    if started.is_subject and not started.editor:
        raise Refused("Only an editor can write a question on a subject.")


def _decide_at_desk(
    episode: Episode,
    transition: Transition,
    templates: Templates,
    words: Words,
    draft: Draft,
    elsewhere: Sequence[Entry],
) -> Event | None:
    """None for a transition that is not the desk's."""
    if transition in (OPEN, TAKE_UP):
        return open_desk(episode, templates, draft, elsewhere)
    if transition == WEIGH:
        return weigh(episode, words)
    return _OF_THE_WIRE[transition](episode, elsewhere) if transition in _OF_THE_WIRE else None


def _read_at_desk(episode: Episode, question: Question, reader: Reader) -> Reading:
    if question.step == TRIAGE:
        return read_triage(reader)
    return read_pitch(reader, is_wire=bool(assignment_of(episode).post))


def _check_assignment(started: PanelStarted, assignment: Assignment) -> None:
    sources = len(assignment.feeds) + assignment.searches + bool(assignment.post)
    is_daily = started.series == "daily" and sources and not assignment.post
    is_wire = started.series == "wire" and sources == 1 and not assignment.searches
    if not (is_daily or is_wire):
        raise Refused("Its sources of news do not fit its series.")
    if not (started.editor and started.from_stranger):
        raise Refused("The news desk needs an editor, and treats the news as a stranger's text.")
    if started.seats or started.host or started.shape or started.is_subject:
        raise Refused("Nobody chooses the cast or the shape of a news episode in advance.")
