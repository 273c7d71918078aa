"""Published rates, and the prices of a seat that may be billed at any of them."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from ...domain.content.models import Model, TieredModel


class Rate(Struct, frozen=True, kw_only=True):
    """Dollars for a million tokens."""

    input: float
    output: float
    cached: float
    cache_write: float
    request: float = 0  # dollars for each request, whatever its length
    above: int = 0  # it holds only for prompts of more tokens than this


def with_rates(model: Model, rates: Sequence[Rate]) -> Model:
    """At the dearest of each kind of token, so that no bill can be higher."""
    dearest = _at_dearest(model, rates)
    usual = [rate for rate in rates if not rate.above]
    if model.price_in is not None or not usual or _at_dearest(model, usual) == dearest:
        return dearest
    up_to = min(rate.above for rate in rates if rate.above)
    return TieredModel(**asdict(dearest), short=_at_dearest(model, usual), short_up_to=up_to)


def _at_dearest(model: Model, rates: Sequence[Rate]) -> Model:
    found = {
        "price_in": max(rate.input for rate in rates),
        "price_out": max(rate.output for rate in rates),
        "price_cached": max(rate.cached for rate in rates),
        "price_cache_write": max(rate.cache_write for rate in rates),
    }
    if model.price_in is not None:
        # The provider's surcharge for writing to its cache falls on the operator's price too.
        surcharge = max((rate.cache_write / rate.input for rate in rates if rate.input), default=1)
        found |= {"price_cached": model.price_in, "price_cache_write": model.price_in * surcharge}
    if fee := max(rate.request for rate in rates):
        found["price_request"] = fee
    missing = {name: price for name, price in found.items() if getattr(model, name) is None}
    return replace(model, **{name: round(price, 9) for name, price in missing.items()})
