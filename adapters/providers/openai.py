"""Chat completions, and the routes `compatible`, `openai`, `xai` and `workers-ai`."""

import os
import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, ClassVar

import httpx
import msgspec
from msgspec import Meta, Struct

from ...domain.content.validation import Refused
from ...domain.events.attempts import Cause, Usage
from .assembly import Assembly, Dollars, Tokens, billionths, figures, with_cache
from .base import Request
from .errors import provider_error
from .http import ApiRoute, endpoint, given
from .openai_responses import CachedTokens, ResponsesAssembly


class ChatRoute(ApiRoute):
    room: ClassVar[str] = "max_tokens"

    @property
    def _uses_responses(self) -> bool:
        return self.model.api == "responses"

    @property
    def takes_seed(self) -> bool:
        return not self._uses_responses

    def url(self, base_url: str | None) -> httpx.URL:
        return endpoint(base_url, "/responses" if self._uses_responses else "/chat/completions")

    def assembly(self) -> Assembly:
        return ResponsesAssembly() if self._uses_responses else ChatAssembly()

    def own_parameters(self, request: Request) -> Mapping[str, Any]:
        shared = given(model=self.model.model, stream=True, temperature=request.temperature)
        shared |= given(top_p=self.model.top_p, seed=self.model.seed)
        schema = self.schema(request)
        named = {"name": "answer", "schema": schema}
        if self._uses_responses:
            return shared | given(
                max_output_tokens=request.max_tokens,
                store=False,  # or the provider keeps the conversation
                reasoning=given(effort=self.model.effort),
                text=schema and {"format": {"type": "json_schema", **named}},
            )
        constraint = schema and {"type": "json_schema", "json_schema": named}
        return shared | given(
            **{self.room: request.max_tokens}, response_format=constraint, **self.dialect()
        )

    def dialect(self) -> Mapping[str, Any]:
        return {"stream_options": {"include_usage": True}, "reasoning_effort": self.model.effort}

    def body(self, request: Request) -> Mapping[str, Any]:
        if self._uses_responses:
            return {
                **self.parameters(request),
                **given(input=request.prompt, instructions=request.system),
            }
        return super().body(request)


class OpenAiRoute(ChatRoute):
    base_url = "https://api.openai.com/v1"
    room = "max_completion_tokens"  # reasoning models refuse max_tokens

    def dialect(self) -> Mapping[str, Any]:
        """A project may keep conversations by default. Other servers may refuse the field."""
        return {**super().dialect(), "store": False}


class XaiRoute(ChatRoute):
    base_url = "https://api.x.ai/v1"
    room = "max_completion_tokens"
    efforts: ClassVar[Collection[str]] = ("none", "low", "medium", "high", "xhigh")


class WorkersAiRoute(ChatRoute):
    base_url = "https://api.cloudflare.com/client/v4"

    def url(self, base_url: str | None) -> httpx.URL:
        base_url = (base_url or "").strip().rstrip("/")
        if base_url.endswith("/client/v4"):
            account = os.environ.get("CLOUDFLARE_ACCOUNT_ID", "").strip()
            if not re.fullmatch(r"[\w-]+", account, re.ASCII):
                raise Refused("it needs your account. Set it: export CLOUDFLARE_ACCOUNT_ID=your-id")
            base_url += f"/accounts/{account}/ai/v1"
        return super().url(base_url)


class _ChatDetails(Struct):
    reasoning_tokens: Tokens = None
    upstream_inference_cost: Dollars = None


class _ChatUsage(Struct):
    prompt_tokens: Tokens = None
    completion_tokens: Tokens = None
    total_tokens: Tokens = None
    prompt_tokens_details: Any = None
    cached_tokens: Any = None  # where some servers put it
    prompt_cache_hit_tokens: Any = None
    completion_tokens_details: _ChatDetails | None = None
    cost: Dollars = None
    is_byok: bool | None = None
    cost_details: _ChatDetails | None = None
    cost_in_usd_ticks: Annotated[int, Meta(ge=0, le=10**16)] | None = None  # xAI's


class _ChatPart(Struct):
    type: str | None = None
    text: str | None = None
    thinking: "str | list[_ChatPart] | None" = None  # Mistral's


class _Message(Struct):
    content: str | list[_ChatPart] | None = None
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
    id: Any = None
    choices: list[_Choice] | None = None
    model: str | None = None
    provider: str | None = None
    usage: Any = None
    openrouter_metadata: Any = None


class ChatAssembly(Assembly):
    finishes: ClassVar[Mapping[str, Cause | None]] = {
        "stop": None,
        "eos": None,  # Together's
        "length": Cause.OUT_OF_ROOM,
        "model_length": Cause.OUT_OF_ROOM,  # Mistral's
        "content_filter": Cause.REFUSAL,
    }

    def read(self, document: dict[str, Any]) -> None:
        parsed = msgspec.convert(document, _Document)
        self.identify(parsed.id)
        self.is_ollama |= document.get("system_fingerprint") == "fp_ollama"
        routing = figures(parsed.openrouter_metadata, _Routing) or _Routing()
        selected = (each.provider for each in routing.endpoints.available if each.selected)
        self.host = parsed.provider or next(selected, None) or self.host
        self.model = parsed.model or self.model
        if usage := figures(parsed.usage, _ChatUsage):
            self.usage = _usage(usage)
        choice = parsed.choices[0] if parsed.choices else _Choice()
        self.finish = choice.finish_reason or self.finish
        self.error = self.error or provider_error({"error": choice.error})
        if message := choice.delta or choice.message:
            parts = message.content if isinstance(message.content, list) else ()
            thinking = "".join(_text_of(part.thinking) for part in parts)
            reasoning = message.reasoning or message.reasoning_content or thinking
            self.add(text=_text_of(message.content), reasoning=reasoning, refusal=message.refusal)


def _text_of(content: str | list[_ChatPart] | None) -> str:
    if isinstance(content, list):
        return "".join(part.text or "" for part in content if part.type in ("text", None))
    return content or ""


def _usage(usage: _ChatUsage) -> Usage:
    cost, given, made = usage.cost, usage.prompt_tokens, usage.completion_tokens
    if usage.is_byok and usage.cost_details:  # then `cost` is only OpenRouter's fee
        cost = (cost or 0) + (usage.cost_details.upstream_inference_cost or 0)
    if usage.cost_in_usd_ticks is not None:
        cost = usage.cost_in_usd_ticks / 10**10
    reasoning = (usage.completion_tokens_details or _ChatDetails()).reasoning_tokens
    # xAI leaves reasoning out of the completion's count, which its total shows.
    apart = bool(reasoning) and usage.total_tokens == (given or 0) + (made or 0) + (reasoning or 0)
    cache = figures(usage.prompt_tokens_details, CachedTokens) or CachedTokens()
    elsewhere = figures(usage.cached_tokens or usage.prompt_cache_hit_tokens, int)
    counts = Usage(given, made, reasoning, billionths(cost), apart)
    return with_cache(counts, elsewhere or cache.cached_tokens, cache.cache_write_tokens)
