"""The solutions scoreboard."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...adapters.method_files import shipped_names
from ...domain.errors import Refused
from ...projections.batches import batches_of, find_batch
from ...projections.gate import Gate
from ...projections.moments import Moment, as_of
from ...projections.solutions.scoreboard import Scoreboard, scoreboard
from ..home import Home
from .methods import list_methods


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
    log, gate, position = home.log, Gate(home.log), as_of(home.log, at)
    method = method and _known_method(home, method)
    only = None if batch is None else find_batch(log, batch, position).id
    batches = {} if only else batches_of(log, gate, position)
    for each in (find_batch(log, typed, position) for typed in without_batches):
        batches[each.id] = replace(each, counted=False)
    rows = [
        row
        for row in home.index.rows(position)
        if row.format == "solutions"
        and language in (None, row.language)
        and method in (None, row.method, row.method_label)
        and only in (None, row.batch)
    ]
    return scoreboard(rows, batches, gate)


def _known_method(home: Home, typed: str) -> str:
    changes = list_methods(home).changes
    known = {*shipped_names("solutions"), *(each.name for each in changes)}
    known |= {f"{each.name}@{each.version}" for each in changes}
    if (method := typed.strip().lower()) not in known:
        raise Refused(f"There is no method {typed!r}. Choose from {', '.join(sorted(known))}.")
    return method
