"""What staff do about a debate that is paused or has failed."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta

from ....domain.content.phrasing import dollars, listed, usd
from ....domain.content.validation import Refused
from ....domain.engine.debate import Debate
from ....domain.engine.procedure import has_work
from ....domain.events.base import Status
from ....domain.events.debate import PauseReason
from ....log.storage import Claimed, StorageFailed
from ....projections.read_models.history import load
from ...monitoring.failures import dismiss_failure
from ...monitoring.stalled import stalled_of
from ...monitoring.to_do import Obstacles, enough_for
from ...runner.budget import checked_budget
from ..access import Access
from ..resuming import RESUMERS
from .action import Action, Call, Done, Form, field, hidden
from .member_actions import DebateId
from .moderator_actions import CONSOLE, ModeratorAction

Seen = Annotated[
    int,
    Meta(ge=0, le=2**53),
    hidden("Its position in the to-do list. If it was resumed since, it is not resumed again."),
]


class Resume(ModeratorAction, frozen=True):
    """It asks only what is still due, within its own budget and the day's."""

    slug, heading, button, shows_result = "resume", "Resume a debate", "Resume", True

    debate_id: DebateId
    seen: Seen = 0

    def run(self, call: Call) -> Done:
        return _resume(call, self.debate_id, self.seen)


class GoOnWithout(ModeratorAction, frozen=True):
    """The debate goes on, and never asks them again. It may fail if it cannot do without them.

    Its record says who decided this, and audits list it.
    """

    slug, heading, button, shows_result = "go-on-without", "Go on without", "Go on without", True

    debate_id: DebateId
    models: Annotated[str, field("Models", "Only those that the site could not ask.")]

    def run(self, call: Call) -> Done:
        models = [each.strip() for each in self.models.split(",") if each.strip()]
        if not models:
            raise Refused("Name a model to go on without.")
        return _resume(call, self.debate_id, without=list(dict.fromkeys(models)))

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        debate = load(call.home.log, given.get("debate_id", "")).debate
        models = Obstacles(call.home).can_go_without(stalled_of(debate))
        choices = {
            ",".join(each): listed(each) for each in (models, *([m] for m in models)) if each
        }
        return Form(background=_background(debate), options={"models": choices})


class GiveBudget(Action, frozen=True):
    """The new budget counts from zero, and is public. The daily budget still holds."""

    slug, heading, button = "resume-with-budget", "Resume with a new budget", "Resume"
    access, shows_result = Access.ADMIN, True

    debate_id: DebateId
    budget_usd: Annotated[float, field("Budget in dollars", "The most that it may spend from now.")]
    seen: Seen = 0

    def run(self, call: Call) -> Done:
        return _resume(call, self.debate_id, self.seen, budget_usd=checked_budget(self.budget_usd))

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        debate = load(call.home.log, given.get("debate_id", "")).debate
        enough = enough_for(debate.pause)
        return Form({"budget_usd": f"{enough:.2f}"} if enough else {}, _background(debate))


class DismissFailure(ModeratorAction, frozen=True):
    """It leaves the to-do list. The debate's record still shows it."""

    slug, heading = "dismiss-failure", "Dismiss a failure"

    failure: Annotated[str, hidden("Its id in the to-do list.")]

    def run(self, call: Call) -> Done:
        dismiss_failure(call.home, self.failure)
        return Done("It is off the list.", CONSOLE)


DEBATE_ACTIONS = (Resume, GoOnWithout, GiveBudget, DismissFailure)


def _background(debate: Debate) -> list[tuple[str, str | None]]:
    why = [("Why it paused", debate.pause.explanation)] if debate.pause else []
    return [*why, ("Cost so far", dollars(usd(debate.cost)))]


def _resume(
    call: Call,
    debate_id: str,
    seen: int = 0,
    *,
    without: Sequence[str] = (),
    budget_usd: float | None = None,
) -> Done:
    home, resumer = call.home, RESUMERS[call.home]

    def is_done(debate: Debate) -> bool:
        return debate.excused >= set(without) if without else 0 < seen < debate.resumed_at

    with resumer.turn:
        debate = load(home.log, debate_id).debate
        if is_done(debate):
            return _result(f"{debate.id} has been resumed already.", debate)
        _check(call, debate, without, budget_usd)
        try:
            if not resumer.begin(debate.id, without, budget_usd, call.by):
                slow = "Its models are being got ready. If that fails, the to-do list will say."
                return Done(slow, CONSOLE, id=debate.id)
        except Claimed:
            if not is_done(load(home.log, debate.id).debate):
                raise Refused(
                    f"{debate.id} is being run just now. Look again in a moment."
                ) from None
        except StorageFailed:
            raise
        except Refused as error:
            words = home.drafts().remove_keys(str(error))
            raise Refused(words.replace("--without", "without")) from None
    rest = f" It goes on without {listed(without)}." if without else ""
    return _result(f"{debate.id} is resumed.{rest}", load(home.log, debate.id).debate)


def _check(call: Call, debate: Debate, without: Sequence[str], budget_usd: float | None) -> None:
    if debate.status is Status.STOPPED or not has_work(debate):
        raise Refused(f"{debate.id} is {debate.status}, and has nothing left to ask.")
    obstacles, stalled, pause = Obstacles(call.home), stalled_of(debate), debate.pause
    has_new = budget_usd is not None and pause and pause.reason is PauseReason.RUN_BUDGET
    if not has_new and (why := obstacles.budget(pause)):
        raise Refused(f"{debate.id} is over its budget. {why}")
    if others := [key[:60] for key in without if key not in obstacles.can_go_without(stalled)]:
        raise Refused(
            f"{debate.id} cannot go on without {listed(others[:26])}. That is only for a model "
            "that the site could not ask, and while another is left."
        )
    unusable = [key for key in obstacles.unusable(stalled) if key not in without]
    if unusable and not stalled.is_follow_up:  # a follow-up may need only some of them
        raise Refused(f"The site has no key, or no working settings, for {listed(unusable)}.")


def _result(message: str, debate: Debate) -> Done:
    again = [f"It is paused again: {debate.pause.explanation}."] if debate.pause else []
    return Done(message, CONSOLE, id=debate.id, position=debate.resumed_at or None, details=again)
