"""Responses in the chat completions protocol, streamed or whole."""

import json
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ...domain.failures import Cause
from ...domain.limits import RESPONSE_BYTES
from ...domain.replies import Receipt, Reply, Usage
from .classify import ProviderError, classify
from .http import TooLarge

_ERROR_CHARACTERS = 20_000
_BY_FINISH = {"stop": None, "length": Cause.OUT_OF_ROOM, "content_filter": Cause.REFUSAL}

_Tokens = Annotated[int, Meta(ge=0, le=10**10)] | None
_Dollars = Annotated[float, Meta(ge=0, le=10**6)] | None


class _Details(Struct):
    reasoning_tokens: _Tokens = None
    upstream_inference_cost: _Dollars = None


class _Usage(Struct):
    prompt_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    completion_tokens_details: _Details | None = None
    cost: _Dollars = None
    is_byok: bool | None = None
    cost_details: _Details | None = None


class _Metadata(Struct):
    error_type: str | None = None
    limit_source: str | None = None
    reasons: Any = None


class _Error(Struct):
    message: str | None = None
    code: int | str | None = None
    type: str | None = None
    metadata: _Metadata | None = None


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
    error: _Error | str | None = None


class _Endpoint(Struct):
    provider: str | None = None
    selected: bool | None = None


class _Endpoints(Struct):
    available: list[_Endpoint] = []


class _Routing(Struct):
    endpoints: _Endpoints = msgspec.field(default_factory=_Endpoints)


class _Document(Struct):
    choices: list[_Choice] | None = None
    error: _Error | str | None = None
    model: str | None = None
    provider: str | None = None
    # Read apart, so that an odd figure does not cost the answer.
    usage: Any = None
    openrouter_metadata: Any = None


class ChatAssembly:
    def __init__(self) -> None:
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._refusal: list[str] = []
        self._size = 0
        self._finish: str | None = None
        self._host: str | None = None
        self._model: str | None = None
        self._usage = Usage()
        self._error: ProviderError | None = None
        self._last = ""

    def take(self, document: str) -> None:
        if self._error is None:
            self._last = document
        try:
            # Not msgspec's parser: a stream may split a surrogate pair between two events.
            parsed = msgspec.convert(json.loads(document), _Document)
        except (ValueError, RecursionError):
            self._error = self._error or ProviderError()
            return
        self._model = parsed.model or self._model
        self._host = parsed.provider or _selected_host(parsed.openrouter_metadata) or self._host
        self._usage = _usage(parsed.usage) or self._usage
        choice = parsed.choices[0] if parsed.choices else _Choice()
        self._finish = choice.finish_reason or self._finish
        if error := parsed.error or choice.error:
            self._error = self._error or _provider_error(error)
        if message := choice.delta or choice.message:
            self._take_words(message)

    def _take_words(self, message: _Message) -> None:
        content = message.content
        if isinstance(content, list):
            content = "".join(part.text or "" for part in content if part.type == "text")
        for pieces, words in (
            (self._text, content),
            (self._reasoning, message.reasoning or message.reasoning_content),
            (self._refusal, message.refusal),
        ):
            if words:
                self._size += len(words.encode(errors="replace"))
                if self._size > RESPONSE_BYTES:
                    raise TooLarge
                pieces.append(words)

    def reply(self, status: int, broken_by: Cause | None) -> Reply:
        failure = self._failure(status, broken_by)
        explained = failure and (self._error or status >= 300 or not (self._text or self._finish))
        return Reply(
            failure=failure,
            text=_whole(*self._text, *self._refusal),
            reasoning=_whole(*self._reasoning),
            error=_whole(self._last[:_ERROR_CHARACTERS]) if explained else None,
            usage=self._usage,
            receipt=Receipt(*(_whole(x or "") for x in (self._host, self._model, self._finish))),
        )

    def _failure(self, status: int, broken_by: Cause | None) -> Cause | None:
        if not 200 <= status < 300:
            return classify(status, self._error or ProviderError())
        if broken_by is Cause.TOO_LARGE:
            return broken_by
        # An error may follow a length finish, and then only repeats it.
        if ended_by := Cause.REFUSAL if self._refusal else _BY_FINISH.get(self._finish or ""):
            return ended_by
        if self._error:
            return classify(status, self._error)
        # An answer that finished is whole, even if the connection then broke.
        return None if self._finish == "stop" else broken_by or Cause.SERVER_ERROR


def _whole(*pieces: str) -> str | None:
    """Joins surrogate pairs, and replaces a lone half, which could not be stored."""
    return (
        "".join(pieces).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace") or None
    )


def _usage(reported: object) -> Usage | None:
    if not reported:
        return None
    try:
        usage = msgspec.convert(reported, _Usage, strict=False)
    except ValueError:
        return None
    cost = usage.cost
    if usage.is_byok and usage.cost_details:  # then `cost` is only OpenRouter's fee
        cost = (cost or 0) + (usage.cost_details.upstream_inference_cost or 0)
    return Usage(
        usage.prompt_tokens,
        usage.completion_tokens,
        (usage.completion_tokens_details or _Details()).reasoning_tokens,
        None if cost is None else round(cost * 10**9),
    )


def _selected_host(metadata: object) -> str | None:
    if metadata:
        with suppress(ValueError):
            available = msgspec.convert(metadata, _Routing).endpoints.available
            return next((each.provider for each in available if each.selected), None)
    return None


def _provider_error(error: _Error | str) -> ProviderError:
    if isinstance(error, str):
        return ProviderError(message=error)
    metadata = error.metadata or _Metadata()
    signals = (
        metadata.limit_source,
        "moderation" if metadata.reasons else None,
        metadata.error_type,
        error.code,
        error.type,
        "spent_budget" if metadata.limit_source else None,
    )
    return ProviderError(
        error.code if isinstance(error.code, int) else None,
        tuple(each for each in signals if isinstance(each, str)),
        error.message or "",
    )
