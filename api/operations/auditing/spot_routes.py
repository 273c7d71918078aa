"""Where a spot check sends a judge's prompt. The log says which model, and never where or how."""

import re
from os import PathLike

from msgspec.structs import replace

from ....adapters.imports.paths import given_path
from ....adapters.providers.registry import KINDS
from ....adapters.settings import load_settings
from ....domain.content.models import Model
from ....domain.content.validation import Refused
from ....domain.engine.seats import allows_strangers
from ....domain.rules.identity import fits_profile, identity_of
from ...home import Home

# Some routes put the id in a path. A preset or a search suffix would bring tools and their fees.
_PLAIN_ID = re.compile(r"(?!.*(\.\.|:online))(@(cf|hf)/)?[A-Za-z0-9][\w.:/-]*", re.ASCII | re.I)
_ADD_IT = "Add that model to your own onrecord.toml, and name that file with --roster."


class AuditorsRoutes:
    def __init__(self, home: Home, roster: str | PathLike[str] | None) -> None:
        # A home's settings are whoever's made it, and a key or a clone's mark can come with them.
        file = given_path(roster, "roster").expanduser() if roster else None
        self._own = load_settings(file).models if file else {}
        self.folder = file.parent if file else home.path  # where a roster's own paths start
        is_own = file and file.resolve() == home.settings_file.resolve() and home.key_file.exists()
        self._is_copy = not is_own

    def for_judge(self, key: str, logged: Model, *, from_stranger: bool) -> Model:
        """It samples as the logged seat did. Raises `Refused` if it cannot be asked safely."""
        same = {k: m for k, m in self._own.items() if fits_profile(identity_of(m), logged)}
        model = same.get(key) or next(iter(same.values()), None) or _at_its_provider(logged)
        if (from_stranger or self._is_copy) and not allows_strangers(model):
            raise Refused(
                "It runs a tool on this machine, so it is not sent a stranger's prompt. "
                "To allow that, set strangers = true on it."
            )
        names = ("temperature", "top_p", "seed", "max_tokens")
        return replace(model, **{name: getattr(logged, name) for name in names})


def _at_its_provider(logged: Model) -> Model:
    """With no address, variable, header, body, command or price of the log's."""
    if not ((kind := KINDS.get(logged.route)) and kind.is_paid):
        raise Refused(f"Its route, {logged.route}, has no provider's own address. {_ADD_IT}")
    if not _PLAIN_ID.fullmatch(logged.model):
        raise Refused(f"Its id is not a plain one. {_ADD_IT}")
    return Model(
        name=logged.name,
        lab=logged.lab,
        route=logged.route,
        model=logged.model,
        host=logged.host,
        effort=logged.effort,
        api=logged.api,
        schema=logged.schema,
    )
