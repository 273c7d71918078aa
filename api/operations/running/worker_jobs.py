"""The two kinds of job that a format can give the worker."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from ....adapters.settings import Settings
from ...home import Home
from ...runner.progress import Run


class DailyRun(Struct, frozen=True, kw_only=True):
    """What the worker runs once a day. `run` takes `budget_usd`, `by` and `watch`."""

    name: str
    time_of_day: Callable[[Settings], str | None]
    run: Callable[..., Run | list[Run]]
    estimate: Callable[..., Any]


class BackgroundJob(Struct, frozen=True, kw_only=True):
    """What the worker does to each debate that needs it, at no cost in money."""

    name: str
    told: str  # the event's name in the worker's journal
    is_on: Callable[[Settings], bool]
    # The debates that may have come to need it after a position, most urgent first.
    candidates: Callable[[Home, int], Iterable[str]]
    do: Callable[[Home, str, str], bool]  # takes its id and who acts. False if there was no need.
