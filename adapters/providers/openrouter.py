"""The `openrouter` route: chat completions, with a pinned host that is checked."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

import anyio
import httpx
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...domain.content.limits import RESPONSE_BYTES
from ...domain.engine.seats import WEB_SEARCH
from ...domain.events.attempts import Cause, Outcome, Reply
from .assembly import Dollars, billionths
from .base import Request
from .delivery import Broken
from .http import given
from .openai import ChatRoute

T = TypeVar("T")
_COST_S = 5
_LISTING_BYTES = 4 * RESPONSE_BYTES

# Requests name a host by slug, and responses by display name. These are spelt alike in both.
_KNOWN_HOSTS = {
    "alibaba",
    "anthropic",
    "cohere",
    "deepseek",
    "googleaistudio",
    "meta",
    "mistral",
    "moonshotai",
    "openai",
    "together",
    "xai",
    "zai",
}


class _Envelope(Struct):
    data: Any


class Answer(Struct, frozen=True):
    """From one of the free endpoints. `trouble` says why, should it hold no data."""

    status: int | None = None
    body: bytes = b""
    trouble: str = "an answer of another shape"

    def data(self, kind: type[T]) -> T | None:
        if self.status != 200:
            return None
        try:
            data = msgspec.json.decode(self.body, type=_Envelope).data
            return msgspec.convert(data, kind, strict=False)
        except (ValueError, RecursionError):
            return None


class _Generation(Struct):
    total_cost: Dollars
    is_byok: bool | None = None
    upstream_inference_cost: Dollars = None


class OpenRouterRoute(ChatRoute):
    base_url = "https://openrouter.ai/api/v1"
    room = "max_completion_tokens"
    keeps_private = True

    def provider(self) -> str:
        """Its rate limits are those of each host behind it."""
        return f"{super().provider()}/{self.model.host or self.model.model.partition('/')[0]}"

    def headers(self, key: str | None) -> Mapping[str, str]:
        return {**super().headers(key), "X-OpenRouter-Metadata": "enabled"}

    @property
    def needs_cache_marks(self) -> bool:
        return self.model.model.removeprefix("~").startswith("anthropic/")

    def dialect(self) -> Mapping[str, Any]:
        model = self.model
        provider: dict[str, Any] = {}
        if model.host:
            provider |= {"only": [model.host], "allow_fallbacks": False}
        if model.private:
            provider |= {"data_collection": "deny", "zdr": True}
        elif not model.host and ":free" not in model.model:
            # Nobody chose the host, so it must not train on prompts. Free ones often do, openly.
            provider["data_collection"] = "deny"
        return {
            # Or hosts with a small context lose the middle of the prompt.
            "plugins": [{"id": "context-compression", "enabled": False}],
            "provider": provider,
            "reasoning": given(effort=model.effort),
        }

    def parameters(self, request: Request) -> Mapping[str, Any]:
        search = {"type": WEB_SEARCH, "parameters": {"max_results": 5, "max_total_results": 20}}
        return {**super().parameters(request), **({"tools": [search]} if request.searches else {})}

    async def send(self, request: Request) -> Reply:
        reply = await super().send(request)
        pinned, served = self.model.host, reply.receipt.served_host
        needs_operator = reply.failure and reply.failure.outcome in (Outcome.SITE, Outcome.CONFIG)
        if pinned and served and not needs_operator and _is_another_host(pinned, served):
            return replace(reply, failure=Cause.ROUTING)
        return reply

    async def cost_of(self, response_id: str) -> int | None:
        """Billionths of a dollar that a request was billed, or None if that is not known yet."""
        if not re.fullmatch(r"[!-~]{1,500}", response_id):
            return None
        url = self.beside("/generation").copy_merge_params({"id": response_id})
        billed = (await self.look_up(url, _COST_S)).data(_Generation)
        if billed is None or billed.total_cost is None:
            return None
        # With the operator's own key at the host, the total is only OpenRouter's fee.
        upstream = billed.upstream_inference_cost if billed.is_byok else 0
        return None if upstream is None else billionths(billed.total_cost + upstream)

    def beside(self, path: str) -> httpx.URL:
        return self._url.copy_with(path=self._url.path.removesuffix("/chat/completions") + path)

    async def look_up(self, url: httpx.URL, deadline_s: float) -> Answer:
        """A GET that costs nothing. Only cancellation raises."""
        headers, body = self.headers(self._key), bytearray()
        try:
            with anyio.fail_after(deadline_s):
                async with self._connections.to(url).get(url, headers) as response:
                    async for chunk in response.content.iter_any():
                        body += chunk
                        if len(body) > _LISTING_BYTES:
                            return Answer(trouble="it is too large")
        except Broken as error:
            return Answer(trouble=str(error).partition(":")[0])
        except Exception as error:  # bad proxy or certificate settings raise many kinds
            return Answer(trouble=type(error).__name__)
        if response.status != 200:
            return Answer(response.status, bytes(body), f"HTTP status {response.status}")
        return Answer(200, bytes(body))


def _is_another_host(pinned: str, served: str) -> bool:
    slug, name = (re.sub("[^a-z0-9]", "", each.lower()) for each in (pinned.split("/")[0], served))
    return slug != name and not _KNOWN_HOSTS.isdisjoint((slug, name))
