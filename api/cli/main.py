"""The `onrecord` command."""

import errno
import gc
import io
import signal
import sys
from pathlib import Path
from typing import Any

import click

from ... import api
from ...domain.content.validation import Refused
from ..file_errors import explained
from .amending import correct, hide, note, redact, unhide
from .audit import checkpoint, key, prove, verify
from .cloning import clone, pull
from .community import account, queue, reports, topics
from .formats.registry import FORMAT_COMMANDS
from .home import alerts, backup, init, models, move, publish, rebuild, serve, worker
from .identities import same_model
from .methods import method
from .reading import diff, export, list_debates, log, spend, tolerances
from .releasing import release
from .running import batch, demo, resume, stop
from .slips import refuse_slips
from .spot_check import spot_check
from .tables import bundle, figures, table

# These would make files or ask for a password before anything else told them of a clone.
_NOT_IN_A_CLONE = ("account", "backup", "init", "move", "publish")


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = [*args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            refuse_slips(ctx, ctx.meta[__name__])
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            if error.option_name != "--home":
                raise
            raise click.UsageError("--home goes before the command's name.", ctx) from None
        except (Refused, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.EPIPE:
                raise  # click ends quietly when the reader, such as `head`, has gone
            from ...domain.content.phrasing import inert

            raise click.ClickException(inert(explained(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder with the settings and the log. Default: $ONRECORD_HOME, or ./record.",
)
@click.version_option(package_name="onrecord")
@click.pass_context
def onrecord(ctx: click.Context, home: Path | None) -> None:
    """Run debates between AI models, and keep them on the record.

    Exit codes: 0 done, 1 refused or a check failed, 2 wrong usage, 3 paused and resumable.
    `pull` has more.
    """
    ctx.obj = home
    if ctx.invoked_subcommand in _NOT_IN_A_CLONE and not {"-h", "--help"} & {*ctx.meta[__name__]}:
        api.Home(home).refuse_if_clone()


for _command in (
    account,
    alerts,
    backup,
    batch,
    bundle,
    checkpoint,
    clone,
    correct,
    demo,
    diff,
    export,
    figures,
    hide,
    init,
    key,
    list_debates,
    log,
    method,
    models,
    move,
    note,
    prove,
    publish,
    pull,
    queue,
    rebuild,
    redact,
    release,
    reports,
    resume,
    same_model,
    serve,
    spend,
    spot_check,
    stop,
    table,
    tolerances,
    topics,
    unhide,
    verify,
    worker,
    *(command for each in FORMAT_COMMANDS for command in each.commands),
):
    onrecord.add_command(_command)


def main() -> None:
    gc.set_threshold(20_000)  # at the usual 700, it walks the modules again and again as they load
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A closed terminal ends a run cleanly too, unless nohup has said to ignore it.
    hang_up = getattr(signal, "SIGHUP", signal.SIGTERM)
    heeded = [] if signal.getsignal(hang_up) is signal.SIG_IGN else [hang_up]
    for ending in (signal.SIGINT, signal.SIGTERM, *heeded):
        signal.signal(ending, signal.default_int_handler)
    onrecord()
