"""The procedure of every format in which speeches are made, and then judges vote on them."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from ..content.texts import Words
from ..engine.debate import Debate
from ..engine.format import FINISH, Format, PendingStep, PlannedCall, State, Transition
from ..events.base import Status
from .judges import judges_of, later_judges_of


class JudgedFormat(Format[State]):
    @abstractmethod
    def has_failed(self, debate: Debate[State]) -> bool:
        """It gave up on a speech, and no correction has found that since."""

    @abstractmethod
    def toward_judging(self, debate: Debate[State]) -> Transition | None:
        """What follows once every question so far is settled. None if judging has opened."""

    @abstractmethod
    def calls(self, debate: Debate[State], words: Words) -> Iterable[PlannedCall]:
        """Every call of the whole debate, made or not."""

    def due(self, debate: Debate[State]) -> Sequence[PendingStep]:
        if self.has_failed(debate):
            return []
        if waiting := debate.unsettled(self.questions(debate)):
            return waiting
        if transition := self.toward_judging(debate):
            return [transition]
        return [] if debate.ended is Status.FINISHED else [FINISH]

    def forecast(self, debate: Debate[State], words: Words) -> Iterator[PlannedCall]:
        calls = () if self.has_failed(debate) else self.calls(debate, words)
        return (each for each in calls if not debate.settled(each.question))

    def judges(self, debate: Debate[State]) -> Sequence[str]:
        return (*judges_of(debate), *later_judges_of(debate))
