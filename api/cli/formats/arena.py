"""The `arena` commands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .... import api
from ....projections.records.output import columns
from ..common import (
    Demo,
    FormatCommands,
    Spending,
    at_once_option,
    at_option,
    batch_option,
    json_option,
    keys_callback,
    open_home,
    report,
    say,
    spending_options,
    user_file,
)
from ..study_options import method_option, plan_options
from .arena_results import RESULT_COMMANDS, leaderboard_lines

if TYPE_CHECKING:
    from ....projections.formats.arena.experiments import Experiments
    from ....projections.ratings.margins import Margins, Range

_self_judging = click.option(
    "--self-judging",
    is_flag=True,
    help="Let a judge be the same model as a debater or another judge. No leaderboard counts it.",
)
_judges = click.option(
    "--judges",
    metavar="C,D,E",
    callback=keys_callback,
    help="Who judges, by roster key. Default: three are drawn.",
)
_length = partial(
    click.option,
    "--length",
    "length_percent",
    type=int,
    metavar="PERCENT",
    help="Speech length, as a percentage of the method's. Default: 100.",
)


@click.group(commands=RESULT_COMMANDS)
def arena() -> None:
    """Two models argue a resolution, and others judge."""


@arena.command()
@click.option("--topic", required=True, help="A resolution, or a key from `arena topics`.")
@click.option(
    "--affirmative", required=True, metavar="KEY", help="The model that argues for the resolution."
)
@click.option("--negative", required=True, metavar="KEY", help="The model that argues against it.")
@_judges
@_self_judging
@_length(default=100)
@method_option
@spending_options
def run(spending: Spending, **plan: Any) -> None:
    """Run one debate."""
    spending.run_one(api.estimate_arena, api.run_arena, **plan)


@arena.command()
@click.option(
    "--topic",
    "typed",
    multiple=True,
    help="A resolution, or a key from `arena topics`. Give it again for more.",
)
@click.option("--topics", "file", type=user_file, help="A list of resolutions, or a table.")
@click.option(
    "--models", metavar="A,B,C,D", callback=keys_callback, help="Who debates, by roster key."
)
@click.option(
    "--repeats", type=click.IntRange(min=1), metavar="N", help="Run each debate this many times."
)
@click.option(
    "--extend", metavar="BATCH", help="Add to this batch, and run only the debates that it lacks."
)
@click.option(
    "--pick", type=int, metavar="N", help="Run only the N debates that narrow the ranking most."
)
@_judges
@_self_judging
@_length()
@method_option
@click.option("--batch", metavar="NAME", help="A name for these debates.")
@plan_options
@at_once_option
@spending_options
def matrix(
    spending: Spending,
    typed: tuple[str, ...],
    file: Path | None,
    models: list[str] | None,
    at_once: int,
    **plan: Any,
) -> None:
    """Run a tournament: every pairing, on both sides."""
    if plan["extend"] is None and not (models is not None and (typed or file)):
        raise click.UsageError("Give --models with --topic or --topics, or --extend a batch.")
    margins: list[Margins] = []

    def estimate(home: api.Home, **given: Any) -> api.CostEstimate:
        found = api.estimate_matrix(home, **given)
        margins.extend(filter(None, [found.margins]))
        return found

    def sum_up(batch: str) -> list[str]:
        return ["", *leaderboard_lines(api.arena_leaderboard(spending.home, batch=batch))]

    run_matrix = partial(api.run_matrix, at_once=at_once)
    plan |= {"topics": [*typed, *filter(None, [file])], "models": models or ()}
    spending.run_several(estimate, run_matrix, sum_up=sum_up, **plan)
    if margins and not spending.as_json:
        say("", *_margins(margins[0]))


def _margins(found: Margins) -> Iterator[str]:
    def within(margin: Range) -> str:
        return " to ".join(dict.fromkeys(f"±{each:g}" for each in (margin.low, margin.high)))

    yield f"Likely 95% intervals, from {found.debates:,} debates and {found.ballots:,} ballots:"
    if found.rating:
        yield f"  A model's rating: {within(found.rating)} points."
    if found.side_bias:
        yield f"  The judges' bias toward a side: {within(found.side_bias)} logits."
    if found.mean:
        yield f"  A model's mean score or count: ±{found.mean:g} standard deviations."
    if found.unranked:
        yield f"  Too few debates for a rating's interval: {', '.join(found.unranked)}."
    if found.rating or found.side_bias:
        yield "A range runs from judges who vote independently to judges who always agree."
        yield "It assumes evenly matched models. Lopsided pairings give wider intervals."


@arena.command()
@click.argument("debate_id", metavar="[ID]", required=False)
@batch_option
@click.option(
    "--variant",
    type=click.Choice(["clipped", "debaters"], case_sensitive=False),
    help="Cut the speeches to equal length, or let the debaters judge. No total counts it.",
)
@_judges
@at_once_option
@spending_options
def rejudge(
    spending: Spending, debate_id: str | None, batch: str | None, at_once: int, **plan: Any
) -> None:
    """Have a finished debate, or a batch of them, judged again. Verdicts stand."""
    if (debate_id is None) == (batch is None):
        raise click.UsageError("Give a debate's id, or --batch.")
    if debate_id is not None:
        spending.run_one(api.estimate_rejudging, api.rejudge, debate_id=debate_id, **plan)
        return

    def sum_up(batch: str) -> list[str]:
        return ["", *_experiments(api.arena_experiments(spending.home, batch=batch))]

    spending.run_several(
        api.estimate_batch_rejudging,
        partial(api.rejudge_batch, at_once=at_once),
        sum_up=sum_up if plan["variant"] else None,
        batch=batch,
        **plan,
    )


@arena.command()
@batch_option
@at_option
@json_option
def experiments(as_json: bool, **filters: Any) -> None:
    """Compare the ballots of `rejudge --variant` with the ordinary ones."""
    report(api.arena_experiments(open_home(), **filters), as_json, _experiments)


def _experiments(found: Experiments) -> Iterator[str]:
    from ....projections.records.boards import as_of_sentence

    rows = [
        (
            each.variant,
            each.label,
            each.subject or "all",
            f"{estimate.value:.2f}",
            None if estimate.low is None else f"{estimate.low:.2f} to {estimate.high:.2f}",
            estimate.n,
        )
        for each in found.comparisons
        for estimate in [each.estimate]
    ]
    if rows:
        yield from columns(("Variant", "Measure", "Of", "Value", "95% interval", "Debates"), rows)
    else:
        yield "There is no such ballot yet. `arena rejudge --variant` asks for them."
    yield as_of_sentence(found.as_of)


@arena.command()
@json_option
def topics(as_json: bool) -> None:
    """List the resolutions that ship."""
    found = api.arena_topics()
    rows = [(each.key, each.category, each.resolution) for each in found.topics]
    report(found, as_json, lambda _: columns(("Key", "Category", "Resolution"), rows))


def _demo(home: api.Home, topic: str | None, **how: Any) -> api.Run:
    return api.run_arena_demo(home, topic, **how)


ARENA = FormatCommands(
    "arena",
    [arena],
    Demo(
        "A one-against-one debate, with short speeches.",
        "two of them against each other, and the third as judge",
        _demo,
    ),
)
