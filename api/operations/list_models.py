"""The roster, and whether each model could be asked. Nothing is sent."""

from msgspec import Struct

from ...adapters.routes.registry import Routes
from ...domain.errors import Refused
from ..home import Home


class Seated(Struct, frozen=True, kw_only=True):
    model: str
    name: str
    lab: str
    country: str | None
    route: str
    id: str
    host: str | None
    problem: str | None


class Roster(Struct, frozen=True):
    models: list[Seated]


def list_models(home: Home) -> Roster:
    routes, seated = Routes(home.path), list[Seated]()
    for key, model in home.settings().models.items():
        try:
            routes.to(key, model)
            problem = None
        except Refused as error:
            problem = str(error)
        facts = {name: getattr(model, name) for name in ("name", "lab", "country", "route", "host")}
        seated.append(Seated(model=key, id=model.model, problem=problem, **facts))
    return Roster(seated)
