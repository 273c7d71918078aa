"""Texts: everything in words. Events name them by salted commitment and never hold them."""

import hashlib
from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from .screen import KeyRemover, Match, screen

TextId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
SALT_BYTES = 32
ERASED = "[redacted]"  # stands in a prompt for a text that is gone

Words = Callable[[TextId], str]
"""Looks a text up. Only prompts and readings may use one: procedure and totals never do."""


class Text(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What an event says of a text that it introduces."""

    id: TextId
    kind: Literal["words", "json", "parts"] = "words"
    sources: tuple[TextId, ...] = ()  # texts that contain these words
    screened: Match | None = None
    private: bool = False  # for the operator alone, whatever it says
    quotes: tuple[TextId, ...] = ()  # other speakers' texts, parts of which it repeats


class NewText(Struct, frozen=True):
    text: Text
    salt: bytes
    body: bytes


def commitment(salt: bytes, body: bytes) -> TextId:
    return hashlib.sha256(salt + body).hexdigest()


class Draft:
    """Collects the texts of one event. Each is screened here, so none can skip the screen.

    `salt` is asked for the nth text's salt: fresh bytes for a writer, the logged ones for an audit.
    """

    def __init__(self, salt: Callable[[int], bytes], remove_keys: KeyRemover | None = None) -> None:
        self._salt = salt
        self.remove_keys = remove_keys or KeyRemover()
        self.texts: list[NewText] = []

    def add(
        self,
        words: str,
        *,
        kind: Literal["words", "json", "parts"] = "words",
        sources: tuple[TextId, ...] = (),
        screened: Match | None = None,
        private: bool = False,
        quotes: tuple[TextId, ...] = (),
        screen: Callable[[str], Match | None] = screen,
    ) -> TextId:
        # A part list holds only the method's words, which were screened when it was adopted.
        if kind != "parts":
            words = self.remove_keys(words)
            screened = screened or screen(words)
        salt, body = self._salt(len(self.texts)), words.encode()
        text = Text(commitment(salt, body), kind, sources, screened, private, quotes)
        self.texts.append(NewText(text, salt, body))
        return text.id

    def add_json(self, value: object, *, private: bool = False) -> TextId:
        return self.add(msgspec.json.encode(value).decode(), kind="json", private=private)

    def beside(self, words: Words) -> Words:
        """Looks texts up here first, since these are not in the log yet."""
        own = {new.text.id: new.body for new in self.texts}
        return lambda text: own[text].decode() if text in own else words(text)
