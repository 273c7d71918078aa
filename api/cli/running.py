"""`demo`, `resume`, `stop` and `batch`."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ... import api
from ...projections.records.output import columns
from .common import (
    Debates,
    Spending,
    at_once_option,
    at_option,
    batch_option,
    by_option,
    command,
    json_option,
    open_home,
    options,
    reason_option,
    report,
    say,
    spending_options,
    split_keys,
)
from .formats.registry import FIRST_FORMAT, FORMAT_COMMANDS

if TYPE_CHECKING:
    from ..operations.amending.correcting import BatchList


_DEMOS = {each.name: each.demo for each in FORMAT_COMMANDS if each.demo}
_FLAGGED = {name: each for name, each in _DEMOS.items() if name != FIRST_FORMAT.name}


@click.command()
@options(*(click.option(f"--{name}", is_flag=True, help=d.help) for name, d in _FLAGGED.items()))
@click.option("--title", "--topic", "--question", help="What to debate, in place of the sample.")
@click.option("--summary", default="", help="The issue in brief.")
@click.option("--details", default="", help="The issue in full.")
@by_option
@json_option
def demo(
    title: str | None, summary: str, details: str, by: str, as_json: bool, **flags: bool
) -> None:
    """Debate with three small local models. No key, no cost."""
    from .runs import result, run_one, run_several

    chosen, any_flag = [name for name in flags if flags[name]], [f"--{name}" for name in _FLAGGED]
    if chosen[1:]:
        raise click.UsageError(f"Give --{chosen[0]} or --{chosen[1]}, not both.")
    if (chosen or title is None) and (summary or details):
        raise click.UsageError(
            f"--summary and --details need a --title, and no {' or '.join(any_flag)}."
        )
    home, pages = open_home(), list[Path]()
    issue = {} if chosen else {"summary": summary, "details": details}

    _, _, start, sum_up = _DEMOS[chosen[0] if chosen else FIRST_FORMAT.name]

    def debate_and_publish(watch: Callable[[api.Progress], None]) -> Any:
        ran = start(home, title, **issue, by=by, watch=watch)
        first: api.Run = ran[0] if sum_up else ran
        try:
            site = Path(api.publish(home, home.path / "site").folder)
            pages.append(site.resolve() / "debates" / first.id / "index.html")
        except api.Refused as error:  # the debate is still worth showing
            watch(api.Notice(f"It was not published. {error}"))
        return ran

    told = partial(result, home, transcript=True)
    if sum_up is None:
        run_one(debate_and_publish, as_json, lambda run: [*told(run), *_what_next(run, pages)])
        return
    runs = run_several(debate_and_publish, as_json, partial(sum_up, home), told)
    if not as_json:
        say(*_what_next(runs[0], pages))


def _what_next(run: api.Run, pages: list[Path]) -> Iterator[str]:
    yield "\nSmall models argue badly. One OpenRouter key seats the default roster of large ones:"
    yield f"  {command('init')}"
    yield "  export OPENROUTER_API_KEY=your-key"
    yield "  " + command(FIRST_FORMAT.first_run)
    suggestions = [
        (command('demo --title "Your issue"'), "the small models on your own issue"),
        *((command(f"demo --{name}"), each.hint) for name, each in _FLAGGED.items()),
        (command(f"export --debate-id {run.id} --json"), "every prompt and raw answer"),
        (command("serve"), "the live site, where the Verify button works"),
        (command(FIRST_FORMAT.totals), "totals over all debates"),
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
@click.option("--reason", help="Why a model's route has changed, for the public record.")
@batch_option
@at_once_option
@spending_options
def resume(
    spending: Spending,
    debate_id: str | None,
    batch: str | None,
    without: tuple[str, ...],
    at_once: int,
    reason: str | None,
) -> None:
    """Continue one debate, or all that have a step due."""
    if debate_id and batch:
        raise click.UsageError("Give an ID or --batch, not both.")
    excused = split_keys(without)
    if debate_id is None:
        resume_all = partial(api.resume_all, at_once=at_once, reason=reason)
        spending.run_several(api.estimate_resume, resume_all, batch=batch, without=excused)
    else:
        resume_one = partial(api.resume, reason=reason)
        spending.run_one(api.estimate_resume, resume_one, debate_id=debate_id, without=excused)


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


@click.group()
def batch() -> None:
    """Debates that were planned together. Other commands take --batch."""


@batch.command("list")
@at_option
@json_option
def list_batches(at: str | None, as_json: bool) -> None:
    """List every batch."""
    report(api.list_batches(open_home(), at=at), as_json, _listing)


def _listing(found: BatchList) -> list[str]:
    rows = [(b.id, len(b.debates), "yes" if b.counted else "no", b.name) for b in found.batches]
    return (
        columns(("Id", "Debates", "In the totals", "Name"), rows) if rows else ["No batches yet."]
    )


@batch.command("leave-out")
@click.argument("name")
@reason_option
@by_option
@json_option
def leave_out(name: str, reason: str, by: str, as_json: bool) -> None:
    """Leave a batch out of the running totals."""
    done = api.count_batch(open_home(), name, reason, counted=False, by=by)
    report(done, as_json, lambda _: done.sentences())


@batch.command()
@click.argument("name")
@reason_option
@by_option
@json_option
def count(name: str, reason: str, by: str, as_json: bool) -> None:
    """Count a batch in the running totals again."""
    done = api.count_batch(open_home(), name, reason, counted=True, by=by)
    report(done, as_json, lambda _: done.sentences())
