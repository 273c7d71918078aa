"""The two functions that run every debate: `evolve` and `due`. Neither reads a text."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from .amendments import CHANGES_WORDS, Hidden, ReadingCorrected, Redacted, Unhidden
from .debate import Debate, Status
from .embargo import Held, Published
from .events import (
    Answered,
    Asked,
    AttemptEnded,
    CalledOff,
    DebateStarted,
    Entry,
    Failed,
    Finished,
    GaveUp,
    HelperJoined,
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
from .formats import FORMATS, format_of
from .inquiries import Inquiry
from .links import CheckLink, LinkChecked
from .observations import Look
from .texts import TextId


class Ask(Struct, frozen=True):
    question: Question
    attempt: int
    not_before: int


Step = Ask | CheckLink | Look | Decision | Paused
_ENDINGS = {Held: Status.HELD, Published: Status.FINISHED, CalledOff: Status.FAILED}


def fold(entries: Iterable[Entry], debate: Debate | None = None) -> Debate:
    for entry in entries:
        debate = evolve(debate, entry) if debate else _begin(entry)
    if debate is None:
        raise ValueError("a debate has at least one event")
    return debate


def walk(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Debate, Debate]]:
    """Each entry of a debate, with the states before and after it."""
    before = None
    for entry in entries:
        after = fold([entry], before)
        yield entry, before or after, after
        before = after


def _begin(entry: Entry) -> Debate:
    started = entry.event
    if not isinstance(started, DebateStarted):
        raise ValueError(f"{entry.stream} does not begin with the start of a debate")
    return Debate(
        screened=_screened(entry),
        id=entry.stream,
        started=started,
        started_at=entry.at,
        version=entry.version,
        position=entry.position,
        seats=started.seats | started.helpers,
        inquiries={},
        state=FORMATS[started.format].begin(started),
    )


def evolve(debate: Debate, entry: Entry) -> Debate:
    changes = _changes(debate, entry)
    if isinstance(entry.event, AttemptEnded):
        changes["cost"] = debate.cost + (entry.event.usage.cost or 0)
    if isinstance(entry.event, CHANGES_WORDS):
        changes["amended_at"] = entry.position
    if screened := _screened(entry):
        changes["screened"] = debate.screened | screened
    return replace(debate, version=entry.version, position=entry.position, **changes)


def _screened(entry: Entry) -> frozenset[TextId]:
    return frozenset(text.id for text in entry.texts if text.screened)


def _changes(debate: Debate, entry: Entry) -> dict[str, Any]:
    def updated(question: Question, inquiry: Inquiry) -> dict[str, Any]:
        return {"inquiries": {**debate.inquiries, question: inquiry}}

    match event := entry.event:
        case Asked(question=question):
            return updated(question, debate.inquiry(question).asked(event))
        case Answered(question=question):
            return updated(question, debate.inquiry(question).answered(event, entry.position))
        case Failed(question=question):
            policy = format_of(debate).policy(debate, question)
            changes = updated(question, debate.inquiry(question).failed(event, entry.at, policy))
            if event.cause is Cause.TEMPERATURE:
                changes["refused_temperature"] = debate.refused_temperature | {question.model}
            return changes
        case Paused():
            return {"pause": event}
        case Resumed():
            inquiries = {q: inquiry.unblocked() for q, inquiry in debate.inquiries.items()}
            when = {"resumed_at": entry.position, "resumed_time": entry.at}
            return {"pause": None, "inquiries": inquiries, **when}
        case RouteChanged():
            return {"seats": {**debate.seats, event.model: event.seat}}
        case HelperJoined():
            return {
                "seats": {**debate.seats, event.model: event.seat},
                "excused": debate.excused - {event.model},
                "state": format_of(debate).evolve(debate.state, entry),
            }
        case LinkChecked():
            return {"links": {**debate.links, event.link: event.verdict}}
        case ModelExcused():
            return {"excused": debate.excused | {event.model}}
        case Stopped():
            return {"ended": Status.STOPPED, "pause": None}
        case GaveUp():
            return {"ended": Status.FAILED, "gave_up_on": event.question}
        case Finished():
            return {"ended": Status.FINISHED}
        case Held() | Published() | CalledOff():
            state = format_of(debate).evolve(debate.state, entry)
            return {"ended": _ENDINGS[type(event)], "state": state}
        case ReadingCorrected(question=question):
            inquiry = debate.inquiry(question).corrected(event.reading, entry.position)
            return updated(question, inquiry) | {"corrections": debate.corrections + 1}
        case Hidden(target=None) | Unhidden(target=None):
            return {"hidden": isinstance(event, Hidden)}
        case Redacted():
            return {"erased": {**debate.erased, **event.erased}}
        case _:
            return {"state": format_of(debate).evolve(debate.state, entry)}


def due(debate: Debate) -> list[Step]:
    """What may happen now."""
    if debate.pause or debate.ended is Status.STOPPED:
        return []
    steps: list[Step] = []
    blocked: dict[str, Cause] = {}
    for wanted in format_of(debate).due(debate):
        if not isinstance(wanted, Question):
            steps.append(wanted)
        elif (inquiry := debate.inquiry(wanted)).blocked:
            blocked[wanted.model] = inquiry.blocked
        elif not inquiry.open:
            steps.append(Ask(wanted, inquiry.attempts + 1, inquiry.not_before))
    # One model's trouble pauses the debate only once the others have done all they can.
    if blocked and not steps and not debate.open_questions:
        return [Paused(PauseReason.BLOCKED, blocked)]
    return steps


def has_work(debate: Debate) -> bool:
    """Whether resuming the debate would do anything."""
    return bool(debate.open_questions or debate.pause or due(debate))


def passed_over(debate: Debate) -> list[Question]:
    """The questions that went unanswered because the debate went on without their model."""
    questions = format_of(debate).questions(debate)
    return [q for q in questions if debate.settled(q) and not debate.inquiry(q).settled]
