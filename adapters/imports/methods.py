"""Methods as folders: method.toml, and one folder of prompts for each language.

Whatever a folder leaves out comes from the shipped method of the same form.
"""

import inspect
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ...domain.content.file_errors import naming_file
from ...domain.content.validation import Refused, in_plain_words
from ...domain.engine.languages import as_templates, prompts_in, wording_in
from ...domain.engine.methods import MethodSource, MethodSpec, Prompts, check_method, check_readable
from ...domain.events.site import Phase
from ...domain.formats.registry import FORMATS
from ...domain.rules.editions import CURRENT_EDITION
from .text import read_text

_FILE_BYTES = 200_000
_DESCRIPTION, _PHRASES, _WORDING = "method.toml", "phrases.toml", "wording.toml"
_WORDING_NOTE = (
    "# A page's wording. Translate what stands after each =, and keep each {slot} as it is.\n"
)
# What file managers, editors and version control leave beside a file, and notes for people.
_STRAY = re.compile(
    r"[.~#$@].*|__.*|desktop\.ini|(?:eh)?thumbs\.db|icon\r?|(?:readme|licen[cs]e)(?:\..*)?"
    r"|.*(?:~|\.(?:bak|backup|old|orig|rej|save|sw[a-p]|tmp|lnk|url)|Zone\.Identifier)"
    r"|.*(?: -)? (?:copy|cópia)(?: \(?\d+\)?)?(?:\.\w+)?",
    re.IGNORECASE,
)
T = TypeVar("T")


class _Description(Struct, frozen=True, forbid_unknown_fields=True):
    form: str | None = None
    parameters: dict[str, int] = {}
    phases: tuple[Phase, ...] = ()
    criteria: tuple[str, ...] | dict[str, str] = ()  # their names, or each with its meaning


def shipped_names(format_name: str) -> list[str]:
    return [each.name for each in _listed(_shipped_folder(format_name))]


def shipped_method(format_name: str, name: str) -> MethodSource:
    default = FORMATS[format_name].default_method
    base = None if name == default else shipped_method(format_name, default)
    return _read(format_name, _shipped_folder(format_name) / name, name, base)


def own_method(format_name: str, folder: Path, name: str) -> MethodSource:
    """An operator's method, checked."""
    shipped = {each: shipped_method(format_name, each) for each in shipped_names(format_name)}
    base = shipped[FORMATS[format_name].default_method]
    form = described_form(folder) or base.form
    base = next((each for each in shipped.values() if each.form == form), base)
    if not any(each.is_dir() or each.name.lower() == _DESCRIPTION for each in _listed(folder)):
        raise Refused(f"{folder} has no {_DESCRIPTION}, and no folder of prompts such as en.")
    source = _read(format_name, folder, name, base)
    specs = FORMATS[format_name].method_specs
    check_method(source, specs, CURRENT_EDITION.screen)
    check_readable(source, specs[source.form])
    return source


def described_form(folder: Path) -> str | None:
    return _description(folder).form


def write_method(source: MethodSource, folder: Path, english: Collection[str] = ()) -> None:
    """`english` is every phrase of a page, for the languages that have a wording of their own."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not empty. Name a new folder.")
    rubric = _as_toml({"criteria": source.criteria}) if source.criteria else ""
    description = f'form = "{source.form}"\n{rubric}\n[parameters]\n{_as_toml(source.parameters)}'
    description += "".join(f"\n[[phases]]\n{_as_toml(phase)}" for phase in source.phases)
    contents = {_DESCRIPTION: description}
    for language, given in source.prompts.items():
        templates, wording = prompts_in(given), wording_in(given)
        if wording or language not in ("en", "pt"):
            lines = _as_toml({_quoted(each): wording.get(each, each) for each in english})
            contents[f"{language}/{_WORDING}"] = _WORDING_NOTE + lines
        long = {name: text for name, text in templates.items() if "\n\n" in text}
        contents |= {f"{language}/{name}.txt": f"{text}\n" for name, text in long.items()}
        short = {name: text for name, text in templates.items() if name not in long}
        contents[f"{language}/{_PHRASES}"] = _as_toml(short)
    for path, text in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with naming_file(folder / path):
            (folder / path).write_text(text, "utf-8")


def _read(format_name: str, folder: Path, name: str, base: MethodSource | None) -> MethodSource:
    described = _description(folder)
    form = described.form or (base.form if base else "")
    spec = FORMATS[format_name].method_specs.get(form)
    phases = described.phases or (base.phases if base else ())
    wanted: Collection[str] = [*spec.templates_for(phases), *spec.system_prompts] if spec else ()
    prompts: Prompts = {
        language: {n: text for n, text in templates.items() if n in wanted}
        for language, templates in (base.prompts if base else {}).items()
    }
    for each in _listed(folder):
        if each.is_dir():
            prompts.setdefault(each.name.lower(), {}).update(_templates(each))
        elif each.name.lower() in (_PHRASES, _WORDING, *(f"{prompt}.txt" for prompt in wanted)):
            raise Refused(f"{each} belongs in the folder of its language, such as en. Move it.")
    parameters = (base.parameters if base else {}) | described.parameters
    if spec:
        prompts = _with_system_prompts(_with_rubric(prompts, described.criteria, spec), spec)
    return MethodSource(name, form, parameters, prompts, phases, tuple(described.criteria))


def _with_rubric(
    prompts: Prompts, criteria: tuple[str, ...] | dict[str, str], spec: MethodSpec
) -> Prompts:
    if not (criteria and isinstance(criteria, dict) and spec.rubric):
        return prompts
    spec.answers_for(list(criteria))
    write = spec.rubric.write
    return {k: write(own, criteria) if k in spec.languages else own for k, own in prompts.items()}


def _with_system_prompts(prompts: Prompts, spec: MethodSpec) -> Prompts:
    """A language with none takes another's, or its debates would quietly go without."""
    names = spec.system_prompts
    found = {k: {name: own[name] for name in names if name in own} for k, own in prompts.items()}
    first = next(filter(None, found.values()), dict[str, str]())
    return {language: own | (found[language] or first) for language, own in prompts.items()}


def _templates(folder: Path) -> dict[str, str]:
    templates: dict[str, str] = {}
    for file in _listed(folder):
        if file.name.lower() == _PHRASES:
            found = _toml(file, dict[str, str])
        elif file.name.lower() == _WORDING:
            found = as_templates(_toml(file, dict[str, str]))
        elif file.suffix.lower() == ".txt":
            found = {file.stem.lower(): read_text(file, _FILE_BYTES).strip()}
        else:
            raise Refused(
                f"{file} is neither a prompt ending in .txt nor {_PHRASES} or {_WORDING}. "
                "Move it away."
            )
        if twice := found.keys() & templates.keys():
            raise Refused(f"{folder} gives the prompt {min(twice)!r} twice. Remove one.")
        templates |= found
    return templates


def _description(folder: Path) -> _Description:
    files = {each.name.lower(): each for each in _listed(folder)}
    if file := files.get(_DESCRIPTION):
        return _toml(file, _Description)
    if file := files.get(f"{_DESCRIPTION}.txt"):  # as Notepad saves it
        raise Refused(f"{file} would not be read. Rename it to {_DESCRIPTION}.")
    return _Description()


def _toml(file: Path, kind: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(read_text(file, _FILE_BYTES)), kind)
    except (ValueError, RecursionError) as error:
        raise Refused(f"{file} cannot be used: {in_plain_words(error)}. Correct it.") from None


def _as_toml(values: Mapping[str, Any]) -> str:
    """JSON's strings and whole numbers are TOML's too."""
    return "".join(f"{name} = {_quoted(value)}\n" for name, value in values.items())


def _quoted(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _shipped_folder(format_name: str) -> Path:
    return Path(inspect.getfile(type(FORMATS[format_name]))).with_name("methods")


def _listed(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if not _STRAY.fullmatch(each.name))
