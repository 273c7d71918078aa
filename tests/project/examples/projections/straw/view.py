"""The straw poll, as the shared projections see it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from ...domain.debate import Debate
from ...domain.events import Question
from ...domain.readings import Reading
from ...domain.straw.events import HandRead
from ..batches import Batches
from ..effects import Result
from ..gate import Gate
from ..markdown import block, inline
from ..record import Record
from ..row import Row
from ..view import View


class Hand(Struct, frozen=True):
    model: str
    vote: str
    why: str | None


class StrawRecord(Record, frozen=True, kw_only=True):
    hands: list[Hand]


class Summary(Struct, frozen=True):
    yes: int
    no: int


class Totals(Struct, frozen=True):
    polls: int


class StrawView(View):
    record_type = StrawRecord

    def record(self, debate: Debate, gate: Gate, shared: Mapping[str, Any]) -> StrawRecord:
        hands = [Hand(key, _vote(read), gate.text(read.why)) for key, read in _hands(debate)]
        return StrawRecord(**shared, hands=hands)

    def markdown(self, record: StrawRecord) -> Iterator[str]:
        for each in record.hands:
            yield from (f"## {inline(record.name(each.model))}: {each.vote}", block(each.why))

    def summary(self, debate: Debate) -> Summary:
        votes = [_vote(read) for _, read in _hands(debate)]
        return Summary(votes.count("yes"), votes.count("no"))

    def totals(self, rows: Sequence[Row], batches: Batches, gate: Gate) -> Totals:
        return Totals(sum(not row.hidden for row in rows))

    def result(self, debate: Debate) -> Result:
        return Result({(key, _vote(read)): 1 for key, read in _hands(debate)}, None)

    def tell_reading(self, debate: Debate, question: Question, read: Reading, gate: Gate) -> str:
        assert isinstance(read, HandRead)
        return f"voted {_vote(read)}"


def _hands(debate: Debate) -> Iterator[tuple[str, HandRead]]:
    for model in debate.started.seats:
        if isinstance(read := debate.reading(Question("vote", model)), HandRead):
            yield model, read


def _vote(read: HandRead) -> str:
    return "yes" if read.is_raised else "no"


VIEW = StrawView()
