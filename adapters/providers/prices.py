"""A seat's prices and its free check: the operator's own prices, or else the published ones."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime

import anyio
import anyio.to_thread
from msgspec import Struct

from ...domain.content.models import Model
from ...domain.content.validation import Refused
from .base import Route
from .checks import cautions, may_serve, problems
from .hosts import listed_id, rates_in
from .list_prices import list_rates
from .listings import Listings
from .openrouter import OpenRouterRoute
from .rates import Rate, with_rates
from .registry import kind_of, needs_price


class UnusableSeats(Refused):
    """The free check found seats that cannot work."""


class KeyRejected(UnusableSeats):
    """Among them is one whose provider does not accept its key."""


class Review(Struct, frozen=True):
    priced: dict[str, Model]
    cautions: list[str]


class Prices:
    def __init__(self, route_to: Callable[[str, Model], Route]) -> None:
        self._route_to = route_to
        self._listings = Listings()
        self._listed: dict[tuple[str, str], list[Rate]] = {}

    async def priced(self, key: str, model: Model) -> Model:
        """Where a bill can come, an unknown price is not zero, so it is refused."""
        if not needs_price(model):
            return model
        if not kind_of(model).is_paid:
            rates, why = [], "it is sent a key that can be billed"
        elif route := self._openrouter(key, model):
            rates, why = await self._at_its_hosts(route)
        else:
            rates = await self._at_its_maker(model)
            why = f"its route publishes none, and none is built in for {model.model!r}"
        if rates:
            return with_rates(model, rates)
        if model.price_in is not None:
            return model
        raise Refused(
            f"[models.{key}] needs a price, as {why}. "
            "Add price_in and price_out, in USD for a million tokens, or 0 if it is free."
        )

    async def fetch(self, models: Mapping[str, Model]) -> None:
        """All at once, so that no seat then waits for another's listings."""

        async def learn(key: str, model: Model) -> None:
            with suppress(Refused):
                await self.priced(key, model)

        async with anyio.create_task_group() as tasks:
            for key, model in models.items():
                if model.route == "openrouter":
                    tasks.start_soon(learn, key, model)

    async def review(self, models: Mapping[str, Model], room: int) -> Review:
        """Names every seat that cannot work. `room` is for those with no max_tokens."""
        await self.fetch(models)
        review, unusable, unpriced = Review({}, []), dict[str, list[str]](), list[str]()
        refusal = UnusableSeats
        for key, model in models.items():
            route, asked = self._openrouter(key, model), model.max_tokens or room
            facts = route and await self._listings.facts(route)
            found = list(problems(model, facts, asked)) if facts else []
            refusal = KeyRejected if facts and facts.is_key_rejected else refusal
            for problem in found:
                unusable.setdefault(problem, []).append(f"[models.{key}]")
            try:
                review.priced[key] = await self.priced(key, model)
            except Refused as error:
                # A rejected key or a retired model is reason enough for a missing price.
                unpriced += [] if found else [str(error)]
            if facts and key in review.priced:
                review.cautions.extend(cautions(key, model, review.priced[key], facts, asked))
        if unusable or unpriced:
            named = (f"{', '.join(seats)}: {problem}" for problem, seats in unusable.items())
            raise refusal("\n".join([*named, *unpriced]))
        return review

    async def left_on_key(self, key: str, model: Model) -> float | None:
        """Dollars, if the key has a limit that its provider tells."""
        route = self._openrouter(key, model)
        known = route and (await self._listings.facts(route)).key
        return known.left if known else None

    async def listed_context(self, key: str, model: Model) -> int | None:
        """The largest among the hosts that may serve it, if each tells its own."""
        route = self._openrouter(key, model)
        hosts = may_serve(model, await self._listings.facts(route)) if route else []
        sizes = [host.context_length or 0 for host in hosts]
        return max(sizes) if sizes and all(sizes) else None

    def _openrouter(self, key: str, model: Model) -> OpenRouterRoute | None:
        route = self._route_to(key, model) if model.route == "openrouter" else None
        return route if isinstance(route, OpenRouterRoute) else None

    async def _at_its_maker(self, model: Model) -> list[Rate]:
        name = kind_of(model).maker or "", model.model
        if name not in self._listed:
            now = datetime.now(UTC)
            self._listed[name] = await anyio.to_thread.run_sync(list_rates, *name, now)
        return self._listed[name]

    async def _at_its_hosts(self, route: OpenRouterRoute) -> tuple[list[Rate], str]:
        """The rates, and why there are none if so."""
        model = route.model
        hosts = may_serve(model, await self._listings.facts(route))
        by_host = [rates_in(host.pricing) for host in hosts]
        rates = [rate for own in by_host for rate in own]
        if (by_host and all(by_host)) or model.price_in is not None:
            return rates, ""
        listed = await self._listings.catalogue(route)
        if isinstance(listed, str):
            return rates, f"OpenRouter's catalogue could not be read ({listed}), so try again later"
        # A suffix such as :nitro picks a host, and is not listed apart.
        ids = (model.model, listed_id(model), model.model.partition(":")[0])
        rates += rates_in(next((listed[each] for each in ids if listed.get(each)), None))
        return rates, f"OpenRouter's catalogue has none for {model.model!r}, so check that id"
