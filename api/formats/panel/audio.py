"""Voices an episode, fetches voices, makes a video, and keeps episodes voiced for the worker."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from msgspec import Struct

from ....adapters.formats.panel.transcripts.voices import folded
from ....adapters.imports.paths import given_path
from ....domain.content.abridged import Abridged
from ....domain.content.file_errors import naming_file
from ....domain.content.texts import ERASED, TextId
from ....domain.content.validation import Refused, checked_name
from ....domain.formats.panel.events import (
    MOST_SENTENCES,
    STEP_MS,
    CastChosen,
    PanelStarted,
    Published,
    Recording,
    Voiced,
)
from ....domain.formats.panel.state import Episode, speakers_of
from ....domain.log_format import codec
from ....domain.rules.language import guess_language
from ....projections.formats.panel.record import PanelRecord, audio_shown
from ....projections.formats.panel.script import script
from ....projections.formats.panel.summary import summary_in
from ....projections.formats.registry import record_of
from ....projections.read_models.contributions import list_name
from ....projections.read_models.debates import rows_in
from ....projections.read_models.history import load
from ....projections.visibility.gate import Gate
from ...home import Home
from ...operations.running.launching import debate_in
from ...operations.running.worker_jobs import BackgroundJob
from ...runner.progress import Notice, Watch

if TYPE_CHECKING:
    from ....adapters.media.voices import Voice

_MAY_NEED_VOICING = (Published, *codec.types_where(lambda kind: kind.changes_words))


class Audio(Abridged, frozen=True):
    id: str
    file: str
    program: str
    seconds: int
    voices: dict[str, str]  # by speaker


class VoiceFiles(Abridged, frozen=True):
    voices: dict[str, str]  # each one's file, by name
    downloaded: list[str]


class Video(Struct, frozen=True):
    id: str
    file: str
    seconds: int


def fetch_voices(
    home: Home, names: Sequence[str] = (), *, watch: Watch | None = None
) -> VoiceFiles:
    """Downloads Piper's voices: those named, else those in the settings, else three defaults."""
    from ....adapters.media.voices import DEFAULT_VOICES, download, voice_named

    home.log  # noqa: B018 (a mistyped home must not get the files)
    panel = home.settings_or_defaults().panel
    typed = names or (*(panel.voices or DEFAULT_VOICES), *panel.voice_of.values())
    voices = {v.file: v for v in (voice_named(each, home.path) for each in typed) if v.file}
    lacking = [voice for file, voice in voices.items() if not _is_whole(file)]
    if lacking:
        download(lacking, lambda line: watch(Notice(line)) if watch else None)
    files = {voice.name: str(file) for file, voice in voices.items()}
    return VoiceFiles(files, [each.name for each in lacking])


def _is_whole(model: Path) -> bool:
    return model.is_file() and model.with_name(f"{model.name}.json").is_file()


def voice_episode(home: Home, debate_id: str, *, by: str = "operator") -> Audio:
    """Voices the public words of a published episode."""
    episode, draft = debate_in(home, debate_id, "panel"), home.drafts().new()
    voiced_by, file = draft.add(checked_name(by)), home.audio.file(episode.id)
    record = _public_record(home, episode)
    with home.signing() as log, home.audio.work_folder(episode.id, episode.position) as folder:
        try:
            with naming_file(file):
                voiced = _record(home, episode, record, made := Path(folder, file.name), voiced_by)
        finally:
            _unamended(home, episode)  # an amendment takes the folder away, and is the real cause
        with log.write_lock():
            with log.transaction() as transaction:
                if _unamended(home, episode).audio != episode.audio:
                    raise Refused(f"Another process has just voiced {episode.id}.")
                entry = transaction.append(episode.id, voiced, draft)
            home.audio.keep(made, entry)
    voices = {key: voiced.voices[each.name] for key, each in speakers_of(episode).items()}
    return Audio(episode.id, str(file), voiced.program, voiced.seconds, voices)


def make_video(
    home: Home,
    debate_id: str,
    file: str | PathLike[str],
    *,
    portrait: bool = False,
    watch: Watch | None = None,
) -> Video:
    """Makes an episode's video, voicing it first if it has no audio. Nothing is logged."""
    from ....adapters.media.video import encode, require_ffmpeg
    from ....projections.formats.panel.frames import frames
    from ....projections.site.pictures.lettering import GAP, can_set
    from ....projections.site.snapshot import site_identity

    episode, target = debate_in(home, debate_id, "panel"), given_path(file, "file").expanduser()
    record, sound = _public_record(home, episode), home.audio.current(home.log, episode.id)
    if target.suffix.lower() != ".mp4" or target.is_dir() or not target.parent.is_dir():
        raise Refused(f"{target} must be a file that ends in .mp4, in a folder that exists.")
    require_ffmpeg()
    said = (sentence for passage in script(record) for sentence in passage.sentences)
    if watch and not all(map(can_set, (record.title or "", *said))):
        gaps = f"Only Latin, Greek and Cyrillic are lettered, so {GAP} stands for some words."
        watch(Notice(f"{gaps} `export {episode.id} --format vtt` gives whole captions."))
    with TemporaryDirectory(dir=target.parent) as folder, naming_file(target):
        audio = record.audio
        if not (audio and audio.sentences_ms and sound and sound.stat().st_size == audio.size):
            sound = Path(folder, "voiced.mp3")
            audio = audio_shown(_record(home, episode, record, sound, episode.started.by))
        shown = frames(record, audio, site_identity(home.log, Gate(home.log)), is_portrait=portrait)
        made = encode(shown, sound, Path(folder))
        _unamended(home, episode)
        made.replace(target)
    return Video(episode.id, str(target), audio.seconds)


def _public_record(home: Home, episode: Episode) -> PanelRecord:
    trial = Voiced(program="espeak-ng", size=0, seconds=0, by=episode.started.by)
    episode.format.allow(episode, trial, home.log.words)
    record = record_of(load(home.log, episode.id, episode.position), Gate(home.log))
    assert isinstance(record, PanelRecord)
    return record


def _unamended(home: Home, episode: Episode) -> Episode:
    if (latest := load(home.log, episode.id).debate).amended_at != episode.amended_at:
        raise Refused(f"{episode.id} was amended meanwhile. Try again.")
    return latest


def _record(home: Home, episode: Episode, record: PanelRecord, mp3: Path, by: TextId) -> Voiced:
    from ....adapters.media import speech

    passages, speakers = list(script(record)), speakers_of(episode)
    if (count := sum(len(each.sentences) for each in passages)) > MOST_SENTENCES:
        raise Refused(f"{count:,} sentences is over the limit of {MOST_SENTENCES:,} for audio.")
    sample = " ".join(each for passage in passages[1:4] for each in passage.sentences)
    language = guess_language(record.question or "") or guess_language(sample) or "en"
    voices = dict(zip(speakers, _voices(home, episode, language), strict=True))
    turns = [(voices[each.model], each.sentences) for each in passages]
    lengths = speech.record(turns, mp3, STEP_MS, home.halted.is_set)
    return Voiced(
        program=max(each.program for each in voices.values()),
        size=mp3.stat().st_size,
        seconds=round(sum(map(sum, lengths)) * STEP_MS / 1_000),
        sentences=tuple(lengths),
        voices={speakers[key].name: voice.label for key, voice in voices.items()},
        by=by,
    )


def _voices(home: Home, episode: Episode, language: str) -> list["Voice"]:
    """A speaker is known by its name, which an imported episode shares with the show's own."""
    from ....adapters.media import voices

    log, settings, speakers = home.log, home.settings_or_defaults(), speakers_of(episode)
    listed = [voices.voice_named(each, home.path) for each in settings.panel.voices]
    fitting = [each for each in listed or voices.downloaded(home.path) if each.speaks(language)]
    pool = voices.with_pitches(fitting or listed) or voices.espeak_voices(language)
    names = {key: folded(log.words(each.name)) for key, each in speakers.items()}
    roster = {key.casefold(): folded(model.name) for key, model in settings.models.items()}
    # A key means whoever held it then.
    roster |= {key.casefold(): name for key, name in names.items() if key in episode.seats}
    _refuse_unknown(home, settings.panel.voice_of, {*roster, *roster.values(), *names.values()})
    chosen = {
        roster.get(folded(who), folded(who)): voices.voice_named(typed, home.path)
        for who, typed in settings.panel.voice_of.items()
    }
    events = (entry.event for entry in log.entries(of=[Voiced]))
    pairs = [pair for each in events if isinstance(each, Voiced) for pair in each.voices.items()]
    words = {text: log.words(text) for text in dict(pairs)}
    earlier = [(folded(words[text]), label) for text, label in pairs if words[text] != ERASED]
    cast = voices.cast_voices(list(names.values()), pool, chosen, earlier)
    for voice in cast:
        if voice.file and not _is_whole(voice.file):
            lacking = f"{voice.file}{'.json' * voice.file.is_file()}"
            remedy = "Download it with `onrecord panel voices`" if voice.is_downloadable else ""
            raise Refused(f"There is no voice file {lacking}. {remedy or 'Correct [panel]'}.")
    return cast


def _refuse_unknown(home: Home, chosen: Iterable[str], known: set[str]) -> None:
    """Or its speaker would get another voice, and nobody would be told."""
    if not (others := [who for who in chosen if folded(who) not in known]):
        return
    for event in (entry.event for entry in home.log.entries(of=[PanelStarted, CastChosen])):
        cast = event.recording if isinstance(event, PanelStarted) else event
        if isinstance(cast, Recording | CastChosen):
            known |= {folded(home.log.words(each.name)) for each in cast.speakers.values()}
        if isinstance(cast, CastChosen):
            known |= set(map(folded, cast.speakers))
    if who := next((each for each in others if folded(each) not in known), None):
        near = difflib.get_close_matches(folded(who)[:100], known, n=1)
        raise Refused(
            f"[panel] voice_of: {who!r} is not on the roster, and speaks in no episode. "
            + (f"Did you mean {near[0]!r}?" if near else "Correct it, or take it out.")
        )


def _unvoiced(home: Home, since: int) -> Iterator[str]:
    """Newest first."""
    if since:
        changed = (entry.stream for entry in home.log.entries(since, of=_MAY_NEED_VOICING))
        ids = [each for each in dict.fromkeys(changed) if each.startswith("panel-")]
    else:
        rows = rows_in(home.read_models.now(), list_name("panel"))
        ids = [row.id for row in rows if not summary_in(row).has_audio]
    return reversed(ids)


def _keep_voiced(home: Home, debate_id: str, by: str) -> bool:
    from ....adapters.media.programs import ShuttingDown

    episode: Episode = load(home.log, debate_id).debate
    if episode.audio or episode.hidden or not episode.state.published:
        return False
    try:
        voice_episode(home, debate_id, by=by)
    except ShuttingDown:
        return False
    return True


VOICING = BackgroundJob(
    name="audio",
    told="episode.voiced",
    is_on=lambda settings: settings.panel.audio,
    candidates=_unvoiced,
    do=_keep_voiced,
)
