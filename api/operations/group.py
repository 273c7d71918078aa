"""Groups a finished debate's solutions, and approves the groups."""

from collections.abc import Iterator

from ...domain.debate import Debate
from ...domain.errors import Refused
from ...domain.events import Event, HelperJoined
from ...domain.formats import format_of
from ...domain.procedure import has_work
from ...domain.roster import describe
from ...domain.solutions.events import GROUPER, GroupsApproved
from ...domain.solutions.grouping import check_late_grouping
from ...domain.texts import Draft
from ...domain.typed import checked_name
from ...projections.history import load
from ..home import Home
from ..runner.blocking import run_blocking
from ..runner.progress import Run, Watch, run_of
from ..runner.runner import Runner


def group_solutions(
    home: Home,
    debate_id: str,
    *,
    grouper: str | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """The groups are public only after `approve_groups`. Until then a private record has them."""
    by, settings, debate = checked_name(by), home.settings(), _solutions_debate(home, debate_id)
    check_late_grouping(debate)
    if not (typed := grouper or settings.solutions.grouper):
        raise Refused("There is no grouper. Name one with --grouper, or under [solutions].")
    seated = settings.seat([typed])
    ((key, model),) = seated.items()

    async def work(runner: Runner) -> Run:
        def join(latest: Debate) -> Iterator[tuple[Event, Draft]]:
            if has_work(latest):
                raise Refused(f"{latest.id} has a step due. Resume it first.")
            draft = runner.drafts.new()
            joined = HelperJoined(
                model=key, seat=describe(model, draft), role=GROUPER, by=draft.add(by)
            )
            format_of(latest).allow(latest, joined, draft.beside(home.log.words))
            yield joined, draft

        await runner.prepare(seated)
        runner.claim(debate.id)
        follower = runner.follow(debate.id)
        await follower.append(join)
        return await runner.drive(follower, seated)

    return run_blocking(home, watch, work)


def approve_groups(home: Home, debate_id: str, *, by: str = "operator") -> Run:
    draft = home.drafts().new()
    approved = GroupsApproved(by=draft.add(checked_name(by)))
    with home.signing() as log, log.transaction() as transaction:
        debate = _solutions_debate(home, debate_id)
        format_of(debate).allow(debate, approved, log.words)
        transaction.append(debate.id, approved, draft)
    return run_of(debate)


def _solutions_debate(home: Home, debate_id: str) -> Debate:
    debate = load(home.log, debate_id).debate
    if debate.started.format != "solutions":
        raise Refused(f"{debate.id} is not a solutions debate.")
    return debate
