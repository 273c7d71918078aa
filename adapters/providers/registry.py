"""The one place where routes are registered, with their keys, which come from the environment."""

import ipaddress
import os
from collections.abc import Iterable

import httpx
from msgspec import Struct

from ...domain.content.models import Model
from ...domain.content.validation import Refused
from .anthropic import AnthropicRoute
from .extras import header_secrets
from .gemini import GeminiRoute
from .http import ApiRoute
from .local.route import LocalRoute
from .ollama import OllamaRoute, is_ollama_cloud
from .openai import ChatRoute, OpenAiRoute, WorkersAiRoute, XaiRoute
from .openrouter import OpenRouterRoute
from .tools.route import ToolRoute

_OLLAMA_CLOUD = ("OLLAMA_API_KEY",)
_TOOL_LOGINS = ("CLAUDE_CODE_OAUTH_TOKEN",)  # passed to a tool, which may print it
_THIS_MACHINE = ("localhost", "host.docker.internal")


class Kind(Struct, frozen=True, kw_only=True):
    built_by: type[ApiRoute | LocalRoute | ToolRoute]
    keys: tuple[str, ...] = ()  # the environment's variables, in the order that they are tried
    is_paid: bool = False  # so a model on it needs a price
    settings: tuple[str, ...] = ()  # those that not every route can use
    maker: str | None = None  # its name in the table of list prices


def _paid(
    built_by: type[ApiRoute], *keys: str, settings: tuple[str, ...] = (), maker: str | None = None
) -> Kind:
    return Kind(built_by=built_by, keys=keys, is_paid=True, settings=settings, maker=maker)


_TOOL = Kind(built_by=ToolRoute, settings=("command", "args"))
KINDS: dict[str, Kind] = {
    "openrouter": _paid(OpenRouterRoute, "OPENROUTER_API_KEY"),
    "openai": _paid(OpenAiRoute, "OPENAI_API_KEY", settings=("api",), maker="openai"),
    "anthropic": _paid(AnthropicRoute, "ANTHROPIC_API_KEY", maker="anthropic"),
    "gemini": _paid(GeminiRoute, "GOOGLE_API_KEY", "GEMINI_API_KEY", maker="google"),
    "xai": _paid(XaiRoute, "XAI_API_KEY", settings=("api",), maker="x-ai"),
    "ollama": Kind(built_by=OllamaRoute),
    "workers-ai": _paid(WorkersAiRoute, "CLOUDFLARE_API_TOKEN", maker="cloudflare"),
    "compatible": Kind(built_by=ChatRoute, settings=("api",)),
    "local": Kind(built_by=LocalRoute),
    "claude-cli": _TOOL,
    "codex-cli": _TOOL,
    "grok-cli": _TOOL,
    "antigravity-cli": _TOOL,
}


def kind_of(model: Model) -> Kind:
    if model.route not in KINDS:  # a later version seated it
        raise Refused(f"This version has no route {model.route!r}. Upgrade onrecord.")
    return KINDS[model.route]


class MissingKey(Refused):
    def __init__(self, variable: str) -> None:
        super().__init__(f"{variable} is not set. Set it: export {variable}=your-key")
        self.variable = variable


def variables_for(model: Model) -> tuple[str, ...]:
    if model.key_env:
        return (model.key_env,)
    if is_ollama_cloud(model):
        return _OLLAMA_CLOUD
    return () if _must_name_its_key(model) else kind_of(model).keys


def refuse_unnamed_key(model: Model) -> None:
    if _must_name_its_key(model):
        raise Refused(
            f"its base_url is not the provider's own https address, so {kind_of(model).keys[0]} "
            "is not sent there. Add key_env, with the variable that holds the key for that address."
        )


def _must_name_its_key(model: Model) -> bool:
    """A provider's usual key goes only to that provider, or to a server on this machine."""
    if model.key_env or not (model.base_url and kind_of(model).keys) or _is_on_this_machine(model):
        return False
    return is_redirected(model) or _address(model.base_url).scheme != "https"


def needs_price(model: Model) -> bool:
    """Whether someone can bill for it. A server that is sent no key cannot tell whom to bill."""
    if model.is_tool:
        return model.key_env not in (None, *_TOOL_LOGINS)
    if model.route == "compatible":
        return bool(model.key_env or model.headers_env) and not _is_on_this_machine(model)
    return kind_of(model).is_paid


def _is_on_this_machine(model: Model) -> bool:
    host = _address(model.base_url).host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in _THIS_MACHINE
    return address.is_loopback or address.is_unspecified


def _address(base_url: str | None) -> httpx.URL:
    """Empty if it is malformed, which building the route reports."""
    try:
        return httpx.URL((base_url or "").strip())
    except httpx.InvalidURL:
        return httpx.URL()


def key_for(model: Model) -> str | None:
    """The model's key, or None if it needs none."""
    for variable in (model.headers_env or {}).values():
        _first_set((variable,))
    return _first_set(variables_for(model))


def _first_set(variables: tuple[str, ...]) -> str | None:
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
    usual = [
        *_OLLAMA_CLOUD,
        *_TOOL_LOGINS,
        *(name for kind in KINDS.values() for name in kind.keys),
    ]
    models = list(models)
    variables = usual + [model.key_env for model in models if model.key_env]
    headers = [secret for model in models for secret in header_secrets(model)]
    return headers + [key for name in variables if (key := os.environ.get(name, "").strip())]


def has_key(model: Model) -> bool:
    try:
        key_for(model)
    except MissingKey:
        return False
    return True


def is_redirected(model: Model) -> bool:
    """Whether a route that bears a provider's name is sent somewhere else."""
    kind = kind_of(model)
    if not (kind.is_paid and model.base_url and issubclass(kind.built_by, ApiRoute)):
        return False
    own, given = _address(kind.built_by.base_url).host, _address(model.base_url).host
    return not f".{given}".endswith(f".{own}")  # a region has a name under the provider's own
