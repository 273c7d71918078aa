"""Logs recordings that were made elsewhere: all of a file's, or none."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ....adapters.formats.panel.transcripts import Hints, LeftOut, parse_day, read_transcripts
from ....adapters.imports.columns import excerpt
from ....adapters.imports.paths import given_path
from ....domain.content.abridged import Abridged
from ....domain.content.texts import ERASED
from ....domain.content.validation import Refused, checked_name
from ....domain.events.base import Entry
from ....domain.formats.panel.events import PanelStarted, Recording, Speaker, TurnImported
from ....domain.formats.panel.inputs import PanelTopic, Transcript, Voice
from ....domain.formats.panel.procedure import PUBLISH, numbers_in
from ....domain.formats.panel.state import Episode
from ....domain.formats.registry import fold
from ....log.store import Log
from ...home import Drafts, Home
from ...operations.running.starting import Starter, take_transitions
from ...runner.progress import Notice, Run, Watch, run_of

_PLACES_IN_NOTICE = 5


class TurnPreview(Struct, frozen=True):
    where: str
    speaker: str
    text: str


class EpisodePreview(Struct, frozen=True):
    title: str
    question: str
    briefing: str
    date: str | None
    number: int | None
    speakers: list[Voice]
    turns: list[TurnPreview]


class ImportPreview(Abridged, frozen=True):
    episodes: list[EpisodePreview]
    left_out: list[LeftOut]


def import_episodes(
    home: Home,
    file: str | PathLike[str],
    *,
    question: str | None = None,
    host: str | None = None,
    speakers: Sequence[str] = (),
    keep: Collection[int] = (),
    leave_out: Collection[int] = (),
    catalogue: bool = False,
    number: int | None = None,
    date: str | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """Imports panel episodes from a transcript.

    `catalogue` says that these are the show's own episodes, which keep dates and numbers.

    `keep` and `leave_out` are the numbers of lines that are speech, and that are not.
    """
    by, show, drafts = checked_name(by), home.settings_or_defaults().site.name, home.drafts()
    hints = Hints(speakers, host, keep=frozenset(keep), leave_out=frozenset(leave_out))
    transcripts, left_out = _read(home, given_path(file, "file"), hints, question, number, date)
    notices = _notices(left_out)
    if not catalogue and any(each.number for each in transcripts):
        notices.append(
            "A submitted recording gets the next number. --catalogue would keep its own."
        )
    home.make_log()
    with home.signing() as log, log.transaction() as transaction:
        if catalogue:
            _check_catalogue(transcripts, transaction.every(PUBLISH.spans))
        _check_new(transcripts, log, drafts)
        starter = Starter(transaction, drafts, "panel", by)
        logged = (_log(starter, each, catalogue, show, drafts, by) for each in transcripts)
        runs = [run_of(take_transitions(transaction, episode, drafts)) for episode in logged]
    if watch:
        for notice in notices:
            watch(Notice(notice))
    return runs


def preview_import(
    home: Home,
    file: str | PathLike[str],
    *,
    question: str | None = None,
    host: str | None = None,
    speakers: Sequence[str] = (),
    keep: Collection[int] = (),
    leave_out: Collection[int] = (),
    catalogue: bool = False,
    number: int | None = None,
    date: str | None = None,
) -> ImportPreview:
    """What `import_episodes` would log and leave out. It writes nothing, and needs no home."""
    hints = Hints(speakers, host, keep=frozenset(keep), leave_out=frozenset(leave_out))
    transcripts, left_out = _read(home, given_path(file, "file"), hints, question, number, date)
    if catalogue:
        _check_catalogue(transcripts, [*home.log.entries(of=PUBLISH.spans)] if home.has_log else [])
    if home.has_log:
        _check_new(transcripts, home.log, home.drafts())
    episodes = [
        EpisodePreview(
            title=each.title,
            question=each.question,
            briefing=each.briefing,
            date=each.day,
            number=each.number if catalogue else None,
            speakers=each.speakers,
            turns=[TurnPreview(turn.where, turn.speaker.name, turn.text) for turn in each.turns],
        )
        for each in transcripts
    ]
    return ImportPreview(episodes, left_out)


def _read(
    home: Home, file: Path, hints: Hints, question: str | None, number: int | None, date: str | None
) -> tuple[list[Transcript], list[LeftOut]]:
    if both := hints.keep & hints.leave_out:
        raise Refused(f"Line {min(both)} is in both --keep and --leave-out. Choose one.")
    roster = [model.name for model in home.settings_or_defaults().models.values()]
    left_out: list[LeftOut] = []
    transcripts = read_transcripts(
        file, replace(hints, roster=roster, has_date=bool(date)), left_out.append
    )
    given = {"question": question, "number": number, "day": parse_day(date) if date else None}
    if given := {name: value for name, value in given.items() if value is not None}:
        if transcripts[1:]:
            raise Refused("--question, --number and --date are for a file of one episode.")
        transcripts = [replace(transcripts[0], **given)]
        transcripts[0].check()
    return transcripts, sorted(left_out, key=_position)


def _position(left_out: LeftOut) -> int:
    number = left_out.where.rpartition(" ")[2]
    return int(number) if number.isdecimal() and len(number) < 10 else 0


def _notices(left_out: Sequence[LeftOut]) -> list[str]:
    """One for each kind, since a file of captions has thousands of time stamps."""
    kinds: dict[str, dict[str, str]] = {}
    for each in left_out:
        if each.where:
            kinds.setdefault(each.what, {}).setdefault(each.where, each.text)
    notices = [each.text for each in left_out if not each.where]
    for what, texts in kinds.items():
        places, more = list(texts)[:_PLACES_IN_NOTICE], len(texts) - _PLACES_IN_NOTICE
        notices.append(
            f"Leaving out {excerpt(texts[places[0]])}{' and the like' if places[1:] else ''} "
            f"({what}): {', '.join(places)}{f' and {more:,} more' if more > 0 else ''}."
        )
    return notices


def _check_catalogue(transcripts: Sequence[Transcript], earlier: Sequence[Entry]) -> None:
    taken = {series: numbers_in(series, earlier) for series in {t.series for t in transcripts}}
    for index, each in enumerate(transcripts, 1):
        if each.number is None or each.day is None:
            raise Refused(f"Episode {index} of the file needs a number and a date.")
        if each.number in taken[each.series]:
            raise Refused(f"The {each.series} series has a number {each.number} already.")
        taken[each.series].add(each.number)


def _check_new(transcripts: Sequence[Transcript], log: Log, drafts: Drafts) -> None:
    """An erased turn matches any, or a second import would bring its words back."""
    by_length = defaultdict[int, list[list[str]]](list)
    for each in transcripts:
        by_length[len(each.turns)].append([drafts.remove_keys(turn.text) for turn in each.turns])
    for start in log.entries(of=[PanelStarted]):
        recording = start.event.recording if isinstance(start.event, PanelStarted) else None
        if not (recording and (given := by_length.get(recording.turns))):
            continue
        entries = log.stream(start.stream)
        said = [log.words(e.event.speech) for e in entries if isinstance(e.event, TurnImported)]
        is_given = set(said) != {ERASED} and any(
            all(old in (new, ERASED) for old, new in zip(said, turns, strict=True))
            for turns in given
        )
        if is_given and not fold(entries).hidden:
            raise Refused(
                f"That recording is here already, as {start.stream}. To replace it, hide "
                f"{start.stream} first. Nothing was imported."
            )


def _log(
    starter: Starter, transcript: Transcript, is_own: bool, show: str, drafts: Drafts, by: str
) -> Episode:
    draft, transaction = drafts.new(), starter.transaction
    keys = {voice: f"speaker-{number}" for number, voice in enumerate(transcript.speakers, 1)}
    speakers = {
        key: Speaker(each.role, draft.add(each.name), draft.add(each.maker) if each.maker else None)
        for each, key in keys.items()
    }
    started = PanelStarted(
        **starter.fields(draft, {}, {}),
        title=draft.add(transcript.question.strip() or transcript.title or "A recording"),
        language="en",
        series=transcript.series if is_own else "submitted",
        show=draft.add(show),
        story=PanelTopic(briefing=transcript.briefing, sources=transcript.sources).story(draft),
        recording=Recording(
            speakers=speakers,
            turns=len(transcript.turns),
            has_question=bool(transcript.question.strip()),
            number=transcript.number if is_own else None,
            day=transcript.day,
        ),
    )
    entries = [transaction.append(started.debate_id, started, draft)]
    for turn in transcript.turns:
        draft = drafts.new()
        imported = TurnImported(
            speaker=keys[turn.speaker], speech=draft.add(turn.text), by=draft.add(by)
        )
        entries.append(transaction.append(started.debate_id, imported, draft))
    return fold(entries)
