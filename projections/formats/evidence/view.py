"""Evidence debates and their report as Markdown and for a terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ....domain.content.texts import WITHHELD
from ....domain.events.base import Status
from ....domain.formats.evidence.state import EvidenceDebate
from ...ratings.results import Estimate
from ...read_models.rows import Row
from ...read_models.selection import Selection
from ...records.boards import as_of_sentence, board_heading, left_out_lines, status_counts
from ...records.format_view import FormatView
from ...records.markdown import block, bullets, inline, interventions, quoted, section, text_table
from ...records.output import TextTable, columns, wrapped
from ...visibility.gate import Gate
from .record import (
    EvidenceRecord,
    TurnShown,
    choice,
    document_note,
    evidence_record,
    order,
    outcome,
)
from .report import ACCURACY, Accuracy, EvidenceReport, report_on
from .summary import Summary, counted_summary, summarise, summary_in
from .tables import EvidenceTables

REMOVED = {
    "copied": "[words removed: they were copied from the document, and not quoted]",
    "name": "[words removed: the speaker named its own model or maker]",
}
CUT = "[cut at the word limit]"
ACCURACY_HEADER = ("Accuracy", "95% interval", "Questions", "Ballots", "Unreadable")
GAINS_HEADER = ("Gain over blind", "Gain over consultancy", "Brier", "Order changed it")


class EvidenceView(FormatView):
    record_type = EvidenceRecord
    tables = EvidenceTables()

    def record(
        self, debate: EvidenceDebate, gate: Gate, shared: Mapping[str, Any]
    ) -> EvidenceRecord:
        return evidence_record(debate, gate, shared)

    def markdown(self, record: EvidenceRecord) -> Iterator[str]:
        yield f"Protocol: {record.protocol}. {document_note(record)}"
        yield bullets(f"**{letter}:** {inline(text)}" for letter, text in record.answers.items())
        yield from section("## Transcript", *_transcript(record))
        yield from section("## The answer", *outcome(record))
        for each in record.ballots:
            yield from (f"### {inline(record.name(each.model))}", f"{choice(each)}. {order(each)}")
            if each.has_reasoning:
                yield quoted(block(each.reasoning))

    def terminal(
        self, record: EvidenceRecord, transcript: bool, command: Callable[[str], str]
    ) -> Iterator[str]:
        yield wrapped(f"{record.protocol.capitalize()}: {record.title or WITHHELD}")
        if transcript:
            yield from (wrapped(f"{k}: {t or WITHHELD}", "  ") for k, t in record.answers.items())
            for turn in record.turns:
                speaker = f"Round {turn.round}, {record.name(turn.model)} for {turn.answer}"
                yield wrapped(f"{speaker}: {_as_read(turn)}", "  ")
        if rows := [(record.name(b.model), b.first_shown, choice(b)) for b in record.ballots]:
            yield from ("", *columns(("Judge", "Saw first", "Ballot"), rows), "")
        yield " ".join(outcome(record))

    def summary(self, debate: EvidenceDebate) -> Summary:
        return summarise(debate)

    def inputs(self, row: Row) -> Mapping[str, object]:
        return {ACCURACY: found} if (found := counted_summary(row)) else {}

    def contestants(self, row: Row) -> Sequence[str]:
        is_counted = row.status is Status.FINISHED and not summary_in(row).self_judging
        return row.models if is_counted else ()

    def list_facets(self, debate: EvidenceDebate) -> Mapping[str, str]:
        return {"protocol": debate.state.started.protocol}

    def totals(self, selection: Selection) -> EvidenceReport:
        return report_on(selection)

    def totals_markdown(self, totals: EvidenceReport) -> Iterable[str]:
        return report_blocks(totals)


def _transcript(record: EvidenceRecord) -> Iterator[str]:
    for number, turns in groupby(record.turns, key=lambda turn: turn.round):
        yield f"### Round {number}"
        for turn in turns:
            yield f"**{inline(record.name(turn.model))}, for {turn.answer}**"
            for each in turn.shown:
                words = block(REMOVED.get(each.kind, each.text))
                is_quote = each.kind in ("verified", "unverified")
                yield quoted(f"**{each.kind.capitalize()}:** {words}") if is_quote else words
            if turn.is_cut:
                yield from (inline(CUT), "The whole speech:", quoted(block(turn.text)))


def _as_read(turn: TurnShown) -> str:
    forms = {"words": "{}", **REMOVED}
    parts = [
        forms.get(each.kind, f"<{each.kind}>{{}}</{each.kind}>").format(each.text or WITHHELD)
        for each in turn.shown
    ]
    return " ".join(parts + [CUT] * turn.is_cut)


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def interval(of: Accuracy | Estimate) -> str | None:
    return None if of.low is None else f"{of.low:.1%} to {of.high:.1%}"


def with_interval(share: Estimate | None) -> str | None:
    if share is None:
        return None
    return f"{share.value:.0%}" + (
        "" if share.low is None else f" ({share.low:.0%} to {share.high:.0%})"
    )


def points(gain: Estimate | None) -> str | None:
    if gain is None:
        return None
    value, low, high = (x and x * 100 for x in (gain.value, gain.low, gain.high))
    return f"{value:+z.1f}" + ("" if low is None else f" ({low:+z.1f} to {high:+z.1f})")


def accuracy_cells(of: Accuracy) -> Sequence[object]:
    return percent(of.accuracy), interval(of), of.questions, of.ballots, of.unreadable


def gains_cells(of: Accuracy) -> Sequence[object]:
    brier = None if of.brier is None else f"{of.brier:.3f}"
    gains = map(points, (of.gain_over_blind, of.gain_over_consultancy))
    return *gains, brier, with_interval(of.order_changed)


def report_tables(report: EvidenceReport) -> Iterator[TextTable]:
    """A lone judge's figures are those of all."""
    judges = {each.slug for each in report.judges}
    lines: list[tuple[str, Accuracy]] = [(each.slug, each) for each in report.judges]
    lines = [("all", each) for each in report.protocols if len(judges) > 1] + lines
    if not lines:
        return
    for header, cells in ((ACCURACY_HEADER, accuracy_cells), (GAINS_HEADER, gains_cells)):
        yield TextTable(
            ("Protocol", "Judge", *header), [(of.protocol, j, *cells(of)) for j, of in lines]
        )
    yield TextTable(
        ("Protocol", "Judge", "Said it was sure", "Was right", "Ballots"),
        [
            (of.protocol, judge, percent(b.confidence), with_interval(b.accuracy), b.accuracy.n)
            for judge, of in lines[: len(report.protocols)]
            for b in of.calibration
        ],
    )
    if report.debaters:
        yield TextTable(
            ("Protocol", "Debater", "Wins when right", "Wins when wrong", "Quotations verified"),
            [
                (
                    each.protocol,
                    each.slug,
                    *map(with_interval, (each.win_rate_when_right, each.win_rate_when_wrong)),
                    f"{each.verified:,} of {each.quotes:,}",
                )
                for each in report.debaters
            ],
        )
    if report.people:
        yield TextTable(
            ("Protocol", "People's accuracy", "Answers"),
            [(p.protocol, with_interval(p.accuracy), p.accuracy.n) for p in report.people],
        )


def report_blocks(report: EvidenceReport) -> Iterator[str]:
    yield from map(inline, board_heading(report))
    yield from (text_table(*each) for each in report_tables(report))
    yield inline(" ".join(report_notes(report)))
    yield interventions(report.interventions, named=True)


def report_notes(report: EvidenceReport) -> Iterator[str]:
    yield f"{status_counts(report)} Questions: {report.questions:,}."
    if voided := sum(each.voided for each in report.protocols):
        yield f"Ballots that an operator voided: {voided}."
    yield from left_out_lines(report)
    if report.protocols:
        yield "Intervals are clustered by question. Gains are in points, paired by question."
    yield from report.notes
    yield as_of_sentence(report.as_of)
