"""What a format may ask of an answer. Each edition has its own way of finding the fields."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, cast

from ..content.texts import Draft, Match, Screen, TextId
from ..events.readings import Aside, CannotRead, Flaw, ReadingNotes, Tolerance

JsonObject = dict[str, Any]
# Each text already read from an answer, by its words, its verdict and what it quotes.
Stored = Mapping[tuple[str, Match | None, tuple[TextId, ...]], TextId]
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}")


class Reader(ABC):
    """A format reads an answer through this, so that all formats share one set of tolerances."""

    def __init__(
        self, answer: str, source: TextId, draft: Draft, prompt: Callable[[], str] = str
    ) -> None:
        self.answer = answer
        self.value: JsonObject = {}
        self.echoes: tuple[Aside, ...] = ()  # known even if the answer proves unreadable
        self._source = source
        self._draft = draft
        self._prompt = prompt
        self._tolerances: set[Tolerance] = set()
        self._asides: tuple[Aside, ...] = ()
        self._unused: list[str] = []
        self._reused: tuple[Stored, Screen] | None = None

    @abstractmethod
    def find(
        self, keys: Collection[str], fits: Callable[[JsonObject], bool], *, vote: str | None = None
    ) -> JsonObject:
        """The last object that `fits`. All objects must agree on the key that holds a `vote`."""

    @abstractmethod
    def prose(self, key: str) -> str:
        """The answer less its reasoning. A schema makes small models give it under a key."""

    @abstractmethod
    def label(self, written: str, options: Iterable[str]) -> str | None: ...

    @abstractmethod
    def hundredths(self, value: object, out_of: int | None = None) -> int | None: ...

    def number(self, value: object) -> int | None:
        if isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value.strip()):
            self._tolerances.add(Tolerance.NUMBER_AS_STRING)
            return int(value)
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return value if type(value) is int else None

    def allow_only(self, value: JsonObject, keys: Collection[str], path: str = "") -> None:
        self._unused += [path + key for key in value if key not in keys]

    def leave_out(self, path: str) -> None:
        self._unused.append(path)

    def text(self, value: JsonObject, key: str, path: str = "") -> str:
        """The field's words, trimmed, or "" if it is missing or holds no text."""
        words = value.get(key)
        if isinstance(words, str):
            return words.strip()
        if words is not None:
            self.leave_out(path + key)
        return ""

    def required(self, value: JsonObject, key: str) -> str:
        if words := self.text(value, key):
            return words
        raise CannotRead(Flaw.EMPTY_FIELD)

    def reuse(self, stored: Stored, screen: Screen) -> None:
        """For a second reading. Unchanged words keep their id, so replies to them stay valid."""
        self._reused = stored, screen

    def keep(
        self, words: str, screened: Match | None = None, quotes: tuple[TextId, ...] = ()
    ) -> TextId:
        """Store a field as a text that names the answer it came from."""
        if self._reused:
            stored, screen = self._reused
            if same := stored.get((words, screened or screen(words), quotes)):
                return same
        return self._draft.add(words, sources=(self._source,), screened=screened, quotes=quotes)

    def notes(self) -> ReadingNotes:
        unused = None
        if self._unused:
            paths = json.dumps(self._unused, ensure_ascii=False)
            unused = self._draft.add(paths, kind="json", sources=(self._source,))
        return ReadingNotes(tuple(sorted(self._tolerances)), self._asides, unused)


def as_object(value: object) -> JsonObject | None:
    return cast(JsonObject, value) if isinstance(value, dict) else None


def as_list(value: object) -> list[Any] | None:
    return cast(list[Any], value) if isinstance(value, list) else None
