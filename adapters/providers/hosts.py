"""OpenRouter's hosts: what each charges and allows, and which of them may serve a seat."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ...domain.content.models import Model
from .assembly import Dollars, Tokens, figures
from .rates import Rate

# These steer among a model's hosts. Any other suffix, such as :free, has hosts of its own.
_STEERING = re.compile(r"(:(nitro|floor|exacto|online)){1,8}\Z")
_OPENS_TIERS = re.compile(r":(nitro|floor)\b")
_TIERS = ("flex", "priority", "fast", "ultrafast")


class Host(Struct, frozen=True):
    tag: str
    provider_name: str = ""
    model_id: str = ""
    pricing: Any = None
    service_tier: str | None = None
    max_completion_tokens: Tokens = None
    context_length: Tokens = None
    supported_parameters: Any = None

    @property
    def is_special(self) -> bool:
        """A slower or a faster service, which a request gets only by asking for it."""
        tier = self.service_tier or self.tag.partition("/")[2]
        return tier in _TIERS

    def ignores(self, parameter: str) -> bool:
        """OpenRouter drops what a host does not support, and says nothing."""
        listed = figures(self.supported_parameters, list[str])
        return listed is not None and parameter not in listed

    @property
    def most_room(self) -> int | None:
        """None if it names no limit. The prompt needs some of the context."""
        context = self.context_length and self.context_length - 1
        return min(filter(None, (self.max_completion_tokens, context)), default=None)


def listed_id(model: Model) -> str:
    return _STEERING.sub("", model.model)


def pinned_among(hosts: Sequence[Host], model: Model) -> list[Host]:
    """A host's plain name covers its regions and variants, but not its special services."""
    pin = (model.host or "").strip().lower()
    exact = [host for host in hosts if "/" in pin and host.tag.lower() == pin]
    named = [
        host
        for host in hosts
        if not pin
        or host.tag.lower().startswith(f"{pin}/")
        or _plain(pin) in (_plain(host.tag), _plain(host.provider_name))
    ]
    usual = [host for host in named if not host.is_special or _OPENS_TIERS.search(model.model)]
    return exact or usual or named


def private_among(hosts: Sequence[Host], model: Model, private: Sequence[Host]) -> list[Host]:
    kept = {(host.model_id, host.tag) for host in private}
    return [h for h in hosts if {(h.model_id, h.tag), (listed_id(model), h.tag)} & kept]


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


class _Tier(Struct):
    prompt: Dollars = None  # for one token
    completion: Dollars = None
    input_cache_read: Dollars = None
    input_cache_write: Dollars = None
    min_prompt_tokens: float | None = None


class _Pricing(_Tier):
    internal_reasoning: Dollars = None
    request: Dollars = None
    overrides: list[_Tier] | None = None  # for long prompts, or for some hours


def rates_in(pricing: object) -> list[Rate]:
    """Empty if the price cannot be read, or is negative, as a router's is."""
    base = figures(pricing, _Pricing)
    if base is None or base.prompt is None or base.completion is None:
        return []
    rates: list[Rate] = []
    for tier in (base, *(base.overrides or ())):
        given = _first(tier.prompt, base.prompt)
        written = _first(tier.input_cache_write, base.input_cache_write)
        rates.append(
            Rate(
                input=given * 1e6,
                output=max(_first(tier.completion, base.completion), base.internal_reasoning or 0)
                * 1e6,
                cached=_first(tier.input_cache_read, base.input_cache_read, given) * 1e6,
                # A figure below the input's price is for storage, and comes on top of it.
                cache_write=(written if written >= given else given + written) * 1e6,
                request=base.request or 0,
                above=int(max(0, min(10**10, tier.min_prompt_tokens or 0))),
            )
        )
    return rates


def _first(*prices: float | None) -> float:
    return next((price for price in prices if price is not None), 0)
