"""Every debate in the log."""

from ...projections.batches import find_batch
from ...projections.gate import Gate
from ...projections.listing import Listing, listing
from ...projections.moments import Moment, as_of
from ..home import Home


def list_debates(home: Home, *, batch: str | None = None, at: Moment | None = None) -> Listing:
    position = as_of(home.log, at)
    only = None if batch is None else find_batch(home.log, batch, position).id
    return listing(
        [r for r in home.index.rows(position) if only in (None, r.batch)], Gate(home.log)
    )
