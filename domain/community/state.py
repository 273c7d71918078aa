"""What all of people's events add up to. It reads no text and refuses nothing."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ..content.texts import TextId
from ..engine.provenance import Place
from ..events.amendments import Hidden, Moderation, Redacted, Superseded, Unhidden
from ..events.base import E, Entry, Event, kind_of
from . import events as ev
from .accounts import Account
from .events import (
    PickJudged,
    SolutionBacked,
    StanceAfter,
    StanceBefore,
    TopicBacked,
    Vote,
    voted_on,
)

FEWEST_ANSWERS = 5  # for a debate to enter the totals of people and models
V = TypeVar("V", bound=Vote)


class Agreement(Struct, frozen=True):
    agree: int
    disagree: int

    @property
    def is_enough(self) -> bool:
        return self.agree + self.disagree >= FEWEST_ANSWERS


class Audience(Struct, frozen=True, kw_only=True):
    """Of those who gave a stance both before and after."""

    pairs: int
    toward_affirmative: int
    toward_negative: int
    mean_before: float | None
    mean_after: float | None
    winner: Literal["affirmative", "negative"] | None


class Backing(Struct, frozen=True, order=True):
    people: int
    agents: int


class Poll(dict[tuple[str, str], Vote]):
    """Each voter's latest answer to each question."""

    def cast(self, vote: Vote) -> None:
        self[vote.question, vote.voter] = vote

    def answer(self, kind: type[V], voter: str | None) -> V | None:
        found = self.get((kind.question, voter or ""))
        return found if isinstance(found, kind) else None

    def upvotes(self) -> Counter[str]:
        return Counter(vote.solution for vote in self._of(SolutionBacked) if vote.solution)

    def agreement(self, pick: Sequence[str]) -> Agreement:
        """An answer about a pick that a correction has since changed does not count."""
        answers = [vote.agrees for vote in self._of(PickJudged) if vote.pick == tuple(pick)]
        return Agreement(sum(answers), len(answers) - sum(answers))

    def audience(self) -> Audience:
        pairs = [
            (before.stance, after.stance)
            for after in self._of(StanceAfter)
            if (before := self.answer(StanceBefore, after.voter))
        ]
        up, down = sum(b > a for a, b in pairs), sum(b < a for a, b in pairs)
        means = [round(sum(each) / len(pairs), 1) for each in zip(*pairs, strict=True)]
        return Audience(
            pairs=len(pairs),
            toward_affirmative=up,
            toward_negative=down,
            mean_before=means[0] if pairs else None,
            mean_after=means[1] if pairs else None,
            winner=None if up == down else "affirmative" if up > down else "negative",
        )

    def answers(self) -> list[ev.AnswerGiven]:
        return list(self._of(ev.AnswerGiven))

    def backing(self) -> Backing:
        agents = [vote.is_agent for vote in self._of(TopicBacked) if vote.backs]
        return Backing(len(agents) - sum(agents), sum(agents))

    def _of(self, kind: type[V]) -> Iterator[V]:
        return (vote for vote in self.values() if isinstance(vote, kind))


_NO_VOTES = Poll()


def concerns_community(kind: type[Event]) -> bool:
    """Whether `CommunityState` folds this type of event."""
    return issubclass(kind, ev.CommunityEvent | Moderation) or kind.ends is not None


class Request(Struct, frozen=True):
    """A debate that is asked for, and has not started."""

    position: int
    due_at: int
    ordered_by: TextId | None = None
    wait: ev.Wait | None = None  # as last logged


class PostedIssue(Struct, frozen=True, kw_only=True):
    id: str
    position: int
    at: int
    author: str
    wording: ev.IssuePosted | ev.IssueEdited
    request: Request | None = None
    is_declined: bool = False
    withdrawal: ev.DebateWithdrawn | None = None
    debate: str | None = None
    taken_at: int | None = None
    is_edited_since: bool = False  # its debate began


class Suggestion(Struct, frozen=True, kw_only=True):
    id: str
    position: int
    at: int
    author: str
    resolution: TextId
    status: Literal["suggested", "approved", "rejected", "featured", "withdrawn"] = "suggested"
    status_at: int
    reason: TextId | None = None  # a moderator's, for its status
    ordered_by: TextId | None = None
    featured: ev.TopicFeatured | None = None


class Edits(Struct, frozen=True):
    count: int = 0
    last_at: int | None = None


class CommunityState(Struct):
    """`after` gives a new one, so one that has been handed out never changes.

    A read model puts stored mappings in the place of the tables, so `admit` sets each item anew.
    """

    rules: ev.RulesSet | None = None
    authors: dict[str, Entry[ev.AuthorJoined]] = {}  # each with its latest name
    names: dict[TextId, str] = {}  # the author that each name began
    issues: dict[str, PostedIssue] = {}
    posts: dict[str, Entry[ev.Posted]] = {}  # each with its latest words
    threads: dict[str, tuple[str, ...]] = {}  # each subject's posts
    suggestions: dict[str, Suggestion] = {}
    delays: dict[ev.Period, tuple[str, ev.Wait]] = {}  # the leading suggestion, and why it waits
    reports_made: int = 0
    open_reports: dict[str, Entry[ev.Reported]] = {}
    polls: dict[str, Poll] = {}
    origins: dict[str, str] = {}  # each debate's issue or suggestion
    estimates: dict[str, int] = {}  # of those debates that have not ended
    hides: dict[str, frozenset[Place]] = {}
    erased: dict[TextId, bool] = {}  # and whether a copy stands in for it
    superseded: dict[TextId, bool] = {}  # a post's latest words too, if a restore lost its edit
    edits: dict[str, Edits] = {}
    retracted: dict[str, bool] = {}  # and whether its words were erased
    changed_at: dict[str, int] = {}  # the last position that affects each subject

    def after(self, entries: Iterable[Entry]) -> "CommunityState":
        if not (entries := list(entries)):
            return self
        tables = {name: getattr(self, name) for name in self.__struct_fields__}
        new = replace(self, **{k: v.copy() for k, v in tables.items() if isinstance(v, dict)})
        for subject in {voted_on(e.stream) for e in entries if isinstance(e.event, ev.Vote)}:
            new.polls[subject] = Poll(self.poll(subject))
        for entry in entries:
            new.admit(entry)
        return new

    @property
    def is_open(self) -> bool:
        return self.rules is not None and self.rules.is_open

    def poll(self, subject: str) -> Poll:
        return self.polls.get(subject, _NO_VOTES)

    def author_of(self, account: Account) -> str | None:
        return self.names.get(account.name_text or "")

    def ordered_for(self, account: Account) -> list[PostedIssue]:
        """Its issues whose debate a moderator has ordered, of which it must have notice."""
        author = self.author_of(account)
        own = (each for each in self.issues.values() if each.author == author)
        return [each for each in own if each.request and each.request.ordered_by]

    def subject_of(self, name: str) -> str:
        """An issue and its debate share their posts and votes."""
        origin = self.origins.get(name)
        return origin if origin in self.issues else name

    def debate_of(self, subject: str) -> str | None:
        return self.issues[subject].debate if subject in self.issues else subject

    def thread(self, subject: str) -> list[Entry[ev.Posted]]:
        return [self.posts[each] for each in self.threads.get(subject, ())]

    def is_withheld(self, stream: str, texts: Iterable[TextId]) -> bool:
        gone = (text in self.erased or text in self.superseded for text in texts)
        return bool(self.hides.get(stream)) or any(gone)

    def is_hidden_or_erased(self, stream: str, texts: Iterable[TextId]) -> bool:
        """As `is_withheld`, but a copy with a phrase blacked out can still be read."""
        gone = (self.erased.get(text) is False or text in self.superseded for text in texts)
        return bool(self.hides.get(stream)) or any(gone)

    def edits_of(self, stream: str) -> Edits:
        return self.edits.get(stream, Edits())

    def writer_of(self, stream: str) -> str | None:
        """The author of an issue, a post or a topic."""
        if post := self.posts.get(stream):
            return post.event.author
        written = self.issues.get(stream) or self.suggestions.get(stream)
        return written and written.author

    def debate_from(self, stream: str) -> str | None:
        """The one that began from an issue or a topic."""
        issue, topic = self.issues.get(stream), self.suggestions.get(stream)
        return (
            issue.debate if issue else topic.featured.debate if topic and topic.featured else None
        )

    def written_by(self, authors: Container[str | None]) -> list[str]:
        streams = (*self.issues, *self.posts, *self.suggestions)
        return [each for each in streams if self.writer_of(each) in authors]

    def is_reported(self, stream: str) -> bool:
        return any(report.event.about == stream for report in self.open_reports.values())

    def admit(self, entry: Entry) -> None:
        """Changes this one in place: only for whoever made it."""
        stream, event = entry.stream, entry.event
        match event:
            case ev.RulesSet():
                self.rules = event
            case ev.AuthorJoined():
                self.authors[stream] = _holding(entry, event)
                self.names[event.name] = stream
            case ev.AuthorRenamed():
                joined = self.authors[stream]
                self.authors[stream] = _holding(joined, replace(joined.event, name=event.name))
            case ev.Retracted():
                self._retract(entry, event)
            case ev.PostEdited():
                post = self.posts[stream]
                self.posts[stream] = _holding(post, replace(post.event, **event.texts))
                self.changed_at[post.event.subject] = entry.position
            case ev.Posted():
                self.posts[stream] = _holding(entry, event)
                self.threads[event.subject] = (*self.threads.get(event.subject, ()), stream)
                self.changed_at[event.subject] = entry.position
            case ev.Vote():
                (poll := self.polls.get(voted_on(stream), Poll())).cast(event)
                self.polls[voted_on(stream)] = poll
                self.changed_at[voted_on(stream)] = entry.position
            case ev.Reported():
                self.reports_made += 1
                self.open_reports[stream] = _holding(entry, event)
            case ev.ReportDismissed():
                self.open_reports.pop(stream, None)
            case ev.TopicDelayed():
                self.delays[event.period] = stream, event.wait
            case _ if event.joins == ev.SUGGESTION:
                self._change_topic(entry)
            case _ if event.joins == ev.ISSUE:
                self.issues[stream] = self._issue_after(entry)
                self.changed_at[stream] = entry.position
            case Hidden() | Unhidden():
                self._moderate(stream, event)
            case Redacted():
                self.erased.update({text: bool(copy) for text, copy in event.erased.items()})
            case Superseded():
                self.superseded.update(dict.fromkeys(event.texts, True))
            case _ if event.ends:
                self.estimates.pop(stream, None)
            case _:
                pass
        if isinstance(event, ev.SubmissionTaken):
            self.origins[event.debate] = stream
            self.estimates[event.debate] = event.estimate
        if isinstance(event, ev.CommunityEvent) and event.revises_opening:
            self.edits[stream] = Edits(self.edits_of(stream).count + 1, entry.at)

    def _retract(self, entry: Entry, event: ev.Retracted) -> None:
        self.retracted[stream := entry.stream] = event.is_erased
        if (issue := self.issues.get(stream)) and not issue.debate:
            self.issues[stream] = replace(issue, request=None, is_declined=True, withdrawal=None)
        elif (topic := self.suggestions.get(stream)) and not topic.featured:
            self._change_topic(entry)
        for name, report in list(self.open_reports.items()) if event.is_erased else ():
            if report.event.about == stream:
                del self.open_reports[name]

    def _change_topic(self, entry: Entry) -> None:
        self.suggestions[entry.stream] = self._suggestion_after(entry)
        ended = entry.event.period if isinstance(entry.event, ev.TopicFeatured) else None
        for period, (delayed, _) in list(self.delays.items()):
            if period == ended or delayed == entry.stream:
                del self.delays[period]

    def _issue_after(self, entry: Entry) -> PostedIssue:
        assert self.rules, "nothing is posted before the rules are set"
        event, asked = entry.event, Request(entry.position, entry.at + self.rules.delay)
        if isinstance(event, ev.IssuePosted):
            return PostedIssue(
                id=entry.stream,
                position=entry.position,
                at=entry.at,
                author=event.author,
                wording=event,
                request=asked if event.wants_debate else None,
            )
        issue = self.issues[entry.stream]
        match event:
            case ev.IssueEdited():
                is_late = issue.debate is not None
                return replace(issue, wording=event, is_edited_since=is_late)
            case ev.DebateRequested():
                return replace(issue, request=asked, is_declined=False)
            case ev.DebateOrdered():
                ordered = Request(entry.position, entry.at + self.rules.notice, event.by)
                return replace(issue, request=ordered, withdrawal=None)
            case ev.DebateDeclined():
                return replace(issue, request=None, is_declined=True)
            case ev.DebateWithdrawn():
                return replace(issue, request=None, withdrawal=event)
            case ev.DebateDelayed() if issue.request:
                return replace(issue, request=replace(issue.request, wait=event.wait))
            case ev.IssueTaken():
                return replace(issue, request=None, debate=event.debate, taken_at=entry.at)
            case _:
                return issue

    def _suggestion_after(self, entry: Entry) -> Suggestion:
        if isinstance(event := entry.event, ev.TopicSuggested):
            return Suggestion(
                id=entry.stream,
                position=entry.position,
                at=entry.at,
                author=event.author,
                resolution=event.resolution,
                status_at=entry.at,
            )
        before = self.suggestions[entry.stream]
        topic = replace(before, status_at=entry.at, reason=None, ordered_by=None)
        match event:
            case ev.TopicOrdered():
                return replace(before, ordered_by=event.by)
            case ev.TopicEdited():
                return replace(topic, status="suggested", resolution=event.resolution)
            case ev.TopicUnapproved():
                return replace(topic, status="suggested", reason=event.reason)
            case ev.TopicRuled():
                status = "approved" if event.approved else "rejected"
                return replace(topic, status=status, reason=event.reason)
            case ev.TopicFeatured():
                return replace(topic, status="featured", featured=event)
            case _:
                return replace(topic, status="withdrawn")

    def _moderate(self, stream: str, event: Hidden | Unhidden) -> None:
        places = self.hides.get(stream, frozenset())
        if isinstance(event, Unhidden):
            lifted = {p for p in places if p[0] == event.target and event.post in (None, p[1])}
            self.hides[stream] = places - lifted
            return
        self.hides[stream] = places | {(event.target, event.post)}
        # A hide answers the reports that it covers, whether it came by command or by the console.
        for name, report in list(self.open_reports.items()):
            if report.event.about == stream and _answers(event, report.event):
                del self.open_reports[name]


def _answers(hide: Hidden, report: ev.Reported) -> bool:
    same_post = None in (hide.post, report.post) or hide.post == report.post
    covers = hide.target is None or (hide.target == report.target and same_post)
    # A post that went with its debate has not been looked at, and may come back with it.
    return covers and kind_of(hide.along_with or ev.AUTHOR) == ev.AUTHOR


def _holding(entry: Entry, event: E) -> Entry[E]:
    return Entry(entry.position, entry.stream, entry.version, entry.at, event)
