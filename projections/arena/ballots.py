"""Ballots as they are exported, in the form that `arena rate` reads."""

from typing import Literal

from msgspec import Struct

from ..ratings.results import Ballot

Place = Literal["first", "second"]
_OWN_LAB: dict[Place | None, int] = {"first": 1, "second": -1, None: 0}


class BallotLine(Struct, frozen=True):
    first: str  # the affirmative
    second: str
    winner: Place
    judge: str
    topic: str
    first_words: int | None
    second_words: int | None
    debate: str
    own_lab: Place | None  # the debater that alone is from the judge's lab

    def ballot(self) -> Ballot:
        score, lengths = float(self.winner == "first"), (self.first_words, self.second_words)
        facts = self.judge, self.topic, *lengths, self.debate, _OWN_LAB[self.own_lab]
        return Ballot(self.first, self.second, score, *facts)


class Ballots(Struct, frozen=True):
    ballots: list[BallotLine]


def line_of(each: Ballot) -> BallotLine:
    own_lab = None if not each.own_lab else "first" if each.own_lab > 0 else "second"
    facts = each.judge, each.topic, each.first_words, each.second_words, each.debate
    return BallotLine(each.first, each.second, "first" if each.score else "second", *facts, own_lab)
