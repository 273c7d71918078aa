"""Operations on finished solutions debates: grouping one, and the scoreboard."""

from collections.abc import Sequence

from ....domain.content.models import Model
from ....domain.content.validation import Refused, checked_name
from ....domain.engine.debate import Debate
from ....domain.engine.languages import language_code
from ....domain.formats.solutions.events import GROUPER, GroupsApproved
from ....domain.formats.solutions.grouping import (
    check_late_grouping,
)
from ....projections.formats.solutions.scoreboard import Scoreboard, scoreboard
from ....projections.read_models.history import Moment
from ...home import Home
from ...operations.methods import languages_in
from ...operations.reading.selection import select
from ...operations.running.estimating import CostEstimate, estimate_helpers
from ...operations.running.later_helpers import add_helpers
from ...operations.running.launching import debate_in
from ...runner.progress import Run, Watch, run_of


def group_solutions(
    home: Home,
    debate_id: str,
    *,
    grouper: str | None = None,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Has a finished debate's solutions grouped.

    The groups are public only after `approve_groups`. Until then a private record has them.
    """
    debate, seated = late_grouper(home, debate_id, grouper)
    return add_helpers(home, debate, seated, GROUPER, checked_name(by), budget_usd, watch)


def estimate_grouping(
    home: Home, debate_id: str, *, grouper: str | None = None, watch: Watch | None = None
) -> CostEstimate:
    """The dry run of `group_solutions`."""
    return estimate_helpers(home, *late_grouper(home, debate_id, grouper), GROUPER, watch)


def late_grouper(
    home: Home, debate_id: str, grouper: str | None
) -> tuple[Debate, dict[str, Model]]:
    settings, debate = home.settings(), debate_in(home, debate_id, "solutions")
    check_late_grouping(debate)
    if not (typed := grouper or settings.solutions.grouper):
        raise Refused("There is no grouper. Name one with --grouper, or under [solutions].")
    return debate, settings.seat([typed])


def approve_groups(home: Home, debate_id: str, *, by: str = "operator") -> Run:
    """Makes the groups that were asked for after a debate public."""
    draft = home.drafts().new()
    approved = GroupsApproved(by=draft.add(checked_name(by)))
    with home.signing() as log, log.transaction() as transaction:
        debate = debate_in(home, debate_id, "solutions")
        debate.format.allow(debate, approved, log.words)
        transaction.append(debate.id, approved, draft)
    return run_of(debate)


def solutions_scoreboard(
    home: Home,
    *,
    language: str | None = None,
    method: str | None = None,
    batch: str | None = None,
    without_batches: Sequence[str] = (),
    untouched: bool = False,
    at: Moment | None = None,
) -> Scoreboard:
    """Each model's totals, over the debates that the filters leave.

    `method` is a name, or one version of it, such as `mechanism@2`.
    """
    found = select(
        home,
        "solutions",
        method=method,
        batch=batch,
        without_batches=without_batches,
        untouched=untouched,
        at=at,
    )
    if not language:
        return scoreboard(found)
    if (code := language_code(language)) not in (known := languages_in(home, "solutions")):
        raise Refused(f"No method has the language {code}. Choose from {', '.join(known)}.")
    return scoreboard(found.only(lambda row: row.language == code))
