"""What members do with issues, posts, votes, topics and reports."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from ....domain.community.accounts import NotAllowed
from ....domain.community.rules import issue_in, post_in, require_editable, suggestion_in
from ....domain.content.phrasing import duration
from ....domain.content.texts import WITHHELD, TextId
from ....domain.content.validation import Issue
from ....domain.engine.provenance import TextProvenance
from ....projections.read_models.community import community_at
from ....projections.visibility.gate import Gate
from ...operations.amending.correcting import place_of
from ...operations.community.editing import edit_issue, edit_post, edit_topic
from ...operations.community.erasing import delete_post, erasable
from ...operations.community.inspecting import words_at
from ...operations.community.posting import (
    choose_debate,
    give_stance,
    judge_pick,
    post_comment,
    post_issue,
    post_solution,
    report_post,
    suggest_topic,
    vote_for_solution,
    vote_for_topic,
)
from ...operations.community.reading import list_solutions
from ..access import Access
from .action import Action, Call, Done, Form, field, hidden

IssueId = Annotated[str, hidden("An issue's id, such as issue-3.")]
Subject = Annotated[str, hidden("The id of an issue, or of a debate on one.")]
DebateId = Annotated[str, hidden("A debate's id.")]
TopicId = Annotated[str, hidden("A suggestion's id, such as suggestion-3.")]
Resolution = Annotated[
    str, field("The resolution", "A claim that has two sides, in up to 300 characters.")
]
Revision = Annotated[
    int | None, hidden("The revision that you began from. If there is a later one, it is refused.")
]
_DEBATE_STAYS = (
    "It stays without your words, and is stopped if it has not ended. Where a model repeated "
    "a whole sentence of yours, that is blacked out. What a model put in its own words stays."
)


class _Worded(Action, frozen=True):
    title: Annotated[str, field("Title", "The problem in one line, of up to 300 characters.")]
    summary: Annotated[str, field("Summary", "Optional. Up to 2,000 characters.", "lines")] = ""
    details: Annotated[str, field("Details", "Optional. Up to 50,000 characters.", "page")] = ""
    category: Annotated[str, field("Category", "Optional.")] = ""
    country: Annotated[str, field("Country", "Optional. Two letters, such as PT.")] = ""

    @property
    def wording(self) -> Issue:
        return Issue(self.title, self.summary, self.details, self.category, self.country)


class PostIssue(_Worded, frozen=True):
    """It is public at once, under your public name. Leave out anything personal."""

    slug, heading, button = "post-issue", "Post an issue", "Post it"
    access, rate = Access.MEMBER, "posts"

    wants_debate: Annotated[
        bool,
        field(
            "Let the AI models debate it",
            "Its words then go to the models' providers. Until it starts, you can edit or say no.",
            "checkbox",
        ),
    ] = True

    def run(self, call: Call) -> Done:
        made = post_issue(call.home, call.account, self.wording, wants_debate=self.wants_debate)
        rules = community_at(call.home.log).rules
        when = f"in {duration(rules.delay)}" if rules and rules.delay else "now"
        due = f" Its debate is due {when}." if rules and self.wants_debate else ""
        return Done(f"The issue is posted.{due}", f"issues/{made}/", made)


class EditIssue(_Worded, frozen=True, kw_only=True):
    """The words that you replace leave the public record. A debate that has begun is not rerun."""

    slug, heading, button = "edit-issue", "Edit your issue", "Save"
    access, rate = Access.MEMBER, "posts"

    issue: IssueId
    revision: Revision = None

    def run(self, call: Call) -> Done:
        edit_issue(call.home, call.account, self.issue, self.wording, revision=self.revision)
        return Done("The issue is saved.", f"issues/{self.issue}/")

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        issue = issue_in(community_at(call.home.log), given.get("issue", ""))
        country = issue.wording.country or ""
        return _editing(call, issue.id, issue.wording.texts, given, country=country)


class EditPost(Action, frozen=True, kw_only=True):
    """The words that you replace leave the public record, and it is marked as edited."""

    slug, heading, button = "edit-post", "Edit your post", "Save"
    access, rate = Access.POSTER, "posts"

    post: Annotated[str, hidden("The id of a solution or a comment, such as post-12.")]
    title: Annotated[str | None, field("Title", is_asked=True)] = None
    body: Annotated[str, field("Your words", None, "page")]
    revision: Revision = None

    def run(self, call: Call) -> Done:
        home, account = call.home, call.account
        edit_post(home, account, self.post, self.body, title=self.title, revision=self.revision)
        return Done("The post is saved.", call.page_of(self.post, self.post))

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        texts = post_in(community_at(call.home.log), name := given.get("post", "")).texts
        form = _editing(call, name, texts, given)
        return replace(form, left_out=() if "title" in texts else ("title",))


class EditTopic(Action, frozen=True):
    """It keeps its votes and is marked as edited, and a moderator must approve it again."""

    slug, heading, button = "edit-topic", "Edit your topic", "Save"
    access, rate = Access.POSTER, "posts"

    topic: TopicId
    resolution: Resolution
    revision: Revision = None

    def run(self, call: Call) -> Done:
        edit_topic(call.home, call.account, self.topic, self.resolution, revision=self.revision)
        return Done("The topic is saved.", f"topics/#{self.topic}")

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        topic = suggestion_in(community_at(call.home.log), given.get("topic", ""))
        return _editing(call, topic.id, {"resolution": topic.resolution}, given)


def _editing(
    call: Call, stream: str, texts: Mapping[str, TextId], given: Mapping[str, Any], **more: str
) -> Form:
    """After an edit from another tab, it shows that one too, and saving again replaces it."""
    community, gate = community_at(call.home.log), Gate(call.home.log)
    if community.writer_of(stream) != community.author_of(call.account):
        raise NotAllowed("Only its author can edit it.")
    require_editable(community, stream)
    saved = {name: gate.text(text) or "" for name, text in texts.items()} | more
    revision = str(community.edits_of(stream).count)
    is_stale = given.get("revision", revision) != revision
    shown = ((f"The {name}, as it is saved now", words) for name, words in saved.items() if words)
    return Form(saved, list(shown) if is_stale else [], imposed={"revision": revision})


class DeletePost(Action, frozen=True):
    """Its words are erased for good, in every wording. Votes and other people's posts stay."""

    # With no rate, since a limit must never keep someone from taking their words back.
    slug, heading, button = "delete-post", "Erase your words", "Erase it for good"
    access, shows_result = Access.AUTHOR, True

    post: Annotated[str, hidden("The id of your issue, solution, comment or topic, or an agent's.")]

    def run(self, call: Call) -> Done:
        delete_post(call.home, call.account, self.post)
        return Done("It is erased.", call.page_of(self.post.strip().lower()))

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        community = community_at(call.home.log)
        name = erasable(call.home, community, call.account, given.get("post", ""))
        provenance, gate = TextProvenance(call.home.log.stream(name)), Gate(call.home.log)
        shown: list[tuple[str, str | None]] = [
            (f"Its {each.what}", each.words)
            for each in words_at(provenance, (None, None), gate)
            if each.words
        ]
        if debate := community.debate_from(name):
            shown.append((f"Its debate, {debate}", _DEBATE_STAYS))
        return Form(background=shown)


class RequestDebate(Action, frozen=True):
    slug, heading, access, rate = "request-debate", "Ask for a debate", Access.MEMBER, "posts"

    issue: IssueId

    def run(self, call: Call) -> Done:
        choose_debate(call.home, call.account, self.issue, wanted=True)
        return Done("Its debate is in the queue.", f"issues/{self.issue}/")


class DeclineDebate(Action, frozen=True):
    # With no rate, since a limit must never keep an author from saying no.
    slug, heading, access = "decline-debate", "Say no to a debate", Access.ACCOUNT

    issue: IssueId

    def run(self, call: Call) -> Done:
        choose_debate(call.home, call.account, self.issue, wanted=False)
        return Done("It will not be debated.", f"issues/{self.issue}/")


class PostSolution(Action, frozen=True):
    """No model sees it. It may have no image, and may link only to sites that the issue names."""

    slug, heading, button = "post-solution", "Post a solution", "Post it"
    access, rate = Access.POSTER, "posts"

    subject: Subject
    title: Annotated[str, field("Title")]
    body: Annotated[str, field("The solution", "Who does what, and who pays?", "page")]

    def run(self, call: Call) -> Done:
        made = post_solution(call.home, call.account, self.subject, self.title, self.body)
        return Done("The solution is posted.", call.page_of(made, made), made)


class Comment(Action, frozen=True):
    """No model sees it. It may have no image, and may link only to sites that the issue names."""

    slug, heading, button = "comment", "Comment", "Post it"
    access, rate = Access.POSTER, "posts"

    subject: Subject
    body: Annotated[str, field("Your comment", None, "page")]
    solution: Annotated[str, field("About")] = ""

    def run(self, call: Call) -> Done:
        made = post_comment(
            call.home, call.account, self.subject, self.body, solution=self.solution or None
        )
        return Done("The comment is posted.", call.page_of(made, made), made)

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        found = list_solutions(call.home, given.get("subject", ""))
        titles = {each.key: each.title or WITHHELD for each in found}
        return Form(options={"solution": {"": "The issue as a whole", **titles}})


class Vote(Action, frozen=True):
    slug, heading, access, rate = "vote", "Vote for a solution", Access.MEMBER, "votes"

    subject: Subject
    solution: Annotated[str, hidden("A model's key or a post's id. Empty takes the vote back.")]

    def run(self, call: Call) -> Done:
        vote_for_solution(call.home, call.account, self.subject, self.solution or None)
        return Done("Your vote is recorded.", call.page_of(self.subject, "people"))


class JudgePick(Action, frozen=True):
    slug, heading, access, rate = (
        "judge-pick",
        "Agree with the pick, or not",
        Access.MEMBER,
        "votes",
    )

    debate_id: DebateId
    agrees: Annotated[bool, hidden("Whether you agree with the models' pick.")]

    def run(self, call: Call) -> Done:
        judge_pick(call.home, call.account, self.debate_id, agrees=self.agrees)
        return Done("Your answer is recorded.", call.page_of(self.debate_id, "people"))


class GiveStance(Action, frozen=True):
    slug, heading, access, rate = "give-stance", "Give your stance", Access.MEMBER, "votes"

    debate_id: DebateId
    when: Annotated[Literal["before", "after"], hidden("Before reading, or after.")]
    stance: Annotated[int, Meta(ge=0, le=100), field("Stance", "From 0, against, to 100, for.")]

    def run(self, call: Call) -> Done:
        is_after = self.when == "after"
        give_stance(call.home, call.account, self.debate_id, self.stance, after=is_after)
        page = call.page_of(self.debate_id, "people" if is_after else "transcript")
        return Done("Your stance is recorded.", page)


class SuggestTopic(Action, frozen=True):
    """Once a moderator approves it, it can become a featured debate."""

    slug, heading, button = "suggest-topic", "Suggest a topic", "Suggest it"
    access, rate = Access.POSTER, "posts"

    resolution: Resolution

    def run(self, call: Call) -> Done:
        made = suggest_topic(call.home, call.account, self.resolution)
        return Done("The topic is suggested.", f"topics/#{made}", made)


class VoteTopic(Action, frozen=True):
    slug, heading, access, rate = "vote-topic", "Vote for a topic", Access.POSTER, "votes"

    topic: TopicId
    backs: Annotated[bool, hidden("False takes the vote back.")] = True

    def run(self, call: Call) -> Done:
        vote_for_topic(call.home, call.account, self.topic, backs=self.backs)
        return Done("Your vote is recorded.", f"topics/#{self.topic.strip()}")


class Report(Action, frozen=True):
    """Only moderators see what you write, and they are not told who you are."""

    slug, heading, button = "report", "Report a post", "Report it"
    access, rate, shows_result = Access.VISITOR, "reports", True

    target: Annotated[str, hidden("A log position, or the id of a debate, an issue or a post.")]
    complaint: Annotated[str, field("What is wrong with it?", None, "lines")]

    def run(self, call: Call) -> Done:
        made = report_post(call.home, self.target, self.complaint)
        page = call.page_of(place_of(call.home.log, self.target)[0])
        return Done("Thank you. A moderator will look at it.", page, made)


MEMBER_ACTIONS = (
    *(PostIssue, EditIssue, RequestDebate, DeclineDebate, PostSolution, Comment),
    *(EditPost, EditTopic, DeletePost),
    *(Vote, JudgePick, GiveStance, SuggestTopic, VoteTopic, Report),
)
