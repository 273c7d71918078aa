"""What runs every debate: `evolve`, `due`, and the event that each step leaves in the log.

`evolve` and `due` never read a text. The runner writes each event, and an audit makes it again.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..content.prompts import Templates, add_parts, spell_out
from ..content.provider_words import error_text
from ..content.texts import SALT_BYTES, Draft, TextId, Words
from ..events.amendments import Hidden, ReadingCorrected, Redacted, Unhidden
from ..events.attempts import (
    Answered,
    Asked,
    AttemptEnded,
    Cause,
    CostSettled,
    Failed,
    Receipt,
    Reply,
    Usage,
)
from ..events.base import Entry, Event, Question, Status
from ..events.debate import (
    AnswerImported,
    AudioRecorded,
    BudgetSet,
    DebateStarted,
    Finished,
    GaveUp,
    HelperJoined,
    ModelExcused,
    Paused,
    PauseReason,
    Resumed,
    RouteChanged,
    Stopped,
)
from ..events.embargoes import EmbargoEnded, EmbargoSet
from ..events.fetches import CheckLink, FetchStep, LinkChecked
from ..events.readings import CannotRead, Reading, ReadingNotes, Unreadable
from ..rules.editions import edition_numbered
from ..rules.reader import Reader
from .debate import AttemptState, Debate
from .figures import figures_of
from .format import FINISH, Format, Transition
from .methods import source_of

_OUTAGES = (Cause.SERVER_ERROR, Cause.TIMEOUT, Cause.EMPTY)


class Ask(Struct, frozen=True):
    question: Question
    attempt: int
    not_before: int


Step = Ask | CheckLink | FetchStep | Transition | Paused


def begin(entry: Entry, started: DebateStarted, format: Format[Any]) -> Debate:
    return Debate(
        id=entry.stream,
        started=started,
        started_at=entry.at,
        start_position=entry.position,
        format=format,
        edition=edition_numbered(started.edition),
        version=entry.version,
        position=entry.position,
        at=entry.at,
        budget=started.budget,
        seats=started.seats | started.helpers,
        attempt_states={},
        screened=_screened(entry),
        state=format.begin(started),
    )


def evolve(debate: Debate, entry: Entry) -> Debate:
    changes = _changes(debate, entry)
    if isinstance(entry.event, AttemptEnded):
        changes["cost"] = debate.cost + (entry.event.usage.cost or 0)
        if entry.event.usage.is_at_most:
            changes["unpriced"] = (*debate.unpriced, entry.event)
    if entry.event.ends:
        changes["ended"] = entry.event.ends
    if entry.event.changes_words:
        changes |= {"amended_at": entry.position, "audio": None}
    if screened := _screened(entry):
        changes["screened"] = debate.screened | screened
    return replace(debate, version=entry.version, position=entry.position, at=entry.at, **changes)


def _screened(entry: Entry) -> frozenset[TextId]:
    return frozenset(text.id for text in entry.texts if text.screened)


def _changes(debate: Debate, entry: Entry) -> dict[str, Any]:
    def updated(question: Question, attempt_state: AttemptState) -> dict[str, Any]:
        return {"attempt_states": {**debate.attempt_states, question: attempt_state}}

    match event := entry.event:
        case Asked(question=question):
            return updated(question, debate.attempt_state(question).asked(event, entry.position))
        case Answered(question=question):
            return updated(question, debate.attempt_state(question).answered(event, entry.position))
        case AnswerImported(question=question):
            read = AttemptState(reading=event.reading, position=entry.position)
            return updated(question, read) | {"state": debate.format.evolve(debate.state, entry)}
        case Failed(question=question):
            policy = debate.format.policy(debate, question)
            changes = updated(
                question, debate.attempt_state(question).failed(event, entry.at, policy)
            )
            if event.cause is Cause.TEMPERATURE:
                changes["refused_temperature"] = debate.refused_temperature | {question.model}
            return changes
        case Paused():
            return {"pause": event}
        case Resumed():
            failed = failed_round(debate)
            attempt_states = {
                q: each.reopened() if q in failed else each.unblocked()
                for q, each in debate.attempt_states.items()
            }
            when = {"resumed_at": entry.position, "resumed_time": entry.at}
            return {"pause": None, "attempt_states": attempt_states, **when}
        case BudgetSet():
            return {"budget": event.budget}
        case CostSettled():
            charged = charged_for(debate, event)
            return {
                "cost": debate.cost + event.cost - ((charged and charged.usage.cost) or 0),
                "unpriced": tuple(each for each in debate.unpriced if each is not charged),
            }
        case RouteChanged():
            return {"seats": {**debate.seats, event.model: event.seat}}
        case HelperJoined():
            return {
                "seats": {**debate.seats, event.model: event.seat},
                "excused": debate.excused - {event.model},
                "state": debate.format.evolve(debate.state, entry),
            }
        case LinkChecked():
            return {"links": {**debate.links, event.link: event.verdict}}
        case ModelExcused():
            return {"excused": debate.excused | {event.model}}
        case Stopped():
            return {"pause": None}
        case GaveUp():
            return {"gave_up_on": event.question}
        case AudioRecorded():
            return {"audio": event}
        case ReadingCorrected(question=question):
            attempt_state = debate.attempt_state(question).corrected(event.reading, entry.position)
            return updated(question, attempt_state) | {"corrections": debate.corrections + 1}
        case Hidden(target=None) | Unhidden(target=None):
            return {"hidden": isinstance(event, Hidden)}
        case EmbargoSet():
            return {"embargo": event}
        case EmbargoEnded():
            return {"embargo": None}
        case Redacted():
            return {"erased": {**debate.erased, **event.erased}}
        case _:
            return {"state": debate.format.evolve(debate.state, entry)}


def due(debate: Debate) -> list[Step]:
    """What may happen now."""
    if debate.pause or debate.ended is Status.STOPPED:
        return []
    failed = failed_round(debate)
    blocked = {q.model: cause for q in failed if (cause := debate.attempt_state(q).blocked)}
    if failed:
        reason = PauseReason.BLOCKED if blocked else PauseReason.OUTAGE
        return [] if debate.open_questions else [Paused(reason, blocked)]
    steps: list[Step] = []
    for wanted in debate.format.due(debate):
        if not isinstance(wanted, Question):
            steps.append(wanted)
        elif (attempt_state := debate.attempt_state(wanted)).blocked:
            blocked[wanted.model] = attempt_state.blocked
        elif not attempt_state.open:
            steps.append(Ask(wanted, attempt_state.attempts + 1, attempt_state.not_before))
    # One model's trouble pauses the debate only once the others have done all they can.
    if blocked and not steps and not debate.open_questions:
        return [Paused(PauseReason.BLOCKED, blocked)]
    return steps


def stays_due(ask: Ask, earlier: Debate, later: Debate) -> bool:
    """True if all that has happened since the ask was due is that other questions were asked."""
    opened = len(later.open_questions) - len(earlier.open_questions)  # only an ask opens one
    is_untouched = later.attempt_state(ask.question) == earlier.attempt_state(ask.question)
    return is_untouched and opened == later.version - earlier.version


def failed_round(debate: Debate) -> Sequence[Question]:
    """A round of several models, where each used up its attempts or could not be asked."""
    states = debate.attempt_states
    if (
        debate.ended
        or not debate.edition.pauses_on_outage
        or not any(s.gave_up for s in states.values())
    ):
        return ()
    for questions in debate.format.rounds(debate):
        asked = [each for each in questions if each.model not in debate.excused]
        unblocked = [each for each in map(debate.attempt_state, asked) if not each.blocked]
        if len(asked) > 1 and unblocked and all(each.gave_up in _OUTAGES for each in unblocked):
            return asked
    return ()


def charged_for(debate: Debate, settled: CostSettled) -> AttemptEnded | None:
    attempt = settled.question, settled.attempt
    return next((e for e in debate.unpriced if (e.question, e.attempt) == attempt), None)


def has_work(debate: Debate) -> bool:
    """Whether resuming the debate would do anything."""
    return bool(debate.open_questions or debate.pause or due(debate))


def passed_over(debate: Debate) -> list[Question]:
    """The questions that went unanswered because the debate went on without their model."""
    questions = debate.format.questions(debate)
    return [q for q in questions if debate.settled(q) and not debate.attempt_state(q).settled]


def templates_of(debate: Debate, words: Words) -> Templates:
    return Templates(source_of(debate.started.method, words).prompts[debate.started.language])


def decide(
    debate: Debate,
    transition: Transition,
    templates: Templates,
    words: Words,
    draft: Draft,
    elsewhere: Sequence[Entry] = (),
) -> Event:
    if transition == FINISH:
        return Finished()
    return debate.format.decide(
        debate, transition, templates, debate.words_for_models(words), draft, elsewhere
    )


def prompt_for(debate: Debate, question: Question, templates: Templates, draft: Draft) -> TextId:
    """A retry names the prompt of the last attempt, unless a correction has outdated that."""
    earlier = debate.attempt_state(question)
    corrections = (each.corrected_at or 0 for each in debate.attempt_states.values())
    is_outdated = debate.format.renews_prompts and any(at > earlier.asked_at for at in corrections)
    if earlier.prompt and not is_outdated:
        return earlier.prompt
    return add_parts(draft, debate.format.prompt(debate, question, templates))


def reading_of(debate: Debate, question: Question, reader: Reader, words: Words) -> Reading:
    return debate.format.read(debate, question, reader, debate.words_for_models(words))


def read(
    debate: Debate,
    question: Question,
    answer: TextId,
    raw: str,
    words: Words,
    draft: Draft,
    shown: Words | None = None,
) -> tuple[Reading, ReadingNotes]:
    """`raw` is the words of `answer`. Each field that is kept goes into the draft.

    The prompt's texts are looked up with `shown`, for an auditor who may lack some.
    """
    reader = debate.edition.reader(raw, answer, draft, prompt_of(debate, question, shown or words))
    reading = reading_or_flaw(debate, question, reader, words, draft)
    is_unreadable = isinstance(reading, Unreadable)
    return reading, ReadingNotes(asides=reader.echoes) if is_unreadable else reader.notes()


def read_apart(
    debate: Debate, question: Question, raw: str, words: Words, shown: Words | None = None
) -> tuple[Reading, ReadingNotes]:
    """As `read`, for a reading that will not be logged."""
    draft = Draft(lambda _: bytes(SALT_BYTES), lambda _: None)
    return read(debate, question, draft.add(raw), raw, words, draft, shown)


def public_answer(debate: Debate, question: Question, raw: str, words: Words) -> str | None:
    """What lets a stranger check a vote whose raw answer is withheld for a document's sake."""
    rest = debate.format.without_documents(debate, question, raw, debate.words_for_models(words))
    if rest is None:
        return None
    whole, notes = read_apart(debate, question, raw, words)
    if rest == raw and not whole.is_rejected:  # it is public itself
        return None
    again, notes_again = read_apart(debate, question, rest, words)
    # Without the document, a stranger could not tell what was copied from the prompt.
    has_echoes = notes.echoes or notes_again.echoes
    return rest if figures_of(again) == figures_of(whole) and not has_echoes else None


def prompt_of(debate: Debate, question: Question, words: Words) -> Callable[[], str]:
    """What the model was last sent. It is put together only if the reader asks for it."""
    asked = debate.attempt_state(question).prompt

    def sent() -> str:
        if not asked:
            return ""
        system = templates_of(debate, words).system(question.step)
        return f"{system}\n\n" * bool(system) + spell_out(asked, debate.words_for_models(words))

    return sent


def reading_or_flaw(
    debate: Debate, question: Question, reader: Reader, words: Words, draft: Draft
) -> Reading:
    texts_before = len(draft.texts)
    try:
        return reading_of(debate, question, reader, words)
    except CannotRead as error:
        del draft.texts[texts_before:]
        return Unreadable(error.flaw)


def conclude(
    debate: Debate,
    asked: Asked,
    reply: Reply,
    words: Words,
    draft: Draft,
    *,
    elapsed: int | None,
    now: int,
    max_wait: int,
) -> Answered | Failed:
    """The outcome of an ask."""
    receipt = None if reply.receipt == Receipt() else draft.add_json(reply.receipt)
    reasoning = draft.add(reply.reasoning) if reply.reasoning else None
    # Reasoning usually drafts the answer, so withholding the answer must reach it.
    sources = (reasoning,) if reasoning else ()
    text = None if reply.text is None else draft.remove_keys(reply.text)
    said = text if reply.failure is None and text and text.strip() else None
    rest = said and public_answer(debate, asked.question, said, words)
    public = draft.add(rest, sources=sources) if rest else None
    sources += (public,) if public else ()  # so a hide or a redaction reaches that too
    answer = None if text is None else draft.add(text, sources=sources)
    shared: Mapping[str, Any] = {
        "question": asked.question,
        "attempt": asked.attempt,
        "elapsed": elapsed,
        "usage": reply.usage,
        "receipt": receipt,
        "reasoning": reasoning,
    }
    if answer and said:
        reading, notes = read(debate, asked.question, answer, said, words, draft)
        return Answered(answer=answer, reading=reading, notes=notes, public_answer=public, **shared)
    cause = reply.failure or Cause.EMPTY
    max_wait = min(max_wait, debate.format.policy(debate, asked.question).patience or max_wait)
    error = reply.error and error_text(reply.message, reply.error, draft.remove_keys)
    return Failed(
        cause=cause,
        partial=answer,
        error=draft.add(error, private=True) if error else None,
        wait=debate.attempt_state(asked.question).wait_after(cause, reply.wait_hint, now, max_wait),
        **shared,
    )


def close_open_asks(debate: Debate) -> list[Failed]:
    """Outcomes for the asks whose answers nobody is waiting for any more."""
    return [
        Failed(
            question=asked.question,
            attempt=asked.attempt,
            usage=Usage(cost=asked.reserved or None, is_at_most=bool(asked.reserved)),
            cause=Cause.INTERRUPTED,
            wait=0,
        )
        for attempt_state in debate.attempt_states.values()
        if (asked := attempt_state.open)
    ]


def events_on_leaving(debate: Debate) -> list[Event]:
    """What a runner logs on leaving a debate, whether or not it is over."""
    cut_short = has_work(debate) and not debate.pause and debate.ended is not Status.STOPPED
    return [*close_open_asks(debate), *([Paused(PauseReason.INTERRUPTED)] if cut_short else [])]
