"""The routes that speak OpenAI's protocols: `compatible`, `openai`, `xai` and `workers-ai`."""

import os
import re
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import httpx

from ...domain.errors import Refused
from . import http
from .api_route import ApiRoute, given
from .base import Request
from .chat_wire import ChatAssembly
from .responses_wire import ResponsesAssembly
from .wire import Assembly


class ChatRoute(ApiRoute):
    room: ClassVar[str] = "max_tokens"

    @property
    def _uses_responses(self) -> bool:
        return self.model.api == "responses"

    def url(self, base_url: str | None) -> httpx.URL:
        return http.endpoint(
            base_url, "/responses" if self._uses_responses else "/chat/completions"
        )

    def assembly(self) -> Assembly:
        return ResponsesAssembly() if self._uses_responses else ChatAssembly()

    def parameters(self, request: Request) -> Mapping[str, Any]:
        shared = given(model=self.model.model, stream=True, temperature=request.temperature)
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
            return {**self.parameters(request), "input": request.prompt}
        return super().body(request)


class OpenAiRoute(ChatRoute):
    base_url = "https://api.openai.com/v1"
    room = "max_completion_tokens"  # reasoning models refuse max_tokens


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
