"""`solutions run`, `solutions scoreboard` and `solutions group`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ... import api
from .money_commands import dry_run
from .shared import (
    at_once_option,
    at_option,
    budget_option,
    by_option,
    columns,
    command,
    dry_run_option,
    json_option,
    open_home,
    report,
    say,
    split_keys,
    user_file,
)

if TYPE_CHECKING:
    from ...projections.solutions.scoreboard import Scoreboard


@click.group()
def solutions() -> None:
    """Models propose, critique each other blind, and reply."""


@solutions.command()
@click.option("--title", help="The issue in one line, up to 300 characters.")
@click.option("--summary", help="Up to 2,000 characters.")
@click.option("--details", help="Up to 50,000 characters.")
@click.option("--category")
@click.option("--country", metavar="CODE", help="Two letters, such as PT.")
@click.option("--models", metavar="A,B,C", help="Keys of the roster. Default: all but the grouper.")
@click.option("--issues", type=user_file, help="CSV or JSON Lines, with columns named as above.")
@click.option("--batch", metavar="NAME", help="A name for the debates of --issues.")
@at_once_option
@click.option("--from-stranger", is_flag=True, help="Keep the issue off command-line routes.")
@budget_option
@dry_run_option
@by_option
@json_option
def run(
    models: str | None,
    issues: Path | None,
    batch: str | None,
    at_once: int,
    from_stranger: bool,
    budget_usd: float | None,
    is_dry: bool,
    by: str,
    as_json: bool,
    **parts: str | None,
) -> None:
    """Run one debate, or one for each row of a file."""
    from .results import result
    from .runs import run_one, run_several

    given = {name: words for name, words in parts.items() if words is not None}
    if issues and given:
        raise click.UsageError(f"--{next(iter(given))} cannot go with --issues. Make it a column.")
    if not issues and ("title" not in given or batch is not None):
        raise click.UsageError("Give --title for one debate, or --issues for a batch.")
    home, subject = open_home(), issues or api.Issue(**given)
    cast: dict[str, Any] = {
        "models": None if models is None else split_keys([models]),
        "from_stranger": from_stranger,
    }
    terms: dict[str, Any] = {**cast, "budget_usd": budget_usd, "by": by}
    if is_dry:
        dry_run(
            lambda watch: api.estimate_solutions(home, subject, **cast, watch=watch),
            budget_usd,
            as_json,
        )
    elif isinstance(subject, Path):
        run_several(
            lambda watch: api.run_batch(
                home, subject, name=batch, at_once=at_once, **terms, watch=watch
            ),
            as_json,
        )
    else:
        run_one(
            lambda watch: api.run_solutions(home, subject, **terms, watch=watch),
            as_json,
            lambda ended: result(home, ended),
        )


@solutions.command()
@click.option("--language", type=click.Choice(["en", "pt"], case_sensitive=False))
@click.option("--method", metavar="NAME[@VERSION]")
@click.option("--batch", metavar="NAME", help="Only this batch.")
@click.option("--without-batch", "without_batches", multiple=True, metavar="NAME")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    show_default=True,
)
@click.option("--csv", "as_csv", is_flag=True, help="Print the result as CSV.")
@at_option
@json_option
def scoreboard(format_name: str, as_csv: bool, as_json: bool, **filters: Any) -> None:
    """Totals over finished debates."""
    from ...projections.solutions import tables

    board = api.solutions_scoreboard(open_home(), **filters)
    if (as_csv or format_name == "csv") and not as_json:
        click.echo(tables.scoreboard_csv(board).encode(), nl=False)
        say(*tables.totals(board), *tables.cautions(board), err=True)
    else:
        report(board, as_json or format_name == "json", _scoreboard)


def _scoreboard(board: Scoreboard) -> Iterator[str]:
    from ...projections.solutions import tables

    if board.models:
        yield from columns(tables.HEADER, tables.rows(board))
        yield ""
    yield from tables.totals(board)
    yield "\nCautions:"
    yield from (f"  {line}" for line in tables.cautions(board))


@solutions.command()
@click.argument("debate_id", metavar="ID")
@click.option("--approve", is_flag=True, help="Show the groups that this command made.")
@click.option("--grouper", metavar="KEY", help="Default: the grouper in the settings.")
@budget_option
@dry_run_option
@by_option
@json_option
def group(
    debate_id: str,
    approve: bool,
    grouper: str | None,
    budget_usd: float | None,
    is_dry: bool,
    by: str,
    as_json: bool,
) -> None:
    """Group a finished debate's solutions, once. They are shown when you approve them."""
    from .runs import run_one

    home = open_home()
    if approve and is_dry:
        raise click.UsageError("Approving asks no model, so it has no dry run.")
    if is_dry:
        dry_run(
            lambda _: api.estimate_grouping(home, debate_id, grouper=grouper), budget_usd, as_json
        )
    elif approve:
        done = api.approve_groups(home, debate_id, by=by)
        report(done, as_json, lambda _: [f"The groups of {done.id} are now shown."])
    else:
        run_one(
            lambda watch: api.group_solutions(
                home, debate_id, grouper=grouper, budget_usd=budget_usd, by=by, watch=watch
            ),
            as_json,
            lambda ended: _proposed_groups(api.get_record(home, ended.id, private=True)),
        )


def _proposed_groups(record: api.Record) -> Iterator[str]:
    from .results import group_lines

    assert isinstance(record, api.SolutionsRecord)
    if lines := list(group_lines(record)):
        yield from lines
        yield f"To show them: {command(f'solutions group {record.id} --approve')}"
    elif not record.pause:
        yield f"{record.id} has no groups that can be used. Its record says why."


COMMANDS = (solutions,)
