"""What a solutions debate logs beyond the shared events."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from ..events import DebateStarted, Event, Label, Value
from ..posting import Unposted
from ..readings import Reading
from ..texts import TextId

PROPOSE, CRITIQUE, REPLY = "propose", "critique", "reply"

Letter = Annotated[str, Meta(pattern=r"\A[A-Z]\Z")]
Country = Annotated[str, Meta(pattern=r"\A[A-Z]{2}\Z")]


class SolutionsStarted(DebateStarted, frozen=True, kw_only=True, tag="solutions.started.v1"):
    format: ClassVar[str] = "solutions"

    summary: TextId | None = None
    details: TextId | None = None
    category: TextId | None = None
    country: Country | None = None


class SolutionRead(Reading, frozen=True, kw_only=True, tag="solution.v1"):
    title: TextId
    kind: Label | None = None
    fields: dict[Label, TextId]
    sources: tuple[TextId, ...] = ()
    words: int  # as the cap counts them
    posted_words: int
    posted_characters: int
    unposted: Unposted | None = None

    def posts(self) -> Mapping[str, tuple[TextId, ...]]:
        return {"solution": (self.title, *self.fields.values(), *self.sources)}


class Choice(Value, frozen=True):
    letter: Letter | None  # None where the judge wrote something that is no letter
    why: TextId | None = None
    unposted: Unposted | None = None


class CritiqueRead(Reading, frozen=True, kw_only=True, tag="critique.v1"):
    choices: dict[Literal["strongest", "original", "weakest"], Choice]
    decided_by: Literal["a", "b", "c"] | None = None

    def posts(self) -> Mapping[str, tuple[TextId, ...]]:
        return {role: (choice.why,) for role, choice in self.choices.items() if choice.why}


class ReplyRead(Value, frozen=True):
    criticism: int
    text: TextId
    unposted: Unposted | None = None


class RepliesRead(Reading, frozen=True, tag="replies.v1"):
    replies: tuple[ReplyRead, ...]

    def posts(self) -> Mapping[str, tuple[TextId, ...]]:
        return {str(reply.criticism): (reply.text,) for reply in self.replies}


class CritiquesOpened(Event, frozen=True, tag="solutions.critiques-opened.v1"):
    """Freezes who judges, what they are shown, and in what order."""

    cards: dict[Label, TextId]  # each author's solution as posted, as a part list
    ring: tuple[Label, ...]  # each judge reads from its own place onwards
    because_of: tuple[int, ...] = ()  # the corrections that reopened a finished debate

    def order_for(self, judge: str) -> tuple[str, ...]:
        own = self.ring.index(judge)
        return self.ring[own:] + self.ring[:own]


class Criticism(Value, frozen=True):
    critic: Label
    text: TextId


class Invitation(Value, frozen=True):
    author: Label
    turn: int
    criticisms: tuple[Criticism, ...]  # numbered from 1
    because_of: tuple[int, ...] = ()


class RepliesOpened(Event, frozen=True, tag="solutions.replies-opened.v1"):
    """Freezes which criticisms each author is to answer."""

    invitations: tuple[Invitation, ...]
