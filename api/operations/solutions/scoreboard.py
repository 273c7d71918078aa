"""The solutions scoreboard."""

from collections.abc import Sequence

from ....projections.gate import Gate
from ....projections.moments import Moment
from ....projections.solutions.scoreboard import Scoreboard, scoreboard
from ...home import Home
from ..selecting import select


def solutions_scoreboard(
    home: Home,
    *,
    language: str | None = None,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    at: Moment | None = None,
) -> Scoreboard:
    """`method` is a name, or one version of it, such as `mechanism@2`."""
    rows, batches = select(
        home, "solutions", method=method, batch=batch, without_batches=without_batches, at=at
    )
    return scoreboard(
        [row for row in rows if language in (None, row.language)], batches, Gate(home.log)
    )
