"""A report, and the agreement with people, for a terminal and as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from ...ratings.results import RATINGS, Estimate
from ...records.boards import as_of_sentence
from ...records.markdown import inline, text_table
from ...records.output import columns
from .findings import Finding
from .people import PeopleAgreement
from .report import Answer, Report, conclusion, plan_lines

FINDINGS_HEADER = ("Measure", "Of", "Value", "95% interval", "Sample", "")
_AGREEMENT_HEADER = ("Judge", "Debates", "Agreement", "95% interval", "Kappa", "95% interval")


def finding_rows(findings: Iterable[Finding]) -> list[Sequence[object]]:
    return [
        (
            each.label,
            f"{each.subject} against {each.opponent}" if each.opponent else each.subject or "all",
            _rounded(each),
            _interval(each.estimate, f"z.{_digits(each)}f"),
            each.estimate.n,
            "stands out" * each.stands_out,
        )
        for each in findings
    ]


def _digits(finding: Finding) -> int:
    """Hundredths of a rating point would claim a precision that is not there."""
    return 0 if finding.measure.removesuffix("_gap") in (*RATINGS, "clipped_rating") else 2


def _rounded(finding: Finding) -> Decimal:
    return Decimal(f"{finding.estimate.value:z.{_digits(finding)}f}")


def _interval(estimate: Estimate | None, form: str = "z.2f") -> str | None:
    if estimate is None or estimate.low is None:
        return None
    return f"{estimate.low:{form}} to {estimate.high:{form}}"


def _parts(report: Report) -> Iterator[tuple[str, Sequence[str], Answer | None]]:
    """Each is a heading, the sentences under it, and any answer."""
    if report.plan:
        yield "Registered plan", plan_lines(report.plan), report.plan.answer
    facts = f"Judged debates: {report.debates}. {as_of_sentence(report.as_of)}"
    yield "Exploratory results", [facts, *report.notes], None
    for number, answer in enumerate(report.answers, 1):
        yield f"{number}. {answer.question}", (), answer
    yield from ((f"Experiment: {each.question}", (), each) for each in report.experiments)


def _remarks(answer: Answer | None) -> Iterable[str]:
    return filter(None, (conclusion(answer), *answer.cannot, answer.caution)) if answer else ()


def report_lines(report: Report) -> Iterator[str]:
    for number, (heading, sentences, answer) in enumerate(_parts(report)):
        rows = finding_rows(answer.findings) if answer else []
        lines = [*sentences, *(columns(FINDINGS_HEADER, rows) if rows else ()), *_remarks(answer)]
        yield from ("\n" * bool(number) + heading, "", *(f"   {line}" for line in lines))


def report_markdown(report: Report) -> str:
    blocks = ["# Report"]
    for heading, sentences, answer in _parts(report):
        rows = finding_rows(answer.findings) if answer else []
        blocks += [f"## {inline(heading)}", *map(inline, sentences)]
        blocks += [text_table(FINDINGS_HEADER, rows)] * bool(rows)
        blocks += map(inline, _remarks(answer))
    return "\n\n".join(blocks) + "\n"


def agreement_lines(found: PeopleAgreement) -> Iterator[str]:
    rows = [
        (
            each.judge or "(the verdict)",
            each.debates,
            f"{each.agreement.value:.0%}",
            _interval(each.agreement, ".0%"),
            each.kappa and f"{each.kappa.value:z.2f}",
            _interval(each.kappa),
        )
        for each in found.judges
    ]
    if rows:
        yield from (*columns(_AGREEMENT_HEADER, rows), "")
    whose = "The audience's" if found.source == "audience" else "People's"
    yield f"{whose} ballots: {found.ballots:,}. Debates: {found.debates:,}."
    if found.between_people:
        yield f"Two people agree on a debate {found.between_people.value:.0%} of the time."
    yield from found.notes
    yield f"As of log position {found.as_of}."
