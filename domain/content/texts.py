"""Texts: everything in words. Events name them by salted commitment and never hold them."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})++')
_ESCAPED_CHARACTER = re.compile(r"\\u(?i:d[89ab]..)\\u(?i:d[c-f]..)|\\u....|\\.")
KEY_MARKER = "[configured key removed]"
SHORTEST_KEY = 8  # anything shorter is a placeholder, and would match ordinary words
TextId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
SALT_BYTES = 32
ERASED = "[redacted]"  # stands in a prompt for a text that is gone
WITHHELD = "[withheld]"  # stands in any output for a text that is not public
# Looks a text up. Only prompts and readings may use one: procedure and totals never do.
Words = Callable[[TextId], str]


def decode_escapes(text: str) -> str:
    """Decode every valid escape, wherever it stands, and leave the rest alone."""
    return _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text)


def written_at(text: str) -> list[int]:
    """Where each character of `decode_escapes(text)` begins in the text, and then its end."""
    starts: list[int] = []
    done = 0
    for run in _ESCAPES.finditer(text):
        starts += range(done, run.start())
        starts += (each.start() for each in _ESCAPED_CHARACTER.finditer(text, *run.span()))
        done = run.end()
    return [*starts, *range(done, len(text) + 1)]


class KeyRemover:
    """Takes configured keys out of a text. The marker it leaves trips the screen."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        longest_first = sorted({key for key in keys if len(key) >= SHORTEST_KEY}, key=len)[::-1]
        spellings = "|".join("".join(map(_any_spelling, key)) for key in longest_first)
        self._pattern = re.compile(spellings) if spellings else None
        self._bare = [key.replace("\\", "") for key in longest_first]

    def __call__(self, text: str) -> str:
        if self._pattern and self._may_be_in(text):
            return self._pattern.sub(KEY_MARKER, text)
        return text

    def _may_be_in(self, text: str) -> bool:
        """Far quicker than the pattern, which has to try every character."""
        bare = text.replace("\\", "")
        return "\\u" in text or any(key in bare for key in self._bare)


def _any_spelling(character: str) -> str:
    # A key written with JSON escapes would otherwise reappear in the field read from it.
    backslash = r"\\?" if character in '/"\\' else ""
    return rf"(?:{backslash}{re.escape(character)}|\\u(?i:{ord(character):04x}))"


class Match(StrEnum):
    """What the privacy screen found in a text."""

    CREDENTIAL = "credential"
    EMAIL = "email"
    FILE_PATH = "file_path"
    PHONE = "phone"

    @property
    def explanation(self) -> str:
        found = {
            Match.CREDENTIAL: "a credential",
            Match.EMAIL: "an e-mail address",
            Match.FILE_PATH: "a file path",
            Match.PHONE: "a phone number",
        }
        return f"the privacy screen found {found[self]}"


Screen = Callable[[str], Match | None]
CONTACT_DETAILS = (Match.EMAIL, Match.PHONE)  # what the site's own contact is meant to hold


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
    inherited: Match | None = None  # from another field of the same post


def commitment(salt: bytes, body: bytes) -> TextId:
    return hashlib.sha256(salt + body).hexdigest()


class Draft:
    """Collects the texts of one event. Each is screened here, so none can skip the screen.

    `salt` is asked for the nth text's salt: fresh bytes for a writer, the logged ones for an audit.
    """

    def __init__(
        self, salt: Callable[[int], bytes], screen: Screen, remove_keys: KeyRemover | None = None
    ) -> None:
        self._salt = salt
        self._screen = screen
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
        allowed: Collection[Match] = (),
    ) -> TextId:
        # A part list holds only the method's words, which were screened when it was adopted.
        found = screened
        if kind != "parts":
            words = self.remove_keys(words)
            found = screened or self._screen(words)
        salt, body = self._salt(len(self.texts)), words.encode()
        found = None if found in allowed else found
        text = Text(commitment(salt, body), kind, sources, found, private, quotes)
        self.texts.append(NewText(text, salt, body, screened))
        return text.id

    def add_json(self, value: object, *, private: bool = False) -> TextId:
        return self.add(msgspec.json.encode(value).decode(), kind="json", private=private)

    def screened_by(self, screen: Screen) -> list[NewText]:
        """Its texts with that screen's verdicts, for a debate that follows an older edition."""

        def again(new: NewText) -> NewText:
            found = new.inherited or screen(new.body.decode())
            return replace(new, text=replace(new.text, screened=found))

        is_ours = screen is self._screen
        return [new if is_ours or new.text.kind == "parts" else again(new) for new in self.texts]

    def beside(self, words: Words) -> Words:
        """Looks texts up here first, since these are not in the log yet."""
        own = {new.text.id: new.body for new in self.texts}
        return lambda text: own[text].decode() if text in own else words(text)
