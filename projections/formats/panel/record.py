"""The record of an episode, with the desk's work if it is a news episode."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct

from ....domain.content.phrasing import timestamp
from ....domain.content.texts import WITHHELD, TextId
from ....domain.events.debate import AudioRecorded
from ....domain.events.fetches import LinkVerdict
from ....domain.formats.panel import display, state
from ....domain.formats.panel.display import Paragraph
from ....domain.formats.panel.events import (
    CHECK,
    NOTE,
    STEP_MS,
    Item,
    RelaxedRule,
    Role,
    Series,
    Speaker,
    Voiced,
)
from ....domain.formats.panel.news.procedure import posts_of
from ....domain.formats.panel.state import Episode
from ...records.fields import Record, Unanswered
from ...visibility.gate import Gate

Made = Literal["here", "submitted", "imported"]


class OpenerShown(Struct, frozen=True, kw_only=True):
    kind: Literal["quote", "excerpt"]
    text: str | None
    speaker: str | None
    link: str | None


class CheckShown(Struct, frozen=True):
    what: Literal["robots", "feed", "post", "link", "opener"]
    subject: str | None  # a link or a host
    passed: bool
    explanation: str


class DeskShown(Struct, frozen=True, kw_only=True):
    kind: Literal["daily", "response", "reading"]  # a reading of the wire is no episode
    day: str
    searched: bool
    headline: str | None  # of the post that a response answers
    link: str | None
    opener: OpenerShown | None
    checks: list[CheckShown]
    chosen: int  # of a reading's posts


def kind_of(episode: Episode) -> Literal["daily", "response", "reading"] | None:
    started = episode.state.started
    if started.assignment is None:
        return None
    return "reading" if started.reads_wire else "response" if started.assignment.post else "daily"


def desk_of(episode: Episode, gate: Gate) -> DeskShown | None:
    started, billing, kind = episode.state.started, state.billing_of(episode), kind_of(episode)
    if kind is None or started.assignment is None:
        return None
    link = gate.text(next(iter(started.story.sources), None))
    opener, chosen = billing.story.opener if billing else None, episode.state.desk.chosen
    return DeskShown(
        kind=kind,
        day=timestamp(episode.started_at)[:10],
        searched=started.assignment.searches,
        headline=gate.text(started.title) if kind == "response" else None,
        link=link,
        opener=opener
        and OpenerShown(
            kind="quote" if opener.link else "excerpt",
            text=gate.text(opener.text),
            speaker=gate.text(opener.speaker),
            link=gate.text(opener.link) if opener.link else link,
        ),
        checks=[*_of_feeds(episode, gate), *_of_posts(episode, gate), *_of_story(episode, gate)],
        chosen=len(chosen.chosen) if chosen else 0,
    )


def tell_check(check: CheckShown) -> str:
    subject = "" if check.what in ("robots", "opener") else f"{check.subject or WITHHELD}: "
    return (
        f"{subject}{check.explanation}."
        if subject
        else f"{check.explanation[0].upper()}{check.explanation[1:]}."
    )


def _of_feeds(episode: Episode, gate: Gate) -> Iterator[CheckShown]:
    desk = episode.state.desk
    if desk.robots:
        yield CheckShown("robots", None, desk.robots.allows, desk.robots.explanation)
    for read in desk.feeds.values():
        yield CheckShown(
            "feed", gate.text(read.host), read.verdict is LinkVerdict.OPENED, read.explanation
        )


def _of_posts(episode: Episode, gate: Gate) -> Iterator[CheckShown]:
    sifted, chosen = episode.state.desk.sifted, episode.state.desk.chosen
    skips = dict((*(sifted.skipped if sifted else ()), *(chosen.skipped if chosen else ())))
    for number, post in enumerate(posts_of(episode), 1):
        if skip := skips.get(number):
            yield CheckShown("post", gate.text(post.link), False, f"skipped, as {skip.explanation}")
        elif chosen:
            yield CheckShown("post", gate.text(post.link), True, "chosen for a response")


def _of_story(episode: Episode, gate: Gate) -> Iterator[CheckShown]:
    desk = episode.state.desk
    for link, standing in desk.weighed.links if desk.weighed else ():
        article = desk.articles[link]
        why = standing if article.verdict is LinkVerdict.OPENED else article.verdict
        yield CheckShown("link", gate.text(article.address), standing.is_shown, why.explanation)
    if desk.weighed and (verdict := desk.weighed.opener):
        what = "excerpt" if kind_of(episode) == "response" else "quote"
        passed = verdict is verdict.CONFIRMED
        fate = "confirmed" if passed else "dropped"
        yield CheckShown(
            "opener", None, passed, f"the opening {what} was {fate}: {verdict.explanation}"
        )


class SpeakerShown(Struct, frozen=True, kw_only=True):
    model: str  # in a recording, a key that is made up
    role: Role
    name: str | None
    lab: str | None


class TurnShown(Struct, frozen=True, kw_only=True):
    position: int | None
    model: str
    role: Role
    step: str | None  # a recording has no steps and no rounds
    round: int | None
    text: str | None  # verbatim
    paragraphs: list[Paragraph]  # for display
    failure: str | None  # why nothing was heard


class QuotationShown(Struct, frozen=True):
    model: str
    text: str | None


class ItemShown(Struct, frozen=True):
    number: int
    point: str | None
    quotations: list[QuotationShown]


class DroppedShown(Struct, frozen=True):
    number: int
    explanation: str


class NoteShown(Struct, frozen=True, kw_only=True):
    position: int | None
    items: list[ItemShown]
    dropped: list[DroppedShown]
    failure: str | None
    disclosure: str | None


class AudioShown(Struct, frozen=True):
    program: str
    size: int
    seconds: int
    sentences_ms: list[list[int]]  # for the spoken label, and then for each turn


def audio_shown(audio: AudioRecorded) -> AudioShown:
    steps = audio.sentences if isinstance(audio, Voiced) else ()
    lengths = [[each * STEP_MS for each in passage] for passage in steps]
    return AudioShown(audio.program, audio.size, audio.seconds, lengths)


class PanelRecord(Record, frozen=True, kw_only=True):
    series: Series
    number: int | None  # once it is published
    published_at: str | None
    made: Made
    recorded_on: str | None
    question: str | None
    question_by: Literal["editor", "person"] | None
    subject: str | None
    briefing: str | None
    has_briefing: bool
    sources: list[str | None]
    countries: tuple[str, ...]
    disclosure: str | None
    host: str | None
    panel: list[str]
    editor: str | None
    rounds: int | None
    sentences: int | None  # 0 is no cap
    speakers: list[SpeakerShown]
    cast_by_rule: list[str]
    bent: tuple[RelaxedRule, ...]  # the rules of casting that could not be kept
    skipped: list[str]  # models that failed their check
    turns: list[TurnShown]
    note: NoteShown | None
    called_off: str | None
    audio: AudioShown | None
    desk: DeskShown | None  # for the news series

    def name(self, model: str) -> str:
        own = next((each.name for each in self.speakers if each.model == model), None)
        return own or Record.name(self, model)


def panel_record(episode: Episode, gate: Gate, shared: Mapping[str, Any]) -> PanelRecord:
    panel_state, started, billing = episode.state, episode.state.started, state.billing_of(episode)
    story, recording = billing.story if billing else started.story, started.recording
    speakers = [_speaker(key, each, gate) for key, each in state.speakers_of(episode).items()]
    unanswered: list[Unanswered] = [each for each in shared["unanswered"] if each.step != CHECK]
    failures = {(each.step, each.turn): each.explanation for each in unanswered}
    took_part = {started.editor, started.host, *started.seats, *(each.model for each in speakers)}
    took_part |= {question.model for question in episode.attempt_states}
    models = [each for each in shared["models"] if each.model in took_part]
    disclosure, voiced = _disclosure(episode, shared), episode.audio
    has_question = recording.has_question if recording else billing is not None
    by_editor = bool(billing and billing.by_editor)
    common: dict[str, Any] = {**shared, "models": models, "unanswered": unanswered}
    return PanelRecord(
        **common,
        series=started.series,
        number=panel_state.published.number if panel_state.published else None,
        published_at=timestamp(panel_state.published_at) if panel_state.published_at else None,
        made=made_of(episode),
        recorded_on=recording.day if recording else None,
        question=gate.text(billing.question if billing else started.title)
        if has_question
        else None,
        question_by=("editor" if by_editor else "person") if billing else None,
        subject=gate.text(started.title) if started.is_subject else None,
        briefing=gate.text(story.briefing),
        has_briefing=story.briefing is not None,
        sources=[gate.text(each) for each in story.sources],
        countries=story.countries,
        disclosure=disclosure,
        host=next((each.model for each in speakers if each.role == "host"), None),
        panel=[each.model for each in speakers if each.role == "panelist"],
        editor=started.editor,
        rounds=billing.shape.rounds if billing else None,
        sentences=billing.shape.sentences if billing else None,
        speakers=speakers,
        cast_by_rule=[question.model for question in state.checks(episode)],
        bent=panel_state.cast.bent if panel_state.cast else (),
        skipped=[key for key in started.candidates if state.failed_check(episode, key)],
        turns=list(_turns(episode, speakers, failures, gate)),
        note=_note(episode, failures.get((NOTE, 1)), disclosure, gate),
        called_off=trouble.explanation if (trouble := state.call_off_cause(episode)) else None,
        audio=audio_shown(voiced) if voiced else None,
        desk=desk_of(episode, gate),
    )


def made_of(episode: Episode) -> Made:
    recording = episode.state.started.recording
    return "here" if recording is None else "imported" if recording.number else "submitted"


def _speaker(key: str, speaker: Speaker, gate: Gate) -> SpeakerShown:
    name, maker = gate.text(speaker.name), gate.text(speaker.maker)
    return SpeakerShown(model=key, role=speaker.role, name=name, lab=maker)


def _turns(
    episode: Episode,
    speakers: list[SpeakerShown],
    failures: Mapping[tuple[str, int], str],
    gate: Gate,
) -> Iterator[TurnShown]:
    by_key, everyone = {s.model: s for s in speakers}, [s.name for s in speakers if s.name]

    def turn(model: str, speech: TextId | None, **fields: Any) -> TurnShown:
        speaker, text = by_key[model], gate.text(speech)
        labels = display.own_names(speaker.name, everyone) if speaker.name else []
        shown = display.paragraphs(text or "", labels)
        return TurnShown(model=model, role=speaker.role, text=text, paragraphs=shown, **fields)

    for position, each in episode.state.imported:
        yield turn(
            each.speaker, each.speech, position=position, step=None, round=None, failure=None
        )
    for slot in state.turns_over(episode):
        question, speech = slot.question, state.said(episode, slot)
        yield turn(
            question.model,
            speech,
            position=episode.attempt_state(question).position,
            step=question.step,
            round=slot.round,
            failure=None if speech else failures[question.step, question.turn],
        )


def _note(
    episode: Episode, failure: str | None, disclosure: str | None, gate: Gate
) -> NoteShown | None:
    read, started = state.note_of(episode), episode.state.started
    if not (read or failure):
        return None
    standing = state.standing_items(episode)
    dropped = (
        [DroppedShown(number, why.explanation) for number, why in read.dropped] if read else []
    )
    dropped += [
        DroppedShown(item.number, "a turn that it quotes has since been corrected")
        for item in (read.items if read else ())
        if item not in standing
    ]
    return NoteShown(
        position=episode.attempt_state(state.editors_question(started, NOTE)).position,
        items=[_item(item, gate) for item in standing],
        dropped=sorted(dropped, key=lambda each: each.number),
        failure=failure or (None if standing else "no item passed the check of its quotations"),
        disclosure=disclosure,
    )


def _item(item: Item, gate: Gate) -> ItemShown:
    quotations = [QuotationShown(each.speaker, gate.text(each.text)) for each in item.quotations]
    return ItemShown(item.number, gate.text(item.point), quotations)


def _disclosure(episode: Episode, shared: Mapping[str, Any]) -> str | None:
    panel_state = episode.state
    if not (panel_state.cast and panel_state.cast.involves_editors_maker):
        return None
    editor = next(each for each in shared["models"] if each.model == panel_state.started.editor)
    maker, name = editor.lab or "the editor's maker", editor.name or editor.model
    return f"Disclosure: this story involves {maker}, which makes {name}, the show's AI editor."
