"""What failed while nobody was watching: the worker's jobs, its debates, and follow-ups."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from ...adapters.providers.prices import KeyRejected
from ...adapters.providers.registry import MissingKey
from ...domain.community import events as ev
from ...domain.community.queue import PERIODS, leading, waiting
from ...domain.content.phrasing import DAY, SECOND, one_line, timestamp
from ...domain.content.validation import Refused
from ...domain.engine.debate import Debate
from ...domain.events.amendments import ReadingCorrected
from ...domain.events.base import Status, kind_of
from ...domain.events.readings import Unreadable
from ...domain.formats.registry import is_debate
from ...domain.log_format import codec
from ...log.clock import now
from ...log.store import Log
from ...projections.read_models.community import community_at
from ...projections.read_models.contributions import DUE
from ...projections.read_models.debates import rows_named
from ...projections.read_models.history import load, position_before
from ...projections.records.decisions import narrate
from ...projections.visibility.gate import Gate
from ..file_errors import explained
from ..home import Home
from .debate_cache import DebateCache

FAILED_JOB, _DISMISSED = "failed job", "dismissed"  # kinds of shared notes
JOB_KEPT = DAY + 7_200 * SECOND  # a daily run is tried again within that
_FAILED_DEBATE_KEPT = 7 * DAY
_MOST_CHARACTERS = 600
_FAILURES = codec.types_where(lambda kind: kind.ends is Status.FAILED)


class FailedJob(Struct, frozen=True, kw_only=True):
    why: str  # it may name the operator's files
    since: int
    last: int
    is_key: bool  # a provider's key was missing or rejected


class Failure(Struct, frozen=True, kw_only=True):
    """It is on the record and nothing will try it again, so it stays until someone dismisses it."""

    id: str
    debate: str
    position: int | None  # of an answer that a correction could mend
    summary: str
    is_scheduled: bool


def failed_job(home: Home, error: BaseException, since: int, last: int) -> FailedJob:
    # Only our own messages are kept, since a library's may quote what it was given.
    why = f"{type(error).__name__}. The log of its process says more."
    if isinstance(error, Refused | OSError):
        why = explained(error)
        with suppress(Refused):  # the settings are at fault, and their messages hold no key
            why = home.drafts().remove_keys(why)
    is_key = any(isinstance(e, KeyRejected | MissingKey) for e in (error, error.__context__))
    return FailedJob(why=one_line(why)[:_MOST_CHARACTERS], since=since, last=last, is_key=is_key)


def failed_jobs(home: Home) -> dict[str, FailedJob]:
    """By the name of a duty, a debate, an issue or a topic, while that is still to be done."""
    if not (jobs := home.shared.notes(FAILED_JOB, FailedJob)):
        return {}
    community = community_at(home.log)
    due = {
        *home.read_models.now().members(DUE),
        *(issue.id for issue, _ in waiting(community)),
        *(topic.id for each in PERIODS if (topic := leading(community, each, now()))),
    }
    return {
        name: job
        for name, job in jobs.items()
        if name in due or not (is_debate(name) or kind_of(name) in (ev.ISSUE, ev.SUGGESTION))
    }


_BY_DEBATE = DebateCache(lambda log, debate_id: list(_failures(log, debate_id)))


def open_failures(home: Home) -> list[Failure]:
    log = home.log
    recent = position_before(log, timestamp(now() - _FAILED_DEBATE_KEPT))
    entries = (*log.entries(recent, of=_FAILURES), *log.entries(of=[ReadingCorrected]))
    values = home.read_models.now()
    names = dict.fromkeys(each.stream for each in entries if each.position <= values.position)
    by_debate = _BY_DEBATE.of(log, rows_named(values, names))
    found = [failure for each in by_debate.values() for failure in each]
    dismissed = home.shared.notes(_DISMISSED, object) if found else ()
    return [each for each in found if each.id not in dismissed]


def dismiss_failure(home: Home, name: str) -> None:
    if name in {each.id for each in open_failures(home)}:
        home.shared.put(_DISMISSED, name)
    elif not home.shared.has(_DISMISSED, name[:200].replace("\0", "")):
        raise Refused("That failure is not on the list.")


def _failures(log: Log, debate_id: str) -> Iterator[Failure]:
    debate = load(log, debate_id).debate
    is_peoples = debate_id in community_at(log).origins
    if debate.status is Status.FAILED and (is_peoples or debate.started.origin == "automatic"):
        end = next(each for each in reversed(log.stream(debate_id)) if each.event.ends)
        yield Failure(
            id=f"{debate_id}.{end.at}",  # a restored log gives out the same positions again
            debate=debate_id,
            position=None,
            summary=narrate(end, debate, Gate(log)),
            is_scheduled=not is_peoples,
        )
    yield from _follow_ups(debate) if debate.corrections else ()


def _follow_ups(debate: Debate) -> Iterator[Failure]:
    for question, state in debate.attempt_states.items():
        if isinstance(state.reading, Unreadable):
            why = f"its answer is unreadable, as {state.reading.flaw.explanation}"
        elif state.gave_up and not state.reading:
            why = state.gave_up.explanation
        else:
            continue
        if corrections := debate.format.because_of(debate, question):
            yield Failure(
                id=f"{debate.id}.{debate.started_at}.{state.asked_at}",
                debate=debate.id,
                position=state.position,
                summary=f"After the correction at position {corrections[-1]}, "
                f"{question.model} gave no {question.step}: {why}.",
                is_scheduled=False,
            )
