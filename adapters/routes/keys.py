"""Providers' keys. They come only from the environment."""

import os
from collections.abc import Iterable

from ...domain.errors import Refused
from ...domain.models import Model

_USUAL_VARIABLES = {
    "openrouter": ("OPENROUTER_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "gemini": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "xai": ("XAI_API_KEY",),
}


class MissingKey(Refused):
    def __init__(self, variable: str) -> None:
        super().__init__(f"{variable} is not set. Set it: export {variable}=your-key")
        self.variable = variable


def key_for(model: Model) -> str | None:
    """The model's key, or None if it needs none."""
    variables = (model.key_env,) if model.key_env else _USUAL_VARIABLES.get(model.route, ())
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise Refused(f"{variable} holds a character that no key has. Copy the key again.")
            return key
    if variables:
        raise MissingKey(variables[0])
    return None


def configured_keys(models: Iterable[Model]) -> list[str]:
    """Every key that must never be stored."""
    usual = [name for names in _USUAL_VARIABLES.values() for name in names]
    variables = usual + [model.key_env for model in models if model.key_env]
    return [key for name in variables if (key := os.environ.get(name, "").strip())]
