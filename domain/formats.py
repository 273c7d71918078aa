"""The one place where formats are registered. Other layers find their parts by these names."""

from typing import Any

from .arena.format import Arena
from .debate import Debate
from .errors import Refused
from .format import Format
from .panel.format import Panel
from .solutions.format import Solutions

FORMATS: dict[str, Format[Any]] = {each.name: each for each in (Solutions(), Panel(), Arena())}


def format_of(debate: Debate) -> Format[Any]:
    return FORMATS[debate.started.format]


def format_named(typed: str) -> Format[Any]:
    if (name := typed.strip().lower()) not in FORMATS:
        raise Refused(f"There is no format {typed!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[name]
