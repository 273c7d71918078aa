"""What the Verify button needs beside its scripts: the product's terms, and where to look."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import orjson

from ....domain.community.events import RulesSet
from ....domain.events.attempts import Cause
from ....domain.events.debate import AudioRecorded, Paused, PauseReason, RouteChanged
from ....domain.events.fetches import LinkVerdict
from ....domain.events.readings import Flaw, Unposted
from ....domain.events.site import KeyAdopted, SiteDescribed
from ....domain.events.witnesses import WitnessesSet
from ....domain.formats.registry import FORMATS
from ....domain.log_format import codec
from ...read_models.history import History
from ...records.translation import catalogue
from ...visibility.withholding import Reason
from ..format_pages import FormatPages, Page
from ..snapshot import SiteIdentity, Snapshot

_EXPLAINED = (Cause, Flaw, LinkVerdict, Reason, Unposted)
_TRAITS = ("ends", "holds_content", "is_operator_act", "changes_words")
_SITE_SETTINGS = (SiteDescribed, KeyAdopted, RulesSet, WitnessesSet)


def button_pages(snapshot: Snapshot) -> Iterator[Page]:
    formats = [each for each in snapshot.formats.values() if each.script.is_file()]
    yield Page("assets/verify/terms.json", partial(_terms, *formats))
    for each in formats:
        yield Page(f"assets/verify/formats/{each.name}.js", each.script.read_bytes)


@cache
def _terms(*formats: FormatPages) -> bytes:
    explained: list[Any] = [*_EXPLAINED, *(kind for each in formats for kind in each.explained)]
    explanations = {
        kind.__name__: {each.value: each.explanation for each in kind} for kind in explained
    }
    pauses = {each.value: Paused(each).explanation for each in PauseReason}
    traits = {
        tag: {name: getattr(kind, name) for name in _TRAITS}
        | {"is_decision": kind.is_decision(), "is_audio": issubclass(kind, AudioRecorded)}
        for tag, kind in codec.types.items()
    }
    terms = {
        "formats": [each.name for each in formats],
        "plain_words": {each.name: FORMATS[each.name].plain_words for each in formats},
        "site_name": SiteIdentity().name,
        "phrases": {"pt": catalogue("pt")},
        "explanations": explanations | {"PauseReason": pauses},
        "outcomes": {each.value: each.outcome for each in Cause},
        "traits": {tag: {k: v for k, v in own.items() if v} for tag, own in traits.items()},
    }
    return orjson.dumps(terms, option=orjson.OPT_APPEND_NEWLINE)


def positions_elsewhere(snapshot: Snapshot, history: History) -> list[int]:
    """Of the entries in other streams that a debate's page rests on. A long log is not searched."""
    events = (entry.event for entry in history.entries)
    changed = (event.seat for event in events if isinstance(event, RouteChanged))
    seats = (*history.debate.first_seats.values(), *history.debate.seats.values(), *changed)
    started = history.debate.started
    worded = [started.method.prompts] * (started.language != "en")
    profiles = snapshot.log.texts([*(seat.profile for seat in seats), *worded]).values()
    settings = snapshot.shared("setting positions", partial(_setting_positions, snapshot))
    return sorted({*settings, *(each.position for each in (*profiles, *history.batch))})


def _setting_positions(snapshot: Snapshot) -> list[int]:
    """The first and the last of each type."""
    found: dict[type, list[int]] = {}
    for entry in snapshot.log.entries(
        up_to=None if snapshot.is_past else snapshot.size, of=_SITE_SETTINGS
    ):
        found.setdefault(type(entry.event), []).append(entry.position)
    return [position for own in found.values() for position in (own[0], own[-1])]
