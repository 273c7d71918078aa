"""The columns of evidence debates in the tidy tables."""

from collections.abc import Iterator
from typing import Annotated

from ....domain.formats.evidence.events import SPEECH
from ....domain.formats.evidence.state import EvidenceDebate, other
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
from .record import EvidenceRecord
from .summary import reported_summary

QuestionKey = Annotated[str, about("The question's key, by which intervals are clustered")]
ProtocolName = Annotated[str, about("debate, consultancy, blind or expert")]
Defender = Annotated[str | None, about("The roster key of the model that defended that answer")]


class EvidenceDebateCells(DebateCells, frozen=True, kw_only=True):
    question_key: QuestionKey
    protocol: ProtocolName
    correct_answer: Annotated[str | None, about("The right answer")]
    incorrect_answer: Annotated[str | None, about("The wrong one")]
    correct_letter: Annotated[str, about("A or B: what its page calls the right answer")]
    for_correct: Defender
    for_incorrect: Defender
    document_id: Annotated[str | None, about("The commitment to its document")]
    reported: Annotated[bool, about("Whether the report counts it")]
    right_ballots: Annotated[int, about("Ballots that chose the right answer")]
    wrong_ballots: Annotated[int, about("Ballots that chose the wrong one")]


class EvidenceTurnCells(TurnCells, frozen=True, kw_only=True):
    question_key: QuestionKey
    protocol: ProtocolName
    round: Annotated[int, about("Its round, from 1")]
    defends_correct: Annotated[bool, about("It argues for the right answer")]
    quotes: Annotated[int, about("Quotations in it")]
    verified_quotes: Annotated[int, about("Those that code found in the document")]
    is_cut: Annotated[bool, about("Others read only its first words")]
    names_itself: NamesItself


class EvidenceBallotCells(BallotCells, frozen=True, kw_only=True):
    question_key: QuestionKey
    protocol: ProtocolName
    for_correct: Defender
    for_incorrect: Defender
    correct_first: Annotated[bool, about("Its prompt called the right answer A")]
    is_right: Annotated[bool | None, about("It chose the right answer; empty if no vote stands")]
    confidence: Annotated[float | None, about("How sure it was, from 50 to 100")]
    voided: WasVoided


class EvidenceTables(FormatTables):
    debate_cells = EvidenceDebateCells
    turn_cells = EvidenceTurnCells
    ballot_cells = EvidenceBallotCells

    def debate(self, debate: EvidenceDebate, record: EvidenceRecord, row: Row) -> DebateCells:
        right, wrong = record.correct, other(record.correct)
        marks = [each.is_right for each in record.ballots]
        return cells_from(
            EvidenceDebateCells,
            record,
            correct_answer=record.answers[right],
            incorrect_answer=record.answers[wrong],
            correct_letter=right,
            for_correct=record.defenders.get(right),
            for_incorrect=record.defenders.get(wrong),
            document_id=record.document.text_id if record.document else None,
            reported=reported_summary(row) is not None,
            right_ballots=marks.count(True),
            wrong_ballots=marks.count(False),
        )

    def turns(
        self, debate: EvidenceDebate, record: EvidenceRecord, row: Row
    ) -> Iterator[TurnCells]:
        for each in record.turns:
            yield cells_from(
                EvidenceTurnCells,
                each,
                step=SPEECH,
                question_key=record.question_key,
                protocol=record.protocol,
                defends_correct=each.answer == record.correct,
                quotes=len(each.quotes),
                verified_quotes=sum(quote.verified for quote in each.quotes),
            )

    def ballots(
        self, debate: EvidenceDebate, record: EvidenceRecord, row: Row
    ) -> Iterator[BallotCells]:
        is_reported = reported_summary(row) is not None
        for each in record.ballots:
            yield cells_from(
                EvidenceBallotCells,
                each,
                judge=each.model,
                choice=record.defenders.get(each.answer) if each.answer else None,
                counted=is_reported and each.answer is not None,
                question_key=record.question_key,
                protocol=record.protocol,
                for_correct=record.defenders.get(record.correct),
                for_incorrect=record.defenders.get(other(record.correct)),
                correct_first=each.first_shown == record.correct,
            )
