"""The one place where routes are registered."""

from msgspec import Struct

from ...domain.errors import Refused
from ...domain.models import Model


class Kind(Struct, frozen=True, kw_only=True):
    # As module:Class within this package. It is named, so that reading settings loads no route.
    built_by: str
    keys: tuple[str, ...] = ()  # the environment's variables, in the order that they are tried
    is_paid: bool = False  # so a model on it needs a price
    settings: tuple[str, ...] = ()  # those that not every route can use


def _paid(built_by: str, *keys: str, settings: tuple[str, ...] = ()) -> Kind:
    return Kind(built_by=built_by, keys=keys, is_paid=True, settings=settings)


_TOOL = Kind(built_by="tools.route:ToolRoute", settings=("command", "args"))

KINDS: dict[str, Kind] = {
    "openrouter": _paid("openrouter:OpenRouterRoute", "OPENROUTER_API_KEY"),
    "openai": _paid("chat:OpenAiRoute", "OPENAI_API_KEY", settings=("api",)),
    "anthropic": _paid("anthropic:AnthropicRoute", "ANTHROPIC_API_KEY"),
    "gemini": _paid("gemini:GeminiRoute", "GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "xai": _paid("chat:XaiRoute", "XAI_API_KEY", settings=("api",)),
    "ollama": Kind(built_by="ollama:OllamaRoute"),
    "workers-ai": _paid("chat:WorkersAiRoute", "CLOUDFLARE_API_TOKEN"),
    "compatible": Kind(built_by="chat:ChatRoute", settings=("api",)),
    "local": Kind(built_by="local.route:LocalRoute"),
    "claude-cli": _TOOL,
    "codex-cli": _TOOL,
    "grok-cli": _TOOL,
    "antigravity-cli": _TOOL,
}


def kind_of(model: Model) -> Kind:
    if model.route not in KINDS:  # a later version seated it
        raise Refused(f"This version has no route {model.route!r}. Upgrade onrecord.")
    return KINDS[model.route]
