"""What moderators do, and admins too."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec.structs import replace

from ....domain.community.rules import suggestion_in
from ....projections.read_models.community import community_at
from ....projections.records.fields import Decided
from ....projections.visibility.gate import Gate
from ...operations.amending.copies import Updated
from ...operations.amending.hiding import hide, unhide
from ...operations.community.members import (
    find_member,
    reinstate_account,
    suspend_account,
)
from ...operations.community.rulings import (
    dismiss_report,
    order_debate,
    order_topic,
    rule_on_topic,
    unapprove_topic,
    withdraw_debate,
)
from ...operations.running.resuming import stop
from ...runner.progress import Notice, Progress
from ..access import Access
from .action import Action, Call, Done, Form, field, hidden
from .member_actions import DebateId, IssueId, Revision, TopicId

CONSOLE, TOPICS, MEMBERS = "console/", "console/topics", "console/members"
_PUBLIC = "It is public, and stays in the decision log."
Why = Annotated[str, field("Reason", _PUBLIC, "lines")]
AskedWhy = Annotated[str | None, field("Reason", _PUBLIC, "lines", is_asked=True)]
Member = Annotated[str, field("Who", "Their public name, or an author's id such as author-3.")]
Target = Annotated[
    str, field("What", "A position, POSITION:POST, or the id of a debate, a post or an author.")
]


def decided(told: Decided, page: str = CONSOLE, heard: list[Progress] | None = None) -> Done:
    summary, *more = told.sentences()
    return Done(summary, page, position=told.position, details=more + notices(heard or []))


def notices(heard: list[Progress]) -> list[str]:
    told = (each for each in heard if not isinstance(each, Updated))  # that names a folder
    return [each.text for each in told if isinstance(each, Notice)]


class ModeratorAction(Action, frozen=True):
    access = Access.MODERATOR


class Hide(ModeratorAction, frozen=True):
    """Its words leave every public output, and its reports are closed. This can be undone."""

    slug, heading, button, shows_result = "hide", "Hide", "Hide it", True

    target: Target
    reason: Why

    def run(self, call: Call) -> Done:
        heard: list[Progress] = []
        told = hide(call.home, self.target, self.reason, by=call.by, watch=heard.append)
        return decided(told, heard=heard)


class Unhide(ModeratorAction, frozen=True):
    slug, heading, button, shows_result = "unhide", "Unhide", "Unhide it", True

    target: Target
    reason: Why

    def run(self, call: Call) -> Done:
        heard: list[Progress] = []
        told = unhide(call.home, self.target, self.reason, by=call.by, watch=heard.append)
        return decided(told, heard=heard)


class DismissReport(ModeratorAction, frozen=True):
    """The report is closed, and the words stay up."""

    slug, heading, button = "dismiss-report", "Dismiss a report", "Dismiss it"

    report: Annotated[str, hidden("A report's id, such as report-3.")]
    reason: AskedWhy = None

    def run(self, call: Call) -> Done:
        return decided(dismiss_report(call.home, self.report, reason=self.reason, by=call.by))


class Stop(ModeratorAction, frozen=True):
    """It cannot be resumed. It stays on the record, with all that was said."""

    slug, heading, button = "stop", "Stop a debate", "Stop it for good"

    debate_id: DebateId
    reason: Why

    def run(self, call: Call) -> Done:
        run = stop(call.home, self.debate_id, reason=self.reason, by=call.by)
        return Done(f"{run.id} is {run.status}.", call.page_of(run.id))


class OrderDebate(ModeratorAction, frozen=True):
    """Its author gets notice on the site, and can say no."""

    slug, heading = "order-debate", "Order a debate"

    issue: IssueId

    def run(self, call: Call) -> Done:
        told = order_debate(call.home, self.issue, by=call.by)
        return decided(told, call.page_of(self.issue.strip().lower()))


class WithdrawDebate(ModeratorAction, frozen=True):
    slug, heading, button = "withdraw-debate", "Take a debate out of the queue", "Take it out"

    issue: IssueId
    reason: Why

    def run(self, call: Call) -> Done:
        return decided(withdraw_debate(call.home, self.issue, self.reason, by=call.by))


class RuleOnTopic(ModeratorAction, frozen=True):
    slug, heading = "rule-on-topic", "Approve or reject a topic"

    topic: TopicId
    approved: Annotated[bool, hidden("False rejects it.")]
    reason: AskedWhy = None
    revision: Revision = None

    def run(self, call: Call) -> Done:
        told = rule_on_topic(
            call.home,
            self.topic,
            approved=self.approved,
            reason=self.reason,
            revision=self.revision,
            by=call.by,
        )
        return decided(told)

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        community = community_at(call.home.log)
        topic = suggestion_in(community, given.get("topic", ""))
        verb = "approve" if given.get("approved") == "true" else "reject"
        return Form(
            background=[(f"To {verb}", Gate(call.home.log).text(topic.resolution))],
            imposed={"revision": str(community.edits_of(topic.id).count)},
            left_out=("reason",) if verb == "approve" else (),
        )


class UnapproveTopic(ModeratorAction, frozen=True):
    """It keeps its votes, and cannot be debated until it is approved again."""

    slug, heading, button = "unapprove-topic", "Unapprove a topic", "Unapprove it"

    topic: TopicId
    reason: Why

    def run(self, call: Call) -> Done:
        return decided(unapprove_topic(call.home, self.topic, self.reason, by=call.by), TOPICS)


class OrderTopic(ModeratorAction, frozen=True):
    """It is debated as soon as the day's budget allows, whatever its votes."""

    slug, heading, button = "order-topic", "Order a debate on a topic", "Order it"

    topic: TopicId

    def run(self, call: Call) -> Done:
        return decided(order_topic(call.home, self.topic, by=call.by), TOPICS)


class Suspend(ModeratorAction, frozen=True):
    """It and its agents can no longer post, edit or vote, and its debates leave the queue."""

    slug, heading, button, shows_result = "suspend", "Suspend an account", "Suspend it", True

    member: Member
    reason: Why
    hide_posts: Annotated[
        bool, field("Also hide its name and all that it and its agents posted", None, "checkbox")
    ] = False

    def run(self, call: Call) -> Done:
        home, login = call.home, _login_of(call, self.member)
        told = suspend_account(home, login, self.reason, hide_posts=self.hide_posts, by=call.by)
        done = decided(told, MEMBERS)
        return replace(done, details=["All that it posted is hidden."] * self.hide_posts)

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        return _about_member(call, given)


class Reinstate(ModeratorAction, frozen=True):
    """It can post and vote again. What was hidden stays hidden."""

    slug, heading, button = "reinstate", "Reinstate an account", "Reinstate it"

    member: Member
    reason: Why

    def run(self, call: Call) -> Done:
        login = _login_of(call, self.member)
        return decided(reinstate_account(call.home, login, self.reason, by=call.by), MEMBERS)


def _login_of(call: Call, member: str) -> str:
    return find_member(call.home, member).login or ""


def _about_member(call: Call, given: Mapping[str, Any]) -> Form:
    found = given.get("member") and find_member(call.home, given["member"])
    return Form(background=[("The account", found.name)] if found else [])


MODERATOR_ACTIONS = (
    *(Hide, Unhide, DismissReport, Stop, OrderDebate, WithdrawDebate),
    *(RuleOnTopic, UnapproveTopic, OrderTopic, Suspend, Reinstate),
)
