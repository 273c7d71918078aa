"""What moderators decide about the queue, topics and reports."""

from collections.abc import Callable

from ....domain.community import events as ev
from ....domain.content.validation import checked_name, checked_reason
from ....projections.records.fields import Decided
from ...home import Home
from ..amending.correcting import as_decided
from .acting import acting, checked_id
from .editing import Stale


def order_debate(home: Home, issue_id: str, *, by: str = "operator") -> Decided:
    """Queues a debate on an issue, as an operator.

    It starts once its author has had notice, unless they say no.
    """
    return _rule(home, issue_id, ev.DebateOrdered, by)


def withdraw_debate(home: Home, issue_id: str, reason: str, *, by: str = "operator") -> Decided:
    """Takes a debate out of the queue. The issue's page gives the reason."""
    return _rule(home, issue_id, ev.DebateWithdrawn, by, reason)


def rule_on_topic(
    home: Home,
    suggestion: str,
    *,
    approved: bool,
    reason: str | None = None,
    revision: int | None = None,
    by: str = "operator",
) -> Decided:
    """Approves or rejects a suggested topic.

    `revision` is that of the words that were judged. If its author has edited them, it refuses.
    """
    return _rule(home, suggestion, ev.TopicRuled, by, reason, revision, approved=approved)


def unapprove_topic(home: Home, suggestion: str, reason: str, *, by: str = "operator") -> Decided:
    """Takes back a topic's approval. It keeps its votes, and awaits approval again."""
    return _rule(home, suggestion, ev.TopicUnapproved, by, reason)


def order_topic(home: Home, suggestion: str, *, by: str = "operator") -> Decided:
    """Has an approved topic debated now. The weekly and monthly debates still take place."""
    return _rule(home, suggestion, ev.TopicOrdered, by)


def dismiss_report(
    home: Home, report: str, *, reason: str | None = None, by: str = "operator"
) -> Decided:
    """Closes a reader's report, and hides nothing."""
    return _rule(home, report, ev.ReportDismissed, by, reason)


def _rule(
    home: Home,
    stream: str,
    kind: Callable[..., ev.Ruling],
    by: str,
    reason: str | None = None,
    revision: int | None = None,
    **fields: object,
) -> Decided:
    stream = checked_id(stream).lower()
    with acting(home) as act:
        if revision not in (None, act.community.edits_of(stream).count):
            raise Stale("Its author edited it after you opened the page. Read it again first.")
        draft = act.drafts.new()
        if reason is not None:
            fields["reason"] = draft.add(checked_reason(reason))
        ruling = kind(by=draft.add(checked_name(by)), **fields)
        entry = act.append(stream, ruling, draft)
    return as_decided(home.log, entry)
