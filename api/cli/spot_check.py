"""`spot-check`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ... import api
from ...projections.records.output import columns
from .common import (
    NOT_DONE,
    PAUSED,
    dry_run_option,
    json_option,
    keys_callback,
    open_home,
    report,
    user_file,
    warn,
)

if TYPE_CHECKING:
    from ...projections.ratings.repeats import Agreement
    from ..operations.auditing.spot_check import SpotCheck

_MOST_NAMED = 10


@click.command("spot-check")
@click.option(
    "--sample",
    type=click.IntRange(1, 10_000),
    default=30,
    help="How many votes to check. Default: 30.",
)
@click.option(
    "--budget",
    "budget_usd",
    type=click.FloatRange(min=0),
    default=1.0,
    metavar="USD",
    help="The most to spend. Default: 1.",
)
@click.option("--judges", callback=keys_callback, metavar="A,B", help="Only these judges' votes.")
@click.option("--debate-id", metavar="ID", help="Only this debate's votes.")
@click.option(
    "--since", default="0", metavar="POSITION|TIME", help="Only votes after this position or time."
)
@click.option("--seed", type=int, help="Draw the same sample again.")
@click.option("--roster", type=user_file, help="An onrecord.toml of your own, with routes to use.")
@dry_run_option
@json_option
def spot_check(
    sample: int,
    budget_usd: float,
    judges: list[str] | None,
    debate_id: str | None,
    since: str,
    seed: int | None,
    roster: Path | None,
    is_dry: bool,
    as_json: bool,
) -> None:
    """Ask the judges of a random sample of votes again, with your own key.

    It exits with 1 if the record is flagged, and with 3 if it could not ask the whole sample.
    """
    found = api.spot_check(
        open_home(),
        sample=sample,
        budget_usd=budget_usd,
        dry_run=is_dry,
        judges=judges or (),
        debate_id=debate_id,
        since=since,
        seed=seed,
        roster=roster,
        watch=warn,
    )
    report(found, as_json, _lines)
    if found.result == "flagged":
        raise click.exceptions.Exit(NOT_DONE)
    if not is_dry and (found.stopped_by_budget or not found.agreement.votes):
        raise click.exceptions.Exit(PAUSED)


def _lines(found: SpotCheck) -> Iterator[str]:
    from ...domain.content.phrasing import counted, dollars

    for each in found.passed_over:
        yield f"Passed over {counted(each.votes, 'vote')} of {each.judge}. {each.why}"
    drawn = f"{counted(found.sampled, 'vote')}, drawn with --seed {found.seed}"
    calls, cost = counted(found.calls, "call"), dollars(found.cost_usd)
    budget, largest = dollars(found.budget_usd), dollars(found.largest_call_usd)
    if found.result == "dry_run":
        yield f"{drawn}: {calls}, likely for {cost}, and at most {dollars(found.ceiling_usd)}."
        if min(found.ceiling_usd, found.cost_usd + found.largest_call_usd) > found.budget_usd:
            yield f"That may be over the budget, {budget}. One call alone must reserve {largest}."
        yield "Nothing was asked."
        return
    yield from _comparison(found)
    yield f"{drawn}: {calls}, for {cost}."
    if found.stopped_by_budget:
        yield f"It stopped at the --budget of {budget}. One call must reserve up to {largest}."
    yield {
        "flagged": "FLAGGED: the judges agree with themselves more than with the record. Chance "
        f"flags an honest record at most {found.false_alarm_rate:.0%} of the time. "
        "A model that has changed since can do so too.",
        "not_flagged": "Not flagged: the record is no further from the judges than chance allows.",
        "too_few": "Too few votes were compared to tell anything.",
    }[found.result]


def _comparison(found: SpotCheck) -> Iterator[str]:
    from collections import Counter

    from ...domain.content.phrasing import counted, one_line

    if found.judges:
        header = "Judge", "Votes", "Agrees with the record", "With itself", "p", "Flagged"
        rows = [*found.judges.items(), ("All judges", found.agreement)]
        yield from (*columns(header, [_row(*each) for each in rows]), "")
    odd = [v for v in found.votes if not v.problem and v.recorded != v.again[0] == v.again[1]]
    for each in odd[:_MOST_NAMED]:
        receipt = f" Its provider's id is {one_line(each.response_id)}." if each.response_id else ""
        yield (
            f"{each.debate_id}, position {each.position}: {each.judge} is recorded as choosing "
            f"{each.recorded}, and now chose {each.again[0]} twice.{receipt}"
        )
    if odd[_MOST_NAMED:]:
        yield f"And {len(odd) - _MOST_NAMED:,} more, which --json lists."
    for problem, count in Counter(v.problem for v in found.votes if v.problem).items():
        yield f"Left out {counted(count, 'vote')}, as {problem}."


def _row(judge: str, of: Agreement) -> tuple[object, ...]:
    shares = (f"{each or 0:.0%}" for each in (of.with_record, of.with_itself))
    return judge, of.votes, *shares, f"{of.p_value:.2g}", "yes" if of.flagged else "no"
