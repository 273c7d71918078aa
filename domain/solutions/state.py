"""What a solutions debate's own events add up to."""

from msgspec import Struct

from ..debate import Debate
from ..events import Question
from .events import REPLY, CritiquesOpened, Invitation, SolutionsStarted


class Form(Struct, frozen=True):
    """The shape of the answers that a method asks for."""

    posted_fields: tuple[str, ...]
    unposted_fields: tuple[str, ...]
    choices: tuple[str, ...]

    @property
    def fields(self) -> tuple[str, ...]:
        return self.unposted_fields + self.posted_fields


FORMS = {
    "mechanism": Form(
        posted_fields=("mechanism", "firstStep", "cost", "measure", "objection", "new"),
        unposted_fields=("obvious",),
        choices=("strongest", "original", "weakest"),
    ),
}
KINDS = ("idea", "app", "project", "organisation", "research", "policy")
CRITERIA = ("a", "b", "c")


class Rounds(Struct, frozen=True):
    issue: SolutionsStarted
    critiques: CritiquesOpened | None = None
    invitations: tuple[Invitation, ...] = ()

    @property
    def form(self) -> Form:
        return FORMS[self.issue.method.form]

    @property
    def ring(self) -> tuple[str, ...]:
        return self.critiques.ring if self.critiques else ()

    def parameter(self, name: str) -> int:
        return self.issue.method.parameters[name]

    def order_for(self, judge: str) -> tuple[str, ...]:
        return self.critiques.order_for(judge) if self.critiques else ()

    def invitation(self, question: Question) -> Invitation:
        return next(each for each in self.invitations if reply_question(each) == question)


SolutionsDebate = Debate[Rounds]


def reply_question(invitation: Invitation) -> Question:
    return Question(REPLY, invitation.author, invitation.turn)
