"""The one place where routes are registered, and what they share."""

from collections.abc import Callable
from pathlib import Path

from ...domain.errors import Refused
from ...domain.models import Model
from .base import Route
from .chat import ChatRoute
from .clients import Clients
from .keys import MissingKey, key_for
from .local.route import LocalRoute, LocalRuntime
from .openrouter import OpenRouterRoute


class Routes:
    def __init__(self, home: Path) -> None:
        self._clients = Clients()
        self._local = LocalRuntime()
        self._built: dict[Model, Route] = {}
        self._builders: dict[str, Callable[[Model], Route]] = {
            "openrouter": lambda model: OpenRouterRoute(model, key_for(model), self._clients),
            "compatible": lambda model: ChatRoute(model, key_for(model), self._clients),
            "local": lambda model: LocalRoute(model, self._local, home),
        }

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
        if model.route not in self._builders:
            raise Refused(
                f"this version has no {model.route} route. Use one of {', '.join(self._builders)}."
            )
        return self._builders[model.route](model)
