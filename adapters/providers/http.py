"""What every route to an HTTP API shares: one streamed POST, under a deadline and a size limit."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any, ClassVar, get_args

import anyio
import httpx
import msgspec
from msgspec.structs import replace

from ...domain.content.models import Effort, Model
from ...domain.content.request_fields import with_fields
from ...domain.content.validation import Refused
from ...domain.events.attempts import Cause, Reply
from .assembly import Assembly, TooLarge
from .base import OnPreparing, Request, Throttles
from .bodies import read_into
from .connections import Connections
from .cuts import was_cut_to_a_usual_context
from .delivery import Broken, Delivery
from .errors import wait_hint, with_retry_header
from .extras import check_extras, extra_headers

_CONNECT_S = 30.0
_OLLAMA_PORT = 11434
_CUT = "Ollama cut the prompt to fit its context. Use the ollama route, and raise its context."
CHARACTERS_PER_TOKEN = 4


def endpoint(base_url: str | None, path: str) -> httpx.URL:
    """The base may already end with the start of the path, such as `/v1`."""
    if base_url is None:
        raise Refused('its route needs a base_url, such as "http://localhost:8080/v1". Add it.')
    try:
        base = httpx.URL(base_url.strip())
    except httpx.InvalidURL as error:
        raise Refused(f"base_url is not a valid address ({error}). Correct it.") from None
    if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65_535:
        raise Refused("base_url must be an address such as http://localhost:8080/v1. Correct it.")
    if base.userinfo or base.query:
        raise Refused("base_url must not hold a password or a query. Use key_env or query.")
    root, ends = base.path.rstrip("/"), [at for at, each in enumerate(f"{path}/") if each == "/"]
    shared = next(path[:end] for end in reversed(ends) if root.endswith(path[:end]))
    return base.copy_with(path=root.removesuffix(shared) + path)


async def post(
    connections: Connections,
    url: httpx.URL,
    headers: Mapping[str, str],
    body: Mapping[str, Any],
    timeout_s: float,
    assembly: Assembly,
) -> Reply:
    client, document = connections.to(url), msgspec.json.encode(body)
    delivery, broken_by, detail = Delivery(), None, None
    heard: Mapping[str, str] = {}
    connect_s = min(_CONNECT_S, timeout_s * 0.9)
    try:
        # For the whole of it, since keep-alive comments would reset a limit on each read.
        with anyio.fail_after(timeout_s):
            async with client.post(url, headers, document, delivery, connect_s) as response:
                delivery.status, heard = response.status, response.headers
                await read_into(response, assembly)
    except TimeoutError:
        broken_by = Cause.TIMEOUT
    except TooLarge:
        broken_by = Cause.TOO_LARGE
    except Broken as error:
        broken_by, detail = Cause.SERVER_ERROR, str(error)
    if not delivery.has_arrived:  # whatever went wrong, the model had no part in it
        broken_by = Cause.UNREACHABLE
    # OpenRouter's, for a stream that broke before its first event.
    assembly.response_id = assembly.response_id or heard.get("x-generation-id")
    reply = assembly.reply(delivery.status or 200, broken_by)
    hint = wait_hint(heard)
    reply = replace(
        reply,
        wait_hint=reply.wait_hint if hint is None else hint,
        error=reply.error or detail,
        message=reply.message or detail,
        was_accepted=delivery.was_accepted,
    )
    return with_retry_header(heard.get("x-should-retry"), reply)


class ApiRoute(ABC):
    base_url: ClassVar[str | None] = None
    efforts: ClassVar[Collection[str]] = get_args(Effort)
    keeps_private: ClassVar[bool] = False
    concurrency: ClassVar[int] = 32
    escape = None

    def __init__(
        self, model: Model, key: str | None, connections: Connections, throttles: Throttles
    ) -> None:
        if model.private and not self.keeps_private:
            raise Refused("its route cannot ask a host to keep no prompts. Remove private.")
        if model.effort and model.effort not in self.efforts:
            raise Refused(f"its route has no effort {model.effort}. Use {', '.join(self.efforts)}.")
        check_extras(model)
        self.model = model
        if model.seed is not None and not self.takes_seed:
            raise Refused("the API that its route speaks takes no seed. Remove it.")
        self._key = key
        self._connections = connections
        url = self.url(model.base_url or self.base_url)
        self._url = url.copy_merge_params(model.query) if model.query else url
        self.slots = throttles.slots(self.provider(), self.concurrency, model.concurrency)

    @abstractmethod
    def url(self, base_url: str | None) -> httpx.URL: ...

    @abstractmethod
    def own_parameters(self, request: Request) -> Mapping[str, Any]: ...

    @abstractmethod
    def assembly(self) -> Assembly: ...

    def parameters(self, request: Request) -> Mapping[str, Any]:
        return with_fields(self.own_parameters(request), self.model.body or {})

    @property
    def takes_seed(self) -> bool:
        return True

    def provider(self) -> str:
        """Models with the same provider share one limit."""
        return self._url.netloc.decode()

    def headers(self, key: str | None) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> Mapping[str, Any]:
        return {**self.parameters(request), "messages": request.messages(self._content(request))}

    @property
    def needs_cache_marks(self) -> bool:
        """Most providers find the shared start of two prompts by themselves."""
        return False

    def _content(self, request: Request) -> str | list[dict[str, Any]]:
        prompt = request.prompt
        ends = [end for end in request.shared_starts if prompt[end:].strip()]
        # A schema or a tool comes before the prompt, so what is cached with it fits no other step.
        if not (ends and self.needs_cache_marks) or self.schema(request) or request.searches:
            return prompt
        marked = [
            {"type": "text", "text": prompt[start:end], "cache_control": {"type": "ephemeral"}}
            for start, end in pairwise([0, *ends])
        ]
        return [*marked, {"type": "text", "text": prompt[ends[-1] :]}]

    def all_headers(self) -> Mapping[str, str]:
        """The seat's own replace the route's, in any letter case."""
        added = extra_headers(self.model)
        replaced = {name.lower() for name in added}
        ours = self.headers(self._key)
        return {name: ours[name] for name in ours if name.lower() not in replaced} | added

    def schema(self, request: Request) -> Mapping[str, Any] | None:
        return request.schema if self.model.schema else None

    @property
    def context(self) -> int | None:
        return self.model.context

    async def prepare(self, report: OnPreparing) -> None:
        self._connections.to(self._url)  # bad proxy or certificate settings fail before any event

    async def send(self, request: Request) -> Reply:
        # Some servers cut a long prompt and say nothing.
        if self.context and len(request.all_text) > self.context * CHARACTERS_PER_TOKEN:
            return Reply(failure=Cause.PROMPT_TOO_LONG)
        cuts, headers, body = self.slots.throttle.cuts, self.all_headers(), self.body(request)
        assembly, timeout_s = self.assembly(), self.model.timeout_s
        reply = await post(self._connections, self._url, headers, body, timeout_s, assembly)
        self.slots.learn(reply, cuts)
        read = reply.usage.input_tokens
        if read and self.was_cut(len(request.all_text), read, assembly):
            return replace(reply, failure=Cause.PROMPT_TOO_LONG, error=_CUT, message=_CUT)
        return reply

    def was_cut(self, characters: int, tokens_read: int, assembly: Assembly) -> bool:
        """Ollama speaks other providers' protocols too, and there it cuts without a word."""
        is_ollama = assembly.is_ollama or self._url.port == _OLLAMA_PORT
        return is_ollama and was_cut_to_a_usual_context(characters, tokens_read)


def given(**values: Any) -> dict[str, Any]:
    """Without what is None or empty, so that the provider's own default applies."""
    return {name: value for name, value in values.items() if value is not None and value != {}}
