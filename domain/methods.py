"""Methods: a format's prompts and parameters, and their adoption."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from .events import Entry, Method, MethodAdopted
from .texts import Draft, Words

Prompts = dict[str, dict[str, str]]  # language, then template name, then template


class MethodSource(Struct, frozen=True):
    name: str
    form: str
    parameters: dict[str, int]
    prompts: Prompts


def adopted(entries: Iterable[Entry], format_name: str) -> list[Method]:
    """A format's methods in order of adoption. The last is in force."""
    events = (entry.event for entry in entries)
    return [e.method for e in events if isinstance(e, MethodAdopted) and e.format == format_name]


def source_of(method: Method, words: Words) -> MethodSource:
    prompts = msgspec.json.decode(words(method.prompts), type=Prompts)
    return MethodSource(method.name, method.form, method.parameters, prompts)


def next_version(source: MethodSource, earlier: Iterable[Method], draft: Draft) -> Method:
    version = 1 + sum(each.name == source.name for each in earlier)
    prompts = draft.add_json(source.prompts)
    return Method(source.name, version, source.form, source.parameters, prompts)
