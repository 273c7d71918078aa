"""`demo`, `resume` and `stop`."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click

from ... import api
from .printed import Debates
from .shared import (
    at_once_option,
    batch_option,
    by_option,
    columns,
    command,
    json_option,
    open_home,
    report,
    split_keys,
)
from .spending import Spending, spending_options


@click.command()
@click.option("--arena", is_flag=True, help="A one-against-one debate, with short speeches.")
@click.option("--panel", is_flag=True, help="An episode of the talk show, with one as host.")
@click.option("--title", "--topic", "--question", help="Your own, in place of the sample.")
@click.option("--summary", default="")
@click.option("--details", default="")
@by_option
@json_option
def demo(
    arena: bool, panel: bool, title: str | None, summary: str, details: str, by: str, as_json: bool
) -> None:
    """Debate with three small local models. No key, no cost."""
    from .results import result
    from .runs import run_one

    if arena and panel:
        raise click.UsageError("Give --arena or --panel, not both.")
    if (arena or panel or title is None) and (summary or details):
        raise click.UsageError("--summary and --details need a --title, and no --arena or --panel.")
    home = open_home()
    issue = api.DEMO_ISSUE if title is None else api.Issue(title, summary, details)
    pages: list[Path] = []

    def debate_and_publish(watch: Callable[[api.Progress], None]) -> api.Run:
        run = (
            api.run_arena_demo(home, title, by=by, watch=watch)
            if arena
            else api.run_panel_demo(home, title, by=by, watch=watch)
            if panel
            else api.run_demo(home, issue, by=by, watch=watch)
        )
        try:
            site = Path(api.publish(home, home.path / "site").folder)
            pages.append(site.resolve() / "debates" / run.id / "index.html")
        except api.Refused as error:  # the debate is still worth showing
            watch(api.Notice(f"It was not published. {error}"))
        return run

    run_one(
        debate_and_publish,
        as_json,
        lambda run: [*result(home, run, transcript=True), *_what_next(run, pages)],
    )


def _what_next(run: api.Run, pages: list[Path]) -> Iterator[str]:
    yield "\nSmall models argue badly. One OpenRouter key seats the default roster of large ones:"
    yield f"  {command('init')}"
    yield "  export OPENROUTER_API_KEY=your-key"
    yield "  " + command('solutions run --title "Your issue"')
    suggestions = [
        (command('demo --title "Your issue"'), "the small models on your own issue"),
        (command("demo --arena"), "two of them against each other, and the third as judge"),
        (command("demo --panel"), "a talk show, with Granite as the host"),
        (command(f"export --debate-id {run.id} --json"), "every prompt and raw answer"),
        (command("serve"), "the live site, where the Verify button works"),
        (command("solutions scoreboard"), "totals over all debates"),
        (command("verify"), "audit the log, and replay the debate"),
    ]
    yield "\nAlso try:"
    yield from (f"  {line}" for line in columns(("", ""), suggestions)[1:])
    if shutil.which("onrecord") is None and sys.prefix != sys.base_prefix:
        yield f"\nTo put onrecord on your PATH: . {os.path.relpath(sys.prefix)}/bin/activate"
    yield from (f"\nThe debate is published. Open {page.as_uri()}" for page in pages)


@click.command()
@click.argument("debate_id", metavar="[ID]", required=False)
@click.option(
    "--without", multiple=True, metavar="MODEL", help="Go on without a model that cannot be asked."
)
@batch_option
@at_once_option
@spending_options
def resume(
    spending: Spending,
    debate_id: str | None,
    batch: str | None,
    without: tuple[str, ...],
    at_once: int,
) -> None:
    """Continue one debate, or all that have a step due."""
    if debate_id and batch:
        raise click.UsageError("Give an ID or --batch, not both.")
    excused = split_keys(without)
    if debate_id is None:
        resume_all = partial(api.resume_all, at_once=at_once)
        spending.run_several(api.estimate_resume, resume_all, batch=batch, without=excused)
    else:
        spending.run_one(api.estimate_resume, api.resume, debate_id=debate_id, without=excused)


@click.command()
@click.argument("debate_id", metavar="[ID]", required=False)
@batch_option
@click.option("--reason", help="Why, for the public record.")
@by_option
@json_option
def stop(
    debate_id: str | None, batch: str | None, reason: str | None, by: str, as_json: bool
) -> None:
    """End a debate, or the rest of a batch, for good. It stays on the record."""
    if batch is not None and debate_id is None:
        runs = api.stop_batch(open_home(), batch, reason=reason, by=by)
        report(Debates(debates=runs), as_json, lambda _: [f"Debates stopped: {len(runs)}."])
    elif batch is None and debate_id is not None:
        run = api.stop(open_home(), debate_id, reason=reason, by=by)
        report(run, as_json, lambda run: [f"{run.id} is {run.status}."])
    else:
        raise click.UsageError("Give either an ID or --batch.")


COMMANDS = (demo, resume, stop)
