"""The debates that one set of totals is over, as the operator left them or untouched."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ...domain.content.models import Model
from ...domain.content.texts import TextId
from ...domain.events.site import BATCH
from ...log.dependencies import note, recording
from ...log.store import Log
from ..visibility.gate import Gate
from .contributions import (
    OUTLINE,
    Intervened,
    counts_key,
    digest_group,
    intervened_of,
    list_name,
    sums_of,
)
from .debates import batches_scope, last_position_in, rows_in
from .models import Models
from .rows import Row, Summariser
from .runner import View
from .values import Counts

T = TypeVar("T")


class Selection(Struct, frozen=True, kw_only=True):
    """A scope's totals are stored. Those of any narrower choice are added up from its rows."""

    log: Log
    values: View
    gate: Gate
    models: Models
    format: Summariser
    format_name: str
    scope: str
    chosen: Sequence[Row] | None = None  # as the operator left them
    is_untouched: bool = False

    @property
    def is_batch(self) -> bool:
        return self.scope.startswith(BATCH)

    @property
    def rows(self) -> list[Row]:
        """Every one, so use `counts` where a sum will do."""
        return self.as_counted(self._own_rows())

    def as_counted(self, rows: Iterable[Row]) -> list[Row]:
        own = (row.in_its_batch() if self.is_batch and row.left_out_at else row for row in rows)
        return [*filter(None, map(Row.as_untouched, own))] if self.is_untouched else list(own)

    def _own_rows(self) -> Sequence[Row]:
        return rows_in(self.values, list_name(self.scope)) if self.chosen is None else self.chosen

    def only(self, keeps: Callable[[Row], bool]) -> "Selection":
        return replace(self, chosen=[row for row in self._own_rows() if keeps(row)])

    def without(self, batches: Sequence[str]) -> "Selection":
        """Those are counted as left out, but as no intervention."""
        rows = [
            replace(row, is_left_out=True, left_out_at=None) if row.batch in batches else row
            for row in self._own_rows()
        ]
        return replace(self, chosen=rows)

    def untouched(self) -> "Selection":
        """By first readings and exact ids, with hidden and left-out debates, and no imports."""
        return replace(self, models=self.models.untouched(), is_untouched=True)

    def counts(self, group: str) -> Counts:
        if self.chosen is not None:
            return self._added_up(self.rows, group)
        found = self.values.counts(counts_key(self.scope, group))
        if self.is_untouched:
            found.update(self.values.counts(counts_key(self.scope, group, untouched=True)))
            return _without_zeros(found)
        return found

    def _added_up(self, rows: Iterable[Row], group: str) -> Counts:
        found: Counts = Counter()
        for row in rows:
            found.update(sums_of(row, self.format).get(group, ()))
        return _without_zeros(found)

    def rows_giving(self, name: str) -> list[Row]:
        """The rows, for a page that need change only when their `inputs` of that name do."""
        note(*(counts_key(self.scope, digest_group(name), untouched=u) for u in (False, True)))
        with recording():
            return self.rows

    def worked_out(self, name: str, kind: type[T], work: Callable[[Sequence[Row]], T]) -> T:
        """It is kept until the rows' `inputs` of that name change, so it may use nothing else."""
        if self.chosen is not None:
            return work(self.rows)
        key, group = f"{self.scope}/{name}/{self.is_untouched}", digest_group(name)
        if (found := self.values.cached(key, self.counts(group).total(), kind)) is None:
            found = work(rows := self.rows_giving(name))
            self.values.cache(key, self._added_up(rows, group).total(), found)
        return found

    @property
    def intervened(self) -> list[Intervened]:
        if self.chosen is not None:
            return [*filter(None, map(intervened_of, self.rows))]
        found = self.values.members(list_name(self.scope, "interventions"), Intervened)
        if self.is_untouched:
            return [replace(each, left_out_at=None) for each in found if not each.is_imported]
        return list(found)

    @property
    def last_position(self) -> int:
        """In its debates' own streams, or a batch's."""
        if self.chosen is not None:
            return max((row.position for row in self.chosen), default=0)
        return last_position_in(self.values, self.scope)

    @property
    def as_of(self) -> int:
        declared = (each.position for each in self.models.declarations)
        return max(self.last_position, self._batches_as_of, *declared)

    @property
    def has_batches(self) -> bool:
        return bool(self._batches_as_of)

    @property
    def _batches_as_of(self) -> int:
        return (
            0 if self.is_batch else last_position_in(self.values, batches_scope(self.format_name))
        )

    @property
    def is_touched(self) -> bool:
        return bool(self.counts(OUTLINE)["touched", ""] or self.models.declarations)

    def latest_of(self, profiles: Iterable[TextId]) -> Model | None:
        """The one that was logged last."""
        logged = self.log.texts(list(profiles)).values()
        latest = max(logged, key=lambda each: (each.position, each.id), default=None)
        return latest and self.gate.json(latest.id, Model)


def _without_zeros(counts: Counts) -> Counts:
    return Counter({key: amount for key, amount in counts.items() if amount})


def selection_of(
    log: Log,
    values: View,
    gate: Gate,
    models: Models,
    format: Summariser,
    format_name: str,
    scope: str | None = None,
) -> Selection:
    """Of one of the format's scopes, or of all its debates."""
    return Selection(
        log=log,
        values=values,
        gate=gate,
        models=models,
        format=format,
        format_name=format_name,
        scope=scope or format_name,
    )
