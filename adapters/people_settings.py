"""The settings of people taking part, and of the worker."""

import ipaddress
import re
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from ..domain.errors import Refused

_Count = Annotated[int, Meta(ge=0, le=1_000_000)]
_Rate = Annotated[int, Meta(ge=1, le=1_000_000)]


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
    at_once: Annotated[int, Meta(ge=1, le=500)] = 4
    daily_at: str | None = None
    wire_at: str | None = None
    publish_to: str | None = None
    featured_models: tuple[str, ...] | None = None


def check_times(worker: WorkerSettings) -> None:
    for name, typed in (("daily_at", worker.daily_at), ("wire_at", worker.wire_at)):
        if typed is not None and not re.fullmatch("([01][0-9]|2[0-3]):[0-5][0-9]", typed):
            raise Refused(f'[worker] {name} must be a time of day in UTC, such as "07:30".')


def check_proxies(proxies: Iterable[str]) -> None:
    for typed in proxies:
        try:
            ipaddress.ip_network(typed)
        except ValueError:
            raise Refused(
                f"[site] trusted_proxies: {typed!r} is not an address such as 127.0.0.1, "
                "or a network such as 10.0.0.0/8."
            ) from None
