"""Prompts as lists of parts: a method's literal words, and references to other texts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

import msgspec
from msgspec import Struct

from .texts import Draft, TextId, Words


class Ref(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    text: TextId
    parts: bool = False  # the text is itself a part list


Part = str | Ref

NO_MENTIONS: Final = "no-mentions.v1"

_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_decode_parts = msgspec.json.Decoder(list[Part]).decode


class Templates:
    """A method's prompts in one language: plain text with `{{slots}}` and no expressions."""

    def __init__(self, templates: Mapping[str, str]) -> None:
        self._templates = templates

    def fill(self, template: str, /, **slots: Part | Sequence[Part]) -> list[Part]:
        parts: list[Part] = []
        for index, piece in enumerate(_SLOT.split(self._templates[template])):
            value = slots[piece] if index % 2 else piece
            parts.extend([value] if isinstance(value, Part) else value)
        return parts


def escaped(prompt: str, escape: str | None) -> str:
    """Command-line tools read `@path` as a file to include, and a leading slash as a command."""
    if escape is None:
        return prompt
    prompt = prompt.replace("@", "\N{FULLWIDTH COMMERCIAL AT}")
    return re.sub(r"\A(\s*)/", "\\1\N{FULLWIDTH SOLIDUS}", prompt)


def slots_of(template: str) -> list[str]:
    return _SLOT.findall(template)


def joined(separator: str, blocks: Iterable[Sequence[Part]]) -> list[Part]:
    return [part for block in blocks for part in (separator, *block)][1:]


def add_parts(draft: Draft, parts: Iterable[Part]) -> TextId:
    merged: list[Part] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(last := merged[-1], str):
            merged[-1] = last + part
        elif part:
            merged.append(part)
    return draft.add(msgspec.json.encode(merged).decode(), kind="parts")


def flatten(prompt: TextId, words: Words) -> Iterator[Part]:
    """The prompt's literals and its references to plain texts, in order."""
    # A stack, since a long transcript is a chain of lists deeper than Python recurses.
    stack: list[Part] = [Ref(prompt, parts=True)]
    while stack:
        part = stack.pop()
        if isinstance(part, Ref) and part.parts:
            stack.extend(reversed(_decode_parts(words(part.text))))
        else:
            yield part


def spell_out(prompt: TextId, words: Words) -> str:
    parts = flatten(prompt, words)
    return "".join(part if isinstance(part, str) else words(part.text) for part in parts)
