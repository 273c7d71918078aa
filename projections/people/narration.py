"""People's events, and the queue's reasons, as sentences."""

from collections.abc import Callable

from ...domain.events import Entry
from ...domain.inquiries import SECOND
from ...domain.people import events as ev
from ...domain.people.commons import voted_on
from ...domain.people.events import Wait
from ...domain.texts import TextId
from ..words import counted, sentence

WAITS = {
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


def span(microseconds: int) -> str:
    minutes = microseconds // (60 * SECOND)
    is_hours = minutes >= 60 and not minutes % 60
    return counted(minutes // 60, "hour") if is_hours else counted(minutes, "minute")


def tell_people_event(entry: Entry, said: Callable[[TextId | None], str]) -> str:
    stream = entry.stream
    match event := entry.event:
        case ev.RulesSet(is_open=False):
            return "The site was closed to people taking part."
        case ev.RulesSet():
            return (
                f"People may take part. The queue starts up to {event.debates_a_day} debates a "
                f"day, and {event.debates_an_author} for one author, {span(event.delay)} after an "
                f"issue is posted or {span(event.notice)} after a moderator's order."
            )
        case ev.AuthorJoined():
            return f"{said(event.name)} began to post, as {stream}{' (AI)' * event.is_agent}."
        case ev.IssuePosted():
            return f"{event.author} posted {stream}: “{said(event.title)}”."
        case ev.IssueEdited():
            return f"Its author edited {stream}."
        case ev.DebateRequested():
            return f"Its author asked for a debate on {stream}."
        case ev.DebateDeclined():
            return f"Its author said no to a debate on {stream}."
        case ev.DebateOrdered():
            return f"{said(event.by)} ordered a debate on {stream}."
        case ev.DebateWithdrawn():
            why = sentence(said(event.reason))
            return f"{said(event.by)} took {stream} out of the queue. Reason: {why}"
        case ev.DebateDelayed():
            return f"The debate on {stream} waits: {WAITS[event.wait]}."
        case ev.IssueTaken():
            return f"The debate on {stream} started, as {event.debate}."
        case ev.SolutionPosted():
            return f"{event.author} posted a solution to {event.subject}: “{said(event.title)}”."
        case ev.CommentPosted():
            return f"{event.author} commented on {event.subject}."
        case ev.TopicSuggested():
            return f"{event.author} suggested the topic “{said(event.resolution)}”."
        case ev.TopicRuled():
            return f"{said(event.by)} {'approved' if event.approved else 'rejected'} {stream}."
        case ev.TopicDelayed():
            return f"The {event.period}'s featured debate, on {stream}, waits: {WAITS[event.wait]}."
        case ev.TopicFeatured():
            return f"{stream} became the {event.period}'s featured debate, {event.debate}."
        case ev.Reported():
            place = f"position {event.target}" if event.target else event.about
            return f"Someone reported {place}."
        case ev.ReportDismissed():
            return f"{said(event.by)} dismissed {stream}."
        case _:
            return f"Someone voted on {voted_on(stream)}."
