"""Builds a reply from a provider's response, in any protocol."""

import json
import string
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from ...domain.content.limits import RESPONSE_BYTES
from ...domain.events.attempts import Cause, Receipt, Reply, Usage
from .errors import (
    ERROR_CHARACTERS,
    ProviderError,
    classify,
    provider_error,
)

_KEY_CHARACTERS = string.ascii_letters + string.digits + "-_.+/=\\"
T = TypeVar("T")
Tokens = Annotated[int, Meta(ge=0, le=10**10)] | None
Dollars = Annotated[float, Meta(ge=0, le=10**6)] | None


class TooLarge(Exception):
    pass


class Assembly(ABC):
    """Builds a reply from a whole body, or from a stream's events one by one."""

    finishes: ClassVar[Mapping[str, Cause | None]]  # None is an answer that is complete

    def __init__(self) -> None:
        self.finish: str | None = None
        self.host: str | None = None
        self.model: str | None = None
        self.response_id: str | None = None
        self.is_ollama = False  # behind another provider's protocol
        self.usage = Usage()
        self.error: ProviderError | None = None
        self._pieces: dict[str, list[str]] = {"text": [], "reasoning": [], "refusal": []}
        self._size = 0
        self._last = ""

    @abstractmethod
    def read(self, document: dict[str, Any]) -> None:
        """May raise `ValueError` for a document of another shape."""

    def take(self, document: str) -> None:
        """May raise `TooLarge`."""
        if self.error is None:
            self._last = document
        try:
            # Not msgspec's parser: a stream may split a surrogate pair between two events.
            parsed = msgspec.convert(json.loads(document), dict[str, Any])
            self.error = self.error or provider_error(parsed)
            self.read(parsed)
        except (ValueError, RecursionError):
            self.error = self.error or ProviderError()

    def identify(self, response_id: object) -> None:
        if isinstance(response_id, str):
            self.response_id = self.response_id or response_id

    def add(self, **pieces: str | None) -> None:
        """More of the `text`, the `reasoning` or a `refusal`."""
        for kind, words in pieces.items():
            if words:
                self._size += len(words.encode(errors="replace"))
                if self._size > RESPONSE_BYTES:
                    raise TooLarge
                self._pieces[kind].append(words)

    @property
    def has_words(self) -> bool:
        return self._size > 0

    def reply(self, status: int, broken_by: Cause | None) -> Reply:
        failure, error, pieces = self._failure(status, broken_by), self.error, self._pieces
        explained = failure and (error or status >= 300 or not (pieces["text"] or self.finish))
        said = error and (
            error.reason or f"HTTP status {status}, in a form that is not this route's"
        )
        served = self.host, self.model, self.finish, self.response_id
        return Reply(
            failure=failure,
            text=joined_text(*pieces["text"], *pieces["refusal"]),
            reasoning=joined_text(*pieces["reasoning"]),
            error=joined_text(clipped(self._last, ERROR_CHARACTERS)) if explained else None,
            message=joined_text(clipped(said or "", ERROR_CHARACTERS)),
            wait_hint=error.wait_hint if error else None,
            usage=self.usage,
            receipt=Receipt(*(joined_text((each or "")[:500]) for each in served)),
        )

    def _failure(self, status: int, broken_by: Cause | None) -> Cause | None:
        if not 200 <= status < 300:
            return classify(status, self.error or ProviderError())
        if broken_by is Cause.TOO_LARGE:
            return broken_by
        if self._pieces["refusal"]:
            return Cause.REFUSAL
        # An error may follow a length finish, and then only repeats it.
        if ended_by := self.finishes.get(self.finish or ""):
            return ended_by
        if self.error:
            return classify(status, self.error)
        # An answer that finished is whole, even if the connection then broke.
        return None if self.finish in self.finishes else broken_by or Cause.SERVER_ERROR


def joined_text(*pieces: str) -> str | None:
    """Joins surrogate pairs, and replaces a lone half, which could not be stored."""
    if not (joined := "".join(pieces)).isascii():
        joined = joined.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return joined or None


def clipped(text: str, most: int) -> str:
    """Never cut inside a word: half of a key would not be recognised, and so not removed."""
    return text if len(text) <= most else text[:most].rstrip(_KEY_CHARACTERS)


def figures(reported: object, kind: type[T]) -> T | None:
    """Usage figures, or None. Read apart, so that a malformed one does not lose the answer."""
    try:
        return msgspec.convert(reported, kind, strict=False) if reported else None
    except ValueError:
        return None


def with_cache(usage: Usage, read: int | None, written: int | None = None) -> Usage:
    """Both are parts of the input. Figures that cannot be would make its cost negative."""
    parts = (read or 0, written or 0)
    if usage.input_tokens is None or min(parts) < 0 or sum(parts) > usage.input_tokens:
        return usage
    return replace(usage, cached_tokens=read, cache_write_tokens=written)


def billionths(dollars: float | None) -> int | None:
    return None if dollars is None else round(dollars * 10**9)
