"""Builds a debate's record, and writes it as JSON or Markdown."""

from collections.abc import Iterator
from typing import Any, cast

import msgspec
import orjson

from ..domain.debate import Debate
from ..domain.events import (
    Entry,
    ModelExcused,
    Paused,
    Question,
    Resumed,
    RouteChanged,
    Stopped,
    tag_of,
)
from ..domain.models import Model
from ..domain.procedure import passed_over
from ..domain.readings import Unreadable
from . import markdown
from .attempts import attempts_of
from .gate import Gate
from .history import History
from .narration import narrate
from .record import (
    Blocked,
    Decided,
    MethodUsed,
    Participant,
    Pause,
    Record,
    Unanswered,
    Withheld,
)
from .views import VIEWS
from .words import timestamp, usd

_DECISIONS = (Paused, Resumed, RouteChanged, ModelExcused, Stopped)


def record_of(history: History, gate: Gate) -> Record:
    debate, started = history.debate, history.debate.started
    shared = {
        "id": debate.id,
        "format": started.format,
        "language": started.language,
        "status": debate.status,
        "as_of": debate.position,
        "title": gate.text(started.title),
        "started_at": timestamp(debate.started_at),
        "started_by": gate.text(started.by),
        "origin": started.origin,
        "method": MethodUsed(
            started.method.name, started.method.version, started.method.parameters
        ),
        "edition": started.edition,
        "cost_usd": usd(debate.cost),
        "pause": pause_of(debate),
        "models": [_participant(debate, key, gate) for key in debate.seats],
        "unanswered": list(_unanswered(debate)),
        "decisions": [
            _decided(entry, debate, gate)
            for entry in history.entries
            if isinstance(entry.event, _DECISIONS)
        ],
        "corrections": [],
        "withheld": [each for entry in history.entries for each in _withheld(entry, gate)],
        "attempts": list(attempts_of(debate, history.entries, gate)),
    }
    return VIEWS[started.format].record(debate, gate, shared)


def to_json(value: object) -> bytes:
    return orjson.dumps(
        msgspec.to_builtins(value), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    )


def to_markdown(record: Record) -> str:
    return markdown.document(record, VIEWS[record.format].markdown(record))


def pause_of(debate: Debate) -> Pause | None:
    if debate.pause is None:
        return None
    causes = debate.pause.blocked.items()
    blocked = [Blocked(model, cause, cause.explanation, cause.remedy) for model, cause in causes]
    return Pause(debate.pause.reason, blocked)


def _participant(debate: Debate, key: str, gate: Gate) -> Participant:
    model = gate.json(debate.seats[key].profile, Model)
    facts = {name: getattr(model, name, None) for name in ("name", "lab", "country", "host")}
    return Participant(
        model=key,
        route=model.route if model else None,
        id=model.model if model else None,
        excused=key in debate.excused,
        **facts,
    )


def _unanswered(debate: Debate) -> Iterator[Unanswered]:
    causes: dict[Question, tuple[str, str]] = dict.fromkeys(
        passed_over(debate), ("excused", "the site could not ask it")
    )
    for question, inquiry in debate.inquiries.items():
        if isinstance(inquiry.reading, Unreadable):
            why = inquiry.reading.flaw.explanation
            causes[question] = "unreadable", f"the answer is unreadable, as {why}"
        elif cause := inquiry.gave_up:
            used_up = f", after {inquiry.counted} attempts" if inquiry.counted > 1 else ""
            causes[question] = cause, cause.explanation + used_up
    for asked, (cause, explanation) in causes.items():
        yield Unanswered(
            model=asked.model,
            step=asked.step,
            turn=asked.turn,
            cause=cause,
            explanation=explanation,
        )


def _decided(entry: Entry, debate: Debate, gate: Gate) -> Decided:
    return Decided(
        position=entry.position,
        at=timestamp(entry.at),
        type=tag_of(type(entry.event)),
        summary=narrate(entry, debate, gate),
    )


def _withheld(entry: Entry, gate: Gate) -> Iterator[Withheld]:
    for text in entry.texts:
        if reason := gate.reason(text.id):
            yield Withheld(
                position=entry.position,
                what=role_of(text.id, entry),
                text_id=text.id,
                reason=reason,
                explanation=reason.explanation,
            )


def role_of(text: str, entry: Entry) -> str:
    """Where the event names the text, such as `answer` or `reading.fields.cost`."""
    stack: list[tuple[str, Any]] = [("", msgspec.to_builtins(entry.event))]
    while stack:
        path, value = stack.pop()
        if value == text:
            return path.lstrip(".")
        if isinstance(value, dict):
            stack += [(f"{path}.{k}", v) for k, v in cast(dict[str, Any], value).items()]
        elif isinstance(value, list | tuple):
            stack += [(f"{path}[{n}]", v) for n, v in enumerate(cast(list[Any], value))]
    return "text"
