"""Prices: the operator's own, or else those in OpenRouter's catalogue."""

from collections.abc import Mapping
from typing import Any

import anyio
import httpx
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...domain.errors import Refused
from ...domain.models import Model
from . import http
from .clients import Clients
from .kinds import kind_of
from .openrouter import OpenRouterRoute
from .wire import Dollars, TooLarge, figures

_DEADLINE_S = 30


class _Pricing(Struct):
    prompt: Dollars = None  # for one token
    completion: Dollars = None


class _Listed(Struct):
    id: str
    pricing: Any = None


class _Listing(Struct):
    data: list[_Listed]


class Prices:
    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        self._fetched: dict[httpx.URL, Mapping[str, Any] | str] = {}
        self._fetching = anyio.Lock()

    async def priced(self, key: str, model: Model) -> Model:
        """On a paid route an unknown price is not zero, so it is refused."""
        if model.price_in is not None or not kind_of(model).is_paid:
            return model
        why = "its route publishes none"
        if model.route == "openrouter":
            listed = await self._catalogue(model.base_url or OpenRouterRoute.base_url)
            if isinstance(listed, str):
                why = f"OpenRouter's catalogue could not be read ({listed}), so try again later"
            else:
                # A suffix such as :nitro picks a host, and is not listed apart.
                entry = listed.get(model.model) or listed.get(model.model.partition(":")[0])
                price = figures(entry, _Pricing)
                if price and price.prompt is not None and price.completion is not None:
                    return replace(
                        model, price_in=price.prompt * 1e6, price_out=price.completion * 1e6
                    )
                why = f"OpenRouter's catalogue has none for {model.model!r}, so check that id"
        raise Refused(
            f"[models.{key}] needs a price, as {why}. "
            "Add price_in and price_out, in USD for a million tokens."
        )

    async def _catalogue(self, base_url: str | None) -> Mapping[str, Any] | str:
        url = http.endpoint(
            (base_url or "").rstrip("/").removesuffix("/chat/completions"), "/models"
        )
        async with self._fetching:
            if url not in self._fetched:
                try:
                    with anyio.fail_after(_DEADLINE_S), self._clients.lend(url) as client:
                        listing = msgspec.json.decode(await http.get(client, url), type=_Listing)
                    self._fetched[url] = {each.id: each.pricing for each in listing.data}
                except httpx.HTTPStatusError as error:
                    self._fetched[url] = f"HTTP status {error.response.status_code}"
                except (
                    httpx.HTTPError,
                    TimeoutError,
                    TooLarge,
                    ValueError,
                    RecursionError,
                ) as error:
                    self._fetched[url] = type(error).__name__
        return self._fetched[url]
