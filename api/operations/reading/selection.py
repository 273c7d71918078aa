"""The debates that a format's totals are over, by the filters that a caller gives."""

from collections.abc import Sequence

from ....adapters.imports.methods import shipped_names
from ....domain.content.validation import Refused
from ....domain.events.debate import IMPORTED
from ....projections.formats.registry import VIEWS
from ....projections.read_models.batches import find_batch
from ....projections.read_models.history import Moment, as_of
from ....projections.read_models.models import stored_models
from ....projections.read_models.selection import Selection, selection_of
from ....projections.visibility.gate import Gate
from ...home import Home
from ..methods import logged_methods


def select(
    home: Home,
    format_name: str,
    *,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    untouched: bool = False,
    at: Moment | None = None,
) -> Selection:
    log, position = home.log, as_of(home.log, at)
    method = method and _known_method(home, format_name, method)
    only = None if batch is None else find_batch(log, batch, position)
    if only and only.format != format_name:
        raise Refused(
            f"{batch} is a batch of {only.format} debates, so it has no {format_name} totals."
        )
    values, gate = home.read_models.at(position), Gate(log)
    models = stored_models(values, gate)
    found = selection_of(
        log, values, gate, models, VIEWS[format_name], format_name, only and only.id
    )
    if method:
        found = found.only(lambda row: method in (row.method, row.method_label))
    if without_batches:
        found = found.without([find_batch(log, each, position).id for each in without_batches])
    return found.untouched() if untouched else found


def _known_method(home: Home, format_name: str, typed: str) -> str:
    changes = logged_methods(home, format_name)
    known = {IMPORTED, *shipped_names(format_name), *(each.name for each in changes)}
    known |= {f"{each.name}@{each.version}" for each in changes}
    if (method := typed.strip().lower()) not in known:
        raise Refused(f"There is no method {typed!r}. Choose from {', '.join(sorted(known))}.")
    return method
