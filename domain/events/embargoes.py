"""An embargo that an operator sets on a debate, and the two ways in which it ends."""

from collections.abc import Iterable

from ..content.phrasing import readable_time, sentence, timestamp
from .base import ActorText, Entry, Event, Label, Narrator, ReasonText


class EmbargoSet(Event, frozen=True, tag="debate.embargo-set.v1"):
    """It is logged in the commit that starts its debate, so before any answer is known."""

    is_operator_act = changes_visibility = True

    until: int | None = None  # with none, only a release ends it

    def narrate(self, tell: Narrator) -> str:
        end = "it is released" if self.until is None else readable_time(timestamp(self.until))
        return f"It was put under embargo until {end}."


class EmbargoEnded(Event, frozen=True, kw_only=True):
    changes_visibility = True

    repeats: Label | None = None  # in the start, it would have given the title away


class EmbargoExpired(EmbargoEnded, frozen=True, tag="debate.embargo-expired.v1"):
    """Pages use no clock, so the time's coming has to be logged."""

    is_milestone = True

    def narrate(self, tell: Narrator) -> str:
        return "The embargo ended, as its time had come."


class EmbargoReleased(EmbargoEnded, frozen=True, tag="debate.embargo-released.v1"):
    is_operator_act = True

    reason: ReasonText
    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        why = sentence(tell.text(self.reason))
        return f"{tell.text(self.by)} ended the embargo. Reason: {why}"


def embargoes_in(entries: Iterable[Entry]) -> dict[str, EmbargoSet]:
    """Those that are in force after these entries, by debate."""
    found: dict[str, EmbargoSet] = {}
    for entry in entries:
        if isinstance(entry.event, EmbargoSet):
            found[entry.stream] = entry.event
        elif isinstance(entry.event, EmbargoEnded):
            found.pop(entry.stream, None)
    return found
