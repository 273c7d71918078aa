"""Groups a finished debate's solutions, and approves the groups."""

from ...domain.debate import Debate
from ...domain.errors import Refused
from ...domain.events import Event, HelperJoined
from ...domain.formats import format_of
from ...domain.models import Model
from ...domain.procedure import has_work
from ...domain.roster import describe, refuse_strangers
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
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """The groups are public only after `approve_groups`. Until then a private record has them."""
    by, (debate, seated) = checked_name(by), late_grouper(home, debate_id, grouper)

    async def work(runner: Runner) -> Run:
        await runner.prepare(seated)
        runner.claim(debate.id)
        follower = runner.follow(debate.id)
        await follower.append(lambda latest: [joining(runner, latest, seated, by)])
        return await runner.drive(follower, seated)

    return run_blocking(home, watch, work, budget_usd)


def late_grouper(
    home: Home, debate_id: str, grouper: str | None
) -> tuple[Debate, dict[str, Model]]:
    settings, debate = home.settings(), _solutions_debate(home, debate_id)
    check_late_grouping(debate)
    if not (typed := grouper or settings.solutions.grouper):
        raise Refused("There is no grouper. Name one with --grouper, or under [solutions].")
    seated = settings.seat([typed])
    if debate.started.from_stranger:
        refuse_strangers(seated)
    return debate, seated


def joining(
    runner: Runner, debate: Debate, seated: dict[str, Model], by: str
) -> tuple[Event, Draft]:
    if has_work(debate):
        raise Refused(f"{debate.id} has a step due. Resume it first.")
    ((key, model),), draft = seated.items(), runner.drafts.new()
    joined = HelperJoined(model=key, seat=describe(model, draft), role=GROUPER, by=draft.add(by))
    format_of(debate).allow(debate, joined, draft.beside(runner.home.log.words))
    return joined, draft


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
