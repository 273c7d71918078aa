"""What reading a provider's response has in common, whatever its protocol."""

import json
import string
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta

from ...domain.failures import Cause
from ...domain.limits import RESPONSE_BYTES
from ...domain.replies import Receipt, Reply, Usage
from .classify import ProviderError, classify, provider_error

_ERROR_CHARACTERS = 20_000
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
            error.message or f"HTTP status {status}, in a form that is not this route's"
        )
        return Reply(
            failure=failure,
            text=whole(*pieces["text"], *pieces["refusal"]),
            reasoning=whole(*pieces["reasoning"]),
            error=whole(clipped(self._last, _ERROR_CHARACTERS)) if explained else None,
            message=whole(clipped(said or "", _ERROR_CHARACTERS)),
            wait_hint=error.wait_hint if error else None,
            usage=self.usage,
            receipt=Receipt(
                *(whole((x or "")[:500]) for x in (self.host, self.model, self.finish))
            ),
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


def whole(*pieces: str) -> str | None:
    """Joins surrogate pairs, and replaces a lone half, which could not be stored."""
    joined = "".join(pieces).encode("utf-16-le", "surrogatepass")
    return joined.decode("utf-16-le", "replace") or None


def clipped(text: str, most: int) -> str:
    """Never cut inside a word: half of a key would not be recognised, and so not removed."""
    return text if len(text) <= most else text[:most].rstrip(_KEY_CHARACTERS)


def figures(reported: object, kind: type[T]) -> T | None:
    """Read apart from the answer, so that an odd figure does not cost it."""
    try:
        return msgspec.convert(reported, kind, strict=False) if reported else None
    except ValueError:
        return None


def billionths(dollars: float | None) -> int | None:
    return None if dollars is None else round(dollars * 10**9)
