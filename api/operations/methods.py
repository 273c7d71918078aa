"""Methods: the change log, one method's prompts, and adopting another."""

import difflib
from os import PathLike

from msgspec import Struct
from msgspec.structs import replace

from ...adapters.imports.methods import (
    described_form,
    own_method,
    shipped_method,
    shipped_names,
    write_method,
)
from ...adapters.imports.paths import given_path
from ...domain.content.abridged import Abridged
from ...domain.content.phrasing import timestamp
from ...domain.content.validation import Refused, checked_name, checked_reason
from ...domain.engine import methods
from ...domain.engine.languages import as_templates, language_code, prompts_in, wording_in
from ...domain.engine.methods import MethodSource, Prompts
from ...domain.events.base import METHODS
from ...domain.events.debate import IMPORTED
from ...domain.events.site import Method, MethodAdopted, MethodLogged, Phase
from ...domain.formats.registry import DEFAULT_FORMAT, FORMATS, format_named
from ...projections.read_models.history import Moment, as_of
from ...projections.records.translation import catalogue
from ...projections.visibility.gate import Gate
from ..home import Home
from .running.starting import adopt

MethodName = str | PathLike[str]  # a shipped method, a logged one as NAME[@VERSION], or a folder


class Adoption(Struct, frozen=True, kw_only=True):
    position: int
    at: str
    name: str
    version: int
    first_debate: str
    by: str | None
    reason: str | None


class MethodList(Abridged, frozen=True, kw_only=True):
    format: str
    in_force: str
    shipped: list[str]
    changes: list[Adoption]
    tried: list[str]  # each for one run, as NAME@VERSION


class MethodShown(Abridged, frozen=True, kw_only=True):
    format: str
    name: str
    version: int | None  # None until it is adopted
    form: str
    parameters: dict[str, int]
    phases: tuple[Phase, ...]
    criteria: tuple[str, ...]  # empty if it names none of its own
    prompts: Prompts
    wording: Prompts  # of pages: by language, then by the English


def list_methods(
    home: Home, *, format: str = DEFAULT_FORMAT, at: Moment | None = None
) -> MethodList:
    """A format's method in force, and its change log."""
    gate, format = Gate(home.log), format_named(format).name
    changes = [
        Adoption(
            position=position,
            at=timestamp(time),
            name=event.method.name,
            version=event.method.version,
            first_debate=f"{format}-{event.first_debate}",
            by=gate.text(event.by),
            reason=gate.text(event.reason),
        )
        for position, time, event in _change_log(home, format, at)
    ]
    last = changes[-1] if changes else None
    in_force = f"{last.name}@{last.version}" if last else FORMATS[format].default_method
    adopted = {f"{each.name}@{each.version}" for each in changes}
    logged = dict.fromkeys(f"{m.name}@{m.version}" for m in logged_methods(home, format, at))
    return MethodList(
        format=format,
        in_force=in_force,
        shipped=shipped_names(format),
        changes=changes,
        tried=[each for each in logged if each not in adopted],
    )


def show_method(
    home: Home,
    name: str | None = None,
    *,
    format: str | None = None,
    at: Moment | None = None,
    to: str | PathLike[str] | None = None,
    language: str | None = None,
) -> MethodShown:
    """A method's parameters and prompts.

    `name` is `NAME` or `NAME@VERSION`; the default is in force. `to` is a folder to write.

    A new `language` is added there as a copy, to be translated.
    """
    format = _format_of(home, name or "", format)
    logged = logged_methods(home, format, at)
    adopted = [event.method for *_, event in _change_log(home, format, at)]
    method = _logged(logged, name) if name else next(reversed(adopted), None)
    if method:
        source = methods.source_of(method, home.log.words)
    else:
        source = _shipped(format, name or FORMATS[format].default_method, logged)
    if to is not None:
        written = source if language is None else _with_language(format, source, language)
        write_method(written, given_path(to, "to"), catalogue("pt"))
    elif language is not None:
        raise Refused("--language adds a language to the files that --to writes. Give both.")
    return _shown(format, source, method)


def _with_language(format: str, source: MethodSource, typed: str) -> MethodSource:
    """A region's language, such as pt-br, starts from its own parent and not from English."""
    if not FORMATS[format].method_specs[source.form].takes_languages:
        raise Refused(f"No language can be added to a method of the {format} format.")
    if (code := language_code(typed)) in source.prompts:
        raise Refused(f"{source.name} has prompts in {code} already. Leave out --language.")
    parent = code.partition("-")[0]
    copy = as_templates(catalogue(parent)) | source.prompts.get(parent, source.prompts["en"])
    return replace(source, prompts=source.prompts | {code: copy})


def _check_phrases(source: MethodSource) -> MethodSource:
    """Not in an audit, since a later release may word its pages otherwise."""
    known = catalogue("pt")
    for language, templates in source.prompts.items():
        for english in (each for each in wording_in(templates) if each not in known):
            near = difflib.get_close_matches(english, known, 1)
            raise Refused(
                f"{language}/wording.toml has {english[:80]!r}, which no page says. Keep the "
                f"English before each = as it was{f', such as {near[0]!r}' if near else ''}."
            )
    return source


def adopt_method(
    home: Home,
    method: str | PathLike[str],
    reason: str,
    *,
    name: str | None = None,
    format: str | None = None,
    by: str = "operator",
) -> Adoption:
    """Puts a method in force from the next debate on.

    `method` is a shipped method, an earlier one, or a folder of prompts.
    """
    reason, by = checked_reason(reason), checked_name(by)
    format = _format_of(home, method, format)
    source, is_shipped = _source(home, format, method, name)
    with home.signing() as log, log.transaction() as transaction:
        earlier = methods.adoptions(transaction.stream(METHODS), format)
        if earlier and methods.source_of(earlier[-1].method, log.words) == source:
            raise Refused(f"{source.name} is in force already, with these very prompts.")
        adopt(transaction, home.drafts().new(), format, source, is_shipped, reason, by)
    return list_methods(home, format=format).changes[-1]


def method_for_run(home: Home, format: str, method: MethodName | None) -> MethodSource | None:
    """None leaves the run to the method in force."""
    return None if method is None else _source(home, format, method, None)[0]


def method_named(
    home: Home, method: str | PathLike[str] | None, format: str | None
) -> tuple[str, MethodSource]:
    """With its format. The default is the one that the next debate would use."""
    format = _format_of(home, method or "", format)
    if source := method_for_run(home, format, method):
        return format, source
    logged = _change_log(home, format, None) if home.has_log else []
    last = logged[-1][2] if logged else None
    if last and not last.shipped:
        return format, methods.source_of(last.method, home.log.words)
    name = last.method.name if last else FORMATS[format].default_method
    return format, shipped_method(format, name)


def languages_in(home: Home, format: str) -> list[str]:
    """Of every method that is shipped or logged."""
    logged = (methods.source_of(each, home.log.words) for each in logged_methods(home, format))
    sources = (shipped_method(format, FORMATS[format].default_method), *logged)
    return list(dict.fromkeys(code for each in sources for code in each.prompts))


def form_in_force(home: Home, format: str) -> str:
    logged = _change_log(home, format, None) if home.has_log else []
    return (
        logged[-1][2].method.form
        if logged
        else shipped_method(format, FORMATS[format].default_method).form
    )


def _format_of(home: Home, method: str | PathLike[str], given: str | None) -> str:
    """Where none is given, the first that has such a method, or else the first of all."""
    if given is not None:
        return format_named(given).name
    typed, folder = str(method).strip().lower(), given_path(method, "method").expanduser()
    form = described_form(folder) if typed and folder.is_dir() else None
    for name, each in FORMATS.items():
        logged = logged_methods(home, name)
        is_known = typed in shipped_names(name) or _logged(logged, typed)
        if form in each.method_specs or (is_known and not form):
            return name
    return DEFAULT_FORMAT


def _source(
    home: Home, format: str, method: str | PathLike[str], name: str | None
) -> tuple[MethodSource, bool]:
    logged = logged_methods(home, format)
    typed, shipped = str(method).strip().lower(), shipped_names(format)
    folder = given_path(method, "method").expanduser()
    if typed and folder.is_dir() and (name or typed not in shipped):
        own_name = (name or folder.resolve().name).strip().lower()
        if own_name == IMPORTED:
            raise Refused(f"{IMPORTED} is what totals call imports. Give another name with --name.")
        if own_name in shipped:
            raise Refused(f"{own_name} is the name of a shipped method. Give another with --name.")
        return _check_phrases(own_method(format, folder, own_name)), False
    if name:
        raise Refused(f"--name is for a folder of prompts, and {method} is not a folder.")
    if typed not in shipped and (earlier := _logged(logged, typed)):
        return methods.source_of(earlier, home.log.words), False
    return _shipped(format, typed, logged), True


def _change_log(home: Home, format: str, at: Moment | None) -> list[tuple[int, int, MethodAdopted]]:
    entries = home.log.entries(up_to=as_of(home.log, at), of=[MethodAdopted])
    return [
        (entry.position, entry.at, entry.event)
        for entry in entries
        if isinstance(entry.event, MethodAdopted) and entry.event.format == format
    ]


def logged_methods(home: Home, format: str, at: Moment | None = None) -> list[Method]:
    """Adopted or tried."""
    if not home.has_log:
        return []
    entries = home.log.entries(up_to=as_of(home.log, at), of=[MethodLogged])
    return methods.logged_methods(entries, format)


def _logged(logged: list[Method], typed: str) -> Method | None:
    wanted = typed.strip().lower()
    return next((m for m in reversed(logged) if wanted in (m.name, f"{m.name}@{m.version}")), None)


def _shipped(format: str, typed: str, logged: list[Method]) -> MethodSource:
    if typed.strip().lower() in shipped_names(format):
        return shipped_method(format, typed.strip().lower())
    known = dict.fromkeys([*shipped_names(format), *(f"{m.name}@{m.version}" for m in logged)])
    raise Refused(f"There is no method or folder {typed!r}. Choose from {', '.join(known)}.")


def _shown(format: str, source: MethodSource, method: Method | None) -> MethodShown:
    return MethodShown(
        format=format,
        name=source.name,
        version=method.version if method else None,
        form=source.form,
        parameters=source.parameters,
        phases=source.phases,
        criteria=source.criteria,
        prompts={code: prompts_in(own) for code, own in source.prompts.items()},
        wording={code: w for code, own in source.prompts.items() if (w := wording_in(own))},
    )
