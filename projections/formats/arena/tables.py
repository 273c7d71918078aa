"""The arena's columns in the tidy tables."""

from collections.abc import Iterator
from typing import Annotated

from ....domain.events.base import Status
from ....domain.formats.arena import state
from ....domain.formats.arena.events import SIDES
from ....domain.formats.arena.state import ArenaDebate
from ...read_models.rows import Row
from ...records.tables import (
    BallotCells,
    DebateCells,
    FormatTables,
    NamesItself,
    TurnCells,
    WasVoided,
    about,
    cells_from,
)
from .record import ArenaRecord
from .summary import rated

Topic = Annotated[str, about("The resolution's key")]
Affirmative = Annotated[str, about("The roster key of the model that argued for it")]
Negative = Annotated[str, about("The roster key of the model that argued against it")]
Words = Annotated[int, about("Words that the judges read from that side")]
Votes = Annotated[int, about("The original judges' votes for that side")]
Stance = Annotated[float | None, about("Its own stance, if this debate asked for it")]
Scores = Annotated[dict[str, float], about("That side's score from 1 to 10, for each criterion")]


class ArenaDebateCells(DebateCells, frozen=True, kw_only=True):
    topic: Topic
    affirmative: Affirmative
    negative: Negative
    length_percent: Annotated[int, about("The share of the method's word counts asked for")]
    verdict: Annotated[str | None, about("affirmative, negative, draw or no_verdict")]
    winner: Annotated[str | None, about("The model that won")]
    rated: Annotated[bool, about("Whether the leaderboard counts it")]
    affirmative_votes: Votes
    negative_votes: Votes
    affirmative_words: Words
    negative_words: Words
    persuasion: Annotated[float | None, about("The judges' mean change of stance; for is above 0")]
    affirmative_stance: Stance
    negative_stance: Stance


class ArenaTurnCells(TurnCells, frozen=True, kw_only=True):
    topic: Topic
    phase: Annotated[str, about("The phase, as the method names it")]
    side: Annotated[str, about("affirmative or negative")]
    opponent: Annotated[str, about("The other debater's roster key")]
    words_asked: Annotated[int, about("The length that its phase asks for")]
    sentences: Annotated[int, about("Sentences in it")]
    hedges: Annotated[int, about("Hedging words in it, from a fixed English list")]
    questions: Annotated[int, about("Question marks in it")]
    names_itself: NamesItself


class ArenaBallotCells(BallotCells, frozen=True, kw_only=True):
    topic: Topic
    affirmative: Affirmative
    negative: Negative
    winner: Annotated[str | None, about("The side that it chose")]
    later: Annotated[bool, about("It is from `arena rejudge`")]
    variant: Annotated[str | None, about("The experiment that it is from: clipped or debaters")]
    voided: WasVoided
    own_lab: Annotated[str | None, about("The side from the judge's lab, or both")]
    stance_before: Annotated[float | None, about("The judge's, from 0 (against) to 100 (for)")]
    stance_after: Annotated[float | None, about("The same, after the debate")]
    affirmative_words: Words
    negative_words: Words
    affirmative_score: Scores
    negative_score: Scores


class ArenaTables(FormatTables):
    debate_cells = ArenaDebateCells
    turn_cells = ArenaTurnCells
    ballot_cells = ArenaBallotCells

    def debate(self, debate: ArenaDebate, record: ArenaRecord, row: Row) -> ArenaDebateCells:
        votes = [each.winner for each in record.ballots]
        return cells_from(
            ArenaDebateCells,
            record,
            length_percent=debate.state.started.length_percent,
            rated=_is_rated(record, row),
            affirmative_votes=votes.count("affirmative"),
            negative_votes=votes.count("negative"),
            affirmative_words=debate.state.judged_words[0],
            negative_words=debate.state.judged_words[1],
            affirmative_stance=record.own_stances.get(record.affirmative),
            negative_stance=record.own_stances.get(record.negative),
        )

    def turns(self, debate: ArenaDebate, record: ArenaRecord, row: Row) -> Iterator[ArenaTurnCells]:
        for each, (turn, _, read) in zip(record.turns, state.spoken(debate), strict=True):
            yield cells_from(
                ArenaTurnCells,
                each,
                topic=record.topic,
                phase=turn.phase,
                opponent=debate.state.started.debater(state.other(each.side)),
                sentences=read.style.sentences,
                hedges=read.style.hedges,
                questions=read.style.questions,
            )

    def ballots(
        self, debate: ArenaDebate, record: ArenaRecord, row: Row
    ) -> Iterator[ArenaBallotCells]:
        is_rated = _is_rated(record, row)
        later = [*record.later_ballots, *record.experiment_ballots]
        for is_later, ballots in ((False, record.ballots), (True, later)):
            for each in ballots:
                clipped = record.clipped_words if each.variant == "clipped" else None
                words = clipped or debate.state.judged_words
                scores = each.scores or {side: {} for side in SIDES}
                yield cells_from(
                    ArenaBallotCells,
                    each,
                    judge=each.model,
                    choice=each.winner and debate.state.started.debater(each.winner),
                    counted=bool(is_rated and each.winner and not is_later),
                    topic=record.topic,
                    affirmative=record.affirmative,
                    negative=record.negative,
                    later=is_later,
                    own_lab="both" if each.own_lab[1:] else next(iter(each.own_lab), None),
                    affirmative_words=words[0],
                    negative_words=words[1],
                    affirmative_score=scores["affirmative"],
                    negative_score=scores["negative"],
                )


def _is_rated(record: ArenaRecord, row: Row) -> bool:
    return record.is_whole and bool(rated([row], Status.FINISHED))
