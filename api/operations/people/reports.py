"""Reports of posts. The log does not say who made one."""

from ....domain import limits
from ....domain.people import events as ev
from ....domain.typed import checked, checked_name
from ....projections.record import Decided
from ...home import Home
from ..amending import place_of, told
from .acting import acting, checked_id


def report_post(home: Home, target: int | str, complaint: str) -> str:
    """`target` is what `hide` takes. Only moderators see the complaint."""
    complaint = checked("The complaint", complaint, limits.COMPLAINT_CHARACTERS, required=True)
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


def dismiss_report(home: Home, report: str, *, by: str = "operator") -> Decided:
    with acting(home) as act:
        draft = act.drafts.new()
        dismissed = ev.ReportDismissed(by=draft.add(checked_name(by)))
        entry = act.append(checked_id(report).lower(), dismissed, draft)
    return told(home.log, entry)
