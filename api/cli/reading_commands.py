"""`list` and `export`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import click

from ... import api
from .shared import columns, command, json_option, open_home, report

if TYPE_CHECKING:
    from ...projections.listing import Listing


@click.command("list")
@json_option
def list_debates(as_json: bool) -> None:
    """List every debate, however it ended."""
    report(api.list_debates(open_home()), as_json, _listing)


def _listing(listing: Listing) -> list[str]:
    from ...projections.gate import WITHHELD
    from ...projections.words import dollars, readable_time

    if not listing.debates:
        return [f"No debates yet. Start one with: {command('solutions run --title ...')}"]
    lines = columns(
        ("Id", "Status", "Started", "Cost", "Title"),
        [
            (d.id, d.status, readable_time(d.started_at), dollars(d.cost_usd), d.title or WITHHELD)
            for d in listing.debates
        ],
    )
    if any(debate.step_due for debate in listing.debates):
        lines.append(f"\nTo continue those that no process is running: {command('resume')}")
    return lines


@click.command()
@click.option("--debate-id", required=True, metavar="ID")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["markdown", "json"], case_sensitive=False),
    default="markdown",
    show_default=True,
)
@click.option("--private", is_flag=True, help="Add withheld text. Do not publish the result.")
@json_option
def export(
    debate_id: str, format_name: Literal["markdown", "json"], private: bool, as_json: bool
) -> None:
    """Print one debate's public record."""
    text = api.export(open_home(), debate_id, "json" if as_json else format_name, private=private)
    click.echo(text.encode(), nl=False)  # UTF-8 whatever the terminal, as it is meant for a file


COMMANDS = (list_debates, export)
