"""The debates that a format's totals are over."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...adapters.method_files import shipped_names
from ...domain.errors import Refused
from ...projections.batches import Batches, batches_of, find_batch
from ...projections.gate import Gate
from ...projections.moments import Moment, as_of
from ...projections.row import Row
from ..home import Home
from .methods import list_methods


def select(
    home: Home,
    format_name: str,
    *,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    at: Moment | None = None,
) -> tuple[list[Row], Batches]:
    """The rows, and the batches that may leave some of them out."""
    log, position = home.log, as_of(home.log, at)
    method = method and _known_method(home, format_name, method)
    only = None if batch is None else find_batch(log, batch, position).id
    every = {} if only else batches_of(log, Gate(log), position)
    batches = {key: each for key, each in every.items() if each.format == format_name}
    for each in (find_batch(log, typed, position) for typed in without_batches):
        batches[each.id] = replace(each, counted=False)
    rows = [
        row
        for row in home.index.rows(position)
        if row.format == format_name
        and method in (None, row.method, row.method_label)
        and only in (None, row.batch)
    ]
    return rows, batches


def _known_method(home: Home, format_name: str, typed: str) -> str:
    changes = list_methods(home, format=format_name).changes
    known = {*shipped_names(format_name), *(each.name for each in changes)}
    known |= {f"{each.name}@{each.version}" for each in changes}
    if (method := typed.strip().lower()) not in known:
        raise Refused(f"There is no method {typed!r}. Choose from {', '.join(sorted(known))}.")
    return method
