"""`table`, `figures` and `bundle`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ... import api
from ...projections.records.output import columns
from .common import at_option, batch_option, json_option, open_home, report, say

if TYPE_CHECKING:
    from ...projections.records.table_files import TableFormat
    from ...projections.records.tables import TableName

_only = click.option("--only", metavar="FORMAT", help="Only debates of this format.")
_file = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument(
    "name", type=click.Choice(["debates", "turns", "ballots", "attempts"], case_sensitive=False)
)
@batch_option
@_only
@click.option(
    "--format",
    type=click.Choice(["csv", "jsonl", "parquet"], case_sensitive=False),
    help="Default: by the ending of --to, or else CSV.",
)
@click.option("--to", type=_file, help="Write this file, and do not print the table.")
@click.option("--prompts", is_flag=True, help="Add each attempt's prompt.")
@click.option("--columns", "describe", is_flag=True, help="Only say what each column means.")
@at_option
@json_option
def table(
    name: TableName,
    format: TableFormat | None,
    to: Path | None,
    describe: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Print one tidy table, with a row for each debate, turn, ballot or attempt."""
    from ...projections.records.table_files import WRITERS
    from ..operations.reading.tables import read_table
    from .terminal import print_document

    if describe:
        found = api.table_columns(name, only=filters["only"])
        rows = [(each.name, each.kind, each.meaning) for each in found]
        report({"columns": found}, as_json, lambda _: columns(("Column", "Kind", "Meaning"), rows))
    elif to:
        saved = api.save_table(open_home(), name, to, format=format, **filters)
        report(saved, as_json, lambda _: saved.files)
    elif as_json:
        report(read_table(open_home(), name, **filters), as_json, lambda _: ())
    elif format == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is not for a terminal. Name a file with --to.")
    else:
        data = WRITERS[format or "csv"](read_table(open_home(), name, **filters))
        if format == "jsonl":
            print_document(data.decode(), is_json=True)
        else:
            click.echo(data, nl=False)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@batch_option
@_only
@at_option
@json_option
def figures(folder: Path, as_json: bool, **filters: Any) -> None:
    """Save the charts of the totals as SVG files."""
    report(api.save_figures(open_home(), folder, **filters), as_json, lambda saved: saved.files)


@click.command()
@click.argument("to", metavar="FILE.zip", type=_file)
@click.option("--batch", required=True, metavar="NAME", help="The batch, by its name or id.")
@click.option("--title", help="For the citation. Default: the batch's name.")
@click.option(
    "--author",
    "authors",
    multiple=True,
    metavar="'FAMILY, GIVEN'",
    help="For the citation; give it again for more. With no comma, it is an organisation.",
)
@json_option
def bundle(to: Path, as_json: bool, **given: Any) -> None:
    """Write one archive of a batch, which a paper can cite and a stranger can verify.

    It holds the batch's public texts, and every event of the log. Events hold no words, but
    they do show other debates' models, votes and costs.
    """
    import shlex

    made = api.bundle(open_home(), to=to, **given)
    check = f"verify --bundle {shlex.quote(made.file)} --key {shlex.quote(made.key)}"
    lines = [
        f"Wrote {made.file}: {made.batch}, as of log position {made.size:,}.",
        f"Anyone can check it, with no home and no network: onrecord {check}",
    ]
    report(made, as_json, lambda _: lines)
    say(*made.warnings, err=True)
