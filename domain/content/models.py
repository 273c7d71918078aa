"""A model as the operator describes it."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Protocol

from msgspec import Meta, Struct

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]

_RouteName = Annotated[str, Meta(pattern=r"\A[a-z][a-z0-9-]{0,39}\Z")]
_Words = Annotated[str, Meta(min_length=1, max_length=500)]
_Count = Annotated[int, Meta(gt=0, le=100_000_000)]
_Price = Annotated[float, Meta(ge=0, le=100_000)]


class Counts(Protocol):
    """Tokens as a provider counted them. Those of a cache are parts of the input."""

    @property
    def input_tokens(self) -> int | None: ...
    @property
    def output_tokens(self) -> int | None: ...
    @property
    def reasoning_tokens(self) -> int | None: ...
    @property
    def reasoning_apart(self) -> bool: ...
    @property
    def cached_tokens(self) -> int | None: ...
    @property
    def cache_write_tokens(self) -> int | None: ...


class Model(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    name: _Words
    lab: _Words
    route: _RouteName
    model: _Words
    country: _Words | None = None
    host: _Words | None = None
    base_url: _Words | None = None
    key_env: _Words | None = None
    headers_env: dict[str, str] | None = None  # the variable for each header
    query: dict[str, str] | None = None
    body: dict[str, Any] | None = None  # more fields for each request
    effort: Effort | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    top_p: Annotated[float, Meta(gt=0, le=1)] | None = None
    # The range that every provider takes: one starts at 1, and another has 32 bits with a sign.
    seed: Annotated[int, Meta(ge=1, le=2**31 - 1)] | None = None
    max_tokens: _Count | None = None
    context: _Count | None = None
    timeout_s: Annotated[float, Meta(gt=0, le=86_400)] = 900.0
    concurrency: _Count | None = None
    private: bool = False
    price_in: _Price | None = None  # dollars for a million tokens
    price_out: _Price | None = None
    price_cached: _Price | None = None  # of input that is read from a cache
    price_cache_write: _Price | None = None
    price_request: _Price | None = None  # dollars for each request
    api: Literal["chat", "responses"] | None = None  # which of OpenAI's protocols
    schema: bool = False  # hold its answers to a schema, as small models need
    command: _Words | None = None  # a command-line route's program
    args: tuple[str, ...] | None = None  # and its flags, in place of ours
    strangers: bool = False  # lets that program be sent a stranger's issue

    def __hash__(self) -> int:
        """The generated hash would fail on the fields that hold dicts."""
        return hash((self.name, self.route, self.model))

    @property
    def is_tool(self) -> bool:
        return self.route.endswith("-cli")

    @property
    def can_pin(self) -> bool:
        """Whether its route has hosts to choose among. An early log may name a host for others."""
        return self.route == "openrouter"

    @property
    def always_searches(self) -> bool:
        """Whether OpenRouter searches the web for it unasked, and bills that."""
        return self.route == "openrouter" and bool(
            re.search(r"\Aperplexity/|:online\b", self.model)
        )

    @property
    def fee(self) -> int:
        """Billionths of a dollar for each request."""
        return round((self.price_request or 0) * 10**9)

    @property
    def lab_key(self) -> str:
        """The same for two spellings of one lab."""
        return self.lab.strip().casefold()

    def is_named_in(self, text: str) -> bool:
        return any(self.names_in(text))

    def names_in(self, text: str) -> Iterator[re.Match[str]]:
        """Its name, its family's, such as Claude, or its maker's."""
        names = (self.name, self.lab, *re.findall(r"\A[^\W\d_]{3,}", self.name))
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.finditer(rf"(?<!\w)(?:{longest_first})(?![^\W\d_])", text)

    def most_cost(self, input_tokens: int, output_tokens: int) -> int:
        """The most that so many tokens can be billed at. Nothing, if it is unmetered."""
        dearest = max(self.price_in or 0, self.price_cached or 0, self.price_cache_write or 0)
        exact = (input_tokens * dearest + output_tokens * (self.price_out or 0)) * 1000
        return int(exact) + (exact > int(exact)) + self.fee

    def cost(self, input_tokens: int, output_tokens: int) -> int | None:
        """Billionths of a dollar at the operator's prices, or None without them."""
        if self.price_in is None or self.price_out is None:
            return None
        return (
            round((input_tokens * self.price_in + output_tokens * self.price_out) * 1000) + self.fee
        )

    def cost_of(self, usage: Counts) -> int | None:
        """Like `cost`, with cached input at its own prices. A missing count is taken as none."""
        if self.price_in is None or self.price_out is None:
            return None
        given = usage.input_tokens or 0
        written = min(usage.cache_write_tokens or 0, given)
        cached = min(usage.cached_tokens or 0, given - written)
        made = (usage.output_tokens or 0) + (usage.reasoning_tokens or 0) * usage.reasoning_apart
        parts = (
            (given - written - cached, self.price_in),
            (cached, self.price_cached),
            (written, self.price_cache_write),
            (made, self.price_out),
        )
        exact = sum(n * (self.price_in if each is None else each) for n, each in parts) * 1000
        return round(exact) + self.fee

    def for_prompt(self, most_tokens: int) -> "Model":
        """With the prices that hold for any prompt of up to so many tokens."""
        return self


class TieredModel(Model, frozen=True, kw_only=True):
    """Its own prices are those of the longest prompts. It is never logged as a seat."""

    short: Model
    short_up_to: int

    def for_prompt(self, most_tokens: int) -> Model:
        return self.short if most_tokens <= self.short_up_to else self
