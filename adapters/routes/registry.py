"""The one place where routes are registered, and what they share."""

from collections.abc import Mapping
from pathlib import Path

from ...domain.errors import Refused
from ...domain.models import Model
from .anthropic import AnthropicRoute
from .api_route import ApiRoute
from .base import Route
from .catalogue import Prices
from .chat import ChatRoute, OpenAiRoute, WorkersAiRoute, XaiRoute
from .clients import Clients
from .gemini import GeminiRoute
from .keys import MissingKey, key_for
from .local.route import LocalRoute, LocalRuntime
from .ollama import OllamaRoute
from .openrouter import OpenRouterRoute
from .throttle import Throttles
from .tools.route import ToolRoute

_APIS: Mapping[str, type[ApiRoute]] = {
    "openrouter": OpenRouterRoute,
    "openai": OpenAiRoute,
    "anthropic": AnthropicRoute,
    "gemini": GeminiRoute,
    "xai": XaiRoute,
    "ollama": OllamaRoute,
    "workers-ai": WorkersAiRoute,
    "compatible": ChatRoute,
}


class Routes:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._clients = Clients()
        self._throttles = Throttles()
        self._local = LocalRuntime()
        self._built: dict[Model, Route] = {}
        self.prices = Prices(self._clients)

    def to(self, key: str, model: Model) -> Route:
        """Sends nothing. Raises `Refused` with the fix if the route could never work."""
        if model not in self._built:
            try:
                self._built[model] = self._build(model)
            except MissingKey:
                raise
            except Refused as error:
                raise Refused(f"[models.{key}]: {error}") from error
        return self._built[model]

    async def close(self) -> None:
        self._local.close()
        await self._clients.close()

    def _build(self, model: Model) -> Route:
        key = key_for(model)
        if model.route in _APIS:
            return _APIS[model.route](model, key, self._clients, self._throttles)
        if model.route == "local":
            return LocalRoute(model, self._local, self._home)
        return ToolRoute(model, self._throttles, self._home)
