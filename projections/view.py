"""What a format must provide so that its debates can be shown."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from ..domain.debate import Debate
from ..domain.events import Entry, Question, tag_of
from ..domain.readings import Reading
from ..domain.texts import TextId
from .batches import Batches
from .effects import Result
from .gate import Gate
from .record import Record
from .row import Row


class View(ABC):
    record_type: type[Record]

    @abstractmethod
    def record(self, debate: Debate, gate: Gate, shared: Mapping[str, Any]) -> Record:
        """`shared` holds the fields of `Record` itself."""

    @abstractmethod
    def markdown(self, record: Any) -> Iterable[str]:
        """The blocks between the title and the appendices."""

    def title(self, debate: Debate) -> TextId:
        """What lists call the debate."""
        return debate.started.title

    @abstractmethod
    def summary(self, debate: Debate) -> Struct:
        """What totals across debates need. It is stored, so it holds no text."""

    @abstractmethod
    def totals(self, rows: Sequence[Row], batches: Batches, gate: Gate) -> Struct:
        """The published totals over this format's debates."""

    def totals_markdown(self, totals: Any) -> Iterable[str]:
        return ()

    @abstractmethod
    def result(self, debate: Debate) -> Result:
        """The counts and the verdict that a correction can move."""

    @abstractmethod
    def tell_reading(self, debate: Debate, question: Question, read: Reading, gate: Gate) -> str:
        """What an answer said, to follow the model's key in a sentence."""

    def tell_event(self, entry: Entry, gate: Gate) -> str:
        """One of the format's own events, as a sentence."""
        return tag_of(type(entry.event))
