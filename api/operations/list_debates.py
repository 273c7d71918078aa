"""Every debate in the log."""

from ...projections.gate import Gate
from ...projections.listing import Listing, listing
from ...projections.moments import Moment, as_of
from ..home import Home


def list_debates(home: Home, *, at: Moment | None = None) -> Listing:
    return listing(home.index.rows(as_of(home.log, at)), Gate(home.log))
