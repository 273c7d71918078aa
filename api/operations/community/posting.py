"""Issues, posts, topics, votes and reports. No model is ever shown a post."""

from typing import Any

from msgspec.structs import replace

from ....adapters.imports.countries import country_code
from ....domain.community import events as ev
from ....domain.community.accounts import Account, Role
from ....domain.community.rules import issue_in, picks_of
from ....domain.community.state import PostedIssue
from ....domain.community.typed import checked_words
from ....domain.content import limits
from ....domain.content.validation import Issue, Refused
from ....projections.read_models.community import StreamContext
from ...home import Home
from ..amending.correcting import place_of
from .acting import Act, acting, as_author, as_voter, checked_id, current, own_authors, unsuspended
from .reading import list_solutions

_LONGEST_SUBJECT = 40  # with its prefix, a stream's name must still be a label


def checked_issue(typed: Issue) -> Issue:
    issue = typed.checked()
    checked_words("The issue's title", issue.title, limits.TITLE_CHARACTERS)
    try:
        return replace(issue, country=country_code(issue.country))
    except Refused:
        raise Refused(
            f"“{issue.country}” is no country's code. Give one such as PT or US, or none."
        ) from None


def own_issue(home: Home, act: Act, account: Account, issue_id: str) -> PostedIssue:
    issue = issue_in(act.community, issue_id)
    if issue.author != act.community.author_of(current(home, account)):
        raise Refused("Only an issue's author can do that.")
    return issue


def require_new_topic(act: Act, resolution: str, but: str = "") -> None:
    for each in act.community.suggestions.values():
        is_running = each.status in ("suggested", "approved") and each.id != but
        if (
            is_running
            and act.transaction.words(each.resolution).casefold() == resolution.casefold()
        ):
            raise Refused(f"That topic is suggested already, as {each.id}. Vote for it.")


def post_issue(home: Home, account: Account, issue: Issue, *, wants_debate: bool = True) -> str:
    """Posts an issue, and returns its id."""
    issue = checked_issue(issue)
    with acting(home) as act:
        author, draft = as_author(home, act, account), act.drafts.new()
        posted = ev.IssuePosted(
            **{name: draft.add(words) for name, words in issue.texts().items()},
            country=issue.country or None,
            author=author,
            wants_debate=wants_debate,
        )
        return act.open(posted, draft).stream


def choose_debate(home: Home, account: Account, issue_id: str, *, wanted: bool) -> None:
    """Says whether an issue is to be debated.

    The author's yes or no. A no holds if it comes at any time before the start.
    """
    with acting(home) as act:
        issue = own_issue(home, act, unsuspended(home, account) if wanted else account, issue_id)
        act.append(issue.id, ev.DebateRequested() if wanted else ev.DebateDeclined())


def post_solution(home: Home, account: Account, subject: str, title: str, body: str) -> str:
    """Posts a person's solution, and returns its id. `subject` is an issue, or a debate on one."""
    title = checked_words("The title", title, limits.TITLE_CHARACTERS)
    body = checked_words("The solution", body, limits.POST_CHARACTERS)
    with acting(home) as act:
        draft = act.drafts.new()
        posted = ev.SolutionPosted(
            author=as_author(home, act, account),
            subject=act.community.subject_of(checked_id(subject)),
            title=draft.add(title),
            body=draft.add(body),
        )
        return act.open(posted, draft).stream


def post_comment(
    home: Home, account: Account, subject: str, body: str, *, solution: str | None = None
) -> str:
    """Posts a comment, and returns its id."""
    body = checked_words("The comment", body, limits.POST_CHARACTERS)
    with acting(home) as act:
        draft = act.drafts.new()
        posted = ev.CommentPosted(
            author=as_author(home, act, account),
            subject=act.community.subject_of(checked_id(subject)),
            solution=checked_id(solution) if solution else None,
            body=draft.add(body),
        )
        return act.open(posted, draft).stream


def suggest_topic(home: Home, account: Account, resolution: str) -> str:
    """Suggests a resolution for a debate, and returns the suggestion's id."""
    resolution = checked_words("The topic", resolution, limits.TITLE_CHARACTERS)
    with acting(home) as act:
        require_new_topic(act, resolution)
        author, draft = as_author(home, act, account), act.drafts.new()
        suggested = ev.TopicSuggested(author=author, resolution=draft.add(resolution))
        return act.open(suggested, draft).stream


def vote_for_solution(home: Home, account: Account, subject: str, solution: str | None) -> None:
    """Logs the solution that a person backs.

    `solution` is a model's key or a post's id. None takes the vote back.
    """
    chosen = checked_id(solution) if solution else None
    with acting(home) as act:
        if act.community.writer_of(chosen or "") in own_authors(home, act.community, account):
            raise Refused("You cannot vote for your own solution, or your agent's.")
        _cast(home, act, account, subject, ev.SolutionBacked, solution=chosen)
        # The rules know which posts are hidden. Only the gate knows that of a model's words.
        if chosen and chosen not in act.community.posts:
            found = list_solutions(home, subject.strip())
            if not any(each.key == chosen and each.takes_votes for each in found):
                raise Refused("That solution is withheld, so it takes no votes.")


def judge_pick(home: Home, account: Account, debate_id: str, *, agrees: bool) -> None:
    """Logs whether a person agrees with a debate's pick."""
    with acting(home) as act:
        name = act.community.debate_of(checked_id(debate_id)) or debate_id
        debate = StreamContext(act.transaction.stream, act.transaction.words).debate(name)
        pick = picks_of(debate)
        _cast(home, act, account, debate_id, ev.PickJudged, pick=pick, agrees=agrees)


def give_stance(home: Home, account: Account, debate_id: str, stance: int, *, after: bool) -> None:
    """Logs a person's stance on a debate's resolution.

    From 0, against the resolution, to 100, for it.
    """
    if not 0 <= stance <= 100:
        raise Refused("A stance is a whole number from 0 to 100.")
    with acting(home) as act:
        kind = ev.StanceAfter if after else ev.StanceBefore
        _cast(home, act, account, debate_id, kind, stance=stance)


def give_answer(home: Home, account: Account, debate_id: str, answer: str) -> None:
    """Chooses the right answer, by its letter on that debate's page. A question is tried once."""
    with acting(home) as act:
        name = checked_id(debate_id)
        debate = StreamContext(act.transaction.stream, act.transaction.words).debate(name)
        if not (debate and (quiz := debate.format.quiz(debate))):
            raise Refused(f"There is no debate {name!r} with a question for people.")
        chosen = checked_id(answer.strip().upper())
        _cast(home, act, account, quiz.key, ev.AnswerGiven, debate=name, answer=chosen)


def vote_for_topic(home: Home, account: Account, suggestion: str, *, backs: bool = True) -> None:
    """Logs a person's vote for a suggested topic."""
    with acting(home) as act:
        is_agent = account.role is Role.AGENT
        _cast(home, act, account, suggestion, ev.TopicBacked, backs=backs, is_agent=is_agent)


def _cast(
    home: Home, act: Act, account: Account, on: str, kind: type[ev.Vote], **answer: Any
) -> None:
    """A vote that repeats the voter's last answer changes nothing, and logs nothing."""
    if account.role is Role.AGENT and kind is not ev.TopicBacked:
        raise Refused("Agents vote only on topics.")
    subject = act.community.subject_of(checked_id(on)[:_LONGEST_SUBJECT])
    vote = kind(voter=as_voter(home, act, account, subject), **answer)
    if act.community.poll(subject).answer(kind, vote.voter) != vote:
        act.append(f"{ev.VOTES}-{subject}", vote)


def report_post(home: Home, target: int | str, complaint: str) -> str:
    """Reports something to the moderators, and returns the report's id.

    `target` is what `hide` takes.

    Only moderators see the complaint. The log does not say who made it.
    """
    complaint = checked_words("The complaint", complaint, limits.COMPLAINT_CHARACTERS)
    stream, (position, post) = place_of(home.log, target)
    with acting(home) as act:
        draft = act.drafts.new()
        reported = ev.Reported(
            about=stream,
            target=position,
            post=post and checked_id(post),
            complaint=draft.add(complaint, private=True),
        )
        return act.open(reported, draft).stream
