"""What people and agents do on the site. No event here names an account."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from ..events import Country, Event, Label
from ..texts import TextId

# The rules have one stream. Each of the others is its kind and a number, such as issue-3.
PEOPLE = "people"
AUTHOR, ISSUE, POST, SUGGESTION, REPORT = "author", "issue", "post", "suggestion", "report"
VOTES = "votes"  # and then what is voted on, such as votes-issue-3

Count = Annotated[int, Meta(ge=0)]
Pseudonym = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Period = Literal["week", "month"]
WORDING = ("title", "summary", "details", "category")


def kind_of(stream: str) -> str:
    return stream.partition("-")[0]


def is_peoples(stream: str) -> bool:
    return kind_of(stream) in (PEOPLE, AUTHOR, ISSUE, POST, SUGGESTION, REPORT, VOTES)


class PeopleEvent(Event, frozen=True):
    pass


class Ruling(PeopleEvent, frozen=True, kw_only=True):
    """A moderator's act, for the decision log."""

    by: TextId


class RulesSet(PeopleEvent, frozen=True, kw_only=True, tag="people.rules-set.v1"):
    """The settings that pages show and that the audit holds the queue to."""

    is_open: bool
    delay: Count
    notice: Count
    debates_a_day: Count
    debates_an_author: Count


class AuthorJoined(PeopleEvent, frozen=True, tag="author.joined.v1"):
    """Logged with a first post, so someone who only votes is never named."""

    name: TextId
    is_agent: bool = False


# An issue's stream


class Worded(PeopleEvent, frozen=True, kw_only=True):
    title: TextId
    summary: TextId | None = None
    details: TextId | None = None
    category: TextId | None = None
    country: Country | None = None

    @property
    def texts(self) -> dict[str, TextId]:
        return {name: text for name in WORDING if (text := getattr(self, name))}


class IssuePosted(Worded, frozen=True, kw_only=True, tag="issue.posted.v1"):
    author: Label
    wants_debate: bool


class IssueEdited(Worded, frozen=True, kw_only=True, tag="issue.edited.v1"):
    """A part that did not change keeps its text."""


class DebateRequested(PeopleEvent, frozen=True, tag="issue.debate-requested.v1"):
    """By its author."""


class DebateDeclined(PeopleEvent, frozen=True, tag="issue.debate-declined.v1"):
    """By its author."""


class DebateOrdered(Ruling, frozen=True, kw_only=True, tag="issue.debate-ordered.v1"):
    pass


class DebateWithdrawn(Ruling, frozen=True, kw_only=True, tag="issue.debate-withdrawn.v1"):
    reason: TextId


class Wait(StrEnum):
    DELAY = "delay"
    NOTICE = "notice"
    CLOSED = "closed"
    WITHHELD = "withheld"
    REPORTED = "reported"
    DAY_LIMIT = "day_limit"
    AUTHOR_LIMIT = "author_limit"
    BUDGET = "budget"
    MODELS = "models"
    TURN = "turn"


class DebateDelayed(PeopleEvent, frozen=True, tag="issue.debate-delayed.v1"):
    """Pages have no clock and no purse, so the worker logs why a due debate waits."""

    wait: Wait


class Taken(PeopleEvent, frozen=True, kw_only=True):
    """Its debate started in the same commit."""

    debate: Label
    estimate: Count  # held against the day's budget until the debate ends


class IssueTaken(Taken, frozen=True, kw_only=True, tag="issue.taken.v1"):
    pass


# Posts, suggestions and reports


class Posted(PeopleEvent, frozen=True, kw_only=True):
    author: Label
    subject: Label  # an issue, or a solutions debate that had none
    body: TextId


class SolutionPosted(Posted, frozen=True, kw_only=True, tag="post.solution.v1"):
    title: TextId


class CommentPosted(Posted, frozen=True, kw_only=True, tag="post.comment.v1"):
    solution: Label | None = None  # a model's key, or a post


class TopicSuggested(PeopleEvent, frozen=True, kw_only=True, tag="suggestion.made.v1"):
    author: Label
    resolution: TextId


class TopicRuled(Ruling, frozen=True, kw_only=True, tag="suggestion.ruled.v1"):
    approved: bool


class TopicDelayed(PeopleEvent, frozen=True, kw_only=True, tag="suggestion.delayed.v1"):
    """It leads, and its featured debate is due but cannot start."""

    period: Period
    wait: Wait


class TopicFeatured(Taken, frozen=True, kw_only=True, tag="suggestion.featured.v1"):
    period: Period


class Reported(PeopleEvent, frozen=True, kw_only=True, tag="report.made.v1"):
    about: Label  # a stream
    target: int | None = None
    post: Label | None = None
    complaint: TextId  # private, since it may repeat what it complains of


class ReportDismissed(Ruling, frozen=True, kw_only=True, tag="report.dismissed.v1"):
    pass


# Votes


class Vote(PeopleEvent, frozen=True, kw_only=True):
    """It replaces the same voter's earlier answer to the same question."""

    question: ClassVar[str]

    voter: Pseudonym  # random, and used in this stream alone


class SolutionBacked(Vote, frozen=True, kw_only=True, tag="vote.solution.v1"):
    question: ClassVar[str] = "solution"

    solution: Label | None = None  # a model's key, or a post; None takes the vote back


class PickJudged(Vote, frozen=True, kw_only=True, tag="vote.pick.v1"):
    question: ClassVar[str] = "pick"

    pick: tuple[Label, ...]  # as it then stood, since a correction may change it
    agrees: bool


class Stance(Vote, frozen=True, kw_only=True):
    stance: Annotated[int, Meta(ge=0, le=100)]


class StanceBefore(Stance, frozen=True, kw_only=True, tag="vote.stance-before.v1"):
    question: ClassVar[str] = "before"


class StanceAfter(Stance, frozen=True, kw_only=True, tag="vote.stance-after.v1"):
    question: ClassVar[str] = "after"


class TopicBacked(Vote, frozen=True, kw_only=True, tag="vote.topic.v1"):
    question: ClassVar[str] = "topic"

    backs: bool
    is_agent: bool = False


EVENTS: tuple[type[PeopleEvent], ...] = (
    *(RulesSet, AuthorJoined, IssuePosted, IssueEdited),
    *(DebateRequested, DebateDeclined, DebateOrdered, DebateWithdrawn, DebateDelayed, IssueTaken),
    *(SolutionPosted, CommentPosted, TopicSuggested, TopicRuled, TopicDelayed, TopicFeatured),
    *(Reported, ReportDismissed),
    *(SolutionBacked, PickJudged, StanceBefore, StanceAfter, TopicBacked),
)
