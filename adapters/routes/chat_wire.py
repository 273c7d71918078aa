"""Responses in OpenAI's chat completions protocol and its dialects."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, Struct

from ...domain.failures import Cause
from ...domain.replies import Usage
from .classify import provider_error
from .wire import Assembly, Dollars, Tokens, billionths, figures


class _Details(Struct):
    reasoning_tokens: Tokens = None
    upstream_inference_cost: Dollars = None


class _Usage(Struct):
    prompt_tokens: Tokens = None
    completion_tokens: Tokens = None
    total_tokens: Tokens = None
    completion_tokens_details: _Details | None = None
    cost: Dollars = None
    is_byok: bool | None = None
    cost_details: _Details | None = None
    cost_in_usd_ticks: Annotated[int, Meta(ge=0, le=10**16)] | None = None  # xAI's


class _Part(Struct):
    type: str | None = None
    text: str | None = None


class _Message(Struct):
    content: str | list[_Part] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Endpoint(Struct):
    provider: str | None = None
    selected: bool | None = None


class _Endpoints(Struct):
    available: list[_Endpoint] = []


class _Routing(Struct):
    endpoints: _Endpoints = msgspec.field(default_factory=_Endpoints)


class _Document(Struct):
    choices: list[_Choice] | None = None
    model: str | None = None
    provider: str | None = None
    usage: Any = None
    openrouter_metadata: Any = None


class ChatAssembly(Assembly):
    finishes: ClassVar[Mapping[str, Cause | None]] = {
        "stop": None,
        "length": Cause.OUT_OF_ROOM,
        "content_filter": Cause.REFUSAL,
    }

    def read(self, document: dict[str, Any]) -> None:
        parsed = msgspec.convert(document, _Document)
        routing = figures(parsed.openrouter_metadata, _Routing) or _Routing()
        selected = (each.provider for each in routing.endpoints.available if each.selected)
        self.host = parsed.provider or next(selected, None) or self.host
        self.model = parsed.model or self.model
        if usage := figures(parsed.usage, _Usage):
            self.usage = _usage(usage)
        choice = parsed.choices[0] if parsed.choices else _Choice()
        self.finish = choice.finish_reason or self.finish
        self.error = self.error or provider_error({"error": choice.error})
        if message := choice.delta or choice.message:
            content = message.content
            if isinstance(content, list):
                content = "".join(part.text or "" for part in content if part.type == "text")
            reasoning = message.reasoning or message.reasoning_content
            self.add(text=content, reasoning=reasoning, refusal=message.refusal)


def _usage(usage: _Usage) -> Usage:
    cost, given, made = usage.cost, usage.prompt_tokens, usage.completion_tokens
    if usage.is_byok and usage.cost_details:  # then `cost` is only OpenRouter's fee
        cost = (cost or 0) + (usage.cost_details.upstream_inference_cost or 0)
    if usage.cost_in_usd_ticks is not None:
        cost = usage.cost_in_usd_ticks / 10**10
    reasoning = (usage.completion_tokens_details or _Details()).reasoning_tokens
    # xAI leaves reasoning out of the completion's count, which its total shows.
    apart = bool(reasoning) and usage.total_tokens == (given or 0) + (made or 0) + (reasoning or 0)
    return Usage(given, made, reasoning, billionths(cost), apart)
