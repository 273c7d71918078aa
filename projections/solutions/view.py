"""The solutions format, as the shared projections see it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...domain.events import Entry, Question
from ...domain.readings import Reading
from ...domain.solutions import results
from ...domain.solutions.events import CritiquesOpened, RepliesOpened, RepliesRead, SolutionRead
from ...domain.solutions.state import SolutionsDebate
from ..effects import Result
from ..gate import WITHHELD, Gate
from ..row import Row
from ..words import counted, listed
from . import markdown
from .record import SolutionsRecord, solutions_record
from .scoreboard import Scoreboard, scoreboard
from .summary import Summary, summarise


class SolutionsView:
    def record(
        self, debate: SolutionsDebate, gate: Gate, shared: Mapping[str, Any]
    ) -> SolutionsRecord:
        return solutions_record(debate, gate, shared)

    def markdown(self, record: SolutionsRecord) -> Iterable[str]:
        return markdown.blocks(record)

    def summary(self, debate: SolutionsDebate) -> Summary:
        return summarise(debate)

    def totals(self, rows: Sequence[Row], gate: Gate) -> Scoreboard:
        return scoreboard(rows, gate)

    def result(self, debate: SolutionsDebate) -> Result:
        summary = summarise(debate)
        counts = {
            (model, count): int(getattr(showing, count))
            for count in ("posted", "strongest", "weakest", "original", "replies")
            for model, showing in summary.models.items()
        }
        return Result(counts, "pick", summary.picks)

    def tell_reading(
        self, debate: SolutionsDebate, question: Question, read: Reading, gate: Gate
    ) -> str:
        if isinstance(read, SolutionRead):
            if read.unposted:
                return f"proposed a solution that is not posted: {read.unposted.explanation}"
            over = ", over the cap" if results.is_over_cap(debate, read) else ""
            title = gate.text(read.title) or WITHHELD
            return f"proposed “{title}” ({counted(read.words, 'word')}{over})"
        if isinstance(read, RepliesRead):
            return f"replied to {counted(len(read.replies), 'criticism')}"
        named = [
            f"{vote.author or 'no known solution'} {vote.role}"
            + (" (not counted)" if vote.uncounted else "")
            for vote in results.votes_of(debate, question.model)
            if vote.role != "original"
        ]
        return f"named {listed(named)}"

    def tell_event(self, entry: Entry) -> str:
        event = entry.event
        if isinstance(event, CritiquesOpened):
            return f"The critique round opened, with {counted(len(event.ring), 'solution')}."
        assert isinstance(event, RepliesOpened)
        return f"The reply round opened for {listed([each.author for each in event.invitations])}."
