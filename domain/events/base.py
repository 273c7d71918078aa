"""What an event is, and what each type declares about itself.

Events are always public. They hold ids, whole numbers, fixed labels and commitments to texts.
Times are microseconds, and money is billionths of a dollar.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, StrEnum, auto
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Literal, Protocol, cast, get_args

import msgspec
from msgspec import Meta, Struct
from typing_extensions import TypeVar

from ..content.phrasing import Wording
from ..content.texts import WITHHELD, Text, TextId
from .readings import Reading

# Shorter than a text's id, so that the two cannot be confused.
LABEL_PATTERN = r"\A[A-Za-z0-9][A-Za-z0-9_.-]{0,59}\Z"
Label = Annotated[str, Meta(pattern=LABEL_PATTERN)]
Country = Annotated[str, Meta(pattern=r"\A[A-Z]{2}\Z")]

# The site's own streams. Every other is named by its kind and more, such as batch-3.
SITE, ROSTER, METHODS = "site", "roster", "methods"
SITE_STREAMS = (SITE, ROSTER, METHODS)
DEBATE, ANY_STREAM = "a debate", "any stream"


def kind_of(stream: str) -> str:
    return stream.partition("-")[0]


class TextRole(Enum):
    """What a field's text is, which decides who may see it. A text with no role is content."""

    ACTOR = auto()  # who acted: no hide or embargo of the entry takes it
    REASON = auto()  # why they did: no embargo takes it
    RECEIPT = auto()  # who served a request: no embargo, and no hide of one answer, takes it
    TITLE = auto()  # a format's own embargo leaves it, so an unpublished run is listed by name
    SUBJECT = auto()  # part of what is debated, which its author may edit
    RAW = auto()  # all that a model wrote, of which its posts are parts
    METHOD = auto()  # every audit needs it, so it is never withheld
    CONTACT = auto()  # it may hold an e-mail address or a phone number
    PRIVATE = auto()  # it may be kept for the operator alone


# Who acted, why, and who served a request: no part of what a model or an author said.
METADATA_ROLES = (TextRole.ACTOR, TextRole.REASON, TextRole.RECEIPT)

ActorText = Annotated[TextId, TextRole.ACTOR]
ReasonText = Annotated[TextId, TextRole.REASON]
SubjectText = Annotated[TextId, TextRole.SUBJECT]
RawText = Annotated[TextId, TextRole.RAW]
PrivateText = Annotated[TextId, TextRole.PRIVATE]


class Unit(Enum):
    """Events hold no floats. Beside a field, this is how many of its steps make a whole one."""

    HUNDREDTHS = 100


Hundredths = Annotated[int, Unit.HUNDREDTHS]


class Status(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    HELD = "held"
    FINISHED = "finished"
    STOPPED = "stopped"
    FAILED = "failed"


class Value(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A part of an event."""


class Seat(Value, frozen=True):
    profile: TextId  # who the model is and how it is asked
    settings: PrivateText  # the same with addresses and paths, for the operator alone
    identity: Label | None = None  # of the model, so that totals outlast an erased profile
    is_redirected: bool = False  # its route is sent elsewhere than to the provider that it names


class RunBudget(Value, frozen=True):
    """One command's `--budget`, which its debates share."""

    id: Label
    since: int  # nothing before this position was asked under it
    limit: int


class Terms(Value, frozen=True, kw_only=True):
    """What a reservation was decided by, so that an audit can decide it again."""

    budgets: tuple[RunBudget, ...] = ()
    day_limit: int | None = None
    day: int | None = None  # the real one, if the log's time has run ahead of it


class Question(Value, frozen=True):
    step: Label
    model: Label
    turn: int = 1  # tells apart one model's questions in one step
    again: bool = False  # put once more, because the answer broke a rule

    @property
    def first(self) -> "Question":
        return Question(self.step, self.model, self.turn) if self.again else self


class Narrator(Protocol):
    """What an event needs in order to tell of itself. Its words have passed the gate."""

    stream: str
    position: int
    in_debate: bool
    wording: Wording

    def text(self, text: TextId | None, otherwise: str = WITHHELD) -> str: ...

    def seat(self, seat: Seat) -> str: ...

    def reading(self, question: Question, reading: Reading) -> str:
        """What an answer said, to follow the model's key in a sentence."""
        ...

    def sentences(self, given: TextId | None) -> list[str]:
        """Those of the model's that a correction quotes for its choices."""
        ...

    def has_given_up(self, question: Question) -> bool: ...

    def named_in(self, part_list: TextId) -> set[TextId]: ...


class Event(Value, frozen=True, tag_field="type"):
    """A fact. Its tag ends in a version, and a released tag never changes its meaning.

    Each subclass with a tag is part of the log's vocabulary, and overrides the traits that differ.
    """

    joins: ClassVar[str] = DEBATE  # its kind of stream
    opens_stream: ClassVar[bool] = False
    is_operator_act: ClassVar[bool] = False  # or a moderator's
    is_milestone: ClassVar[bool] = False  # in the decision log, though it is nobody's act
    ends: ClassVar[Status | None] = None  # the status in which it leaves its debate
    is_spending: ClassVar[bool] = False
    holds_content: ClassVar[bool] = False  # so an embargo keeps its texts back
    revises_opening: ClassVar[bool] = False  # its texts are new wordings of its stream's first
    changes_words: ClassVar[bool] = False  # that were shown already
    changes_visibility: ClassVar[bool] = False
    progress: ClassVar[Literal["routine", "usual", "trouble"]] = "usual"  # to whoever watches a run

    @classmethod
    def is_decision(cls) -> bool:
        return cls.is_operator_act or cls.is_milestone

    @property
    def models(self) -> Sequence[str]:
        """The roster keys that it is about."""
        return ()

    def narrate(self, tell: Narrator) -> str:
        """The event as a sentence."""
        return tag_of(type(self))

    def texts_with(self, *roles: TextRole) -> set[TextId]:
        """Its texts that have one of these roles, in fields at any depth."""
        return {text for role in roles for text in _texts_in(self, role)}

    def fields_with(self, role: TextRole) -> dict[str, TextId]:
        """Its own fields that hold one such text, by name."""
        values = ((name, getattr(self, name)) for name in _fields_holding(type(self), role))
        return {name: value for name, value in values if isinstance(value, str)}

    def text_with(self, role: TextRole) -> TextId | None:
        return next(iter(self.fields_with(role).values()), None)


class Retired(Event, frozen=True):
    """An event as an earlier log format had it. It is decoded into today's, and never written."""

    becomes: ClassVar[type[Event]]

    def upcast(self) -> Event:
        """For a shape whose fields only lack some of today's defaults. Any other overrides it."""
        return self.becomes(**msgspec.structs.asdict(self))


E = TypeVar("E", bound=Event, covariant=True, default=Event)
R = TypeVar("R", bound=Reading, covariant=True, default=Reading)


class Entry(Value, Generic[E], frozen=True):
    """An event in its place in the log."""

    position: int
    stream: Label
    version: int
    at: int
    event: E
    texts: tuple[Text, ...] = ()

    @property
    def originator_id(self) -> str:
        return self.stream

    @property
    def originator_version(self) -> int:
        return self.version


def tag_of(event_type: type[Event]) -> str:
    return str(event_type.__struct_config__.tag)


@cache
def _fields_holding(kind: type[Value], role: TextRole) -> tuple[str, ...]:
    def holds(annotation: Any) -> bool:
        if isinstance(annotation, type) and issubclass(annotation, Value):
            return bool(_fields_holding(annotation, role))
        return annotation is role or any(map(holds, get_args(annotation)))

    return tuple(field.name for field in msgspec.structs.fields(kind) if holds(field.type))


def _texts_in(value: Any, role: TextRole) -> Iterator[TextId]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Value):
        for name in _fields_holding(type(value), role):
            yield from _texts_in(getattr(value, name), role)
    elif value:
        for each in cast(Any, value).values() if isinstance(value, dict) else value:
            yield from _texts_in(each, role)


def quoting(words: str) -> str:
    """Ends a narration. After a quotation that has its own stop, it needs no second one."""
    return words if words.endswith((".”", "!”", "?”", "…”")) else f"{words}."
