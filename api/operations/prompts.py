"""A method's prompts as their writer needs them: each one's slots, and one filled in."""

from os import PathLike

from msgspec import Struct

from ...domain.content.abridged import Abridged
from ...domain.content.prompts import Templates, slots_of
from ...domain.content.validation import Issue, Refused
from ...domain.engine.languages import language_code, prompts_in
from ...domain.formats.registry import FORMATS
from ..home import Home
from .methods import method_named


class PromptSlots(Struct, frozen=True):
    prompt: str
    required: tuple[str, ...]
    optional: tuple[str, ...]


class MethodSlots(Abridged, frozen=True):
    format: str
    method: str
    prompts: list[PromptSlots]


class FilledPrompt(Abridged, frozen=True):
    format: str
    method: str
    language: str
    prompt: str
    text: str


def list_slots(
    home: Home, method: str | PathLike[str] | None = None, *, format: str | None = None
) -> MethodSlots:
    """The slots that each of a method's prompts must or may have.

    `method` is a name or a folder. The default is the one in force.
    """
    format, source = method_named(home, method, format)
    wanted = FORMATS[format].method_specs[source.form].templates_for(source.phases)
    prompts = [PromptSlots(name, each.required, each.optional) for name, each in wanted.items()]
    return MethodSlots(format, source.name, prompts)


def preview_prompt(
    home: Home,
    prompt: str,
    *,
    method: str | PathLike[str] | None = None,
    format: str | None = None,
    language: str = "en",
    title: str | None = None,
    summary: str = "",
    details: str = "",
) -> FilledPrompt:
    """It asks no model and logs nothing. What is not known yet is named in square brackets."""
    format, source = method_named(home, method, format)
    if (code := language_code(language)) not in source.prompts:
        known = ", ".join(source.prompts)
        raise Refused(f"{source.name} has no prompts in {code}. Choose from {known}.")
    templates = prompts_in(source.prompts[code])
    names = {each.lower(): each for each in templates}
    if (name := names.get(prompt.strip().lower().removesuffix(".txt"))) is None:
        raise Refused(
            f"There is no prompt {prompt!r} in the {format} method {source.name}. "
            f"Choose from {', '.join(templates)}, or give another --format or --method."
        )
    subject = Issue(title or "[the title]", summary, details).checked()
    if (text := FORMATS[format].sample_prompt(source, code, name, subject)) is None:
        slots = {s: str(source.parameters.get(s, f"[{s}]")) for s in slots_of(templates[name])}
        text = "".join(map(str, Templates(templates).fill(name, **slots)))
    return FilledPrompt(format, source.name, code, name, text)
