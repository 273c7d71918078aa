"""Many debates that are planned together, under one name."""

from .amendments import Amendment
from .events import Event, Label
from .texts import TextId

PREFIX = "batch"


class BatchPlanned(Event, frozen=True, kw_only=True, tag="batch.planned.v1"):
    """Its debates all start in the same commit, so none can be dropped after seeing the others."""

    number: int
    format: Label
    first_debate: int
    debates: int
    name: TextId | None = None
    by: TextId

    @property
    def batch_id(self) -> str:
        return f"{PREFIX}-{self.number}"

    @property
    def debate_ids(self) -> list[str]:
        return [f"{self.format}-{self.first_debate + n}" for n in range(self.debates)]


class BatchCounted(Amendment, frozen=True, kw_only=True, tag="batch.counted.v1"):
    """Leaves a batch out of the running totals, or counts it again."""

    counted: bool
