"""A reading as labelled values for people, each in the unit that its field declares."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, cast, get_args, get_type_hints

from msgspec import Struct

from ....domain.events.base import Unit
from ....domain.events.readings import Reading, Voided

Fields = list[tuple[str, str | None]]


def fields_of(reading: Reading, words: Callable[[str], str | None]) -> Fields:
    """`words` gives a text for its id, and any other string as it is."""

    def walk(path: str, value: Any, unit: Unit | None) -> Iterator[tuple[str, str | None]]:
        if isinstance(value, Struct):
            for name, own in _units(type(value)).items():
                yield from walk(f"{path} {name}", getattr(value, name), own)
        elif isinstance(value, dict):
            for name, each in cast(dict[str, Any], value).items():
                yield from walk(f"{path} {name}", each, unit)
        elif isinstance(value, list | tuple):
            for number, each in enumerate(cast(list[Any], value), 1):
                yield from walk(f"{path} {number}", each, unit)
        elif hasattr(value, "explanation"):
            yield _label(path), value.explanation
        elif isinstance(value, str):
            yield _label(path), words(value)
        elif value is not None and value is not False:
            number = f"{value / unit.value:g}" if unit else f"{value:,}"
            yield _label(path), "yes" if value is True else number

    return [("Voided", "yes")] if isinstance(reading, Voided) else list(walk("", reading, None))


@cache
def _units(kind: type[Struct]) -> dict[str, Unit | None]:
    hints = get_type_hints(kind, include_extras=True)
    return {name: _unit_in(hints[name]) for name in kind.__struct_fields__}


def _unit_in(hint: object) -> Unit | None:
    return (
        hint if isinstance(hint, Unit) else next(filter(None, map(_unit_in, get_args(hint))), None)
    )


def _label(path: str) -> str:
    return re.sub("_|(?<=[a-z])(?=[A-Z])", " ", path).strip().capitalize()
