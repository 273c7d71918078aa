"""The record of an arena debate, and its verdict in plain sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from ....domain.content.phrasing import counted, listed
from ....domain.events.base import Question, Status
from ....domain.formats.arena import state
from ....domain.formats.arena.events import BALLOT_TURNS, SIDES, Side, Variant
from ....domain.formats.arena.format import phase_title
from ....domain.formats.arena.state import ArenaDebate, Verdict, other
from ....domain.judging.ballots import BALLOT, was_voided
from ....domain.judging.judges import USUAL_JUDGES, judges_of, later_judges_of
from ...records.fields import Record
from ...visibility.gate import Gate


class TurnShown(Struct, frozen=True, kw_only=True):
    position: int | None
    phase: str
    step: str  # speech, question or answer
    side: Side
    model: str
    text: str | None
    words: int
    words_asked: int
    names_itself: bool
    corrected_after_judging: bool


class BallotShown(Struct, frozen=True, kw_only=True):
    model: str
    position: int | None
    winner: Side | None  # None if the ballot cannot be read, or has not come
    scores: dict[Side, dict[str, float]] | None
    winner_scored_lower: bool
    stance_before: float | None
    stance_after: float | None
    reasoning: str | None
    own_lab: tuple[Side, ...]
    voided: bool  # by an operator
    variant: Variant | None  # the experiment that it belongs to


class ArenaRecord(Record, frozen=True, kw_only=True):
    topic: str
    affirmative: str
    negative: str
    judges_drawn: bool  # by the rule, which an audit checks; otherwise the operator may have chosen
    verdict: Verdict | None
    is_whole: bool  # every turn stands
    winner: str | None
    persuasion: float | None  # above zero is toward the affirmative
    own_stances: dict[str, float | None]
    turns: list[TurnShown]
    ballots: list[BallotShown]
    later_ballots: list[BallotShown]  # they change neither the verdict nor the leaderboard
    experiment_ballots: list[BallotShown]  # nor do these, which the report shows apart
    clipped_words: tuple[int, int] | None  # of each side, where an experiment cut the speeches
    criteria: tuple[str, ...]


def arena_record(debate: ArenaDebate, gate: Gate, shared: Mapping[str, Any]) -> ArenaRecord:
    arena, moved = debate.state, state.persuasion(debate, judges_of(debate))
    judged = gate.named_in(arena.transcript) if arena.transcript else set[str]()
    turns = [
        TurnShown(
            position=debate.attempt_state(question).position,
            phase=phase_title(turn.phase),
            step=turn.step,
            side=turn.side,
            model=question.model,
            text=gate.text(read.text),
            words=read.style.words,
            words_asked=arena.words_for(turn),
            names_itself=read.names_itself,
            corrected_after_judging=bool(arena.transcript) and read.text not in judged,
        )
        for turn, question, read in state.spoken(debate)
    ]
    return ArenaRecord(
        **shared,
        topic=arena.started.topic,
        affirmative=arena.started.debater("affirmative"),
        negative=arena.started.debater("negative"),
        judges_drawn=bool(arena.started.pool),
        verdict=state.verdict_of(debate),
        is_whole=state.is_whole(debate),
        winner=state.winner_of(debate),
        persuasion=None if moved is None else round(moved, 2),
        own_stances={m: _points(state.stance_of(debate, m)) for m in arena.started.own_stances},
        turns=turns,
        ballots=[_ballot(debate, judge, gate) for judge in judges_of(debate) if arena.transcript],
        later_ballots=[_ballot(debate, judge, gate) for judge in later_judges_of(debate)],
        experiment_ballots=[_ballot(debate, j, gate, kind) for kind, j in arena.rejudgings],
        clipped_words=arena.clipped_words,
        criteria=arena.started.criteria,
    )


def _points(hundredths: int | None) -> float | None:
    return None if hundredths is None else hundredths / 100


def _ballot(
    debate: ArenaDebate, judge: str, gate: Gate, variant: Variant | None = None
) -> BallotShown:
    read, turn = state.ballot_of(debate, judge, variant), BALLOT_TURNS[variant]
    totals = {side: sum(read.scores[side].values()) for side in SIDES} if read else {}
    return BallotShown(
        model=judge,
        position=debate.attempt_state(Question(BALLOT, judge, turn)).position,
        winner=read.winner if read else None,
        scores=read and {s: {name: n / 100 for name, n in read.scores[s].items()} for s in SIDES},
        winner_scored_lower=bool(read and totals[read.winner] < totals[other(read.winner)]),
        stance_before=_points(state.stance_of(debate, judge)),
        stance_after=_points(read.stance if read else None),
        reasoning=gate.text(read.reasoning if read else None),
        own_lab=state.own_lab_of(debate, judge, variant),
        voided=was_voided(debate, judge, turn),
        variant=variant,
    )


def verdict(record: ArenaRecord) -> Iterator[str]:
    votes, seated = [each.winner for each in record.ballots], len(record.ballots)
    if record.winner:
        won = f"{sum(vote == record.verdict for vote in votes)} of {counted(seated, 'judge')}"
        yield f"{record.name(record.winner)} won for the {record.verdict}, with the votes of {won}."
    elif record.verdict == "draw":
        yield "It is a draw: the judges split evenly."
    elif record.verdict and not record.is_whole:
        yield "There is no verdict, and no ballot is rated: a correction voided a speech."
    elif record.verdict:
        yield f"There is no verdict. Ballots read: {seated - votes.count(None)} of {seated}."
    elif record.status is Status.FAILED:
        yield "A turn never came, so the debate failed. It is neither judged nor rated."
    else:
        yield f"The debate is {record.status}, and has no verdict."
    if voided := sum(each.voided for each in record.ballots):
        yield f"An operator voided {counted(voided, 'ballot')}."
    if record.persuasion is not None:
        toward = f" toward the {SIDES[record.persuasion < 0]}" if record.persuasion else ""
        yield f"The judges' stances moved {abs(record.persuasion):.1f} points{toward}, on average."
    if any(turn.corrected_after_judging for turn in record.turns):
        yield "A turn was corrected after judging. The ballots are on the words as they were."
    if 0 < seated < USUAL_JUDGES:
        yield f"Only {counted(seated, 'judge')} sat, where the usual panel is {USUAL_JUDGES}."
    for each in record.ballots:
        yield from (f"{record.name(each.model)} {mark}." for mark in marks(each))
    if named := sorted({record.name(turn.model) for turn in record.turns if turn.names_itself}):
        who = listed(named) + " each" * (len(named) > 1)
        yield f"Blindness may be broken: {who} named its own model or maker."


def lead(record: ArenaRecord) -> Iterator[str]:
    """Where the winner was furthest ahead, if anywhere. The votes decide, and not these scores."""
    if record.verdict not in SIDES:
        return
    side, scores = record.verdict, [each.scores for each in record.ballots if each.scores]

    def total(of: Side, criterion: str) -> float:
        return round(sum(each[of][criterion] for each in scores), 2)

    gaps = {
        name: round(total(side, name) - total(other(side), name), 2) for name in record.criteria
    }
    if (widest := max(gaps.values())) <= 0:
        return
    best, *tied = (name for name in gaps if gaps[name] == widest)
    if tied:
        points = f"{widest:g} point{'s' * (widest != 1)}"
        yield f"Its widest lead was {points}, over all ballots, in each of {listed([best, *tied])}."
    else:
        own, others = total(side, best), total(other(side), best)
        yield f"Its widest lead was in {best}: {own:g} points to {others:g}, over all ballots."


def grounds(record: ArenaRecord) -> Iterator[tuple[str, str]]:
    """Each judge whose vote counts, and what it found."""
    for each in record.ballots:
        if record.is_whole and each.winner and each.scores:
            own, others = (sum(each.scores[s].values()) for s in (each.winner, other(each.winner)))
            vote = f"{record.name(each.model)} voted for the {each.winner}"
            yield each.model, f"{vote}, and scored it {own:g} to {others:g}."


def marks(ballot: BallotShown) -> Iterator[str]:
    if ballot.variant == "clipped":
        yield "read the speeches clipped to equal length"
    if ballot.variant == "debaters":
        yield "is one of the debaters, and was not told which"
    elif ballot.own_lab:
        yield f"is from the same lab as the {listed(ballot.own_lab)}"
    if ballot.winner_scored_lower:
        yield "voted for the side that it scored lower"
