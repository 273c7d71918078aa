"""The specification of the published format, with JSON Schemas made from the types of event."""

import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import orjson

from ....domain.content.models import Model
from ....domain.log_format import codec
from ..format_pages import Page
from ..publishing.publication import PublishedText

SPEC = Path(__file__).parents[1] / "spec"
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TYPE_ARGUMENTS = re.compile(r"_typing\.Union_[\w.]+")
_TRAITS = {"x-holds-content": "holds_content", "x-operator-act": "is_operator_act"}


def specification_pages() -> Iterator[Page]:
    for name in sorted(each.name for each in SPEC.iterdir()):
        yield Page(f"spec/{name}", (SPEC / name).read_bytes)
    for name, kind in (("entry", codec.entry_type), ("text", PublishedText), ("profile", Model)):
        yield Page(f"spec/{name}.schema.json", partial(_schema, kind))


@cache
def _schema(kind: Any) -> bytes:
    spelt = _TYPE_ARGUMENTS.sub("", msgspec.json.encode(msgspec.json.schema(kind)).decode())
    # JSON Schema has ECMAScript's patterns, where ^ and $ mean what \A and \Z do in Python's.
    schema = orjson.loads(spelt.replace(r'"\\A', '"^').replace(r'\\Z"', '$"'))
    for name, definition in schema["$defs"].items():
        definition["title"] = name
        tag = definition.get("properties", {}).get("type", {}).get("enum", [None])[0]
        if event := codec.types.get(tag):
            definition |= {key: True for key, trait in _TRAITS.items() if getattr(event, trait)}
    return orjson.dumps({"$schema": _DIALECT, **schema}, option=orjson.OPT_APPEND_NEWLINE)
