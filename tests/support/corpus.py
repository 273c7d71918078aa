"""An edition's verdicts on raw texts, and the patterns and word lists that those rest on."""

import dis
import inspect
import json
import re
import shutil
import tempfile
from functools import cache, partial
from pathlib import Path
from types import CodeType, ModuleType

import msgspec
from msgspec.structs import replace

from onrecord.api import Home
from onrecord.domain.community.rules import allow
from onrecord.domain.content.models import Model
from onrecord.domain.content.request_fields import refused_field
from onrecord.domain.content.texts import Draft
from onrecord.domain.content.validation import Refused
from onrecord.domain.engine import procedure
from onrecord.domain.engine.corrections import reread
from onrecord.domain.engine.provenance import TextProvenance
from onrecord.domain.events.attempts import Answered
from onrecord.domain.events.base import Entry
from onrecord.domain.events.readings import CannotRead
from onrecord.domain.formats.registry import FORMATS, fold
from onrecord.domain.rules.editions import EDITIONS, Edition
from onrecord.domain.rules.identity import identity_of
from support.samples import HOMES

PINNED = HOMES[0].parents[1] / "editions"
ISSUE = "Food is wasted. See example.org for the figures."

RELEASED = sorted(int(each.name.partition(".")[0]) for each in PINNED.glob("*.corpus.jsonl"))

FORMATS_IN = {1: ("solutions", "panel", "arena"), 2: ("solutions", "panel", "arena", "evidence")}
# The rules that all editions share so far. The pins of edition 1 did not take them in.
SHARED = (procedure.evolve, procedure.due, procedure.read, reread, allow, refused_field)
PROCEDURE = ("evolve", "due", "policy", "decide", "allow", "prompt", "read")


def rows_of(edition):
    lines = (PINNED / f"{edition}.corpus.jsonl").read_text("utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def verdict(number, kind, text, correction=None):
    """`kind` is a check, or a format's step such as `arena/ballot`."""
    edition = EDITIONS[number]
    checks = {
        "screen": edition.screen,
        "language": edition.guess_language,
        "link": edition.check_link,
        "post": lambda text: edition.check_post([text], lambda: ISSUE, 400),
        "object": partial(_object, edition),
        "identity": partial(_identity, edition),
    }
    found = checks[kind](text) if kind in checks else _reading(edition, kind, text, correction)
    return json.loads(msgspec.json.encode(found))


def _object(edition, text):
    """The one that the reader takes for the answer, whatever a format would then make of it."""
    reader, keys = edition.reader(text, "0" * 64, _draft(edition, 0)), ("title", "winner")
    try:
        found = reader.find(keys, lambda each: any(key in each for key in keys), vote="winner")
    except CannotRead as error:
        return error.flaw
    return {"value": json.dumps(found, default=dict), "notes": reader.notes()}


def _identity(edition, text):
    model = Model(name="A name", lab="A lab", **json.loads(text))
    return [found := identity_of(model), edition.fits_profile(found, model)]


def _reading(edition, kind, text, correction):
    """As if the text had come in place of the first such answer in the sample homes."""
    histories, stored = next(each for each in map(_sample, HOMES) if kind in each[0])
    start, *between, last = histories[kind]
    earlier = [replace(start, event=replace(start.event, edition=edition.number)), *between]
    debate, question, draft = fold(earlier), last.event.question, _draft(edition, 0)
    answer = draft.add(text)
    reading, notes = procedure.read(debate, question, answer, text, stored.get, draft)
    words, found = draft.beside(stored.get), {"reading": reading, "notes": notes}
    if correction:
        event = Answered(question=question, attempt=1, answer=answer, reading=reading)
        texts = tuple(new.text for new in draft.texts)
        entries = [*earlier, Entry(last.position, last.stream, last.version, last.at, event, texts)]
        draft = _draft(edition, 1)
        try:
            fields = reread(
                fold(entries), TextProvenance(entries), last.position, correction, words, draft
            )
        except Refused:
            return "refused"
        words, found = draft.beside(words), {"reading": fields["reading"]}
    found["screened"] = [new.text.screened for new in draft.texts if new.text.screened]
    spelt = partial(re.sub, '"([0-9a-f]{64})"', lambda each: json.dumps(words(each[1])))
    return json.loads(spelt(msgspec.json.encode(found).decode()))


def _draft(edition, number):
    return Draft(lambda index: f"{number}:{index}".encode().ljust(32), edition.screen)


@cache
def _sample(sample):
    with tempfile.TemporaryDirectory() as folder:
        for name in ("log.sqlite3", "accounts.sqlite3"):
            shutil.copy(sample / name, folder)
        with Home(Path(folder), database_url="") as home:
            entries = list(home.log.entries())
            stored = {row.id: (row.body or b"").decode() for row in home.log.every_text()}
    histories = {}
    for last in (entry for entry in entries if isinstance(entry.event, Answered)):
        own = [each for each in entries[: last.position] if each.stream == last.stream]
        histories.setdefault(f"{own[0].event.format}/{last.event.question.step}", own)
    return histories, stored


def patterns_of(edition):
    """Every pattern and set of words that its code can reach, whatever their names and places."""
    found = set()
    for each in _reached(edition):
        if isinstance(each, re.Pattern):
            found.add(f"{each.flags}: {each.pattern}")
        elif isinstance(each, set | frozenset) and all(type(word) is str for word in each):
            found.add(" ".join(sorted(each)))
    return sorted(filter(None, found))


def constants_of(edition):
    """Each named word, list and number that its code can reach, and the literals in its rules."""
    found = set()
    for function in filter(inspect.isfunction, _reached(edition)):
        if function.__module__.startswith("onrecord."):
            named = {n: function.__globals__.get(n) for n in _names(function.__code__, "LOAD_G")}
            found |= {f"{n.lstrip('_')} = {v!r}" for n, v in named.items() if _is_plain(v)}
        if function.__module__.startswith("onrecord.domain.rules."):
            literals = _literals(function.__code__)
            found |= {repr(each) for each in literals if each != function.__doc__}
    return sorted(found)


def _is_plain(value):
    if isinstance(value, dict):
        return all(map(_is_plain, value.items()))
    return all(map(_is_plain, value)) if type(value) is tuple else type(value) in (str, int, float)


def _literals(code):
    """Without integers and the names of arguments, which each Python stores in its own way."""
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _literals(each)
        elif type(each) in (str, float):
            yield each
        elif isinstance(each, tuple | frozenset):
            yield from (word for word in each if type(word) is str and not word.isascii())


def _reached(edition):
    seen = {}
    formats = (FORMATS[name] for name in FORMATS_IN[edition])
    kinds = (type(each.earlier.get(edition, each)) for each in formats)
    stack = [EDITIONS[edition], *(getattr(each, name) for each in kinds for name in PROCEDURE)]
    stack += SHARED if edition > 1 else ()
    while stack:
        each = stack.pop()
        # Shared code can look up any edition or format, and those are not its rules.
        is_other = each is FORMATS or (type(each) is Edition and each.number != edition)
        if id(each) not in seen and not is_other:
            seen[id(each)] = each
            stack += _parts(each)
    return seen.values()


def _parts(value):
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, property):
        return [value.fget]
    if inner := getattr(value, "__wrapped__", None) or getattr(value, "func", None):
        return [inner]
    if not str(getattr(value, "__module__", "")).startswith("onrecord."):
        return []
    if inspect.isfunction(value):
        loaded, names = _names(value.__code__, "LOAD_GLOBAL"), _names(value.__code__, "LOAD_")
        used = [value.__globals__[name] for name in loaded if name in value.__globals__]
        ours = [m for m in used if isinstance(m, ModuleType) and m.__name__.startswith("onrecord.")]
        return [*used, *(vars(m)[name] for m in ours for name in names if name in vars(m))]
    if inspect.isclass(value):
        own = (each for name, each in vars(value).items() if name != "__abstractmethods__")
        return [*own, *value.__bases__]
    fields = getattr(value, "__struct_fields__", ())
    return [type(value), *(getattr(value, name) for name in fields)]


def _names(code, operation):
    own = (step.argval for step in dis.get_instructions(code) if step.opname.startswith(operation))
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return {name for name in own if isinstance(name, str)}.union(
        *(_names(each, operation) for each in inner)
    )
