"""The routes of one run, and their prices."""

from pathlib import Path

from ...domain.content.models import Model
from ...domain.content.validation import Refused
from .base import Route, Throttles
from .connections import Connections
from .http import ApiRoute
from .local.route import DEFAULT_CONTEXT, LocalRoute, LocalRuntime
from .prices import Prices
from .registry import MissingKey, key_for, kind_of, refuse_unnamed_key
from .tools.route import ToolRoute


class Routes:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._connections = Connections()
        self._throttles = Throttles()
        self._local = LocalRuntime()
        self._built: dict[Model, Route] = {}
        self.prices = Prices(self.to)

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

    async def context_of(self, key: str, model: Model) -> int | None:
        """The most tokens for a prompt and its answer, if that is known without asking."""
        route = self.to(key, model)
        if isinstance(route, LocalRoute):
            return model.context or DEFAULT_CONTEXT
        own = route.context if isinstance(route, ApiRoute) else model.context
        return own or await self.prices.listed_context(key, model)

    async def close(self) -> None:
        self._local.close()
        await self._connections.close()

    def _build(self, model: Model) -> Route:
        key = key_for(model)
        route = kind_of(model).built_by
        if issubclass(route, LocalRoute):
            return route(model, self._local, self._home)
        if issubclass(route, ToolRoute):
            return route(model, self._throttles, self._home)
        built = route(model, key, self._connections, self._throttles)
        refuse_unnamed_key(model)  # only now, since a malformed address has its own message
        return built
