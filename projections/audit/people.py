"""Replays what people did through the same rules that let them do it."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from ...domain.errors import Refused
from ...domain.events import Entry
from ...domain.people.commons import FOLDED, Commons
from ...domain.people.events import PeopleEvent, Vote
from ...domain.people.rules import allow
from ...domain.replay import Breach, Opened, Withheld, require
from ...log.log import Log
from ..people.following import Around
from .report import Findings


def check_people(log: Log, size: int, opened: Opened, findings: Findings) -> None:
    commons, polls = Commons(), dict[str, str]()
    stream = lru_cache(64)(log.stream)
    for entry in log.entries(up_to=size, of=FOLDED):
        with findings.catching("procedure", entry.position):
            if isinstance(entry.event, Vote):
                first = polls.setdefault(entry.event.voter, entry.stream)
                require(first == entry.stream, f"its voter has the same pseudonym in {first}")
            if isinstance(entry.event, PeopleEvent):
                _check(commons, entry, stream, opened)
            commons.admit(entry)
            continue
        return  # all that follows would stand on the fault


def _check(
    commons: Commons, entry: Entry, stream: Callable[[str], list[Entry]], opened: Opened
) -> None:
    around = Around(
        lambda name: [each for each in stream(name) if each.position < entry.position],
        lambda text: opened(text)[1],
    )
    try:
        with suppress(Withheld):
            allow(commons, entry.stream, entry.event, entry.at, around)
    except Refused as refusal:
        raise Breach(f"this should have been refused. {refusal}") from None
