"""Reads onrecord.toml, and gives the one that `init` writes."""

import difflib
import ipaddress
import math
import re
import tomllib
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeVar, cast, get_args

import msgspec
from msgspec import Meta, Struct

from ..domain.content.models import Effort, Model
from ..domain.content.validation import Refused, checked, in_plain_words
from ..domain.events.base import LABEL_PATTERN
from .formats.registry import FormatSettings
from .imports.countries import home_country
from .imports.text import read_text
from .podcast_settings import PodcastSettings
from .providers.extras import VARIABLE, check_extras
from .providers.http import ApiRoute
from .providers.registry import KINDS
from .web.posting import is_address

_Count = Annotated[int, Meta(ge=0, le=1_000_000)]
_Rate = Annotated[int, Meta(ge=1, le=1_000_000)]
_MOST_BYTES = 1_000_000
_CHOICES = {"route": tuple(KINDS), "effort": get_args(Effort), "api": ("chat", "responses")}
_ONLY_FOR = {
    setting: [route for route, kind in KINDS.items() if setting in kind.settings]
    for each in KINDS.values()
    for setting in each.settings
} | {
    setting: [route for route, kind in KINDS.items() if issubclass(kind.built_by, ApiRoute)]
    for setting in ("headers_env", "query", "body")
}
S = TypeVar("S", bound=Struct)
_DIRECT = {
    "claude": ("anthropic", "claude-opus-5-5", "ANTHROPIC_API_KEY"),
    "gpt": ("openai", "gpt-6-astra", "OPENAI_API_KEY"),
    "gemini": ("gemini", "gemini-3.8-flash", "GOOGLE_API_KEY"),
    "grok": ("xai", "grok-4.7", "XAI_API_KEY"),
}
_SEAT = """route = "{}"
model = "{}"
# It needs {}.
"""


class PeopleSettings(Struct, frozen=True):
    delay_minutes: _Count = 10
    notice_hours: _Count = 24
    debates_a_day: _Count = 20
    debates_an_author: _Count = 2
    sign_ups_an_hour: _Rate = 10  # for each address
    sign_ins_an_hour: _Rate = 30  # for each address
    reports_an_hour: _Rate = 10  # for each address
    posts_an_hour: _Rate = 30  # for each account
    votes_an_hour: _Rate = 300  # for each account
    agent_actions_an_hour: _Rate = 60  # for each key


class WorkerSettings(Struct, frozen=True):
    roster_keys: ClassVar[tuple[str, ...]] = ("featured_models",)

    at_once: Annotated[int, Meta(ge=1, le=500)] = 4
    daily_at: str | None = None
    wire_at: str | None = None
    publish_to: str | None = None
    featured_models: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        for name, typed in (("daily_at", self.daily_at), ("wire_at", self.wire_at)):
            if typed is not None and not re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]", typed):
                raise Refused(f'[worker] {name} must be a time of day in UTC, such as "07:30".')


class Site(Struct, frozen=True):
    name: str = "On the Record"
    url: str | None = None
    contact: str | None = None
    tagline: str = ""
    accent: str = ""
    logo: str = ""  # these are files, from the home
    pages: tuple[str, ...] = ()
    reviewed: Annotated[int, Meta(ge=0)] = 0
    participation: bool = False
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")

    def __post_init__(self) -> None:
        for typed in self.trusted_proxies:
            try:
                ipaddress.ip_network(typed)
            except ValueError:
                raise Refused(
                    f"[site] trusted_proxies: {typed!r} is not an address such as 127.0.0.1, "
                    "or a network such as 10.0.0.0/8."
                ) from None


class Limits(Struct, frozen=True):
    daily_budget_usd: Annotated[float, Meta(ge=0)] | Literal["none"] = 10.0
    max_wait_s: Annotated[float, Meta(ge=0, le=604_800)] = 600
    fetch_timeout_s: Annotated[float, Meta(gt=0, le=600)] = 15
    costly_reads_an_hour: _Rate = 600  # for each address

    @property
    def day_limit_usd(self) -> float | None:
        limit = self.daily_budget_usd
        return None if limit == "none" or math.isinf(limit) else limit


class WitnessSettings(Struct, frozen=True):
    policy: Annotated[str, Meta(min_length=1)] | None = None  # a file, from the home
    timestamps: str | None = None

    def __post_init__(self) -> None:
        if self.timestamps is not None and not is_address(self.timestamps):
            raise Refused("[witnesses] timestamps must be an http or https address.")


class Settings(FormatSettings, frozen=True):
    site: Site = Site()
    podcast: PodcastSettings = PodcastSettings()
    limits: Limits = Limits()
    models: dict[str, Model] = {}  # noqa: RUF012 (msgspec copies it)
    people: PeopleSettings = PeopleSettings()
    worker: WorkerSettings = WorkerSettings()
    witnesses: WitnessSettings = WitnessSettings()

    def seat(self, keys: Iterable[str]) -> dict[str, Model]:
        """The named models. A key may be typed in another letter case."""
        if isinstance(keys, str):  # which would be taken letter by letter
            raise Refused(f"Give the models as a list, such as {keys.split(',')}.")
        seated: dict[str, Model] = {}
        for typed in keys:
            key = model_key(typed, self.models)
            if key in seated:
                raise Refused(f"The model {key!r} is named twice. Name it once.")
            seated[key] = self.models[key]
        return seated


def model_key(typed: str, known: Collection[str]) -> str:
    for key in known:
        if key.casefold() == typed.strip().casefold():
            return key
    raise Refused(f"There is no model {typed!r}. {_suggest(typed, known)}")


def load_settings(path: Path) -> Settings:
    text = read_text(path, _MOST_BYTES)
    try:
        return _settings(tomllib.loads(text))
    except RecursionError:
        raise Refused(f"{path} is nested over the limit of 64 levels.") from None
    except ValueError as error:
        raise Refused(f"{path} is not valid TOML: {error}. Correct that line.") from None
    except Refused as error:
        raise Refused(f"{path}: {error}") from None


def _settings(document: dict[str, Any]) -> Settings:
    _only_known(document, Settings.__struct_fields__, "the file")
    roster = _table(document.get("models", {}), "models")
    if not roster:
        raise Refused("it seats no models. Add a [models.KEY] table with name, lab, route, model.")
    if len({key.casefold() for key in roster}) < len(roster):
        raise Refused("two models' keys differ only in letter case. Rename one.")
    models = {key: _model(key, table) for key, table in roster.items()}
    sections = {
        field.name: _section(field.type, document.get(field.name, {}), field.name)
        for field in msgspec.structs.fields(Settings)
        if field.name != "models"
    }
    settings = Settings(models=models, **sections)
    unknown: list[str] = []  # a new roster leaves several at once
    for where, section in sections.items():
        for name in getattr(section, "roster_keys", ()):
            named: str | Iterable[str] | None = getattr(section, name)
            try:
                settings.seat([named] if isinstance(named, str) else named or ())
            except Refused as error:
                unknown.append(f"[{where}] {name}: {error}")
    if unknown:
        raise Refused(" ".join(unknown))
    return settings


def _model(key: str, value: object) -> Model:
    where = f"models.{key}"
    if not re.match(LABEL_PATTERN, key):
        raise Refused(f"[{where}]: a key is at most 60 letters, digits, dots, - and _. Rename it.")
    table = dict(_table(value, where))
    for name, options in _CHOICES.items():
        if isinstance(typed := table.get(name), str):
            table[name] = typed.strip().lower()
            if table[name] not in options:
                raise Refused(f"[{where}] has no {name} {typed!r}. {_suggest(typed, options)}")
    if table.get("route") != "openrouter":
        table.pop("host", None)  # only OpenRouter has hosts to pin, and the record must not say so
    if isinstance(country := table.get("country"), str):
        table["country"] = home_country(country)
    model = _section(Model, table, where)
    for name in ("name", "lab", "model"):
        checked(f"[{where}] {name}", getattr(model, name), 500, required=True)
    for name, routes in _ONLY_FOR.items():
        if name in table and model.route not in routes:
            raise Refused(
                f"[{where}] has {name}, which only {', '.join(routes)} can use. Remove it."
            )
    if (model.price_in is None) != (model.price_out is None):
        raise Refused(f"[{where}] has only one of price_in and price_out. Give both.")
    if model.price_request and model.price_in is None and not KINDS[model.route].is_paid:
        raise Refused(f"[{where}] has price_request alone. Add price_in and price_out, even if 0.")
    if model.key_env and not VARIABLE.fullmatch(model.key_env):
        raise Refused(f"[{where}] key_env must name an environment variable, not hold the key.")
    try:
        check_extras(model)
    except Refused as error:
        raise Refused(f"[{where}] {error}") from None
    return model


def _section(kind: type[S], value: object, where: str) -> S:
    table = _table(value, where)
    _only_known(table, kind.__struct_fields__, f"[{where}]")
    if missing := [name for name in _needed(kind) if name not in table]:
        raise Refused(f"[{where}] needs {' and '.join(missing)}. Add it.")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise Refused(f"[{where}] {in_plain_words(error)}.") from None


@cache
def _needed(kind: type[Struct]) -> list[str]:
    return [field.name for field in msgspec.structs.fields(kind) if field.required]


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refused(f"{where} must be a table, begun by a line such as [{where}].")
    return cast(dict[str, Any], value)


def _only_known(table: dict[str, Any], known: Collection[str], where: str) -> None:
    for key in table:
        if key in ("key", "api_key"):
            raise Refused(f"{where}: keys come only from the environment. Use key_env instead.")
        if key == "headers" and "headers_env" in known:
            raise Refused(f"{where}: headers come only from the environment. Use headers_env.")
        if key not in known:
            raise Refused(f"{where} has the unknown key {key!r}. {_suggest(key, known)}")


def _suggest(typed: str, known: Collection[str]) -> str:
    if nearest := difflib.get_close_matches(typed[:100].lower(), known, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from {', '.join(known)}."


def default_settings(*, direct: bool) -> str:
    """`direct` seats the first four models on their makers' own APIs."""
    text = Path(__file__).with_name("default_settings.toml").read_text("utf-8")
    for key, seat in _DIRECT.items() if direct else ():
        through_openrouter = (
            rf"(?m)(^\[models\.{key}\]\n(?:.+\n)*?)route = .+\nmodel = .+\nhost = .+\n"
        )
        text = re.sub(through_openrouter, r"\1" + _SEAT.format(*seat), text)
    return text
