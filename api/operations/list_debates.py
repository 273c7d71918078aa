"""Every debate in the log."""

from ...projections.gate import Gate
from ...projections.listing import Listing, listing
from ..home import Home


def list_debates(home: Home) -> Listing:
    return listing(home.index.rows(), Gate(home.log))
