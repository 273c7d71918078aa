"""The `ollama` route: its native API, since only that can set the context."""

import re
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import httpx
import msgspec
from msgspec import Struct

from ...domain.content.models import Model
from ...domain.events.attempts import Cause, Usage
from .assembly import Assembly, Tokens, figures, with_cache
from .base import Request
from .cuts import was_cut
from .http import ApiRoute, endpoint, given

DEFAULT_CONTEXT = 16_384


class OllamaRoute(ApiRoute):
    base_url = "http://localhost:11434"
    efforts: ClassVar[Collection[str]] = ("none", "low", "medium", "high", "max")
    concurrency = 4  # the server queues the rest, and that wait would count against the deadline

    def url(self, base_url: str | None) -> httpx.URL:
        return endpoint(base_url and base_url.strip().rstrip("/").removesuffix("/v1"), "/api/chat")

    @property
    def context(self) -> int | None:
        """The cloud always uses the model's whole context."""
        is_cloud = is_ollama_cloud(self.model) or self.model.model.endswith(("-cloud", ":cloud"))
        return self.model.context or (None if is_cloud else DEFAULT_CONTEXT)

    def own_parameters(self, request: Request) -> Mapping[str, Any]:
        effort = self.model.effort
        return given(
            model=self.model.model,
            stream=True,
            truncate=False,  # or it cuts a long prompt, and answers as if it had not
            shift=False,
            think=False if effort == "none" else effort,
            format=self.schema(request),
            options=given(
                num_ctx=self.context,
                num_predict=request.max_tokens,
                temperature=request.temperature,
                top_p=self.model.top_p,
                seed=self.model.seed,
            ),
        )

    def assembly(self) -> Assembly:
        return OllamaAssembly()

    def was_cut(self, characters: int, tokens_read: int, assembly: Assembly) -> bool:
        """An older server may ignore `truncate`."""
        return self.context is not None and was_cut(characters, tokens_read, self.context)


class _Message(Struct):
    content: str | None = None
    thinking: str | None = None


class _Counts(Struct):
    prompt_eval_count: Tokens = None
    prompt_eval_cached_count: Tokens = None
    eval_count: Tokens = None


class _Line(Struct):
    model: str | None = None
    message: _Message | None = None
    done_reason: str | None = None


class OllamaAssembly(Assembly):
    finishes: ClassVar[Mapping[str, Cause | None]] = {"stop": None, "length": Cause.OUT_OF_ROOM}

    def read(self, document: dict[str, Any]) -> None:
        line = msgspec.convert(document, _Line)
        self.model = line.model or self.model
        if line.message:
            self.add(text=line.message.content, reasoning=line.message.thinking)
        if line.done_reason:
            counts = figures(document, _Counts) or _Counts()
            self.finish = line.done_reason
            self.usage = with_cache(
                Usage(counts.prompt_eval_count, counts.eval_count), counts.prompt_eval_cached_count
            )


def is_ollama_cloud(model: Model) -> bool:
    is_cloud = re.match(r"\s*https://ollama\.com(/|\s*$)", model.base_url or "", re.IGNORECASE)
    return model.route == "ollama" and bool(is_cloud)
