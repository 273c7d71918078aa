"""What people and agents do on the site. No event here names an account."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from ..content.phrasing import after, duration, sentence
from ..content.texts import TextId
from ..events.base import (
    ANY_STREAM,
    ActorText,
    Country,
    Event,
    Label,
    Narrator,
    PrivateText,
    ReasonText,
    SubjectText,
    TextRole,
    kind_of,
    quoting,
)

# The rules have one stream. Each of the others is its kind and a number, such as issue-3.
PEOPLE = "people"
AUTHOR, ISSUE, POST, SUGGESTION, REPORT = "author", "issue", "post", "suggestion", "report"
VOTES = "votes"  # and then what is voted on, such as votes-issue-3

Count = Annotated[int, Meta(ge=0)]
Pseudonym = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Period = Literal["week", "month", "order"]  # the last is out of turn, by a moderator's order


def is_community_stream(stream: str) -> bool:
    return kind_of(stream) in (PEOPLE, AUTHOR, ISSUE, POST, SUGGESTION, REPORT, VOTES)


def voted_on(stream: str) -> str:
    return stream.removeprefix(f"{VOTES}-")


class CommunityEvent(Event, frozen=True):
    # Closing the site must not keep an author from saying no, or a moderator from tidying.
    needs_open_site: ClassVar[bool] = True
    is_authored: ClassVar[bool] = False  # its texts are an author's own, to edit or to erase


class Ruling(CommunityEvent, frozen=True, kw_only=True):
    """A moderator's act."""

    is_operator_act = True
    needs_open_site = False

    by: ActorText


class RulesSet(CommunityEvent, frozen=True, kw_only=True, tag="people.rules-set.v1"):
    """The settings that pages show and that the audit holds the queue to."""

    joins = PEOPLE
    is_operator_act = True
    needs_open_site = False

    is_open: bool
    delay: Count
    notice: Count
    debates_a_day: Count
    debates_an_author: Count

    def narrate(self, tell: Narrator) -> str:
        if not self.is_open:
            return "The site was closed to people taking part."
        ordered = f"{duration(self.notice)} after" if self.notice else "on"
        return (
            f"People may take part. The queue starts up to {self.debates_a_day} debates a day, "
            f"and {self.debates_an_author} for one author, {after(self.delay)} an issue "
            f"is posted or {ordered} a moderator's order."
        )


class RoleSet(Ruling, frozen=True, kw_only=True, tag="people.role-set.v1"):
    joins = PEOPLE

    name: TextId  # the public one, with which staff sign their decisions
    role: Literal["member", "moderator", "admin"]
    is_renamed: bool = False  # the role is as it was, and `by` is its old signature

    def narrate(self, tell: Narrator) -> str:
        if self.is_renamed:
            return f"{tell.text(self.by)} now signs as {tell.text(self.name)}."
        role = f"{'an' if self.role == 'admin' else 'a'} {self.role}"
        return f"{tell.text(self.by)} made {tell.text(self.name)} {role}."


class AccountRuled(Ruling, frozen=True, kw_only=True, tag="people.account-ruled.v1"):
    joins = PEOPLE

    act: Literal["suspended", "reinstated", "reset"]
    author: Label | None = None  # one who has never posted stays unnamed
    reason: ReasonText

    def narrate(self, tell: Narrator) -> str:
        did = "reset the password of" if self.act == "reset" else self.act
        whom, why = self.author or "an account that has never posted", tell.text(self.reason)
        return f"{tell.text(self.by)} {did} {whom}. Reason: {sentence(why)}"


class AuthorJoined(CommunityEvent, frozen=True, tag="author.joined.v1"):
    """Logged with a first post, so someone who only votes is never named."""

    joins = AUTHOR
    opens_stream = is_authored = True

    name: TextId
    is_agent: bool = False

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.name)} began to post, as {tell.stream}{' (AI)' * self.is_agent}."


class AuthorRenamed(CommunityEvent, frozen=True, tag="author.renamed.v1"):
    joins = AUTHOR
    revises_opening = is_authored = True
    needs_open_site = False

    name: TextId

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.stream} took the name {tell.text(self.name)}."


class Retracted(CommunityEvent, frozen=True, kw_only=True, tag="author.retracted.v1"):
    """Its author took back an issue, a post or a topic, so it can no longer lead to a debate."""

    joins = ANY_STREAM
    needs_open_site = False

    is_erased: bool  # or its words stay, as its author chose on leaving

    def narrate(self, tell: Narrator) -> str:
        return f"Its author {'erased' if self.is_erased else 'withdrew'} {tell.stream}."


# An issue's stream


class IssueWording(CommunityEvent, frozen=True, kw_only=True):
    joins = ISSUE
    is_authored = True

    title: SubjectText
    summary: SubjectText | None = None
    details: SubjectText | None = None
    category: SubjectText | None = None
    country: Country | None = None

    @property
    def texts(self) -> dict[str, TextId]:
        return self.fields_with(TextRole.SUBJECT)


class IssuePosted(IssueWording, frozen=True, kw_only=True, tag="issue.posted.v1"):
    opens_stream = True

    author: Label
    wants_debate: bool

    def narrate(self, tell: Narrator) -> str:
        return quoting(f"{self.author} posted {tell.stream}: “{tell.text(self.title)}”")


class IssueEdited(IssueWording, frozen=True, kw_only=True, tag="issue.edited.v1"):
    """A part that did not change keeps its text."""

    revises_opening = True

    def narrate(self, tell: Narrator) -> str:
        return f"Its author edited {tell.stream}."


class DebateRequested(CommunityEvent, frozen=True, tag="issue.debate-requested.v1"):
    """By its author."""

    joins = ISSUE

    def narrate(self, tell: Narrator) -> str:
        return f"Its author asked for a debate on {tell.stream}."


class DebateDeclined(CommunityEvent, frozen=True, tag="issue.debate-declined.v1"):
    """By its author."""

    joins = ISSUE
    needs_open_site = False

    def narrate(self, tell: Narrator) -> str:
        return f"Its author said no to a debate on {tell.stream}."


class DebateOrdered(Ruling, frozen=True, kw_only=True, tag="issue.debate-ordered.v1"):
    joins = ISSUE

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} ordered a debate on {tell.stream}."


class DebateWithdrawn(Ruling, frozen=True, kw_only=True, tag="issue.debate-withdrawn.v1"):
    joins = ISSUE

    reason: ReasonText

    def narrate(self, tell: Narrator) -> str:
        why = sentence(tell.text(self.reason))
        return f"{tell.text(self.by)} took {tell.stream} out of the queue. Reason: {why}"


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

    @property
    def explanation(self) -> str:
        return _WAITS[self]


_WAITS = {
    Wait.DELAY: "its author still has time to edit it or say no",
    Wait.NOTICE: "a moderator ordered it, and its author still has time to say no",
    Wait.CLOSED: "the site is closed to new debates",
    Wait.WITHHELD: "a moderator withheld its text",
    Wait.REPORTED: "it was reported, and a moderator must look first",
    Wait.DAY_LIMIT: "the day's limit on debates is reached, until midnight UTC",
    Wait.AUTHOR_LIMIT: "its author has had the day's share of debates, until midnight UTC",
    Wait.BUDGET: "what is left of the budget would not cover it",
    Wait.MODELS: "the site cannot reach its models, which the operator must fix",
    Wait.TURN: "other debates are running, and it starts when one ends",
}


class DebateDelayed(CommunityEvent, frozen=True, tag="issue.debate-delayed.v1"):
    """Pages know neither the time nor the budget, so the worker logs why a due debate waits."""

    joins = ISSUE

    wait: Wait

    def narrate(self, tell: Narrator) -> str:
        return f"The debate on {tell.stream} waits: {self.wait.explanation}."


class SubmissionTaken(CommunityEvent, frozen=True, kw_only=True):
    """Its debate started in the same commit."""

    debate: Label
    estimate: Count  # held against the day's budget until the debate ends


class IssueTaken(SubmissionTaken, frozen=True, kw_only=True, tag="issue.taken.v1"):
    joins = ISSUE

    def narrate(self, tell: Narrator) -> str:
        return f"The debate on {tell.stream} started, as {self.debate}."


# Posts, suggestions and reports


class Posted(CommunityEvent, frozen=True, kw_only=True):
    joins = POST
    opens_stream = is_authored = True

    author: Label
    subject: Label  # an issue, or a debate on one that nobody posted
    body: TextId

    @property
    def texts(self) -> dict[str, TextId]:
        return {"body": self.body}


class SolutionPosted(Posted, frozen=True, kw_only=True, tag="post.solution.v1"):
    title: TextId

    @property
    def texts(self) -> dict[str, TextId]:
        return {"title": self.title, "body": self.body}

    def narrate(self, tell: Narrator) -> str:
        return quoting(
            f"{self.author} posted a solution to {self.subject}: “{tell.text(self.title)}”"
        )


class CommentPosted(Posted, frozen=True, kw_only=True, tag="post.comment.v1"):
    solution: Label | None = None  # a model's key, or a post

    def narrate(self, tell: Narrator) -> str:
        return f"{self.author} commented on {self.subject}."


class PostEdited(CommunityEvent, frozen=True, kw_only=True, tag="post.edited.v1"):
    """A part that did not change keeps its text."""

    joins = POST
    revises_opening = is_authored = True

    title: TextId | None = None  # of a solution
    body: TextId

    @property
    def texts(self) -> dict[str, TextId]:
        return ({"title": self.title} if self.title else {}) | {"body": self.body}

    def narrate(self, tell: Narrator) -> str:
        return f"Its author edited {tell.stream}."


class TopicSuggested(CommunityEvent, frozen=True, kw_only=True, tag="suggestion.made.v1"):
    joins = SUGGESTION
    opens_stream = is_authored = True

    author: Label
    resolution: SubjectText

    def narrate(self, tell: Narrator) -> str:
        return quoting(f"{self.author} suggested the topic “{tell.text(self.resolution)}”")


class TopicEdited(CommunityEvent, frozen=True, kw_only=True, tag="suggestion.edited.v1"):
    """It then awaits approval again."""

    joins = SUGGESTION
    revises_opening = is_authored = True

    resolution: SubjectText

    def narrate(self, tell: Narrator) -> str:
        return f"Its author edited {tell.stream}."


class TopicRuled(Ruling, frozen=True, kw_only=True, tag="suggestion.ruled.v1"):
    joins = SUGGESTION

    approved: bool
    reason: ReasonText | None = None

    def narrate(self, tell: Narrator) -> str:
        did = "approved" if self.approved else "rejected"
        return f"{tell.text(self.by)} {did} {tell.stream}.{_because(self.reason, tell)}"


class TopicUnapproved(Ruling, frozen=True, kw_only=True, tag="suggestion.unapproved.v1"):
    joins = SUGGESTION

    reason: ReasonText

    def narrate(self, tell: Narrator) -> str:
        why = _because(self.reason, tell)
        return f"{tell.text(self.by)} took back the approval of {tell.stream}.{why}"


class TopicOrdered(Ruling, frozen=True, kw_only=True, tag="suggestion.debate-ordered.v1"):
    joins = SUGGESTION

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} ordered a debate on {tell.stream}."


def _because(reason: TextId | None, tell: Narrator) -> str:
    return f" Reason: {sentence(tell.text(reason))}" if reason else ""


def featured_as(period: Period) -> str:
    return "a debate by order" if period == "order" else f"the {period}'s featured debate"


class TopicDelayed(CommunityEvent, frozen=True, kw_only=True, tag="suggestion.delayed.v1"):
    """It leads, and its featured debate is due but cannot start."""

    joins = SUGGESTION

    period: Period
    wait: Wait

    def narrate(self, tell: Narrator) -> str:
        what, why = featured_as(self.period).capitalize(), self.wait.explanation
        return f"{what}, on {tell.stream}, waits: {why}."


class TopicFeatured(SubmissionTaken, frozen=True, kw_only=True, tag="suggestion.featured.v1"):
    joins = SUGGESTION
    is_milestone = True

    period: Period

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.stream} became {featured_as(self.period)}, {self.debate}."


class Reported(CommunityEvent, frozen=True, kw_only=True, tag="report.made.v1"):
    joins = REPORT
    opens_stream = True

    about: Label  # a stream
    target: int | None = None
    post: Label | None = None
    complaint: PrivateText  # it may repeat what it complains of

    def narrate(self, tell: Narrator) -> str:
        place = f"position {self.target}" if self.target else self.about
        return f"Someone reported {place}."


class ReportDismissed(Ruling, frozen=True, kw_only=True, tag="report.dismissed.v1"):
    joins = REPORT

    reason: ReasonText | None = None

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} dismissed {tell.stream}.{_because(self.reason, tell)}"


# Votes


class Vote(CommunityEvent, frozen=True, kw_only=True):
    """It replaces the same voter's earlier answer to the same question."""

    joins = VOTES

    question: ClassVar[str]

    voter: Pseudonym  # random, and used in this stream alone

    def narrate(self, tell: Narrator) -> str:
        return f"Someone voted on {voted_on(tell.stream)}."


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


class AnswerGiven(Vote, frozen=True, kw_only=True, tag="vote.answer.v1"):
    """Its subject is a quiz, since whoever has seen its answer knows it in every debate."""

    question: ClassVar[str] = "answer"

    debate: Label  # that the voter read
    answer: Label


class TopicBacked(Vote, frozen=True, kw_only=True, tag="vote.topic.v1"):
    question: ClassVar[str] = "topic"

    backs: bool
    is_agent: bool = False
