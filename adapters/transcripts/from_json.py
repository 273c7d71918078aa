"""The documented JSON form: one episode, or a list of them."""

import json
from collections.abc import Callable, Collection
from typing import Any, cast, get_args

from ...domain.errors import Refused
from ...domain.panel.events import Series
from ...domain.panel.topic import checked_sources
from ...domain.panel.transcripts import EPISODES, TURNS, Spoken, Transcript, Voice
from ..user_files import check_nesting
from .fields import day_of, number_of
from .speakers import HOSTS, Hints, folded, merged

_EPISODE = ("turns", "question", "title", "host", "briefing", "sources", "date", "number", "series")
_TURN = ("speaker", "text", "role", "maker")
_SERIES = [each for each in get_args(Series) if each != "submitted"]


def from_json(text: str, hints: Hints, notice: Callable[[str], None]) -> list[Transcript]:
    check_nesting(text, "it")
    try:
        value = json.loads(text, object_pairs_hook=_object, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise Refused(f"line {error.lineno}: it is not valid JSON. {error.msg}.") from None
    ignored: set[str] = set()
    episodes = cast(list[Any], value if isinstance(value, list) else [value])
    if isinstance(value, dict) and "episodes" in value:
        episodes = _Fields(episodes[0], ("episodes",), ignored).items("episodes")
    if not 0 < len(episodes) <= EPISODES:
        raise Refused(f"a file holds from 1 to {EPISODES:,} episodes.")
    transcripts: list[Transcript] = []
    for number, episode in enumerate(episodes, 1):
        try:
            transcripts.append(_episode(_Fields(episode, _EPISODE, ignored), hints, ignored))
        except Refused as error:
            raise Refused(f"episode {number}: {error}" if episodes[1:] else str(error)) from None
    for key in sorted(ignored):
        notice(f"Ignoring the key {key!r}.")
    return transcripts


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if folded(key) in found:
            raise Refused(f"one object has the key {key!r} twice. Remove one.")
        found[folded(key)] = value
    return found


class _Fields:
    def __init__(self, value: object, known: Collection[str], ignored: set[str]) -> None:
        if not isinstance(value, dict):
            raise Refused(f"an object is needed here, with keys such as {next(iter(known))!r}.")
        self._given = cast(dict[str, Any], value)
        ignored.update(key for key in self._given if key not in known)

    def text(self, key: str) -> str:
        value = self._given.get(key)
        if value is not None and not isinstance(value, str):
            raise Refused(f"{key!r} must be text in quotes.")
        return (value or "").strip()

    def items(self, key: str) -> list[Any]:
        value = self._given.get(key)
        if value is not None and not isinstance(value, list):
            raise Refused(f"{key!r} must be a list in square brackets.")
        return cast(list[Any], value or [])


def _episode(fields: _Fields, hints: Hints, ignored: set[str]) -> Transcript:
    if not fields.items("turns"):
        raise Refused('it has no "turns": a list of objects with "speaker" and "text".')
    given = fields.items("turns")[: TURNS + 1]  # one past the limit is enough to be refused
    turns = [_turn(f"turn {n}", each, ignored) for n, each in enumerate(given, 1)]
    voices = merged([turn.speaker for turn in turns], hints.host or fields.text("host"))
    series, day, number = fields.text("series").lower(), fields.text("date"), fields.text("number")
    if series and series not in _SERIES:
        raise Refused(f"there is no series {series!r}. Choose from {', '.join(_SERIES)}.")
    transcript = Transcript(
        turns=[Spoken(each.where, voices[folded(each.speaker.name)], each.text) for each in turns],
        title=fields.text("title"),
        question=fields.text("question"),
        briefing=fields.text("briefing"),
        sources=checked_sources([*map(str, fields.items("sources"))]),
        series=cast(Series, series or "panel"),
        number=number_of(number) if number else None,
        day=day_of(day) if day else None,
    )
    transcript.check()
    return transcript


def _turn(where: str, value: object, ignored: set[str]) -> Spoken:
    try:
        fields = _Fields(value, _TURN, ignored)
        name, role = fields.text("speaker"), fields.text("role").casefold()
        if not name:
            raise Refused('it has no "speaker".')
        if role not in ("", "panelist", "panellist", *HOSTS):
            raise Refused(f"there is no role {role!r}. Choose host or panelist.")
        is_host = (role or folded(name)) in HOSTS
        voice = Voice(name, "host" if is_host else "panelist", fields.text("maker"))
        return Spoken(where, voice, fields.text("text"))
    except Refused as error:
        raise Refused(f"{where}: {error}") from None
