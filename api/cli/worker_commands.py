"""`worker`."""

from contextlib import suppress

import click

from ... import api
from .shared import open_home


@click.command()
@click.option("--once", is_flag=True, help="Do what is due now, and then stop.")
def worker(once: bool) -> None:
    """Run the queue and the schedules, and resume what was interrupted.

    It logs one JSON object a line on stderr. Ctrl-C or SIGTERM pauses its debates cleanly.
    """
    with stopping_quietly():
        if not api.work(open_home(), log_line, once=once) and once:
            raise click.exceptions.Exit(1)


def stopping_quietly() -> suppress:
    """A service manager may stop a service that is still starting, and that is no failure."""
    return suppress(KeyboardInterrupt)


def log_line(line: dict[str, object]) -> None:
    import json

    # In ASCII, so that no character of it can steer a terminal.
    click.echo(json.dumps(line), err=True)


COMMANDS = (worker,)
