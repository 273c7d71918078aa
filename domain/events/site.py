"""The events of the site's own streams, and of batches."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from ..content.phrasing import counted, dollars, sentence, usd
from ..content.texts import TextId
from .base import (
    METHODS,
    ROSTER,
    SITE,
    ActorText,
    Event,
    Label,
    Narrator,
    ReasonText,
    Seat,
    Terms,
    TextRole,
    Value,
    quoting,
)

Phase = dict[Label, int | Label]
BATCH = "batch"
KEY_PATTERN = r"\A[!-*,-~]{1,200}\+[0-9a-f]{8}\+[A-Za-z0-9+/]{44}\Z"
VerifierKey = Annotated[str, Meta(pattern=KEY_PATTERN)]
KeyName = Annotated[str, Meta(pattern=r"\A[!-*,-~]{1,200}\Z")]
Root = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9+/]{43}=\Z")]


class SiteEvent(Event, frozen=True):
    """The audit takes these in the log's order, beside the starts of debates."""

    joins = SITE


class LogOpened(SiteEvent, frozen=True, tag="log.opened.v1"):
    """The first event, and again wherever a release raises the log to its own format."""

    is_milestone = True

    format: int

    def narrate(self, tell: Narrator) -> str:
        did = "opened in" if tell.position == 1 else "raised to"
        return f"The log was {did} format {self.format}."


class Abandoned(Value, frozen=True):
    """A signed checkpoint that the log no longer leads to."""

    size: int
    root: Root


class KeyAdopted(SiteEvent, frozen=True, tag="key.adopted.v1"):
    """Checkpoints that cover this event are signed with this key. The first needs no reason."""

    is_operator_act = True

    key: VerifierKey
    reason: ReasonText | None = None
    by: ActorText | None = None
    restored: bool = False  # from a backup, so later events may have been lost
    abandoned: Abandoned | None = None

    def narrate(self, tell: Narrator) -> str:
        if self.reason is None:
            return f"The log is signed with the key {self.key}."
        restored = "restored the log from a backup, and " if self.restored else ""
        lost = self.abandoned and f", abandoning a checkpoint of {self.abandoned.size} events"
        return sentence(
            f"{tell.text(self.by)} {restored}replaced the key with {self.key}{lost or ''}. "
            f"Reason: {tell.text(self.reason)}"
        )


class SiteDescribed(SiteEvent, frozen=True, tag="site.described.v1"):
    """The settings that show on pages, so that the pages follow from the log alone."""

    is_operator_act = True

    name: TextId
    url: TextId | None = None
    contact: Annotated[TextId, TextRole.CONTACT] | None = None

    def narrate(self, tell: Narrator) -> str:
        address = f", at {tell.text(self.url)}" if self.url else ""
        contact = f" Reports go to {tell.text(self.contact)}." if self.contact else ""
        return quoting(f"The site is named “{tell.text(self.name)}”{address}") + contact


class ModelSeated(SiteEvent, frozen=True, tag="model.seated.v1"):
    """A model joined the roster, or its settings changed."""

    joins = ROSTER
    is_operator_act = True

    model: Label
    seat: Seat
    by: ActorText

    @property
    def models(self) -> Sequence[str]:
        return [self.model]

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} seated {self.model} as {tell.seat(self.seat)}."


class ModelsEquated(SiteEvent, frozen=True, kw_only=True, tag="model.equated.v1"):
    """The operator declares that two ids are one model, or takes that back."""

    joins = ROSTER
    is_operator_act = True

    seats: tuple[Seat, Seat]
    are_same: bool
    reason: ReasonText
    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        first, second = map(tell.seat, self.seats)
        are = "one model" if self.are_same else "two models again"
        why = sentence(tell.text(self.reason))
        return f"{tell.text(self.by)} declared {first} and {second} to be {are}. Reason: {why}"


class ModelChecked(SiteEvent, frozen=True, tag="model.checked.v1"):
    """A paid trial of a model's route, outside any debate. It is logged so that spend adds up."""

    joins = ROSTER
    is_spending = True

    model: Label
    cost: int  # what is reserved, or in the event that settles it, what it came to
    settles: int | None = None
    terms: Terms | None = None

    def narrate(self, tell: Narrator) -> str:
        did = "cost" if self.settles else "reserved"
        return f"A trial of the route of {self.model} {did} {dollars(usd(self.cost))}."


class Method(Value, frozen=True):
    name: Label
    version: int
    form: Label  # which of the format's answer shapes the prompts ask for
    parameters: dict[Label, int]
    prompts: Annotated[TextId, TextRole.METHOD]  # JSON: language, then template name, then template
    phases: tuple[Phase, ...] = ()  # for a format whose order of speaking is the method's to set
    criteria: tuple[Label, ...] = ()  # what its judges score, if not its format's usual ones


class MethodLogged(SiteEvent, frozen=True):
    """A method is in the log before any debate under it."""

    joins = METHODS
    is_operator_act = True

    format: Label
    method: Method
    first_debate: int  # it applies from the debate with this number on


class MethodAdopted(MethodLogged, frozen=True, tag="method.adopted.v1"):
    reason: ReasonText
    by: ActorText
    shipped: bool = False  # with onrecord, so an upgrade may bring a new version

    def narrate(self, tell: Narrator) -> str:
        return (
            f"{tell.text(self.by)} adopted the {self.format} method {self.method.name}, version "
            f"{self.method.version}, from debate {self.first_debate} on: {tell.text(self.reason)}"
        )


class MethodTried(MethodLogged, frozen=True, tag="method.tried.v1"):
    """For the debates of one run, which start next. The method in force stays so."""

    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        return (
            f"{tell.text(self.by)} tried the {self.format} method {self.method.name}, version "
            f"{self.method.version}, for one run from debate {self.first_debate} on."
        )


class DebatesPlanned(Event, frozen=True, kw_only=True):
    """These debates all start in one commit, so none can be dropped after seeing the others."""

    joins = BATCH
    is_operator_act = True

    format: Label
    first_debate: int
    debates: int
    repeats: int = 1  # how often the batch is now meant to ask each question of the same models
    picked: bool = False  # from a larger design, as those that were expected to tell most

    @property
    def debate_ids(self) -> list[str]:
        return [f"{self.format}-{self.first_debate + n}" for n in range(self.debates)]

    def _told(self) -> str:
        picked = ", picked to narrow the ranking" * self.picked
        first = f"{self.format}-{self.first_debate}"
        return f"{counted(self.debates, 'debate')} from {first} on{picked}"


class BatchPlanned(DebatesPlanned, frozen=True, kw_only=True, tag="batch.planned.v1"):
    opens_stream = True

    number: int
    name: TextId | None = None
    by: ActorText

    @property
    def batch_id(self) -> str:
        return f"{BATCH}-{self.number}"

    def narrate(self, tell: Narrator) -> str:
        name = f"“{tell.text(self.name)}”, " if self.name else ""
        return f"{tell.text(self.by)} planned {self.batch_id}, {name}of {self._told()}."


class BatchExtended(DebatesPlanned, frozen=True, kw_only=True, tag="batch.extended.v1"):
    """More debates join a batch, whose earlier results the operator may have seen."""

    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} extended {tell.stream} by {self._told()}."


class PlanRegistered(Event, frozen=True, kw_only=True, tag="batch.plan-registered.v1"):
    """What a batch is meant to test. It comes before any of the batch's debates starts."""

    joins = BATCH
    is_operator_act = True

    hypothesis: TextId
    measure: Label  # one of its format's
    debates: Annotated[int, Meta(ge=1)] | None = None  # that it covers, if they come in rounds
    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        part = f"{counted(self.debates, 'debate')} of " if self.debates else ""
        return sentence(
            f"{tell.text(self.by)} registered a plan for {part}{tell.stream}, with {self.measure} "
            f"as its main measure. Hypothesis: {tell.text(self.hypothesis)}"
        )
