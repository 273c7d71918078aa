"""A debate's start and end, and what an operator does to it on the way."""

from collections.abc import Hashable, Mapping, Sequence
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from ..content.phrasing import AS_LOGGED, Wording, dollars, sentence, usd
from ..content.texts import TextId
from .attempts import Cause
from .base import (
    ActorText,
    Event,
    Label,
    Narrator,
    Question,
    ReasonText,
    RunBudget,
    Seat,
    Status,
    TextRole,
    Value,
    quoting,
)
from .readings import Reading
from .site import Method

IMPORTED = "imported"  # in the place of a method's name or a route, where those are not known


class DebateStarted(Event, frozen=True, kw_only=True):
    """Each format extends this with what its debates are about."""

    opens_stream = is_operator_act = holds_content = True
    format: ClassVar[str]
    is_embargoed: ClassVar[bool] = False  # its words are private until it is published
    has_sides: ClassVar[bool] = False  # the order of its seats says what each argues
    quoting_steps: ClassVar[tuple[str, ...]] = ()  # their raw answers may repeat any earlier words

    number: int  # counts debates of all formats, with no gaps
    edition: int  # of the procedure, the reader and the screen
    seed: Label
    language: Label
    method: Method
    seats: dict[Label, Seat]
    # Models that serve the debate, and are not in it.
    helpers: dict[Label, Seat] = {}  # noqa: RUF012 (msgspec copies it)
    batch: Label | None = None
    extension: int = 0  # of its batch: which one added it, counting from 1
    title: Annotated[TextId, TextRole.TITLE, TextRole.SUBJECT]
    origin: Literal["operator", "automatic"]
    from_stranger: bool = False  # its subject was written by someone who is not the operator
    by: ActorText
    budget: RunBudget | None = None
    repeats: Label | None = None  # the first debate with this title and these models, if unplanned

    @property
    def debate_id(self) -> str:
        return f"{self.format}-{self.number}"

    @property
    def is_imported(self) -> bool:
        """Made elsewhere, so no procedure led to its words."""
        return False

    @property
    def made_on(self) -> str | None:
        """The day on which it was run elsewhere. Then `method` is only the one in force here."""
        return None

    @property
    def can_repeat(self) -> bool:
        """Its title is the question that it asks."""
        return True

    @property
    def setup(self) -> Hashable:
        """What another debate must share with it to be a repeat, beyond its title and seats."""
        return None

    @property
    def documents(self) -> Mapping[TextId, bool]:
        """Those that its prompts hold, and whether each is public."""
        return {}

    @property
    def models(self) -> Sequence[str]:
        return [*self.seats, *self.helpers]

    def narrate(self, tell: Narrator) -> str:
        models = f" with {tell.wording.names(list(self.seats))}" if self.seats else ""
        return quoting(f"{tell.text(self.by)} started “{tell.text(self.title)}”{models}")


class PauseReason(StrEnum):
    BLOCKED = "blocked"
    OUTAGE = "outage"
    INTERRUPTED = "interrupted"
    REDACTION = "redaction"
    RUN_BUDGET = "run_budget"
    DAILY_BUDGET = "daily_budget"
    UNWITNESSED = "unwitnessed"
    FORK = "fork"


_PAUSES = {
    PauseReason.BLOCKED: "",
    PauseReason.OUTAGE: "every model of a round failed, so the fault is likely the site's",
    PauseReason.INTERRUPTED: "the run was interrupted",
    PauseReason.REDACTION: "an operator is redacting a text",
    PauseReason.RUN_BUDGET: "the run's budget",
    PauseReason.DAILY_BUDGET: "the daily budget",
    PauseReason.UNWITNESSED: "too few witnesses cosigned the log",
    PauseReason.FORK: "a witness has seen another history of this log, which is a fork",
}


class Shortfall(Value, frozen=True):
    limit: int
    spent: int  # with what other asks have reserved
    needed: int
    rest: int = 0  # of the debate, if every call reached its token limit


class Paused(Event, frozen=True, tag="debate.paused.v1"):
    is_milestone = True
    progress = "trouble"

    reason: PauseReason
    blocked: dict[Label, Cause] = {}  # noqa: RUF012
    shortfall: Shortfall | None = None

    @property
    def models(self) -> Sequence[str]:
        return list(self.blocked)

    @property
    def explanation(self) -> str:
        return self._told(AS_LOGGED)

    def _told(self, wording: Wording) -> str:
        if short := self.shortfall:
            limit, spent, needed = (
                dollars(usd(x)) for x in (short.limit, short.spent, short.needed)
            )
            told = f"{_PAUSES[self.reason]} of {limit} would be passed. {spent} is spent"
            if not short.rest:
                return f"{told} or reserved, and the next ask needs about {needed}"
            more = dollars(usd(short.spent + short.needed - short.limit))
            return (
                f"{told}, and the next attempt may cost {needed}, so it needs {more} more. "
                f"The rest of the debate may cost {dollars(usd(short.rest))} at the most"
            )
        causes = [
            f"{wording.name(model)}: {cause.explanation}" for model, cause in self.blocked.items()
        ]
        return "; ".join(causes) or _PAUSES[self.reason]

    def narrate(self, tell: Narrator) -> str:
        return f"Paused: {self._told(tell.wording)}."


class Resumed(Event, frozen=True, tag="debate.resumed.v1"):
    is_operator_act = True

    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} resumed the debate."


class BudgetSet(Event, frozen=True, tag="debate.budget-set.v1"):
    """It takes the place of the debate's earlier budget."""

    is_operator_act = True

    budget: RunBudget
    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} gave it a new budget of {dollars(usd(self.budget.limit))}."


class RouteChanged(Event, frozen=True, tag="debate.route-changed.v1"):
    is_operator_act = True

    model: Label
    seat: Seat
    by: ActorText
    reason: ReasonText | None = None

    @property
    def models(self) -> Sequence[str]:
        return [self.model]

    def narrate(self, tell: Narrator) -> str:
        model = tell.wording.name(self.model)
        why = f" Reason: {sentence(tell.text(self.reason))}" if self.reason else ""
        return f"{tell.text(self.by)} changed the route of {model}: {tell.seat(self.seat)}.{why}"


class CheckedAct(Event, frozen=True, kw_only=True):
    """An operator's act, which the debate's format may refuse."""

    is_operator_act = holds_content = True

    by: ActorText


class AnswerImported(CheckedAct, frozen=True, kw_only=True):
    """A reading with no ask and no raw answer behind it. A format extends this."""

    is_operator_act = False  # the import is one act, which its start logs

    question: Question
    reading: Reading

    @property
    def models(self) -> Sequence[str]:
        return [self.question.model]

    def narrate(self, tell: Narrator) -> str:
        model = tell.wording.name(self.question.model)
        return f"Imported: {model} {tell.reading(self.question, self.reading)}."


class HelperJoined(CheckedAct, frozen=True, kw_only=True, tag="debate.helper-joined.v1"):
    model: Label
    seat: Seat
    role: Label

    @property
    def models(self) -> Sequence[str]:
        return [self.model]

    def narrate(self, tell: Narrator) -> str:
        model, seat = tell.wording.name(self.model), tell.seat(self.seat)
        return f"{tell.text(self.by)} seated {model} as the {self.role}: {seat}."


class AudioRecorded(CheckedAct, frozen=True, kw_only=True):
    """No hash of the sound is kept: after a redaction, it would let people test guesses."""

    program: Literal["espeak-ng", "piper"]
    size: int
    seconds: int

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} had it voiced by {self.program}."


class ModelExcused(Event, frozen=True, tag="debate.model-excused.v1"):
    """The debate goes on without a model that the site could not ask."""

    is_operator_act = True

    model: Label
    by: ActorText

    @property
    def models(self) -> Sequence[str]:
        return [self.model]

    def narrate(self, tell: Narrator) -> str:
        model = tell.wording.name(self.model)
        return f"{tell.text(self.by)} went on without {model}: the site could not ask it."


class Stopped(Event, frozen=True, tag="debate.stopped.v1"):
    is_operator_act = True
    ends = Status.STOPPED
    progress = "trouble"

    by: ActorText
    reason: ReasonText | None = None

    def narrate(self, tell: Narrator) -> str:
        reason = f": {tell.text(self.reason)}" if self.reason else "."
        return f"{tell.text(self.by)} stopped the debate{reason}"


class Finished(Event, frozen=True, tag="debate.finished.v1"):
    ends = Status.FINISHED

    def narrate(self, tell: Narrator) -> str:
        return "The debate finished."


class GaveUp(Event, frozen=True, tag="debate.failed.v1"):
    """The debate cannot go on without an answer that never came."""

    is_milestone = True
    ends = Status.FAILED
    progress = "trouble"

    question: Question

    def narrate(self, tell: Narrator) -> str:
        model, step = tell.wording.name(self.question.model), tell.wording.word(self.question.step)
        return f"The debate failed: {model} gave no {step}."


class Held(Event, frozen=True, tag="debate.held.v1"):
    """The privacy screen matched a text, so an operator must look first."""

    is_milestone = True
    ends = Status.HELD
    progress = "trouble"

    def narrate(self, tell: Narrator) -> str:
        return "It is held for review: the privacy screen matched a text."


class Released(CheckedAct, frozen=True, kw_only=True, tag="debate.released.v1"):
    changes_visibility = True

    reason: ReasonText

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} released it. Reason: {sentence(tell.text(self.reason))}"


class EmbargoLifted(Event, frozen=True):
    """Each format with an embargo extends this. The debate's words are public from here on."""

    is_milestone = changes_visibility = True
    ends = Status.FINISHED
