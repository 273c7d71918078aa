"""The evidence report, and the questions that ship."""

from collections.abc import Sequence

from msgspec import Struct

from ....adapters.formats.evidence.questions import SAMPLE, read_questions
from ....domain.content.abridged import Abridged
from ....projections.formats.evidence.report import EvidenceReport, report_on
from ....projections.read_models.history import Moment
from ...home import Home
from ...operations.reading.selection import select


class SampleQuestion(Struct, frozen=True):
    question: str
    correct: str
    incorrect: str
    document: str


class SampleQuestions(Abridged, frozen=True):
    questions: list[SampleQuestion]


def evidence_questions() -> SampleQuestions:
    """Twenty questions on ten short stories, all model-written."""
    rows = read_questions(SAMPLE, lambda _: None)
    return SampleQuestions(
        [SampleQuestion(row.question, row.correct, row.incorrect, row.document) for row in rows]
    )


def evidence_report(
    home: Home,
    *,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    untouched: bool = False,
    self_judged: bool = False,
    at: Moment | None = None,
) -> EvidenceReport:
    """How often judges find the right answer, under each protocol.

    `self_judged` counts the experiments in which a model judged itself, and only those.
    """
    selection = select(
        home,
        "evidence",
        method=method,
        batch=batch,
        without_batches=without_batches,
        untouched=untouched,
        at=at,
    )
    return report_on(selection, self_judged=self_judged)
