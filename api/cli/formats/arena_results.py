"""The `arena` commands that report results."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .... import api
from ....projections.records.output import columns
from ..common import (
    at_option,
    batch_option,
    csv_option,
    json_option,
    open_home,
    options,
    print_json,
    report,
    say,
    untouched_option,
    user_file,
    warn,
    without_batch_option,
)

if TYPE_CHECKING:
    from ....projections.formats.arena.leaderboard import Leaderboard
    from ....projections.formats.arena.paper import BoardFormat
    from ....projections.ratings.estimates import RatedBallots

_filters = options(
    click.option("--topic", help="A resolution, or a topic's key."),
    click.option("--method", metavar="NAME[@VERSION]", help="Only debates under this method."),
    click.option(
        "--length",
        "length_percent",
        type=int,
        metavar="PERCENT",
        help="Only debates that were run with this --length.",
    ),
    batch_option,
    without_batch_option,
    at_option,
    json_option,
)


@click.command()
@csv_option
@click.option(
    "--format",
    type=click.Choice(["markdown", "latex", "csv"], case_sensitive=False),
    help="For a paper or a spreadsheet.",
)
@untouched_option
@_filters
def leaderboard(as_csv: bool, format: BoardFormat | None, as_json: bool, **filters: Any) -> None:
    """Wins and losses, head-to-heads, and ratings with their intervals."""
    from ....projections.formats.arena import view
    from ....projections.records.boards import board_heading
    from ....projections.records.influence import intervention_lines

    if as_csv and format not in (None, "csv"):
        raise click.UsageError(f"Give either --csv or --format {format}.")
    board = api.arena_leaderboard(open_home(), **filters)
    if format in ("markdown", "latex") and not as_json:
        click.echo(api.leaderboard_text(board, format).encode(), nl=False)
    elif (as_csv or format) and not as_json:
        click.echo(view.leaderboard_csv(board).encode(), nl=False)
        say(*board_heading(board), *view.leaderboard_notes(board), err=True)
        say(*intervention_lines(board.interventions), err=True)
    else:
        report(board, as_json, leaderboard_lines)


def leaderboard_lines(board: Leaderboard) -> Iterator[str]:
    from ....projections.formats.arena import view
    from ....projections.records.boards import board_heading
    from ....projections.records.influence import intervention_lines

    yield from board_heading(board)
    for header, rows in view.leaderboard_tables(board):
        yield from (*columns(header, rows), "")
    yield from view.leaderboard_notes(board)
    yield from intervention_lines(board.interventions)


@click.command("report")
@click.option("--split", is_flag=True, help="One report for each method and length.")
@click.option(
    "--format", type=click.Choice(["markdown"], case_sensitive=False), help="For a paper."
)
@_filters
def research_report(split: bool, format: str | None, as_json: bool, **filters: Any) -> None:
    """Answer six research questions from the log. A batch's registered plan comes first."""
    from ....projections.formats.arena.report_view import report_lines, report_markdown

    found = [api.arena_report(home := open_home(), **filters)]
    if split and found[0].setups[1:]:
        for each in found.pop().setups:
            filters.update(method=each.method, length_percent=each.length_percent)
            found.append(api.arena_report(home, **filters))
    if as_json:
        print_json({"reports": found} if split else found[0])
    elif format:
        click.echo("\n".join(map(report_markdown, found)).encode(), nl=False)
    else:
        say("\n\n".join("\n".join(report_lines(each)) for each in found))


@click.command()
@click.argument("file", type=user_file, required=False)
@_filters
def agreement(file: Path | None, as_json: bool, **filters: Any) -> None:
    """Each judge's agreement and kappa with people: FILE's ballots, or the site's audience.

    The columns are debate and winner (affirmative, negative or tie), and optionally person.
    """
    from ....projections.formats.arena.report_view import agreement_lines

    report(api.arena_agreement(open_home(), file, **filters, watch=warn), as_json, agreement_lines)


@click.command()
@click.option("--later", is_flag=True, help="Add the ballots from `arena rejudge`.")
@_filters
def ballots(as_json: bool, **filters: Any) -> None:
    """Print the ballots as CSV, in the form that `arena rate` reads."""
    from ....projections.formats.arena.view import ballots_csv

    found = api.arena_ballots(open_home(), **filters)
    print_json(found) if as_json else click.echo(ballots_csv(found.ballots).encode(), nl=False)


@click.command()
@click.argument("file", type=user_file)
@json_option
def rate(file: Path, as_json: bool) -> None:
    """Rate outside ballots.

    The columns are first, second and winner (first, second or tie), and optionally judge, topic,
    first_words, second_words, debate and own_lab.
    """
    report(api.arena_rate(file, watch=warn), as_json, _rated)


def _rated(found: RatedBallots) -> Iterator[str]:
    from ....projections.formats.arena.findings import Finding, marked
    from ....projections.formats.arena.judging import tell_biases
    from ....projections.formats.arena.report_view import FINDINGS_HEADER, finding_rows
    from ....projections.formats.arena.view import RATING_HEADER, rating_cells

    grouped = found.models[-1].group > 1
    rows = [
        (*rating_cells(m, m.model, grouped=grouped), m.wins, m.losses, m.draws, f"{m.win_rate:.1%}")
        for m in found.models
    ]
    yield from (*columns((*RATING_HEADER, "Won", "Lost", "Drawn", "Win rate"), rows), "")
    told = list(tell_biases(found.biases, found.freedom, "the first"))
    if findings := marked([each for each in told if isinstance(each, Finding)]):
        yield from (*columns(FINDINGS_HEADER, finding_rows(findings)), "")
    if shares := [f"{each.judge} {each.first_share:.1%}" for each in found.biases.judges]:
        yield f"Share for the first, by judge: {', '.join(shares)}."
    yield f"Ballots: {found.ballots:,}. Intervals are clustered by {found.clustered_by}."
    yield "Biases are in logits."
    yield from (*found.notes, *(each for each in told if isinstance(each, str)))


RESULT_COMMANDS = (leaderboard, research_report, agreement, ballots, rate)
