"""The `openrouter` route: chat completions, with a pinned host that is checked."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from msgspec.structs import replace

from ...domain.failures import Cause, Outcome
from ...domain.replies import Reply
from .base import Request
from .chat import ChatRoute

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


class OpenRouterRoute(ChatRoute):
    base_url = "https://openrouter.ai/api/v1"
    headers: ClassVar[Mapping[str, str]] = {"X-OpenRouter-Metadata": "enabled"}
    keeps_private = True

    def _dialect(self, request: Request) -> Mapping[str, Any]:
        model = self._model
        provider: dict[str, Any] = {}
        if model.host:
            provider |= {"only": [model.host], "allow_fallbacks": False}
        if model.private:
            provider |= {"data_collection": "deny", "zdr": True}
        return {
            "max_completion_tokens": request.max_tokens,
            # Or hosts with a small context lose the middle of the prompt.
            "plugins": [{"id": "context-compression", "enabled": False}],
            **({"provider": provider} if provider else {}),
            **({"reasoning": {"effort": model.effort}} if model.effort else {}),
        }

    async def send(self, request: Request) -> Reply:
        reply = await super().send(request)
        pinned, served = self._model.host, reply.receipt.served_host
        needs_operator = reply.failure and reply.failure.outcome in (Outcome.SITE, Outcome.CONFIG)
        if pinned and served and not needs_operator and _is_another_host(pinned, served):
            return replace(reply, failure=Cause.ROUTING)
        return reply


def _is_another_host(pinned: str, served: str) -> bool:
    slug, name = (re.sub("[^a-z0-9]", "", each.lower()) for each in (pinned.split("/")[0], served))
    return slug != name and not _KNOWN_HOSTS.isdisjoint((slug, name))
