"""What people may do. The operations ask before they append, and the audit asks again."""

from collections.abc import Iterable
from typing import Protocol

from msgspec.structs import replace

from ..content import limits
from ..content.texts import TextId
from ..content.validation import Refused
from ..engine.debate import Debate
from ..engine.format import Submission
from ..engine.provenance import TextProvenance
from ..events.base import Event, Status, TextRole, kind_of
from ..formats.registry import format_for
from ..rules.editions import Edition
from . import events as ev
from .events import voted_on
from .queue import QueueState, leading, to_feature
from .state import CommunityState, PostedIssue, Suggestion
from .typed import require_postable

# The budget and the models are settings that the log does not hold.
_ON_THE_WORKERS_WORD = (ev.Wait.BUDGET, ev.Wait.MODELS, ev.Wait.TURN)


class LogContext(Protocol):
    """The rest of the log, as it stood just before the event."""

    edition: Edition  # in force then

    def debate(self, name: str) -> Debate | None: ...

    def provenance(self, stream: str) -> TextProvenance: ...

    def words(self, text: TextId) -> str: ...


def next_stream(community: CommunityState, opening: type[Event]) -> str:
    made = {
        ev.AUTHOR: len(community.authors),
        ev.ISSUE: len(community.issues),
        ev.POST: len(community.posts),
        ev.SUGGESTION: len(community.suggestions),
        ev.REPORT: community.reports_made,
    }
    return f"{opening.joins}-{made[opening.joins] + 1}"


def issue_in(community: CommunityState, name: str) -> PostedIssue:
    if name not in community.issues:
        raise Refused(f"There is no issue {name[:80]!r}. An issue's id is like issue-3.")
    return community.issues[name]


def post_in(community: CommunityState, name: str) -> ev.Posted:
    if name not in community.posts:
        raise Refused(f"There is no post {name[:80]!r}. A post's id is like post-12.")
    return community.posts[name].event


def suggestion_in(community: CommunityState, name: str) -> Suggestion:
    if name not in community.suggestions:
        raise Refused(f"There is no suggested topic {name[:80]!r}. An id is like suggestion-3.")
    return community.suggestions[name]


def picks_of(debate: Debate | None) -> tuple[str, ...]:
    """The models whose solutions to an issue were picked, on which people may give their view."""
    is_on_issue = debate and debate.format.submission == "issue"
    return tuple(debate.format.result(debate).verdict) if debate and is_on_issue else ()


def allow(
    community: CommunityState, stream: str, event: ev.CommunityEvent, now: int, around: LogContext
) -> None:
    """Raises `Refused`. Checks that need words come last, since an auditor may lack them."""
    _require(community.is_open or not event.needs_open_site, "This site is read-only.")
    if event.opens_stream:
        _require(stream == next_stream(community, type(event)), f"{stream} is not the next number.")
    if isinstance(event, ev.IssuePosted | ev.Posted | ev.TopicSuggested):
        _require(event.author in community.authors, f"There is no {event.author}.")
    match event:
        case ev.RulesSet() | ev.RoleSet():
            _require(stream == ev.PEOPLE, f"The rules belong in {ev.PEOPLE}.")
        case ev.AccountRuled():
            _require(stream == ev.PEOPLE, f"It belongs in {ev.PEOPLE}.")
            _require(
                not event.author or event.author in community.authors, "There is no such author."
            )
        case ev.Retracted():
            _require(community.writer_of(stream), f"There is no issue, post or topic {stream!r}.")
            is_new = community.retracted.get(stream) not in (True, event.is_erased)
            _require(is_new, "Its author has taken it back already.")
        case ev.PostEdited():
            post = post_in(community, stream)
            require_editable(community, stream)
            _require(
                post.texts.keys() == event.texts.keys(), "A solution has a title, a comment none."
            )
            _post(community, replace(post, **event.texts), around)
        case ev.AuthorJoined() | ev.AuthorRenamed():
            _require(event.opens_stream or stream in community.authors, f"There is no {stream}.")
            require_postable(
                around.edition,
                "The name",
                [around.words(event.name)],
                limits.PUBLIC_NAME_CHARACTERS,
            )
        case ev.IssuePosted():
            _require(not community.authors[event.author].event.is_agent, "Only people post issues.")
            _wording(event, around)
        case ev.Posted():
            _post(community, event, around)
        case ev.TopicSuggested() | ev.TopicEdited():
            if not event.opens_stream:
                suggestion_in(community, stream)
                require_editable(community, stream)
            require_postable(
                around.edition,
                "The topic",
                [around.words(event.resolution)],
                limits.TITLE_CHARACTERS,
            )
        case _ if event.joins == ev.SUGGESTION:
            _topic(community, suggestion_in(community, stream), event, now, around)
        case ev.Reported():
            provenance = around.provenance(event.about)
            _require(provenance.entries, f"There is no {event.about}.")
            provenance.covered((event.target, event.post))
        case ev.ReportDismissed():
            _require(stream in community.open_reports, f"There is no open report {stream[:80]!r}.")
        case ev.Vote():
            _require(kind_of(stream) == ev.VOTES, "Votes have streams of their own.")
            _vote(community, voted_on(stream), event, around)
        case _ if event.joins == ev.ISSUE:
            _issue(community, issue_in(community, stream), event, now, around)
        case _:
            raise Refused("No rule allows it.")


def why_not_editable(community: CommunityState, stream: str) -> str | None:
    """Of an issue, a post or a topic."""
    kind, post = kind_of(stream), community.posts.get(stream)
    if stream in community.retracted:
        return "Its author took it back."
    if community.hides.get(stream):
        return f"A moderator withheld this {'topic' if kind == ev.SUGGESTION else kind}'s text."
    if kind == ev.SUGGESTION and community.debate_from(stream):
        return "That topic has been debated, so it can be erased but not edited."
    return post and why_closed(community, post.event.subject)


def require_editable(community: CommunityState, stream: str) -> None:
    if why := why_not_editable(community, stream):
        raise Refused(why)


def why_closed(community: CommunityState, subject: str) -> str | None:
    """Why an issue or a debate takes no posts and no votes."""
    debate = community.debate_of(subject)
    if any((None, None) in community.hides.get(each or "", ()) for each in (subject, debate)):
        return f"{subject} is hidden."
    return (
        f"Its author erased {subject}." if community.retracted.get(subject) and not debate else None
    )


def _issue(
    community: CommunityState, issue: PostedIssue, event: Event, now: int, around: LogContext
) -> None:
    if isinstance(event, ev.IssueEdited):
        require_editable(community, issue.id)
        _wording(event, around)
        return
    _require(not issue.debate, f"Its debate has started already, as {issue.debate}.")
    if isinstance(event, ev.DebateRequested | ev.DebateOrdered):
        _require(not issue.request, "Its debate is in the queue already.")
        _require(issue.id not in community.retracted, "Its author took it back.")
        if isinstance(event, ev.DebateOrdered):
            _require(not issue.is_declined, "Its author said no to a debate.")
        else:
            _require(not issue.withdrawal, "A moderator took its debate out of the queue.")
        return
    if issue.request is None:
        raise Refused("No debate on it is in the queue.")
    wait = QueueState(community, now).wait_of(issue, issue.request)
    if isinstance(event, ev.DebateDelayed):
        allowed = (wait,) if wait else _ON_THE_WORKERS_WORD
        _require(event.wait in allowed, f"It did not wait for the reason {event.wait}.")
    elif isinstance(event, ev.IssueTaken):
        _require(wait is None, f"Its debate had to wait, for the reason {wait}.")
        _taken(community, event, "issue", issue.wording.texts, around)


def _topic(
    community: CommunityState,
    suggestion: Suggestion,
    event: Event,
    now: int,
    around: LogContext,
) -> None:
    if isinstance(event, ev.TopicRuled):
        settled = ("featured", "withdrawn", "approved" if event.approved else "rejected")
        _require(suggestion.status not in settled, f"That topic is {suggestion.status} already.")
    elif isinstance(event, ev.TopicUnapproved | ev.TopicOrdered):
        _require(
            suggestion.status == "approved", f"That topic is {suggestion.status}, not approved."
        )
        if isinstance(event, ev.TopicOrdered):
            _require(not suggestion.ordered_by, "Its debate is ordered already.")
            is_withheld = community.is_withheld(suggestion.id, [suggestion.resolution])
            _require(not is_withheld, "That topic is withheld.")
    elif isinstance(event, ev.TopicDelayed):
        leads = leading(community, event.period, now) == suggestion
        _require(leads, f"It was not the topic to feature that {event.period}.")
        allowed = (
            (ev.Wait.REPORTED,) if community.is_reported(suggestion.id) else _ON_THE_WORKERS_WORD
        )
        _require(event.wait in allowed, f"It did not wait for the reason {event.wait}.")
    else:
        assert isinstance(event, ev.TopicFeatured), "each event of a topic has its rule"
        is_due = to_feature(community, event.period, now) == suggestion
        _require(is_due, f"It was not the topic to feature that {event.period}.")
        _taken(community, event, "topic", {"title": suggestion.resolution}, around)


def _taken(
    community: CommunityState,
    event: ev.SubmissionTaken,
    submission: Submission,
    texts: dict[str, TextId],
    around: LogContext,
) -> None:
    debate = _debate(event.debate, submission, around)
    _require(debate.version == 1 and debate.id not in community.origins, "That debate is not new.")
    _require(debate.started.from_stranger, "Its debate is not marked as a stranger's.")
    copies = debate.started.fields_with(TextRole.SUBJECT)
    _require(
        copies.keys() == texts.keys()
        and all(around.words(copies[name]) == around.words(texts[name]) for name in texts),
        "The models were given other words than were posted.",
    )


def _wording(event: ev.IssueWording, around: LogContext) -> None:
    words = [around.words(text) for text in event.texts.values()]
    # An issue may link anywhere: it is what the links in posts are held to.
    require_postable(
        around.edition, "The issue", words, sum(map(len, words)), lambda: "\n".join(words)
    )


def _post(community: CommunityState, event: ev.Posted, around: LogContext) -> None:
    debate = _open_subject(community, event.subject, around)
    if isinstance(event, ev.CommentPosted) and event.solution:
        _require_solution(community, event.subject, debate, event.solution)
    titles = [around.words(event.title)] if isinstance(event, ev.SolutionPosted) else []
    fields = [*titles, around.words(event.body)]
    issue = community.issues.get(event.subject)
    worded = issue.wording if issue else debate and debate.started
    parts = worded.fields_with(TextRole.SUBJECT) if worded else {}
    about = (text for name, text in parts.items() if name != "category")
    require_postable(
        around.edition,
        "The post",
        fields,
        limits.POST_CHARACTERS,
        lambda: "\n".join(map(around.words, about)),
    )


def _vote(community: CommunityState, subject: str, vote: ev.Vote, around: LogContext) -> None:
    poll = community.poll(subject)
    match vote:
        case ev.TopicBacked():
            topic = suggestion_in(community, subject)
            is_running = topic.status in ("suggested", "approved")
            _require(is_running, f"That topic is {topic.status}, so voting is over.")
            if vote.backs:
                _require_shown(community, subject, [topic.resolution], around)
        case ev.SolutionBacked():
            debate = _open_subject(community, subject, around)
            if vote.solution:
                _require_solution(community, subject, debate, vote.solution)
            if post := community.posts.get(vote.solution or ""):
                _require_shown(community, post.stream, post.event.texts.values(), around)
        case ev.PickJudged():
            debate = _open_subject(community, subject, around)
            is_over = debate and debate.status is Status.FINISHED
            _require(is_over and vote.pick, "The models have made no pick here.")
            _require(debate and vote.pick == picks_of(debate), "That is not the models' pick.")
        case ev.AnswerGiven():
            debate = around.debate(vote.debate)
            quiz = debate.format.quiz(debate) if debate else None
            _require(quiz and quiz.key == subject, f"{vote.debate} has no question for people.")
            _require(debate and not debate.hidden, f"{vote.debate} is hidden.")
            _require(debate and debate.status is Status.FINISHED, "The debate has not finished.")
            _require(quiz and vote.answer in quiz.answers, f"There is no answer {vote.answer}.")
            _require(
                not poll.answer(ev.AnswerGiven, vote.voter), "You have answered this question."
            )
        case _:
            debate, before = _debate(subject, "topic", around), ev.StanceBefore
            _require(not debate.hidden, f"{subject} is hidden.")
            if isinstance(vote, ev.StanceBefore):
                _require(not poll.answer(before, vote.voter), "Your first stance is given already.")
            else:
                _require(poll.answer(before, vote.voter), "Give your stance before reading first.")
                _require(debate.status is Status.FINISHED, "The debate has not finished.")


def _require_shown(
    community: CommunityState, stream: str, texts: Iterable[TextId], around: LogContext
) -> None:
    is_withheld = community.is_hidden_or_erased(stream, texts)
    # Edition 1 took such votes.
    _require(around.edition.number == 1 or not is_withheld, "It is withheld, so it takes no votes.")


def _open_subject(community: CommunityState, subject: str, around: LogContext) -> Debate | None:
    """The subject's debate, if it has one."""
    _require(
        community.subject_of(subject) == subject, "A debate's posts and votes go with its issue."
    )
    if kind_of(subject) == ev.ISSUE:
        issue_in(community, subject)
    name = community.debate_of(subject)
    debate = _debate(name, "issue", around) if name else None
    _require(not (debate and debate.hidden), f"{subject} is hidden.")
    if why := why_closed(community, subject):
        raise Refused(why)
    _require(not (debate and debate.embargo), f"{subject} is under embargo.")
    return debate


def _require_solution(
    community: CommunityState, subject: str, debate: Debate | None, name: str
) -> None:
    own = {e.stream for e in community.thread(subject) if isinstance(e.event, ev.SolutionPosted)}
    models = debate.format.proposers(debate) if debate else ()
    _require(name in own or name in models, f"There is no solution {name!r} here.")


def _debate(name: str, submission: Submission, around: LogContext) -> Debate:
    if (debate := around.debate(name)) is None or debate.format.submission != submission:
        raise Refused(f"There is no {format_for(submission).name} debate {name[:80]!r}.")
    return debate


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)
