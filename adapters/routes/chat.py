"""The `compatible` route: any server that speaks OpenAI's chat completions."""

from collections.abc import Mapping
from typing import Any, ClassVar

import anyio

from ...domain.errors import Refused
from ...domain.failures import Cause
from ...domain.models import Model
from ...domain.replies import Reply
from . import http
from .base import OnPreparing, Request
from .chat_wire import ChatAssembly
from .clients import Clients

_CONCURRENCY = 16
_CHARACTERS_PER_TOKEN = 4


class ChatRoute:
    base_url: ClassVar[str | None] = None
    headers: ClassVar[Mapping[str, str]] = {}
    keeps_private: ClassVar[bool] = False

    def __init__(self, model: Model, key: str | None, clients: Clients) -> None:
        base_url = model.base_url or self.base_url
        if base_url is None:
            raise Refused('its route needs a base_url, such as "http://localhost:8080/v1". Add it.')
        if model.private and not self.keeps_private:
            raise Refused("its route cannot ask a host to keep no prompts. Remove private.")
        self._model = model
        self._url = http.endpoint(base_url, "/chat/completions")
        self._headers = {**self.headers, **({"Authorization": f"Bearer {key}"} if key else {})}
        self._clients = clients
        self.slots = anyio.CapacityLimiter(model.concurrency or _CONCURRENCY)

    async def prepare(self, report: OnPreparing) -> None:
        with self._clients.lend(self._url):
            pass  # bad proxy or certificate settings fail here, before anything is logged

    def parameters(self, request: Request) -> Mapping[str, Any]:
        sampling = {} if request.temperature is None else {"temperature": request.temperature}
        return {"model": self._model.model, "stream": True, **sampling, **self._dialect(request)}

    def _dialect(self, request: Request) -> Mapping[str, Any]:
        effort = {"reasoning_effort": self._model.effort} if self._model.effort else {}
        usage = {"stream_options": {"include_usage": True}}
        return {"max_tokens": request.max_tokens, **usage, **effort}

    async def send(self, request: Request) -> Reply:
        context = self._model.context
        # Some servers cut a long prompt and say nothing.
        if context and len(request.prompt) > context * _CHARACTERS_PER_TOKEN:
            return Reply(failure=Cause.PROMPT_TOO_LONG)
        messages = [{"role": "user", "content": request.prompt}]
        body = {**self.parameters(request), "messages": messages}
        with self._clients.lend(self._url) as client:
            return await http.post(
                client, self._url, self._headers, body, self._model.timeout_s, ChatAssembly()
            )
