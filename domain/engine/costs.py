"""What one call can cost, is likely to cost, and did cost. Amounts are billionths of a dollar."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from ..content.models import Model
from ..events.attempts import Cause, Prices, Reply
from .debate import Debate
from .format import PlannedCall
from .seats import Sampling, temperature_and_max_tokens

_BYTES_PER_TOKEN = 4  # as is usual; a token is never less than a byte
_ADDED_TOKENS = 256  # by a chat template, and a host's own preamble
_OUTPUT_TOKENS = 300, 1_500, 4_000  # low, likely and high, with no history to go by
_ENOUGH_HISTORY = 5
_SEARCH_FEE, _SEARCH_TOKENS = 100_000_000, 30_000  # an allowance, and no quoted price


def reservation(model: Model, prompt: str, sampling: Sampling) -> int:
    """The most that a request can be billed."""
    if model.price_in is None:
        return 0
    return _ceiling(
        model, _bytes_of(model, prompt, sampling), sampling.max_tokens, sampling.searches
    )


def _bytes_of(model: Model, prompt: str, sampling: Sampling) -> int:
    return len(prompt.encode()) + (len(msgspec.json.encode(sampling.schema)) if model.schema else 0)


def _ceiling(model: Model, prompt_bytes: int, room: int, searches: bool) -> int:
    searches = searches or model.always_searches
    tokens = prompt_bytes + _ADDED_TOKENS + searches * _SEARCH_TOKENS
    return model.for_prompt(tokens).most_cost(tokens, room) + searches * _SEARCH_FEE


def prices_of(model: Model, prompt: str, sampling: Sampling) -> Prices | None:
    """The prices at which its reservation is made."""
    model = model.for_prompt(_bytes_of(model, prompt, sampling) + _ADDED_TOKENS)
    if model.price_in is None or model.price_out is None:
        return None
    of_caches = model.price_cached, model.price_cache_write
    cached, written = (None if each is None else round(each * 1e9) for each in of_caches)
    given, made = round(model.price_in * 1e9), round(model.price_out * 1e9)
    return Prices(given, made, cached, written, model.fee)


def priced(reply: Reply, model: Model, reserved: int) -> Reply:
    """Fills in the cost where the provider named none."""
    usage = reply.usage
    if usage.cost is not None or not reserved:
        return reply
    if reply.receipt.finish_reason and None not in (usage.input_tokens, usage.output_tokens):
        cost = model.for_prompt(usage.input_tokens or 0).cost_of(usage)
        return replace(reply, usage=replace(usage, cost=cost))
    # A stream that broke has counted only its first tokens, and the model may have gone on.
    is_billed = reply.was_accepted or reply.failure in (None, Cause.TIMEOUT)
    if is_billed or reply.text or reply.reasoning:
        return replace(reply, usage=replace(usage, cost=reserved, is_at_most=True))
    return reply


class CostRange(Struct, frozen=True):
    low: int = 0
    likely: int = 0
    high: int = 0
    ceiling: int = 0  # if every call reached its token limit
    cautious: int = 0  # `high` where there is a history, and else the ceiling
    known: int = 0  # calls that have a history


def total(ranges: Iterable[CostRange]) -> CostRange:
    return CostRange(*map(sum, zip(*map(astuple, ranges), strict=True)))


def forecast_cost(
    debate: Debate, call: PlannedCall, model: Model, past: Sequence[int]
) -> CostRange:
    """`past` is what this model's answers to such a question have cost."""
    if model.price_in is None:
        return CostRange()
    room = temperature_and_max_tokens(debate, call.question, model)[1]
    searches = debate.format.policy(debate, call.question).searches or model.always_searches
    ceiling = _ceiling(model, call.prompt_characters, room, searches)
    if past:
        ordered, spread = sorted(past), 1 if len(past) >= _ENOUGH_HISTORY else 2
        tenth = len(past) // 10
        costs = ordered[tenth] // spread, sum(past) // len(past), ordered[-1 - tenth] * spread
    else:
        given, fee = call.prompt_characters // _BYTES_PER_TOKEN, searches * _SEARCH_FEE
        costs = [
            (model.for_prompt(given).cost(given, min(room, made)) or 0) + fee
            for made in _OUTPUT_TOKENS
        ]
    low, likely, high = (min(each, ceiling) for each in costs)
    high = max(high, likely)
    if not call.is_certain:
        low, likely = 0, likely // 2
    return CostRange(
        min(low, likely), likely, high, ceiling, high if past else ceiling, int(bool(past))
    )
