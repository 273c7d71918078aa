"""The event that each step leaves in the log. The runner writes it; an audit makes it again."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from .debate import Debate, Status
from .events import Answered, Asked, Event, Failed, Finished, Paused, PauseReason, Question
from .failures import Cause, Outcome
from .format import FINISH, Decision
from .formats import format_of
from .methods import source_of
from .models import Model
from .procedure import has_work
from .prompts import Templates, add_parts
from .reader import Reader
from .readings import CannotRead, Reading, ReadingNotes, Unreadable
from .replies import Receipt, Reply, Usage
from .texts import Draft, TextId, Words


def templates_of(debate: Debate, words: Words) -> Templates:
    return Templates(source_of(debate.started.method, words).prompts[debate.started.language])


def decide(
    debate: Debate, decision: Decision, templates: Templates, words: Words, draft: Draft
) -> Event:
    if decision == FINISH:
        return Finished()
    return format_of(debate).decide(debate, decision, templates, debate.told(words), draft)


def prompt_for(debate: Debate, question: Question, templates: Templates, draft: Draft) -> TextId:
    """A retry names the prompt of the first attempt."""
    earlier = debate.inquiry(question).prompt
    return earlier or add_parts(draft, format_of(debate).prompt(debate, question, templates))


def reading_of(debate: Debate, question: Question, reader: Reader, words: Words) -> Reading:
    return format_of(debate).read(debate, question, reader, debate.told(words))


def read(
    debate: Debate, question: Question, reader: Reader, words: Words, draft: Draft
) -> tuple[Reading, ReadingNotes]:
    texts_before = len(draft.texts)
    try:
        return reading_of(debate, question, reader, words), reader.notes()
    except CannotRead as error:
        del draft.texts[texts_before:]
        return Unreadable(error.flaw), ReadingNotes()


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
    answer = None if text is None else draft.add(text, sources=sources)
    shared: Mapping[str, Any] = {
        "question": asked.question,
        "attempt": asked.attempt,
        "elapsed": elapsed,
        "usage": reply.usage,
        "receipt": receipt,
        "reasoning": reasoning,
    }
    if reply.failure is None and answer and text and text.strip():
        reading, notes = read(debate, asked.question, Reader(text, answer, draft), words, draft)
        return Answered(answer=answer, reading=reading, notes=notes, **shared)
    cause = reply.failure or Cause.EMPTY
    max_wait = min(max_wait, format_of(debate).policy(debate, asked.question).patience or max_wait)
    return Failed(
        cause=cause,
        partial=answer,
        error=draft.add(reply.error, private=True) if reply.error else None,
        wait=debate.inquiry(asked.question).wait_after(cause, reply.wait_hint, now, max_wait),
        **shared,
    )


def priced(reply: Reply, model: Model, reserved: int) -> Reply:
    """Fill in the cost where the provider named none."""
    usage, failure = reply.usage, reply.failure
    if usage.cost is not None:
        return reply
    # A stream that broke has reported only its first few tokens.
    is_counted = failure not in (Cause.TIMEOUT, Cause.SERVER_ERROR, Cause.TOO_LARGE)
    if (
        is_counted
        and usage.input_tokens is not None
        and (usage.output_tokens is not None or usage.reasoning_apart)
    ):
        extra = (usage.reasoning_tokens or 0) * usage.reasoning_apart
        cost = model.cost(usage.input_tokens, (usage.output_tokens or 0) + extra)
    elif failure is None or reply.text or failure.outcome not in (Outcome.SITE, Outcome.CONFIG):
        cost = reserved or None  # the model ran, and may have been paid for
    else:
        cost = None
    return replace(reply, usage=replace(usage, cost=cost))


def close_open_asks(debate: Debate) -> list[Failed]:
    """Outcomes for the asks whose answers nobody is waiting for any more."""
    return [
        Failed(
            question=asked.question,
            attempt=asked.attempt,
            usage=Usage(cost=asked.reserved or None),
            cause=Cause.INTERRUPTED,
            wait=0,
        )
        for inquiry in debate.inquiries.values()
        if (asked := inquiry.open)
    ]


def wind_down(debate: Debate) -> list[Event]:
    """What a runner logs on leaving a debate, whether or not it is over."""
    cut_short = has_work(debate) and not debate.pause and debate.ended is not Status.STOPPED
    return [*close_open_asks(debate), *([Paused(PauseReason.INTERRUPTED)] if cut_short else [])]
