"""What every route to an HTTP API shares."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, get_args

import httpx

from ...domain.errors import Refused
from ...domain.failures import Cause
from ...domain.models import Effort, Model
from ...domain.replies import Reply
from . import http
from .base import OnPreparing, Request
from .clients import Clients
from .throttle import Throttles
from .wire import Assembly

CHARACTERS_PER_TOKEN = 4


class ApiRoute(ABC):
    base_url: ClassVar[str | None] = None
    efforts: ClassVar[Collection[str]] = get_args(Effort)
    keeps_private: ClassVar[bool] = False
    concurrency: ClassVar[int] = 32
    escape = None

    def __init__(
        self, model: Model, key: str | None, clients: Clients, throttles: Throttles
    ) -> None:
        if model.private and not self.keeps_private:
            raise Refused("its route cannot ask a host to keep no prompts. Remove private.")
        if model.effort and model.effort not in self.efforts:
            raise Refused(f"its route has no effort {model.effort}. Use {', '.join(self.efforts)}.")
        self.model = model
        self._key = key
        self._clients = clients
        self._url = self.url(model.base_url or self.base_url)
        self.slots = throttles.slots(self.provider(), self.concurrency, model.concurrency)

    @abstractmethod
    def url(self, base_url: str | None) -> httpx.URL: ...

    @abstractmethod
    def parameters(self, request: Request) -> Mapping[str, Any]: ...

    @abstractmethod
    def assembly(self) -> Assembly: ...

    def provider(self) -> str:
        """Models with the same provider share one limit."""
        return self._url.netloc.decode()

    def headers(self, key: str | None) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> Mapping[str, Any]:
        return {
            **self.parameters(request),
            "messages": [{"role": "user", "content": request.prompt}],
        }

    def schema(self, request: Request) -> Mapping[str, Any] | None:
        return request.schema if self.model.schema else None

    @property
    def context(self) -> int | None:
        return self.model.context

    async def prepare(self, report: OnPreparing) -> None:
        with self._clients.lend(self._url):
            return  # bad proxy or certificate settings fail here, before anything is logged

    async def send(self, request: Request) -> Reply:
        # Some servers cut a long prompt and say nothing.
        if self.context and len(request.prompt) > self.context * CHARACTERS_PER_TOKEN:
            return Reply(failure=Cause.PROMPT_TOO_LONG)
        cuts, headers, body = self.slots.throttle.cuts, self.headers(self._key), self.body(request)
        with self._clients.lend(self._url) as client:
            reply = await http.post(
                client, self._url, headers, body, self.model.timeout_s, self.assembly()
            )
        self.slots.learn(reply, cuts)
        return reply


def given(**values: Any) -> dict[str, Any]:
    """Without what is None or empty, so that the provider's own default applies."""
    return {name: value for name, value in values.items() if value is not None and value != {}}
