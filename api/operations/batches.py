"""Lists batches, and decides whether one counts in the running totals."""

from msgspec import Struct

from ...domain.batches import BatchCounted
from ...domain.errors import Refused
from ...projections.batches import Batch, batches_of, find_batch
from ...projections.gate import Gate
from ...projections.moments import Moment, as_of
from ...projections.record import Decided
from ..home import Home
from .amending import attributed, told


class BatchList(Struct, frozen=True):
    batches: list[Batch]


def list_batches(home: Home, *, at: Moment | None = None) -> BatchList:
    return BatchList(list(batches_of(home.log, Gate(home.log), as_of(home.log, at)).values()))


def count_batch(
    home: Home, batch: str, reason: str, *, counted: bool, by: str = "operator"
) -> Decided:
    """The batch keeps its own scoreboard either way."""
    draft = home.drafts().new()
    event = BatchCounted(counted=counted, **attributed(draft, reason, by))
    with home.signing() as log, log.transaction() as transaction:
        found = find_batch(log, batch)
        if found.counted == counted:
            raise Refused(f"{found.id} is {'counted' if counted else 'left out'} already.")
        entry = transaction.append(found.id, event, draft)
    return told(log, entry)
