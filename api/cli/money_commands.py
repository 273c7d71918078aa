"""`spend`, and how a dry run is shown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ... import api
from .shared import at_option, columns, json_option, open_home, report

if TYPE_CHECKING:
    from collections.abc import Callable

    from ...projections.spend import Spend
    from ..operations.estimate import Estimate
    from ..runner.progress import Watch


@click.command()
@click.option("--since", default="0", metavar="POSITION|TIME", help="Only what was asked after.")
@at_option
@json_option
def spend(since: str, at: str | None, as_json: bool) -> None:
    """Show what was spent, by day, model and debate."""
    report(api.get_spend(open_home(), since=since, at=at), as_json, _spend)


def _spend(found: Spend) -> Iterator[str]:
    from ...projections.words import counted, dollars

    for title, group in {"Day": found.days, "Model": found.models, "Debate": found.debates}.items():
        if group:
            rows = [(key, each.calls, dollars(each.cost_usd)) for key, each in group.items()]
            yield from (*columns((title, "Calls", "Cost"), rows), "")
    total = found.total
    yield f"In all: {counted(total.calls, 'call')}, {dollars(total.cost_usd)}. Days are in UTC."
    if total.reserved_usd:
        yield f"Of that, {dollars(total.reserved_usd)} is reserved for asks that are still open."
    if total.calls_without_cost:
        yield f"Calls that were unmetered or never ran: {total.calls_without_cost:,}."


def dry_run(estimate: Callable[[Watch], Estimate], budget_usd: float | None, as_json: bool) -> None:
    from .live import LiveProgress

    with LiveProgress(several=False) as watch:
        found = estimate(watch)
    report(found, as_json, lambda _: _estimate(found, budget_usd))


def _estimate(found: Estimate, budget_usd: float | None) -> Iterator[str]:
    from ...projections.words import counted, dollars

    if found.models:
        rows = [(each.model, each.calls, dollars(each.estimated_cost_usd)) for each in found.models]
        yield from (*columns(("Model", "Calls", "Likely cost"), rows), "")
    calls, cost = counted(found.calls, "call"), dollars(found.estimated_cost_usd)
    yield f"Up to {calls}, for about {cost}. Debates: {found.debates:,}."
    yield "Retries and second questions cost more. Nothing was asked or logged."
    for name, left in {
        "budget": budget_usd,
        "rest of today's budget": found.daily_budget_left_usd,
    }.items():
        if left is not None and found.estimated_cost_usd > left:
            yield f"That is over the {name}, {dollars(left)}, so it may pause."


COMMANDS = (spend,)
