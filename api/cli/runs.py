"""Runs debates with live progress, prints how they ended, and sets the exit code."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Self

import click
from rich.console import Console
from rich.status import Status as StatusLine
from rich.text import Text

from ...adapters.providers.base import Preparing
from ...domain.content.phrasing import dollars, inert, listed, one_line, readable_time
from ...domain.events.attempts import Answered, Asked, Cause
from ...domain.events.base import Status, tag_of
from ...domain.events.debate import Paused, PauseReason
from ...domain.log_format import codec
from ...projections.formats.registry import VIEWS
from ...projections.records.output import columns
from ..home import Home
from ..operations.reading.export import get_record
from ..runner.progress import Happened, Overall, Planned, Progress, Run, Watch
from ..runner.runner import Interrupted
from .common import NOT_DONE, PAUSED, Debates, command, print_json, say

_REMEDIES: dict[str, str] = {
    PauseReason.RUN_BUDGET: "A new --budget replaces the old one, and counts from zero.",
    PauseReason.DAILY_BUDGET: "Raise daily_budget_usd in onrecord.toml, or wait for midnight UTC.",
    PauseReason.UNWITNESSED: "Nothing is asked until they do.",
    PauseReason.FORK: (
        "Use the copy that the witnesses last saw. This one can go on only after "
        "`key --replace`, once they accept its new key."
    ),
}
Describe = Callable[[Run], Iterable[str]]
Reasons = Mapping[tuple[str, Cause], str]  # the provider's latest, by model and cause
_STEPS_OF_A_DOWNLOAD = 4
_MOST_TOLD_IN_FULL = 3  # debates; past that, only trouble gets a line


def run_one(work: Callable[[Watch], Run], as_json: bool, describe: Describe) -> None:
    _run(lambda watch: [work(watch)], as_json, describe, several=False)


def run_several(
    work: Callable[[Watch], list[Run]],
    as_json: bool,
    sum_up: Callable[[str], Iterable[str]] | None = None,
    describe: Describe | None = None,
) -> list[Run]:
    """`sum_up` gives the lines that close each batch."""
    return _run(
        work, as_json, describe or (lambda run: [status_line(run)]), several=True, sum_up=sum_up
    )


def _run(
    work: Callable[[Watch], list[Run]],
    as_json: bool,
    describe: Describe,
    *,
    several: bool,
    sum_up: Callable[[str], Iterable[str]] | None = None,
) -> list[Run]:
    watch = LiveProgress(several=several, explains_pauses=False)  # `conclude` does
    try:
        with watch:
            runs = work(watch)
    except Interrupted as interrupted:
        if not (runs := interrupted.runs):
            raise
    conclude(runs, as_json, describe, several=several, sum_up=sum_up, reasons=watch.reasons)
    return runs


def conclude(
    runs: list[Run],
    as_json: bool,
    describe: Describe,
    *,
    several: bool,
    sum_up: Callable[[str], Iterable[str]] | None = None,
    reasons: Reasons | None = None,
) -> None:
    if as_json:
        print_json(Debates(debates=runs) if several else runs[0])
    elif not runs:
        say("No debate has a step due.")
    else:
        say(*(line for run in runs for line in describe(run)))
        for batch in dict.fromkeys(run.batch for run in runs if run.batch and several):
            say(*(sum_up(batch) if sum_up else ()))
            say(f"Its totals and records: {command(f'export --batch {batch}')}")
    say(*_advice(runs, reasons or {}), err=True)
    statuses = {run.status for run in runs if not (run.embargo and run.status is Status.HELD)}
    if statuses & {Status.RUNNING, Status.WAITING} or any(run.pause for run in runs):
        raise click.exceptions.Exit(PAUSED)
    # Among several, a debate that a model failed is a result like any other.
    if Status.STOPPED in statuses or (statuses & {Status.FAILED, Status.HELD} and not several):
        raise click.exceptions.Exit(NOT_DONE)


def _advice(runs: list[Run], reasons: Reasons) -> Iterator[str]:
    yield from embargo_advice(runs)
    for run in (run for run in runs if run.status is Status.HELD and not run.embargo):
        yield f"See what the screen matched: {command(f'export --debate-id {run.id} --private')}"
        yield f"Redact what you must, then: {command(f'release {run.id} --reason WHY')}"
    paused = [run for run in runs if run.pause or run.status is Status.WAITING]
    if not paused:
        return
    blocked = {each.model: each for run in paused if run.pause for each in run.pause.blocked}
    by_cause: dict[str, list[str]] = {}
    for each in blocked.values():
        by_cause.setdefault(f"{each.explanation}. To fix it, {each.remedy}.", []).append(each.model)
    for cause, models in by_cause.items():
        yield f"Could not ask {', '.join(models)}: {cause}"
        for model in models:
            if reason := reasons.get((model, blocked[model].cause)):
                yield f"  The provider of {model} said: {reason}"
    resume = command(f"resume {paused[0].id}" if len(paused) == 1 else "resume")
    pauses = {run.pause.reason: run.pause for run in paused if run.pause}
    for reason, pause in pauses.items():
        if not pause.blocked:
            yield f"Paused, as {pause.explanation}. {_REMEDIES.get(reason, '')}".rstrip()
    rests = [run.rest_usd for run in paused if run.rest_usd]
    if len(rests) > 1:
        yield f"The rest of those {len(rests)} debates may cost {dollars(sum(rests))} at the most."
    enough = f"{math.ceil(sum(rests) * 100) / 100:.2f}" if rests else "USD"
    yield f"Go on with: {resume}{f' --budget {enough}' * (PauseReason.RUN_BUDGET in pauses)}"
    if blocked:
        yield f"Or go on without: {resume} --without {','.join(blocked)}"
        yield f"The provider's own words: {command(f'export --debate-id {paused[0].id} --private')}"


def embargo_advice(runs: list[Run]) -> Iterator[str]:
    ends = {
        f"--batch {run.batch}" if run.batch else run.id: run.embargo.until
        for run in runs
        if run.embargo
    }
    for what, until in list(ends.items())[:_MOST_TOLD_IN_FULL]:
        end = readable_time(until) if until else "you release it"
        yield f"Under embargo until {end}. To read it: {command(f'export {what} --private')}"
        yield f"To end the embargo now: {command(f'release {what} --reason WHY')}"


def result(home: Home, run: Run, *, transcript: bool = False) -> Iterator[str]:
    if run.embargo:
        yield from ("", status_line(run))
        return
    record = get_record(home, run.id)
    yield ""
    yield from VIEWS[record.format].terminal(record, transcript, command)
    for each in record.unanswered:
        which = "second answer" if each.second_question else "answer"
        yield f"No {which} from {record.name(each.model)} ({each.step}): {each.explanation}."
    yield status_line(run)
    yield f"Read it all: {command(f'export --debate-id {run.id}')}"


def status_line(run: Run) -> str:
    return f"{run.id} is {run.status}. Cost: {dollars(run.cost_usd)}."


class LiveProgress:
    def __init__(self, *, several: bool, explains_pauses: bool = True) -> None:
        # With these on, rich would drop "[sic]" from a model's words and crash on "[/b]".
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._status = StatusLine("", console=self._console)
        self.reasons: dict[tuple[str, Cause], str] = {}
        self._several = several
        self._explains_pauses = explains_pauses
        self._overall = Overall(0, 1)
        self._costs: dict[str, float] = {}
        self._cost = 0.0
        self._grid: Grid | None = None
        self._waiting: dict[str, tuple[str, ...]] = {}
        self._last_step: tuple[str, int] | None = None

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._status.stop()
        for line in self._grid.lines() if self._grid else ():
            self._print(line)

    def __call__(self, progress: Progress) -> None:
        if isinstance(progress, Happened):
            self._happened(progress)
        elif isinstance(progress, Overall):
            self._overall = progress
            if progress.over and progress.total > 1:
                self._print(f"{self._so_far()}{dollars(self._cost)} so far.")
        elif isinstance(progress, Planned):
            self._grid = Grid(progress.cells)
        elif isinstance(progress, Preparing):
            self._preparing(progress)
        else:
            self._print(inert(progress.text))

    def _happened(self, happened: Happened) -> None:
        debate_id, said = happened.debate_id, ""
        if reason := happened.provider_reason:
            self.reasons[reason.model, reason.cause] = reason.text
            said = f"\n  The provider said: {reason.text}"
        # A resumed debate's first event brings what earlier runs spent.
        spent = happened.cost_usd - self._costs.get(debate_id, happened.cost_usd)
        self._costs[debate_id], self._cost = happened.cost_usd, self._cost + spent
        self._waiting[debate_id] = happened.waiting_for
        if not happened.waiting_for:
            del self._waiting[debate_id]
        waiting = sorted({model for models in self._waiting.values() for model in models})
        cost = f"{dollars(self._cost)} so far."
        asking = f"Asking {listed(waiting)}. " if waiting else ""
        if self._grid:
            self._grid.take(happened, is_answer=happened.type == tag_of(Answered))
        if self._console.is_terminal:
            grid = self._grid.lines() if self._grid else ()
            self._status.update(Text("\n".join([f"{self._so_far()}{asking}{cost}", *grid])))
        progress = codec.types[happened.type].progress
        if progress == "routine" or (happened.type == tag_of(Asked) and self._console.is_terminal):
            return
        if self._overall.total <= _MOST_TOLD_IN_FULL or progress == "trouble":
            where = f"{debate_id}: " if self._several else ""
            is_brief = happened.type == tag_of(Paused) and not self._explains_pauses
            text = "Paused." if is_brief else one_line(happened.text)
            self._print(f"{where}{text}" + (f" {cost}" if spent else "") + said)

    def _so_far(self) -> str:
        over, total = self._overall.over, self._overall.total
        return f"{over} of {total} debates have ended or paused. " if total > 1 else ""

    def _preparing(self, preparing: Preparing) -> None:
        task, done, total = one_line(preparing.task), preparing.done, preparing.total
        line = f"{task}: {done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total else task
        self._status.update(Text(line))
        step = task, _STEPS_OF_A_DOWNLOAD * done // total if total else 0
        if step != self._last_step and not self._console.is_terminal:
            self._print(line)
        self._last_step = step

    def _print(self, line: str) -> None:
        # A closed stderr must not end a debate that is being paid for.
        with suppress(OSError, SystemExit):
            self._console.print(line, soft_wrap=True)


class Grid:
    def __init__(self, cells: Mapping[str, tuple[str, str]]) -> None:
        self._cells = cells
        self._answers: Counter[tuple[str, str]] = Counter()
        self._statuses: dict[tuple[str, str], dict[str, Status]] = {}
        for debate_id, cell in cells.items():
            self._statuses.setdefault(cell, {})[debate_id] = Status.WAITING

    def take(self, happened: Happened, *, is_answer: bool) -> None:
        cell = self._cells[happened.debate_id]
        self._answers[cell] += is_answer
        self._statuses[cell][happened.debate_id] = happened.status

    def lines(self) -> list[str]:
        keys = list(dict.fromkeys(key for cell in self._statuses for key in cell))
        rows = [(row, *(self._shown((row, column)) for column in keys)) for row in keys]
        return columns(("For \\ against", *keys), rows)

    def _shown(self, cell: tuple[str, str]) -> str | None:
        statuses = Counter(self._statuses.get(cell, {}).values())
        if statuses[Status.RUNNING]:
            return f"{self._answers[cell]} answers"
        several = statuses.total() > 1
        return ", ".join(f"{n} {each}" if several else each for each, n in statuses.items()) or None
