"""Jinja, set up so that text stays text and every link is relative, and pages made with it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from ....domain.content.phrasing import (
    counted,
    dollars,
    inert,
    listed,
    readable_time,
    sentence,
    timestamp,
)
from ....domain.content.texts import WITHHELD
from ....domain.engine.corrections import Effect, tell_effect
from ....domain.engine.languages import direction_of
from ....domain.formats.registry import is_debate
from ...records.fields import Withheld
from ...records.translation import Translator
from ...visibility.withholding import Reason
from ..format_pages import FormatPages, Page
from ..snapshot import Snapshot, is_web_address
from .naming import for_readers, with_names
from .prose import paragraphs, prose

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_MESES = (
    *("janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho"),
    *("agosto", "setembro", "outubro", "novembro", "dezembro"),
)
_LANGUAGES = {"en": "English", "pt": "Portuguese"}
Context = Callable[[], Mapping[str, Any]]
ASSETS = Path(__file__).parents[1] / "assets"


def render(snapshot: Snapshot, path: str, template: str, /, **context: Any) -> bytes:
    root = "../" * path.count("/")
    shared: dict[str, Any] = {
        "snapshot": snapshot,
        "site": snapshot.identity,
        "formats": snapshot.formats,
        "path": path,
        "root": root or "./",
        "href": _linker(root, f"?at={snapshot.size}" if snapshot.is_past else ""),
        "language": "en",
        "say": Translator(context.get("language", "en")),
        "policy": POLICY,
        "standalone": False,
    }
    environment = _environment(*snapshot.formats.values())
    return environment.get_template(template).render(shared | context).encode()


def _linker(root: str, query: str) -> Callable[[str], str]:
    """A link from the past stays in the past."""
    return lambda target: (root + target or "./") + query


def _printed(value: object) -> object:
    if value is None:
        return WITHHELD
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment(*formats: FormatPages) -> Environment:
    own = {each.name: FileSystemLoader(each.templates) for each in formats}
    environment = Environment(
        loader=ChoiceLoader(
            [FileSystemLoader(Path(__file__).parents[1] / "templates"), PrefixLoader(own)]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printed,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(FILTERS)
    return environment


def _day(moment: int | str, language: str) -> str:
    """In words in English and Portuguese, and otherwise in figures."""
    stamp = timestamp(moment) if isinstance(moment, int) else moment
    year, month, day = stamp[:4], int(stamp[5:7]) - 1, int(stamp[8:10])
    if language == "pt":
        return f"{day} de {_MESES[month]} de {year}"
    return f"{day} {_MONTHS[month]} {year}" if language == "en" else stamp[:10]


def _figure(value: float | None, form: str = ",") -> str:
    return "\N{EN DASH}" if value is None else format(value, form)


def _capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def facet_value(value: str, facet: str) -> str:
    return _LANGUAGES.get(value, value) if facet == "language" else value.replace("-", " ")


def _around_numbers(sentence: str) -> list[str]:
    """Every second part is a number, or the id of a debate."""
    return re.split(r"(?:^|(?<=[ (]))([a-z]+-\d+|[+-]?\d+(?:[,.]\d+)*%?)(?![\w-])", sentence)


def _effect(effect: Effect) -> str:
    return " ".join(tell_effect(effect))


def _by_cause(texts: Iterable[Withheld]) -> Iterator[tuple[Withheld, list[int], int]]:
    """For each cause: one of its texts, their positions, and how many there are."""
    causes: dict[object, list[Withheld]] = {}
    for each in texts:
        what = each.what if each.reason is Reason.PRIVATE else None
        causes.setdefault((each.explanation, each.decision_position, what), []).append(each)
    for own in causes.values():
        yield own[0], sorted({each.position for each in own}), len(own)


FILTERS: dict[str, Any] = {
    "around_numbers": _around_numbers,
    "by_cause": _by_cause,
    "capitalised": _capitalised,
    "counted": counted,
    "day": _day,
    "direction": direction_of,
    "dollars": dollars,
    "effect": _effect,
    "facet_value": facet_value,
    "figure": _figure,
    "for_readers": for_readers,
    "is_debate": is_debate,
    "is_web_address": is_web_address,
    "listed": listed,
    "paragraphs": paragraphs,
    "prose": prose,
    "sentence": sentence,
    "time": readable_time,
    "with_names": with_names,
}


def given(**values: Any) -> Context:
    """A context that takes no working out."""
    return lambda: values


def page(snapshot: Snapshot, path: str, template: str, context: Context = dict) -> Page:
    """The context is worked out only if the page is rendered."""
    return Page(path, lambda: render(snapshot, path, template, **context()))


def asset_pages() -> Iterator[Page]:
    for file in sorted(ASSETS.rglob("*.*")):
        yield Page(f"assets/{file.relative_to(ASSETS).as_posix()}", file.read_bytes)
