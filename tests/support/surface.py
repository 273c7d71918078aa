"""Lists what the product offers to programs. `make surface` adds what is new to the pinned list."""

import inspect
import json
import re
import tempfile
import typing
from collections import defaultdict
from pathlib import Path

import click
import msgspec

from onrecord import api
from onrecord.adapters.providers.registry import KINDS
from onrecord.adapters.settings import Settings
from onrecord.api.cli import common
from onrecord.api.cli.main import onrecord
from onrecord.api.web.app import create_app
from onrecord.api.web.errors import Problem
from onrecord.api.web.live_site import LiveSite
from onrecord.domain.content.texts import Text
from onrecord.domain.events.base import Entry
from onrecord.domain.log_format import codec
from onrecord.domain.rules.editions import LOG_FORMAT
from onrecord.projections.formats.registry import VIEWS
from onrecord.projections.ratings.estimates import RatedBallots
from onrecord.projections.site.publishing.publication import PublishedText
from support.samples import HOMES, IS_FORMAT_OPEN, opened

ROOT = Path(__file__).parents[2]
PINNED = ROOT / "tests" / "compatibility" / "surface.txt"
FORMAT = "stored format"
HOME_MEMBERS = ("path", "close", "halted", "web", "__enter__")


def offered(scratch):
    """Pairs of a subject and one thing that it offers."""
    with opened(HOMES[0], scratch).home() as home:
        return {
            *_commands(onrecord, "command onrecord"),
            *_web(create_app(LiveSite(home))),
            *_pages(home, scratch / "pages"),
            *_python(),
            *_keys("setting", msgspec.json.schema(Settings)),
            *(("setting models.*.route", name) for name in KINDS),
            *_printed(),
            *_events(),
        }


def _commands(command, name):
    yield name, "exists"
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for place, each in enumerate(arguments, 1):
        yield name, f"argument{place}{'!' * each.required}"
    for each in (each for each in command.params if each not in arguments):
        takes = "" if each.is_flag else "=" + "!" * each.required
        yield from ((name, flag + takes) for flag in each.opts)
        yield from ((name, f"{each.opts[0]}={one}") for one in getattr(each.type, "choices", ()))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


def _web(app):
    for route in app.routes:
        yield from ((f"route {route.path_format}", m) for m in route.methods - {"OPTIONS"})
    document = app.openapi_schema.to_schema()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            name = f"http {method.upper()} {path}"
            for each in operation.get("parameters", ()):
                yield name, f"{each['in']}:{each['name']}{'!' * each['required']}"
            gives = (("gives", v) for code, v in operation["responses"].items() if code[0] == "2")
            for way, body in (("takes", operation.get("requestBody", {})), *gives):
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from _keys(f"{name} {way}", schema, document, marks_required=way == "takes")


def _pages(home, folder):
    """Those of the oldest sample home, with one standing for all that differ only by an id."""
    api.publish(home, folder)
    for file in folder.rglob("*.*"):
        path = file.relative_to(folder).as_posix().removesuffix("index.html")
        is_index = path.startswith("search/") and file.suffix == ".json"  # only its script reads it
        if not (is_index or path.startswith(("assets/", "log/tile/"))):
            path = re.sub(r"\d+", "N", re.sub(r"models/[^/]+/", "models/KEY/", path))
            yield f"page /{path}", "exists"
            if file.suffix == ".json":
                yield from _outer_keys(f"page /{path}", json.loads(file.read_bytes()))


def _outer_keys(name, document):
    """Deeper ones are pinned with their types."""
    for key, value in document.items():
        yield name, f".{key}"
        for item in value if isinstance(value, list) else ():
            if isinstance(item, dict):
                yield from ((f"{name} {key}[]", each) for each in item)


def _printed():
    for name, kind in vars(common).items():
        if typing.is_typeddict(kind):
            yield from ((f"json {name}", key) for key in kind.__annotations__)
    yield from _keys("http error", msgspec.json.schema(Problem))
    yield from (("exit", f"{name}={getattr(common, name)}") for name in ("PAUSED", "NOT_DONE"))
    for layer in ("adapters", "api", "log"):
        for file in (ROOT / layer).rglob("*.py"):
            for name in re.findall(r'environ.get\("(ONRECORD_\w+)', file.read_text()):
                yield "environment", name


def _python():
    common = (api.Run, api.Decided, api.CostEstimate, api.Record)  # each is listed once
    for name in api.__all__:
        value = getattr(api, name)
        yield "python onrecord.api", name
        if inspect.isfunction(value):
            yield from _parameters(name, value)
            hints = typing.get_type_hints(value, localns={"RatedBallots": RatedBallots})
            if (gives := hints["return"]) not in common:
                yield from _keys(f"json {name}()", msgspec.json.schema(gives))
            else:
                yield f"python {name}", f"gives:{gives.__name__}"
        elif isinstance(value, type) and issubclass(value, msgspec.Struct):
            yield from ((f"python {name}", f".{field}") for field in value.__struct_fields__)
    for kind in (*common, *(view.record_type for view in VIEWS.values())):
        yield from _keys(f"json {kind.__name__}", msgspec.json.schema(kind))
    for kind in (api.Home, api.Issue, api.PanelTopic):
        yield from _parameters(kind.__name__, kind)
    yield from (("python Home", f".{each}") for each in HOME_MEMBERS if hasattr(api.Home(), each))


def _parameters(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values(), 1):
        at = "" if each.kind is each.KEYWORD_ONLY else f"{place}:"
        yield f"python {name}", f"{at}{each.name}{'!' * (each.default is each.empty)}"


def _events():
    yield from ((FORMAT, str(each)) for each in range(1, LOG_FORMAT + 1))
    yield from (("stored entry", each) for each in Entry.__struct_fields__)
    for name, kind in (("text", Text), ("published text", PublishedText)):
        yield from _keys(f"stored {name}", msgspec.json.schema(kind), marks_required=True)
    for kind in (*codec.types.values(), *codec.readings):
        name = f"stored {kind.__struct_config__.tag}"
        yield from _keys(name, msgspec.json.schema(kind), marks_required=True)


def _keys(name, schema, document=None, path="", within=(), marks_required=False):
    """Each object's keys, and each label's values, by their path in the JSON."""
    document = document or schema

    def inside(inner, step="", seen=within):
        return _keys(name, inner, document, path + step, seen, marks_required)

    if (reference := schema.get("$ref")) and reference not in within:
        target = document
        for step in reference.split("/")[1:]:
            target = target[step]
        yield from inside(target, seen=(*within, reference))
    subject = f"{name} {path.lstrip('.')}".rstrip()
    yield from ((subject, f"={value}") for value in schema.get("enum", ()) if value is not None)
    for key, inner in schema.get("properties", {}).items():
        yield subject, key + "!" * (marks_required and key in schema.get("required", ()))
        yield from inside(inner, f".{key}")
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from inside(inner)
    for word, step in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(word), dict):
            yield from inside(schema[word], step)


def pinned():
    lines = (line.partition(" | ") for line in PINNED.read_text().splitlines())
    return {(subject, each) for subject, _, rest in lines for each in rest.split()}


def broken(then, now, is_format_open=IS_FORMAT_OPEN):
    """What was lost, and what is newly required of a caller. A `!` marks what is required."""
    lost = {(s, each) for s, each in then - now if (s, each.removesuffix("!")) not in now}
    known, added = {subject for subject, _ in then}, now - then
    required = {(s, each) for s, each in added if s in known and each[-1] == "!"}
    # An older release would call the log damaged, unless a new format tells it why.
    is_same_format = not is_format_open and all(subject != FORMAT for subject, _ in added)
    unannounced = {(s, each) for s, each in added if is_same_format and s.startswith("stored ")}
    return sorted(lost | required | unannounced)


def unpinned(then, now):
    """What is stored becomes a promise only once its format is released."""
    return {each for each in now - then if not (IS_FORMAT_OPEN and each[0].startswith("stored "))}


def pin(pairs):
    by_subject = defaultdict(list)
    for subject, each in sorted(pairs):
        by_subject[subject].append(each)
    PINNED.write_text("".join(f"{name} | {' '.join(own)}\n" for name, own in by_subject.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        now = offered(Path(folder))
    if breaks := broken(pinned(), now):
        raise SystemExit(f"Nothing was pinned. These are breaks, or need a new format: {breaks}")
    pin(now & pinned() | unpinned(pinned(), now))
