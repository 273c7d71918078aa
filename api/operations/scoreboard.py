"""The solutions scoreboard."""

from ...projections.gate import Gate
from ...projections.moments import Moment, as_of
from ...projections.solutions.scoreboard import Scoreboard, scoreboard
from ..home import Home


def solutions_scoreboard(
    home: Home, *, language: str | None = None, method: str | None = None, at: Moment | None = None
) -> Scoreboard:
    """`method` is a name, or one version of it, such as `mechanism@2`."""
    rows = [
        row
        for row in home.index.rows(as_of(home.log, at))
        if row.format == "solutions"
        and language in (None, row.language)
        and method in (None, row.method, f"{row.method}@{row.method_version}")
    ]
    return scoreboard(rows, Gate(home.log))
