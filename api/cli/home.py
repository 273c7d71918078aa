"""`init`, `models`, `rebuild`, `backup`, `move`, `publish`, `serve` and `worker`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_network
from typing import TYPE_CHECKING

import click

from ... import api
from ...projections.records.output import columns
from .common import (
    NOT_DONE,
    Debates,
    Ran,
    Serving,
    at_option,
    budget_option,
    command,
    dry_run,
    dry_run_option,
    json_option,
    open_home,
    print_json,
    report,
    split_keys,
)
from .formats.registry import FIRST_FORMAT

if TYPE_CHECKING:
    from ..operations.running.roster import Roster
    from ..operations.upkeep import Initialised


@click.command()
@click.option(
    "--direct", is_flag=True, help="Reach the first four models through their makers' own APIs."
)
@json_option
def init(direct: bool, as_json: bool) -> None:
    """Write onrecord.toml with the default roster, and make the signing key."""
    report(api.init(open_home(), direct=direct), as_json, lambda made: _initialised(made, direct))


def _initialised(made: Initialised, direct: bool) -> Iterator[str]:
    if not made.wrote_settings:
        yield f"{made.settings_file} exists already, and was left as it is."
        return
    yield f"Wrote {made.settings_file}. Next:"
    if direct:
        yield "  Export the keys that it names."
    else:
        yield "  export OPENROUTER_API_KEY=your-key"
    yield "  " + command("models --check")
    yield "  " + command(FIRST_FORMAT.first_run)


@click.command()
@click.option(
    "--check", is_flag=True, help="Ask each model one tiny question, and say what to fix."
)
@click.option("--models", "only", metavar="A,B,C", help="Check only these models.")
@budget_option
@dry_run_option
@at_option
@json_option
def models(
    check: bool,
    only: str | None,
    budget_usd: float | None,
    is_dry: bool,
    at: str | None,
    as_json: bool,
) -> None:
    """Show the roster, or check that each route works."""
    if (check and at) or ((only or is_dry) and not check):
        raise click.UsageError("--models and --dry-run go with --check, and --at without it.")
    if not check:
        report(api.list_models(open_home(), at=at), as_json, _roster)
        return
    home, keys = open_home(), split_keys([only or ""])
    if is_dry:
        dry_run(lambda _: api.estimate_checks(home, keys), budget_usd, as_json)
        return
    checks = api.check_models(home, keys, budget_usd=budget_usd)
    rows = [(each.model, "ok" if each.ok else "FIX", each.message) for each in checks.models]
    report(checks, as_json, lambda _: columns(("", "", ""), rows)[1:])
    if not checks.ok:
        raise click.exceptions.Exit(NOT_DONE)


def _roster(roster: Roster) -> Iterator[str]:
    yield from columns(
        ("Key", "Name", "Lab", "Route", "Model", "Host"),
        [(m.model, m.name, m.lab, m.route, m.model_id, m.host) for m in roster.models],
    )
    for problem in dict.fromkeys(each.problem for each in roster.models if each.problem):
        keys = ", ".join(each.model for each in roster.models if each.problem == problem)
        yield f"\nCannot ask {keys}:\n  {problem}"


@click.command()
@json_option
def rebuild(as_json: bool) -> None:
    """Build the read models again from the log."""
    report(
        api.rebuild(open_home()),
        as_json,
        lambda done: [f"Rebuilt from the log. Events: {done.events:,}. Debates: {done.debates:,}."],
    )


@click.command()
@click.argument("folder", metavar="DIR")
@json_option
def backup(folder: str, as_json: bool) -> None:
    """Copy the log, the accounts and the settings into a new folder."""
    report(
        api.backup(open_home(), folder),
        as_json,
        lambda made: [
            f"Copied {made.size:,} events to {made.folder}.",
            "It has no signing key. Keep a copy of signing.key somewhere else.",
            "It holds withheld text, and keeps what you erase later. Keep it private.",
        ],
    )


@click.command()
@json_option
def move(as_json: bool) -> None:
    """Move the log from SQLite to the PostgreSQL database in ONRECORD_DATABASE_URL."""
    report(
        api.move_to_postgres(open_home()),
        as_json,
        lambda moved: [
            f"Moved {moved.size:,} events, with the same tree. Keep ONRECORD_DATABASE_URL set.",
            f"The copy was checked, and {moved.old_file} was removed.",
        ],
    )


@click.command()
@click.argument("folder", metavar="DIR")
@json_option
def publish(folder: str, as_json: bool) -> None:
    """Write the whole site, with its signed log, into a folder for any static host."""
    report(
        api.publish(open_home(), folder),
        as_json,
        lambda done: [
            f"Published to {done.folder}. Events: {done.size:,}. Debates: {done.debates:,}. "
            f"Files: {done.files:,}, of which {done.written:,} changed."
            + f" Removed: {done.removed:,}."
            * bool(done.removed),
            *(
                f"The sound of {each} is missing. Make it again: "
                + command(f"{each.partition('-')[0]} audio {each}")
                for each in done.lacking_audio
            ),
            *done.warnings,
            f"Open {done.front_page}",
            "Anyone can audit it with:",
            f"  onrecord verify --site {shlex.quote(done.folder)} --key {shlex.quote(done.key)}",
        ],
    )


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=8000,
    help="The port. Default: 8000. 0 is any free one.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--worker", "works", is_flag=True, help="Run the worker in the same process.")
@click.option(
    "--trusted-proxy",
    "proxies",
    type=ip_network,
    multiple=True,
    metavar="ADDRESS",
    help="Believe X-Forwarded-For from this address or network too.",
)
@json_option
def serve(port: int, host: str, works: bool, proxies: tuple[object, ...], as_json: bool) -> None:
    """Run the live site, with live updates, views of the past and the JSON API."""

    def announce(url: str) -> None:
        report(Serving(url=url), as_json, lambda _: [f"Serving at {url}", "Press Ctrl+C to stop."])

    with stopping_quietly():
        from ..web.app import serve
        from ..worker.journal import Journal

        journal = Journal(log_line) if works else None
        serve(open_home(), host, port, announce, journal, [str(each) for each in proxies])


@click.command()
@click.option("--test", is_flag=True, help="Send a trial message instead.")
@json_option
def alerts(test: bool, as_json: bool) -> None:
    """Send the alerts that have not been sent, to the channels in ONRECORD_ALERTS.

    `serve` and `worker` do this by themselves.
    """
    from ...domain.content.phrasing import counted, listed
    from ..worker.alerts import refuse_if_failed, send_alerts

    sent = send_alerts(open_home(), test=test)
    line = f"Sent {counted(sent.messages, 'message')}. Channels: {listed(sent.channels)}."
    report(sent, as_json, lambda _: [line])
    refuse_if_failed(sent)


@click.command()
@click.option("--once", is_flag=True, help="Do what is due now, and then stop.")
@budget_option
@dry_run_option
@json_option
def worker(once: bool, budget_usd: float | None, is_dry: bool, as_json: bool) -> None:
    """Run the queue and the schedules, and resume what was interrupted.

    It logs one JSON object a line on stderr. Ctrl-C or SIGTERM pauses its debates cleanly.
    --budget goes with --once.
    """
    if is_dry:
        from ..worker.worker import check_budget

        check_budget(budget_usd, once=once)
        dry_run(lambda watch: api.estimate_work(open_home(), watch=watch), budget_usd, as_json)
        return
    ran: dict[object, object] = {}

    def write(line: dict[str, object]) -> None:
        log_line(line)
        if as_json and line["event"] == "debate.ran":
            ran[line["id"]] = line["status"]

    with stopping_quietly():
        went_well = api.work(open_home(), once=once, budget_usd=budget_usd, watch=write)
        if as_json:
            print_json(Debates(debates=[Ran(id=each, status=ran[each]) for each in ran]))
        if once and not went_well:
            raise click.exceptions.Exit(1)


def stopping_quietly() -> suppress:
    """A service manager may stop a service that is still starting, and that is no failure."""
    return suppress(KeyboardInterrupt)


def log_line(line: dict[str, object]) -> None:
    import json

    # In ASCII, so that no character of it can steer a terminal.
    click.echo(json.dumps(line), err=True)
