"""The token limit that a method sets with `max_tokens`."""

from functools import cache

from ...adapters.imports.methods import shipped_method
from ...domain.engine.debate import Debate
from ...domain.engine.methods import MethodSource, adoptions
from ...domain.events.base import METHODS
from ...domain.formats.registry import FORMATS
from ..home import Home


def token_limit_in_force(
    home: Home, format_name: str, tried: MethodSource | None = None
) -> int | None:
    if tried:
        return tried.parameters.get("max_tokens")
    logged = adoptions(home.log.stream(METHODS), format_name) if home.has_log else []
    if logged:
        return logged[-1].method.parameters.get("max_tokens")
    return _shipped_token_limit(format_name)


def token_limits_in_force(home: Home) -> list[int]:
    return [limit for name in FORMATS if (limit := token_limit_in_force(home, name))]


def token_limit_of(debate: Debate) -> int | None:
    return debate.started.method.parameters.get("max_tokens")


@cache
def _shipped_token_limit(format_name: str) -> int | None:
    method = shipped_method(format_name, FORMATS[format_name].default_method)
    return method.parameters.get("max_tokens")
