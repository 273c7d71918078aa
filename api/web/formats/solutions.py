"""The solutions scoreboard as JSON, and a moderator's approval of groups."""

from litestar import Response, get

from ....projections.formats.solutions.scoreboard import Scoreboard
from ...formats.solutions.operations import approve_groups, solutions_scoreboard
from ..access import GivenHome
from ..community.action import Call, Done
from ..community.member_actions import DebateId
from ..community.moderator_actions import ModeratorAction
from ..json_api import At, Flag, Only, tagged_json
from ..responses import AnyRequest


@get("/api/v1/solutions/scoreboard", sync_to_thread=True, summary="The solutions scoreboard")
def scoreboard(
    request: AnyRequest,
    home: GivenHome,
    language: Only = None,
    method: Only = None,
    batch: Only = None,
    untouched: Flag = False,
    at: At = None,
) -> Response[Scoreboard]:
    found = solutions_scoreboard(
        home, language=language, method=method, batch=batch, untouched=untouched, at=at
    )
    return tagged_json(request, found)


class ApproveGroups(ModeratorAction, frozen=True):
    slug, heading = "approve-groups", "Approve a late grouping"

    debate_id: DebateId

    def run(self, call: Call) -> Done:
        run = approve_groups(call.home, self.debate_id, by=call.by)
        return Done("The groups are public.", call.page_of(run.id))
