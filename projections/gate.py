"""The gate: the one way from a text's id to words that people may see."""

from typing import TypeVar

import msgspec

from ..domain.prompts import flatten
from ..domain.texts import ERASED, TextId
from ..domain.withholding import Reason, withheld_texts
from ..log.log import Log
from ..log.recorder import StoredText

WITHHELD = "[withheld]"
T = TypeVar("T")


class Gate:
    """Applies today's withholding, even to a view of the past. Make a new one for each output.

    `private` is the operator's view: everything that has not been erased.
    """

    def __init__(self, log: Log, *, private: bool = False) -> None:
        self._log = log
        self._private = private
        self._texts: dict[TextId, StoredText | None] = {}
        self._withheld: dict[str, dict[TextId, Reason]] = {}

    def reason(self, text: TextId) -> Reason | None:
        """Why the public cannot see the text."""
        stored = self._stored(text)
        if stored is None:
            return Reason.MISSING
        if stored.stream not in self._withheld:
            self._withheld[stored.stream] = withheld_texts(self._log.stream(stored.stream))
        reason = self._withheld[stored.stream].get(text)
        return reason or (Reason.MISSING if stored.body is None else None)

    def text(self, text: TextId | None) -> str | None:
        stored = self._stored(text) if text else None
        if text is None or stored is None or stored.body is None:
            return None
        return stored.body.decode() if self._private or not self.reason(text) else None

    def json(self, text: TextId | None, kind: type[T]) -> T | None:
        words = self.text(text)
        return None if words is None else msgspec.json.decode(words, type=kind)

    def prompt(self, prompt: TextId) -> str | None:
        """What was sent, with a marker in the place of each withheld part."""
        if self.text(prompt) is None:
            return None
        parts = flatten(prompt, lambda part_list: self.text(part_list) or f'["{WITHHELD}"]')
        return "".join(part if isinstance(part, str) else self._part(part.text) for part in parts)

    def _part(self, text: TextId) -> str:
        if (words := self.text(text)) is not None:
            return words
        return ERASED if self.reason(text) is Reason.MISSING else WITHHELD

    def _stored(self, text: TextId) -> StoredText | None:
        if text not in self._texts:
            self._texts[text] = self._log.text(text)
        return self._texts[text]
