"""Declares that two ids are one model, so that they share their totals."""

from ....domain.content.validation import Refused
from ....domain.events.base import ROSTER, Seat
from ....domain.events.site import ModelSeated, ModelsEquated
from ....log.store import Log
from ....projections.read_models.models import models_at
from ....projections.records.fields import Decided
from ....projections.visibility.gate import Gate
from ...home import Home
from .correcting import as_decided, attributed


def equate_models(
    home: Home, first: str, second: str, reason: str, *, same: bool = True, by: str = "operator"
) -> Decided:
    """Declares that two ids are one model, so that they share their totals.

    Each is a model's exact id, or its slug on a scoreboard. `same=False` takes it back.
    """
    draft = home.drafts().new()
    why = attributed(draft, reason, by)
    with home.signing() as log, log.transaction() as transaction:
        models, seats = models_at(log, Gate(log)), (_seat_of(log, first), _seat_of(log, second))
        pair = frozenset(map(models.identity, seats))
        if same and len(set(map(models.counted_as, pair))) == 1:
            raise Refused(f"{first} and {second} count as one model already.")
        if not same and pair not in (each.identities for each in models.declarations):
            raise Refused(f"No declaration in force says that {first} and {second} are one model.")
        entry = transaction.append(ROSTER, ModelsEquated(seats=seats, are_same=same, **why), draft)
    return as_decided(log, entry)


def _seat_of(log: Log, typed: str) -> Seat:
    models, wanted = models_at(log, Gate(log)).untouched(), typed.strip().casefold()
    events = (entry.event for entry in log.stream(ROSTER))
    seats = {
        models.slug(models.identity(e.seat)): e.seat for e in events if isinstance(e, ModelSeated)
    }
    ids = {slug: each.model if (each := models.latest(slug)) else "withheld" for slug in seats}
    found = [slug for slug in seats if slug.casefold() == wanted]
    found = found or [slug for slug in seats if ids[slug].casefold() == wanted]
    if len(found) != 1:
        known = ", ".join(f"{slug} ({ids[slug]})" for slug in found or seats) or "none"
        raise Refused(
            f"{typed[:80]!r} does not name one model that has been seated. Choose from: {known}."
        )
    return seats[found[0]]
