"""What commands share. It is loaded for `--help`, so heavy imports wait until a command runs."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar

import click

from ... import api
from ...projections.records.output import columns

if TYPE_CHECKING:
    from ..operations.running.estimating import CostEstimate, ModelEstimate
    from ..runner.progress import Watch
    from .runs import Describe


T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
by_option = click.option(
    "--by",
    default="operator",
    show_default=True,
    metavar="NAME",
    help="The name that the log gives for this act.",
)
at_option = click.option(
    "--at", metavar="POSITION|TIME", help="Show it as it was at this log position or time (UTC)."
)
at_once_option = click.option(
    "--at-once",
    type=click.IntRange(1, 500),
    default=50,
    help="How many debates to run at the same time. Default: 50.",
)
batch_option = click.option("--batch", metavar="NAME", help="The batch, by its name or id.")
untouched_option = click.option(
    "--untouched",
    is_flag=True,
    help="Count as if the operator had corrected, hidden and left out nothing.",
)
without_batch_option = click.option(
    "--without-batch",
    "without_batches",
    multiple=True,
    metavar="NAME",
    help="Leave this batch out. Give it again for more.",
)
embargo_option = click.option(
    "--embargo",
    metavar="TIME|release",
    help="Hold its words and result until that time (UTC), or until `release`.",
)
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print the result as CSV.")


class _Dollars(click.FloatRange):
    name = "number of dollars"  # as click's message for a mistyped one calls it


budget_option = click.option(
    "--budget",
    "budget_usd",
    type=_Dollars(min=0),
    metavar="USD",
    help="The most to spend. The run pauses before it would go over.",
)
dry_run_option = click.option(
    "--dry-run",
    "is_dry",
    is_flag=True,
    help="Show the calls and their likely cost, and ask no model.",
)
reason_option = click.option("--reason", required=True, help="Why, for the public record.")
user_file = click.Path(exists=True, dir_okay=False, path_type=Path)
PAUSED, NOT_DONE = 3, 1  # exit codes


def options(*several: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for option in reversed(several):
            function = option(function)
        return function

    return apply


def open_home() -> api.Home:
    context = click.get_current_context()
    home = context.with_resource(api.Home(context.find_root().obj))
    if context.info_name != "pull" and (warning := home.location.withdrawn_warning()):
        say(warning, err=True)  # `pull` says so afterwards, if it still holds
    return home


def command(words: str) -> str:
    """A command that the user can copy, in the same home."""
    home = click.get_current_context().find_root().obj
    return f"onrecord --home {shlex.quote(str(home))} {words}" if home else f"onrecord {words}"


def split_keys(typed: Iterable[str]) -> list[str]:
    return [key for each in typed for key in each.replace(",", " ").replace(";", " ").split()]


def keys_callback(_: click.Context, __: click.Parameter, typed: str | None) -> list[str] | None:
    return None if typed is None else split_keys([typed])


def say(*lines: str, err: bool = False) -> None:
    from ...domain.content.phrasing import inert

    if lines:
        click.echo(inert("\n".join(lines)), err=err)


def warn(progress: api.Progress) -> None:
    if isinstance(progress, api.Notice):
        say(progress.text, err=True)


def report(result: T, as_json: bool, lines: Callable[[T], Iterable[str]]) -> None:
    if as_json:
        print_json(result)
    else:
        say(*lines(result))


def print_json(result: object) -> None:
    from ...projections.records.output import to_json
    from .terminal import print_document

    print_document(to_json(result).decode(), is_json=True)


class Debates(TypedDict):
    debates: Sequence[object]


class Ran(TypedDict):
    id: object
    status: object


class Accounts(TypedDict):
    accounts: Sequence[object]


class CorrectionPlan(TypedDict):
    effect: object


class Serving(TypedDict):
    url: str


class Demo(NamedTuple):
    help: str  # of its flag
    hint: str  # after another format's demo
    run: Callable[..., Any]  # takes the home, a title or None, `by` and `watch`
    # For one that runs a batch, and so gives a list of runs: the lines that close it.
    sum_up: Callable[[api.Home, str], Iterable[str]] | None = None


class FormatCommands(NamedTuple):
    name: str
    commands: Sequence[click.Command]
    demo: Demo | None = None
    # The first format's are what a newcomer is told to try.
    first_run: str = ""
    totals: str = ""


class Spending(NamedTuple):
    """Its operations take the home, then what `plan` names, and `watch`."""

    home: api.Home
    budget_usd: float | None
    is_dry: bool
    by: str
    as_json: bool

    def run_one(
        self,
        estimate: Callable[..., CostEstimate],
        run: Callable[..., api.Run],
        describe: Describe | None = None,
        /,
        **plan: Any,
    ) -> None:
        from .runs import run_one

        if self.is_dry:
            self._estimate(estimate, plan)
        else:
            run_one(partial(self._run, run, plan), self.as_json, describe or self.result)

    def run_several(
        self,
        estimate: Callable[..., CostEstimate],
        run: Callable[..., list[api.Run]],
        /,
        *,
        sum_up: Callable[[str], Iterable[str]] | None = None,
        describe: Describe | None = None,
        **plan: Any,
    ) -> list[api.Run]:
        from .runs import run_several

        if self.is_dry:
            self._estimate(estimate, plan)
            return []
        return run_several(partial(self._run, run, plan), self.as_json, sum_up, describe)

    def result(self, run: api.Run) -> Iterator[str]:
        from .runs import result

        return result(self.home, run)

    def _estimate(self, estimate: Callable[..., CostEstimate], plan: dict[str, Any]) -> None:
        from ...domain.content.validation import checked_name

        checked_name(self.by)
        dry_run(
            lambda watch: estimate(self.home, **plan, watch=watch), self.budget_usd, self.as_json
        )

    def _run(self, run: Callable[..., Any], plan: dict[str, Any], watch: Watch) -> Any:
        return run(self.home, **plan, budget_usd=self.budget_usd, by=self.by, watch=watch)


def spending_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as its first argument, a `Spending`."""

    @options(budget_option, dry_run_option, by_option, json_option)
    @wraps(command)
    def spend(budget_usd: float | None, is_dry: bool, by: str, as_json: bool, **own: Any) -> None:
        command(Spending(open_home(), budget_usd, is_dry, by, as_json), **own)

    return spend


def dry_run(
    estimate: Callable[[Watch], CostEstimate], budget_usd: float | None, as_json: bool
) -> None:
    from ..runner.budget import checked_budget
    from .runs import LiveProgress

    checked_budget(budget_usd)
    with LiveProgress(several=False) as watch:
        found = estimate(watch)
    report(found, as_json, lambda _: _estimate(found, budget_usd))


def _estimate(found: CostEstimate, budget_usd: float | None) -> Iterator[str]:
    from ...domain.content.phrasing import counted, dollars

    def likely(of: CostEstimate | ModelEstimate) -> str:
        return " to ".join(dict.fromkeys(map(dollars, (of.low_cost_usd, of.high_cost_usd))))

    if not found.calls and not found.debates:
        yield "Nothing is due, so no model would be asked."
        return
    if found.models:
        rows = [(m.model, m.calls, likely(m), dollars(m.ceiling_usd)) for m in found.models]
        yield from (*columns(("Model", "Calls", "Likely cost", "Ceiling"), rows), "")
    calls = counted(found.calls, "call")
    yield f"Up to {calls}, likely for {likely(found)}. Debates: {found.debates:,}."
    if found.ceiling_usd:
        known = found.calls_with_history
        yield (
            f"That range uses this home's earlier answers for {known:,} of the calls."
            if known
            else "That range assumes typical answer lengths: these models have no history here."
        )
        ceiling = dollars(found.ceiling_usd)
        yield f"The ceiling, if every call reached its token limit, is {ceiling}."
    yield "Retries and second requests cost more. Nothing was asked or logged."
    limits = {
        "budget": budget_usd,
        "rest of its earlier budget": found.logged_budget_left_usd if budget_usd is None else None,
        "rest of today's budget": found.daily_budget_left_usd,
    }
    # The last call needs its whole reservation.
    needed = min(found.ceiling_usd, found.high_cost_usd + found.largest_call_usd)
    for name, left in limits.items():
        if left is not None and left < needed:
            largest = f"One call alone must reserve {dollars(found.largest_call_usd)}"
            yield (
                f"{largest}, which is over the {name}, {dollars(left)}. Expect it to pause."
                if left < found.largest_call_usd
                else f"That may be over the {name}, {dollars(left)}, where it would pause. "
                f"{largest}, so allow {dollars(needed)}."
            )
