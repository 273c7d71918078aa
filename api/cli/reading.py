"""`list`, `export`, `tolerances`, `log`, `diff` and `spend`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import click

from ... import api
from ...domain.content.phrasing import listed
from ...projections.records.output import columns
from .common import at_option, batch_option, command, json_option, open_home, report
from .formats.registry import FIRST_FORMAT, FORMAT_COMMANDS

if TYPE_CHECKING:
    from ...projections.records.decisions import Changes
    from ...projections.records.fields import Decided
    from ...projections.records.lists import Listing
    from ...projections.records.tolerances import Tolerances


if TYPE_CHECKING:
    from ...projections.read_models.spend import Spend

_MOST_NAMED = 5


@click.command("list")
@click.option("--format", help=f"Only {listed([each.name for each in FORMAT_COMMANDS], 'or')}.")
@click.option("--status", help="Only those that are, say, paused or held.")
@batch_option
@at_option
@json_option
def list_debates(as_json: bool, **filters: Any) -> None:
    """List every debate, however it ended."""
    found = api.list_debates(open_home(), **filters)
    is_filtered = any(filters.values()) and not found.debates
    report(found, as_json, (lambda _: ["No debate matches."]) if is_filtered else _listing)


@click.command()
@click.option("--format", help="Only this format's debates.")
@batch_option
@at_option
@json_option
def tolerances(as_json: bool, **filters: Any) -> None:
    """List every reading for which a slip in the answer's JSON was forgiven."""
    report(api.list_tolerances(open_home(), **filters), as_json, _tolerances)


def _tolerances(found: Tolerances) -> list[str]:
    if not found.readings:
        return ["No reading has needed a tolerance."]
    rows = [
        (r.position, r.debate_id, r.model, r.step, ", ".join(r.tolerances)) for r in found.readings
    ]
    sums = [(count, name, name.explanation) for name, count in found.counts.items()]
    return [
        *columns(("Position", "Debate", "Model", "Step", "Tolerances"), rows),
        "",
        *columns(("Readings", "Tolerance", "Slip"), sums),
    ]


def _listing(listing: Listing) -> list[str]:
    from ...domain.content.phrasing import dollars, readable_time
    from ...domain.content.texts import WITHHELD

    if not listing.debates:
        return [f"No debates yet. Start one with: {command(FIRST_FORMAT.first_run)}"]
    lines = columns(
        ("Id", "Status", "Started", "Cost", "Title"),
        [
            (
                d.id,
                d.status,
                f"{d.made_on}, imported" if d.made_on else readable_time(d.started_at),
                dollars(d.cost_usd),
                d.title or ("[hidden]" if d.hidden else WITHHELD),
            )
            for d in listing.debates
        ],
    )
    if due := [debate.id for debate in listing.debates if debate.step_due]:
        which = listed(due) if len(due) <= _MOST_NAMED else f"{len(due):,} debates"
        lines.append(f"\nA step is due in {which}.")
        lines.append(f"To continue those that no process is running: {command('resume')}")
    return lines


@click.command()
@click.argument("named", metavar="[ID]", required=False)
@click.option("--debate-id", metavar="ID", help="The same as ID.")
@batch_option
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["markdown", "json", "html", "vtt"], case_sensitive=False),
    default="markdown",
    show_default=True,
    help="html is one file that needs nothing else. vtt is a voiced episode's captions.",
)
@click.option(
    "--private",
    is_flag=True,
    help="Add withheld text that was not erased. Do not publish the result.",
)
@at_option
@json_option
def export(
    named: str | None,
    debate_id: str | None,
    batch: str | None,
    format_name: Literal["markdown", "json", "html", "vtt"],
    private: bool,
    at: str | None,
    as_json: bool,
) -> None:
    """Print the public record of one debate, or of a whole batch."""
    from .terminal import print_document

    if [named, debate_id, batch].count(None) != 2:
        raise click.UsageError("Give either --debate-id or --batch.")
    write, form = (
        api.export if batch is None else api.export_batch,
        "json" if as_json else format_name,
    )
    text = write(open_home(), batch or debate_id or named or "", form, private=private, at=at)
    print_document(text, is_json=form == "json")


@click.command()
@click.option("--debate-id", metavar="ID", help="Only this debate.")
@batch_option
@click.option("--all", "everything", is_flag=True, help="Also show every attempt and answer.")
@click.option("--type", metavar="WORD", help="Part of an event's type, such as corrected or note.")
@click.option("--model", metavar="KEY", help="Only events about this model.")
@click.option("--by", metavar="NAME", help="Only what this person decided.")
@click.option(
    "--since", default="0", metavar="POSITION|TIME", help="Only events after this position or time."
)
@at_option
@json_option
def log(as_json: bool, **filters: Any) -> None:
    """Show the decision log, with each correction linked to what it corrects."""
    found = api.read_log(open_home(), **filters)
    report(found, as_json, lambda _: list(decision_lines(found.entries)) or ["No event matches."])


def decision_lines(entries: Iterable[Decided]) -> Iterator[str]:
    from ...domain.content.phrasing import one_line, readable_time

    for each in entries:
        first, *rest = map(one_line, each.sentences())
        where = f"{each.debate_id}: " if each.debate_id else ""
        yield f"{each.position:>6}  {readable_time(each.at)}  {where}{first}"
        yield from (f"{'':8}{line}" for line in rest)


@click.command()
@click.argument("since", metavar="FROM")
@click.argument("until", metavar="[TO]", required=False)
@click.option("--debate-id", metavar="ID", help="Only this debate.")
@json_option
def diff(since: str, until: str | None, debate_id: str | None, as_json: bool) -> None:
    """Show what changed between two positions or times. TO is now unless given."""
    report(api.diff(open_home(), since, until, debate_id=debate_id), as_json, _changes)


def _changes(changes: Changes) -> Iterator[str]:
    from ...domain.content.phrasing import counted, dollars
    from ...domain.engine.corrections import tell_effect

    nothing = "" if changes.debates or changes.decisions else " nothing changed"
    yield f"From position {changes.since} to {changes.as_of}{nothing}."
    for each in changes.debates:
        was = f"was {each.status_before}" if each.status_before else "began"
        status = "stayed" if each.status_before == each.status_after else f"{was}, and is"
        cost = f"{counted(each.events, 'event')}, {dollars(each.cost_usd)}"
        yield f"\n{each.id} {status} {each.status_after} ({cost})."
        yield from (f"  {line}" for line in tell_effect(each.effect))
    if changes.decisions:
        yield "\nDecisions:"
        yield from decision_lines(changes.decisions)


@click.command()
@click.option(
    "--since",
    default="0",
    metavar="POSITION|TIME",
    help="Only attempts after this position or time.",
)
@at_option
@json_option
def spend(since: str, at: str | None, as_json: bool) -> None:
    """Show what was spent, by day, model and debate."""
    report(api.get_spend(open_home(), since=since, at=at), as_json, _spend)


def _spend(found: Spend) -> Iterator[str]:
    from ...domain.content.phrasing import counted, dollars

    for title, group in {"Day": found.days, "Model": found.models, "Debate": found.debates}.items():
        if group:
            rows = [(key, each.calls, dollars(each.cost_usd)) for key, each in group.items()]
            yield from (*columns((title, "Calls", "Cost"), rows), "")
    total = found.total
    yield f"In all: {counted(total.calls, 'call')}, {dollars(total.cost_usd)}. Days are in UTC."
    if total.reserved_usd:
        yield f"Of that, {dollars(total.reserved_usd)} is reserved for open attempts."
    if total.at_most_usd:
        yield f"Requests whose cost never came count as at most {dollars(total.at_most_usd)} of it."
    if total.calls_without_cost:
        yield f"Calls that were unmetered or never ran: {total.calls_without_cost:,}."
