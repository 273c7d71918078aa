"""A moderator's release of a held episode."""

from ...operations.amending.releasing import release
from ...runner.progress import Progress
from ..community.action import Call, Done
from ..community.member_actions import DebateId
from ..community.moderator_actions import ModeratorAction, Why, notices


class Release(ModeratorAction, frozen=True):
    """It is published, or its embargo ends. What the privacy screen matched stays withheld."""

    slug, heading, button, shows_result = "release", "Release what is held", "Release it", True

    debate_id: DebateId
    reason: Why

    def run(self, call: Call) -> Done:
        heard: list[Progress] = []
        run = release(call.home, self.debate_id, self.reason, by=call.by, watch=heard.append)
        return Done(f"{run.id} is {run.status}.", call.page_of(run.id), details=notices(heard))
