"""What an episode logs beyond the shared events."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from ...content.phrasing import counted
from ...content.texts import TextId
from ...events.base import Country, Event, Label, Narrator, PrivateText, Status, Value
from ...events.debate import AudioRecorded, CheckedAct, DebateStarted, EmbargoLifted
from ...events.readings import Reading

QUESTION, CHECK, NOTE = "question", "check", "note"
OPENING, ANSWER, FOLLOW_UP, CLOSE = "opening", "answer", "follow_up", "close"
PITCH, TRIAGE = "pitch", "triage"
QUOTE_WORDS, EXCERPT_WORDS = 60, 40
SIZES, ROUNDS, SENTENCES = range(2, 7), range(1, 51), range(101)
STEP_MS, MOST_SENTENCES = 250, 10_000  # of audio, whose lengths must fit in one event

Role = Literal["host", "panelist"]
Series = Literal["panel", "daily", "wire", "submitted"]
Day = Annotated[str, Meta(pattern=r"\A[0-9]{4}-[0-9]{2}-[0-9]{2}\Z")]


class Shape(Value, frozen=True):
    size: Annotated[int, Meta(ge=SIZES[0], le=SIZES[-1])]
    rounds: Annotated[int, Meta(ge=ROUNDS[0], le=ROUNDS[-1])]
    sentences: Annotated[int, Meta(ge=SENTENCES[0], le=SENTENCES[-1])]  # 0 is no cap


class Opener(Value, frozen=True):
    """A quote from an article, or with no speaker and link, an excerpt from the post."""

    text: TextId
    words: int
    speaker: TextId | None = None
    link: TextId | None = None


class Story(Value, frozen=True, kw_only=True):
    """What surrounds the question."""

    briefing: TextId | None = None
    sources: tuple[TextId, ...] = ()
    countries: tuple[Country, ...] = ()
    companies: tuple[TextId, ...] = ()
    opener: Opener | None = None


class Speaker(Value, frozen=True):
    """A prompt can hold only texts, so each name is one."""

    role: Role
    name: TextId
    maker: TextId | None = None


class Recording(Value, frozen=True, kw_only=True):
    """An episode that was made elsewhere."""

    speakers: dict[Label, Speaker]
    turns: int
    has_question: bool
    number: int | None = None  # in the show's own back catalogue
    day: Day | None = None


class Assignment(Value, frozen=True, kw_only=True):
    """Where the news desk finds its story."""

    feeds: tuple[PrivateText, ...] = ()
    searches: bool = False
    least_words: int = 0
    post: Label | None = None  # the key of the post that a wire response answers


class PanelStarted(DebateStarted, frozen=True, kw_only=True, tag="panel.started.v1"):
    """Its seats are any panelists that a person chose. Its helpers may be cast, or are the editor.

    Its title is the question, or else what the editor starts from.
    """

    format: ClassVar[str] = "panel"
    is_embargoed: ClassVar[bool] = True
    quoting_steps: ClassVar[tuple[str, ...]] = (NOTE,)

    series: Series
    show: TextId
    shape: Shape | None = None
    story: Story = Story()
    is_subject: bool = False
    host: Label | None = None  # if a person chose it
    editor: Label | None = None
    candidates: tuple[Label, ...] = ()
    recording: Recording | None = None
    assignment: Assignment | None = None

    @property
    def reads_wire(self) -> bool:
        """It is the day's reading of the wire, which picks posts and is no episode itself."""
        return self.series == "wire" and self.assignment is not None and not self.assignment.post

    @property
    def can_repeat(self) -> bool:
        return not (self.assignment or self.recording or self.is_subject)

    @property
    def is_imported(self) -> bool:
        return self.recording is not None


class Billing(Value, frozen=True, kw_only=True):
    question: TextId
    by_editor: bool
    shape: Shape
    story: Story


class RelaxedRule(StrEnum):
    """A rule of casting that could not be kept."""

    HOST_FROM_STORY = "host_from_story"
    COUNTRY_UNSEATED = "country_unseated"
    OVER_HALF = "over_half"
    FEWER_SEATS = "fewer_seats"

    @property
    def explanation(self) -> str:
        return {
            RelaxedRule.HOST_FROM_STORY: (
                "the host is from a country in the story, as no other could host"
            ),
            RelaxedRule.COUNTRY_UNSEATED: (
                "a country in the story missed its turn, having no model left"
            ),
            RelaxedRule.OVER_HALF: (
                "one country has over half of the panel, for want of other models"
            ),
            RelaxedRule.FEWER_SEATS: "the panel is smaller than planned, for want of models",
        }[self]


class CastChosen(Event, frozen=True, kw_only=True, tag="panel.cast-chosen.v1"):
    """Freezes the question and the speakers. A failed check brings another."""

    billing: Billing
    host: Label
    panel: tuple[Label, ...]
    speakers: dict[Label, Speaker]
    bent: tuple[RelaxedRule, ...] = ()
    involves_editors_maker: bool = False

    def narrate(self, tell: Narrator) -> str:
        bent = (f" A rule was relaxed: {each.explanation}." for each in self.bent)
        host, panel = tell.wording.name(self.host), tell.wording.names(self.panel)
        return f"{host} hosts {panel}.{''.join(bent)}"


class FloorOpened(Event, frozen=True, tag="panel.floor-opened.v1"):
    """Freezes the transcript that the next speaker hears. It extends the one before."""

    progress = "routine"

    turns: int
    transcript: TextId

    def narrate(self, tell: Narrator) -> str:
        return f"The transcript now has {counted(self.turns, 'turn')}."


class TurnImported(CheckedAct, frozen=True, kw_only=True, tag="panel.turn-imported.v1"):
    is_operator_act = False  # the import is one act, which its start logs

    speaker: Label
    speech: TextId

    def narrate(self, tell: Narrator) -> str:
        return f"A turn of {self.speaker} was imported."


class Voiced(AudioRecorded, frozen=True, kw_only=True, tag="panel.voiced.v1"):
    """Each sentence is padded to whole steps, which are too coarse to test a guess at its words."""

    sentences: tuple[tuple[Annotated[int, Meta(ge=1, le=10_000)], ...], ...] = ()  # by passage
    voices: dict[TextId, Label] = {}  # noqa: RUF012 (msgspec copies it)


class Published(EmbargoLifted, frozen=True, tag="debate.published.v1"):
    series: Label
    number: int
    cleared: tuple[TextId, ...] = ()  # written from a publisher's text, and checked against it

    def narrate(self, tell: Narrator) -> str:
        return f"It was published as number {self.number} of the {self.series} series."


class CalledOff(Event, frozen=True, tag="debate.called-off.v1"):
    """The episode failed one of its checks."""

    is_milestone = True
    ends = Status.FAILED
    progress = "trouble"

    cause: Label  # a `CallOffCause`

    def narrate(self, tell: Narrator) -> str:
        return f"Nothing is published: {CallOffCause(self.cause).explanation}."


class Retried(CheckedAct, frozen=True, kw_only=True, tag="panel.retried.v1"):
    """Another run took its day, so no correction brings it back."""

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} tried the day again, which ends this run for good."


class CheckRead(Reading, frozen=True, tag="panel-check.v1"):
    pass


class QuestionRead(Reading, frozen=True, tag="panel-question.v1"):
    question: TextId

    def posts(self) -> Mapping[str, tuple[TextId, ...]]:
        return {"question": (self.question,)}


class TurnRead(Reading, frozen=True, tag="panel-turn.v1"):
    text: TextId
    words: int

    def posts(self) -> Mapping[str, tuple[TextId, ...]]:
        return {"speech": (self.text,)}


class Quotation(Value, frozen=True):
    speaker: Label
    text: TextId


class Item(Value, frozen=True):
    number: int
    point: TextId
    quotations: tuple[Quotation, ...]
    turns: tuple[TextId, ...]  # all that it quotes, in its prose too


class Dropped(StrEnum):
    MISQUOTE = "misquote"
    NO_SUCH_SPEAKER = "no_such_speaker"
    MALFORMED = "malformed"

    @property
    def explanation(self) -> str:
        return {
            Dropped.MISQUOTE: "a quotation is not word for word what that speaker said",
            Dropped.NO_SUCH_SPEAKER: "it quotes someone who did not speak",
            Dropped.MALFORMED: "it is not of the shape asked for, so it cannot be checked",
        }[self]


class NoteRead(Reading, frozen=True, tag="panel-note.v1"):
    items: tuple[Item, ...]
    dropped: tuple[tuple[int, Dropped], ...] = ()

    def posts(self) -> Mapping[str, tuple[TextId, ...]]:
        return {
            str(item.number): (item.point, *(each.text for each in item.quotations))
            for item in self.items
        }


class CallOffCause(StrEnum):
    """Why an episode is called off."""

    NO_QUESTION = "no_question"
    NO_CAST = "no_cast"
    NO_OPENING = "no_opening"
    SILENT_PANEL = "silent_panel"
    NO_NOTE = "no_note"
    SECOND_RUN = "second_run"
    LAPSED = "lapsed"
    NO_COVERAGE = "no_coverage"
    NO_STORY = "no_story"
    NO_PITCH = "no_pitch"
    FEW_SOURCES = "few_sources"
    ONE_SITE = "one_site"
    STALE = "stale"
    REPEAT = "repeat"
    COPIED = "copied"
    NO_ROBOTS = "no_robots"
    FORBIDDEN = "forbidden"
    TOO_SOON = "too_soon"
    NO_FEED = "no_feed"
    INTERRUPTED = "interrupted"

    @property
    def explanation(self) -> str:
        return {
            CallOffCause.NO_QUESTION: "the editor gave no question that could be used",
            CallOffCause.NO_CAST: "too few models passed their check to make a cast",
            CallOffCause.NO_OPENING: "the host gave no opening",
            CallOffCause.SILENT_PANEL: "over a third of the panelists' turns failed",
            CallOffCause.NO_NOTE: "the editor's note failed",
            CallOffCause.SECOND_RUN: "an earlier run had the same day or the same post",
            CallOffCause.LAPSED: "it was not finished on its own day",
            CallOffCause.NO_COVERAGE: "no feed gave a recent item about AI",
            CallOffCause.NO_STORY: "the editor found no story that qualified",
            CallOffCause.NO_PITCH: "the editor gave no proposal that could be used",
            CallOffCause.FEW_SOURCES: "fewer than two of the cited reports could be opened",
            CallOffCause.ONE_SITE: "the cited reports are all on one site",
            CallOffCause.STALE: "too few of the cited reports are from the last three days",
            CallOffCause.REPEAT: "the story repeats a recent episode",
            CallOffCause.COPIED: "the editor copied a publisher's words, and did not use its own",
            CallOffCause.NO_ROBOTS: "the source's robots.txt could not be read",
            CallOffCause.FORBIDDEN: "the source's robots.txt forbids reading it",
            CallOffCause.TOO_SOON: "the source was read too recently",
            CallOffCause.NO_FEED: "the source's feed could not be read",
            CallOffCause.INTERRUPTED: "the day's one request was interrupted",
        }[self]
