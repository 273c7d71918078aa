"""An operator's interventions in one debate: each act by which they could have chosen its result.

Nobody declares them. They follow from the events and the public texts alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from ..content.phrasing import Wording, counted
from ..content.prompts import Ref, flatten
from ..content.texts import ERASED, SALT_BYTES, Draft, Words
from ..engine import procedure
from ..engine.corrections import effect_between, tell_effect, worded
from ..engine.debate import Debate
from ..engine.figures import figures_of
from ..engine.provenance import TextProvenance
from ..engine.seats import identity_in
from ..events.amendments import (
    EntryCorrected,
    ErasureBegun,
    Hidden,
    Noted,
    ReadingCorrected,
    Redacted,
)
from ..events.attempts import Answered, Failed, Outcome
from ..events.base import Entry, Question, Status
from ..events.debate import ModelExcused, RouteChanged, Stopped
from ..events.readings import Reading, Unreadable, Voided
from ..formats.registry import walk

PLAIN_ACTS = (Noted, EntryCorrected, Hidden, ErasureBegun, Redacted)  # they move no count
_NEED_STATE = (ReadingCorrected, ModelExcused, RouteChanged, Failed)  # judged by the state then


class InterventionKind(StrEnum):
    # After seeing answers
    CORRECTION = "correction"
    VOID = "void"
    HIDDEN = "hidden"
    STOPPED = "stopped"
    UNFINISHED = "unfinished"
    EMBARGOED = "embargoed"
    EXCUSED = "excused"
    LEFT_OUT = "left_out"
    ROUTE_CHANGED = "route_changed"
    REPEAT = "repeat"
    SAME_MODEL = "same_model"
    RESTORED = "restored"
    # Taken on trust
    WITHHELD_ANSWER = "withheld_answer"
    WITHHELD_MODEL = "withheld_model"
    IMPORTED = "imported"
    SET_ASIDE = "set_aside"
    # Unfair from the start
    SELF_JUDGING = "self_judging"
    SERVED_MODEL = "served_model"
    ADDRESS = "address"
    SAMPLING = "sampling"
    OWN_METHOD = "own_method"
    # These move no count
    NOTE = "note"
    TEXT_WITHHELD = "text_withheld"


class Intervention(Struct, frozen=True, array_like=True):
    kind: InterventionKind
    position: int | None
    summary: str  # only the product's own words and roster keys, so that it can be stored
    fails_strict: bool = False  # it changed or cut short a result, or makes one rest on trust
    detail: str = ""  # this may quote a text


def votes_in(debate: Debate) -> list[Question]:
    answered = (question for question, state in debate.attempt_states.items() if state.reading)
    return [question for question in answered if debate.format.is_vote(debate, question)]


def has_verdict(debate: Debate) -> bool:
    """Whether its format ranks models at all."""
    return debate.format.result(debate).verdict_name is not None


def has_result(debate: Debate) -> bool:
    """Whether it ranks models, and has ended or has had a vote."""
    is_over = debate.ended in (Status.FINISHED, Status.FAILED)
    return (is_over or bool(votes_in(debate))) and has_verdict(debate)


def untouched(debate: Debate, entries: Sequence[Entry]) -> Debate:
    """With every answer as a reader read it, and not as an operator did."""
    readings = {each.question: each.reading for _, each in _read_by_rule(entries)}
    events = ((entry.position, entry.event) for entry in reversed(entries))
    corrected = {
        e.question: at for at, e in events if isinstance(e, ReadingCorrected) and not e.reader
    }
    first = _with_readings(debate, readings)
    # A second request that came after a correction may have come because of it.
    states = {
        question: state
        for question, state in first.attempt_states.items()
        if not (question.again and state.asked_at > corrected.get(question.first, state.asked_at))
    }
    return replace(first, attempt_states=states)


def _read_by_rule(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Answered | ReadingCorrected]]:
    """Each answer, and each adoption of a later edition's reading."""
    for entry in entries:
        event = entry.event
        if isinstance(event, Answered) or (isinstance(event, ReadingCorrected) and event.reader):
            yield entry, cast(Answered | ReadingCorrected, event)


def _answers(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Answered]]:
    for entry in entries:
        if isinstance(event := entry.event, Answered):
            yield entry, cast(Answered, event)


def _with_readings(debate: Debate, readings: dict[Question, Reading]) -> Debate:
    changed = {q: replace(debate.attempt_state(q), reading=read) for q, read in readings.items()}
    return replace(debate, attempt_states={**debate.attempt_states, **changed})


def acts_in(
    debate: Debate, entries: Sequence[Entry], words: Words, wording: Wording
) -> Iterator[Intervention]:
    """What was done to it once it had begun. `words` gives `ERASED` for what is not public."""
    provenance = TextProvenance(entries)
    if any(isinstance(entry.event, _NEED_STATE) for entry in entries):
        for entry, before, after in walk(entries):
            yield from _act_from_state(entry, before, after, debate, provenance, words, wording)
    for entry in entries:
        yield from _act_from_entry(entry, debate, provenance, wording)
    if not debate.ended and (votes := len(votes_in(debate))):
        summary = f"It is {debate.status} with {counted(votes, 'vote')} cast, and in no total."
        yield Intervention(InterventionKind.UNFINISHED, None, summary, bool(debate.pause))
    if debate.embargo:
        summary = "It is under embargo, so it is in no total and its answers cannot be checked."
        yield Intervention(InterventionKind.EMBARGOED, None, summary, has_result(debate))
    elif not debate.hidden:
        yield from _taken_on_trust(debate, provenance, words, wording)
        yield from _echoes_on_trust(debate, provenance, words, wording)


def plain_act(entry: Entry) -> Intervention | None:
    """One that moves no count, in any stream."""
    if not isinstance(event := entry.event, PLAIN_ACTS):
        return None
    if event.changes_visibility:
        did = "erased" if isinstance(event, Redacted) else "hid"
        return Intervention(
            InterventionKind.TEXT_WITHHELD, entry.position, f"Someone {did} some text."
        )
    did = "said that an event is wrong" if isinstance(event, EntryCorrected) else "added a note"
    return Intervention(InterventionKind.NOTE, entry.position, f"An operator {did}.")


def _act_from_entry(
    entry: Entry, debate: Debate, provenance: TextProvenance, wording: Wording
) -> Iterator[Intervention]:
    event, at = entry.event, entry.position
    if isinstance(event, Stopped):
        votes = len(votes_in(debate))
        when = f"after {counted(votes, 'vote')} had been cast" if votes else "before any vote"
        summary = f"An operator stopped it {when}, so it is in no total."
        yield Intervention(InterventionKind.STOPPED, at, summary, bool(votes))
    elif provenance.hides.get((None, None)) == entry:
        result = debate.format.result(debate)
        favoured = "" if debate.embargo else wording.names(result.verdict)
        lost = f" Its {result.verdict_name} was {favoured}." * bool(favoured)
        summary = f"An operator hid it, so it left the totals.{lost}"
        yield Intervention(InterventionKind.HIDDEN, at, summary, has_result(debate))
    elif act := plain_act(entry):
        yield act


def _act_from_state(
    entry: Entry,
    before: Debate,
    after: Debate,
    last: Debate,
    provenance: TextProvenance,
    words: Words,
    wording: Wording,
) -> Iterator[Intervention]:
    match event := entry.event:
        case ReadingCorrected(reader=None):
            yield _correction(entry.position, event, before, after, last, provenance, wording)
        case ModelExcused(model=model):
            # A missing key leaves no failure in the log.
            own = (each for asked, each in before.attempt_states.items() if asked.model == model)
            was_failing = any(each.site_failures and not each.settled for each in own)
            why = "" if was_failing else ", though the log shows no failure to reach it"
            missed = any(question.model == model for question in procedure.passed_over(last))
            summary = f"An operator went on without {wording.name(model)}{why}."
            fails = missed and bool(votes_in(last))
            yield Intervention(InterventionKind.EXCUSED, entry.position, summary, fails)
        case RouteChanged(model=model):
            old, new = (identity_in(seat, words) for seat in (before.seats[model], event.seat))
            other = ", to another id or effort. Totals credit the first" * (old != new)
            name = wording.name(model)
            summary = f"An operator changed the route of {name} in mid-debate{other}."
            fails = old != new and has_result(last)
            yield Intervention(InterventionKind.ROUTE_CHANGED, entry.position, summary, fails)
        case Failed():
            yield from _set_aside(entry.position, event, before, last, words, wording)
        case _:
            pass


def _correction(
    position: int,
    event: ReadingCorrected,
    before: Debate,
    after: Debate,
    last: Debate,
    provenance: TextProvenance,
    wording: Wording,
) -> Intervention:
    question, effect = event.question, effect_between(before, after)
    old, new = before.reading(question), event.reading
    is_judge = question.model in set(last.format.judges(last)) - set(last.started.seats)
    is_figures = (
        is_judge
        or last.format.is_vote(last, question)
        or not (new.posts() or (old and old.posts()))
    )
    figures_moved = is_figures and figures_of(old) != figures_of(new)
    later = [asked for asked, state in last.attempt_states.items() if state.asked_at > position]
    has_led_on = any(q.first == question.first or last.format.is_vote(last, q) for q in later)
    was_early = (has_led_on or not before.ended) and old != new and has_verdict(last)
    *_, (_, by_rule) = _read_by_rule(provenance.readings(event.target))
    is_undone = not was_early and last.reading(question) == by_rule.reading
    is_void = isinstance(new, Voided)
    did = "voided" if is_void else "corrected the reading of"
    told = [f"An operator {did} the {wording.answer(question.step, question.model)}."]
    if figures_moved and not effect.moved:
        told.append("Its scores or choices changed.")
    told += () if last.embargo else tell_effect(worded(effect, wording))
    told += ["The debate went on from there."] * was_early + ["It was undone."] * is_undone
    changed = bool(effect.moved) or effect.verdict_changed or figures_moved or was_early
    kind = InterventionKind.VOID if is_void else InterventionKind.CORRECTION
    return Intervention(kind, position, " ".join(told), changed and not is_undone)


def _set_aside(
    position: int, failed: Failed, before: Debate, last: Debate, words: Words, wording: Wording
) -> Iterator[Intervention]:
    question, is_vote = failed.question, before.format.is_vote(before, failed.question)
    if not failed.partial or last.hidden or last.embargo:
        return
    answer = wording.answer(question.step, question.model)
    what = f"{answer} was logged as a failure ({failed.cause})"
    if (partial := words(failed.partial)) == ERASED:
        if is_vote:
            yield Intervention(InterventionKind.SET_ASIDE, position, f"A withheld {what}.", True)
        return
    draft = Draft(lambda _: bytes(SALT_BYTES), before.edition.screen)
    reading, _ = procedure.read(before, question, failed.partial, partial, words, draft)
    # A speech is readable wherever it breaks off, so that alone shows no choice to drop it.
    is_whole = is_vote or partial.rstrip("` \n").endswith("}")
    is_ours = failed.cause.outcome in (Outcome.SITE, Outcome.COUNTED)
    if not isinstance(reading, Unreadable) and (is_whole or is_ours):
        fails = is_whole and has_verdict(last)
        yield Intervention(InterventionKind.SET_ASIDE, position, f"A readable {what}.", fails)


def _taken_on_trust(
    debate: Debate, provenance: TextProvenance, words: Words, wording: Wording
) -> Iterator[Intervention]:
    """Votes, and answers that count against their model, whose raw words a stranger cannot read."""
    doubted: dict[Question, Entry] = {}
    for entry, answered in _answers(provenance.entries.values()):
        # A vote is checked from its raw answer alone. A rejection needs each field too.
        needed = [answered.answer] * debate.format.is_vote(debate, answered.question)
        if answered.reading.is_rejected:
            needed = [
                t.id for t in entry.texts if t.id not in (answered.receipt, answered.reasoning)
            ]
        is_shown = answered.public_answer and words(answered.public_answer) != ERASED
        if not is_shown and ERASED in map(words, needed):
            doubted[answered.question] = entry
    if not doubted or not has_verdict(debate):
        return
    comments = [q for q, entry in doubted.items() if _is_for_a_comment(entry, debate, provenance)]
    for question, entry in doubted.items():
        why = ", with a hidden comment in it" * (question in comments)
        summary = (
            f"The raw {wording.answer(question.step, question.model)} is withheld{why}, "
            "so its reading is taken on trust."
        )
        # One hidden comment is ordinary moderation. Several could cover a forged result.
        fails = comments != [question]
        yield Intervention(InterventionKind.WITHHELD_ANSWER, entry.position, summary, fails)


def _echoes_on_trust(
    debate: Debate, provenance: TextProvenance, words: Words, wording: Wording
) -> Iterator[Intervention]:
    """Votes in which an object was set aside as a copy, from a prompt that is not all public."""
    for entry, event in _read_by_rule(provenance.entries.values()):
        question, prompt = event.question, debate.attempt_state(event.question).prompt
        echoes = event.notes.echoes if isinstance(event, Answered) else event.echoes
        if not (echoes and prompt and debate.format.is_vote(debate, question)):
            continue
        if any(isinstance(p, Ref) and words(p.text) == ERASED for p in flatten(prompt, words)):
            summary = (
                f"Part of the prompt of {wording.name(question.model)} is withheld, so it is taken "
                f"on trust that an object in its {wording.word(question.step)} answer was copied "
                "from there."
            )
            yield Intervention(InterventionKind.WITHHELD_ANSWER, entry.position, summary, True)


def _is_for_a_comment(entry: Entry, debate: Debate, provenance: TextProvenance) -> bool:
    """Whether nothing withholds the answer but the hide of one post in it."""
    answered = provenance.answer(entry.position)
    posts = provenance.hides_within((entry.position, None))
    erased = provenance.redactions.keys() | provenance.awaiting_erasure().keys()
    said = [text for text in entry.texts if text.id not in (answered.receipt, answered.reasoning)]
    return (
        debate.format.has_comments
        and bool(posts)
        and all(post for _, post in posts)
        and not any(text.screened or text.id in erased for text in said)
    )
