"""Live progress on stderr: a line for each event, and a status line on a terminal."""

from contextlib import suppress
from typing import Self

from rich.console import Console
from rich.status import Status
from rich.text import Text

from ...adapters.routes.base import Preparing
from ...domain.events import Asked, tag_of
from ...projections.words import dollars, inert, listed, one_line
from ..runner.progress import Happened, Progress

_STEPS_OF_A_DOWNLOAD = 4


class LiveProgress:
    def __init__(self, *, several: bool) -> None:
        # With these on, rich would drop "[sic]" from a model's words and crash on "[/b]".
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._status = Status("", console=self._console)
        self._several = several
        self._latest: dict[str, Happened] = {}
        self._last_step: tuple[str, int] | None = None

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._status.stop()

    def __call__(self, progress: Progress) -> None:
        if isinstance(progress, Happened):
            self._happened(progress)
        elif isinstance(progress, Preparing):
            self._preparing(progress)
        else:
            self._print(inert(progress.text))

    def _happened(self, happened: Happened) -> None:
        earlier = self._latest.get(happened.debate_id)
        self._latest[happened.debate_id] = happened
        cost = dollars(sum(each.cost_usd for each in self._latest.values()))
        waiting = sorted({model for each in self._latest.values() for model in each.waiting_for})
        self._status.update(Text(f"Asking {listed(waiting)}. {cost} so far." if waiting else cost))
        if happened.type == tag_of(Asked) and self._console.is_terminal:
            return
        where = f"{happened.debate_id}: " if self._several else ""
        spent = happened.cost_usd != (earlier.cost_usd if earlier else 0)
        self._print(f"{where}{one_line(happened.text)}" + (f" {cost} so far." if spent else ""))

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
