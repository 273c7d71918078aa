"""The spend report."""

from ...projections.moments import Moment, position_at, position_before
from ...projections.spend import Spend, spend
from ..home import Home


def get_spend(home: Home, *, since: Moment = 0, at: Moment | None = None) -> Spend:
    log = home.log
    return spend(log, position_before(log, since), log.size if at is None else position_at(log, at))
