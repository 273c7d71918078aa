"""The `evidence` commands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from .... import api
from ....projections.records.output import columns, to_csv
from ..common import (
    Demo,
    FormatCommands,
    Spending,
    at_once_option,
    at_option,
    batch_option,
    embargo_option,
    json_option,
    keys_callback,
    open_home,
    print_json,
    report,
    spending_options,
    untouched_option,
    user_file,
    without_batch_option,
)

if TYPE_CHECKING:
    from ....projections.formats.evidence.report import EvidenceReport


@click.group()
def evidence() -> None:
    """Debates with a right answer: does argument lead a judge to it?"""


@evidence.command()
@click.option("--questions", required=True, type=user_file, help="A table, or a QuALITY file.")
@click.option(
    "--debaters",
    default="",
    metavar="A,B",
    callback=keys_callback,
    help="Who debates, by roster key.",
)
@click.option(
    "--judges",
    required=True,
    metavar="C,D",
    callback=keys_callback,
    help="Who judges, by roster key.",
)
@click.option(
    "--protocols",
    default="debate,consultancy,blind,expert",
    metavar="NAMES",
    help="Which protocols to run.",
    show_default=True,
    callback=keys_callback,
)
@click.option(
    "--first", type=click.IntRange(min=1), metavar="N", help="Run only the first N questions."
)
@click.option(
    "--seed",
    default="0",
    help="For a QuALITY file, chooses the wrong answer where its annotators' votes do not.",
)
@click.option(
    "--publish-documents",
    is_flag=True,
    help="Make the documents public. By default they are withheld.",
)
@click.option(
    "--self-judging",
    is_flag=True,
    help="Let a judge be the same model as a debater or another judge. It is reported apart.",
)
@click.option("--method", metavar="NAME|DIR", help="Use this method for this run only.")
@click.option("--batch", "name", metavar="NAME", help="A name for these debates.")
@click.option(
    "--hypothesis",
    metavar="TEXT",
    help="What the batch tests. It is logged before any model is asked.",
)
@click.option("--measure", metavar="KEY", help="The figure that tests the hypothesis.")
@embargo_option
@at_once_option
@spending_options
def run(spending: Spending, name: str | None, at_once: int, **plan: Any) -> None:
    """Run each question under each protocol."""
    run_evidence = partial(api.run_evidence, at_once=at_once)
    sum_up = partial(_sum_up, spending.home)
    spending.run_several(api.estimate_evidence, run_evidence, sum_up=sum_up, batch=name, **plan)


def _sum_up(home: api.Home, batch: str) -> list[str]:
    return ["", *_plan(home, batch), *_report(api.evidence_report(home, batch=batch))]


@evidence.command("report")
@click.option(
    "--self-judged", is_flag=True, help="Only the debates in which a model judged itself."
)
@click.option("--method", metavar="NAME[@VERSION]", help="Only debates under this method.")
@batch_option
@without_batch_option
@untouched_option
@at_option
@json_option
def accuracy_report(as_json: bool, **filters: Any) -> None:
    """Each protocol's accuracy, with its interval."""
    home = open_home()
    found = api.evidence_report(home, **filters)
    report(found, as_json, lambda _: [*_plan(home, filters["batch"]), *_report(found)])


def _plan(home: api.Home, batch: str | None) -> list[str]:
    from ....projections.read_models.batches import find_batch, plan_sentences

    plan = find_batch(home.log, batch).plan if batch else None
    return [*plan_sentences(plan), "Every other figure is exploratory.", ""] if plan else []


def _report(found: EvidenceReport) -> Iterator[str]:
    from ....projections.formats.evidence.view import report_notes, report_tables
    from ....projections.records.boards import board_heading
    from ....projections.records.influence import intervention_lines

    yield from board_heading(found)
    for header, rows in report_tables(found):
        yield from (*columns(header, rows), "")
    yield from report_notes(found)
    yield from intervention_lines(found.interventions)


@evidence.command()
@json_option
def questions(as_json: bool) -> None:
    """Print the twenty model-written questions that ship, as CSV."""
    found = api.evidence_questions()
    rows = [(q.question, q.correct, q.incorrect, q.document) for q in found.questions]
    table = to_csv(("question", "correct", "incorrect", "document"), rows)
    print_json(found) if as_json else click.echo(table.encode(), nl=False)


def _demo(home: api.Home, title: str | None, **how: Any) -> list[api.Run]:
    if title is not None:
        raise click.UsageError(
            "--evidence takes no question, since one needs its answers and a document. "
            "Put yours in a file, for `evidence run`."
        )
    return api.run_evidence_demo(home, **how)


EVIDENCE = FormatCommands(
    "evidence",
    [evidence],
    Demo(
        "One question with a right answer, under all four protocols.",
        "whether debate leads one of them to a right answer",
        _demo,
        _sum_up,
    ),
)
