"""The read model of debates: each one's row, and the lists and sums that the rows add up to."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from ...domain.events.site import BATCH, BatchPlanned
from ...domain.formats.registry import fold, is_debate
from ...log.dependencies import note, recording
from ..visibility.gate import VISIBILITY
from .batches import left_out_at
from .contributions import Contribution, contribution_of, readers_of, scopes_of
from .models import Models, stored_models
from .rows import Row, Summarisers, row_key, row_of
from .span import Span
from .values import Changes, Values

Known = Callable[[str], Row | None]  # a debate's row as of the span's end, if one is at hand
_PLACING = ("models/", "debates/left-out/")  # what a row reads only when it is stored
_AT_ONCE = 500


def rows_named(values: Values, ids: Iterable[str]) -> list[Row]:
    return values.many([row_key(each) for each in ids], Row)


def rows_in(values: Values, name: str) -> list[Row]:
    """In the order of the log, though pages list most by date."""
    return sorted(rows_named(values, values.members(name)), key=lambda row: row.first_position)


def newest_in(values: Values, name: str) -> Iterator[Row]:
    """One at a time, so that a page depends on no more of them than it looks at."""
    return (row for each in reversed(values.members(name)) for row in rows_named(values, [each]))


def last_position_in(values: Values, scope: str) -> int:
    return values.get(f"debates/as-of/{scope}", int) or 0


def batches_scope(format_name: str) -> str:
    """For the last position in the streams of a format's batches."""
    return f"{format_name}/batches"


def placed(row: Row, models: Models, left_out: int | None) -> Row:
    """With what follows from other streams."""
    return replace(
        row,
        slugs=models.slugs(row.identities),
        own_slugs={key: models.own_slug(each) for key, each in row.identities.items()},
        is_left_out=left_out is not None,
        left_out_at=left_out,
    )


def update(
    changes: Changes,
    span: Span,
    formats: Summarisers,
    known: Known,
    changed: Callable[[], Iterable[str]],
    save: Callable[[], None],
) -> None:
    """Safe to do again from any `save`, since each row takes away what it added before.

    `changed` gives every key that has changed in this span so far.
    """
    for name in (each for each in span.tags if each.startswith(BATCH)):
        entries = span.stream(name)
        if isinstance(plan := entries[0].event, BatchPlanned):
            changes.put(f"debates/left-out/{name}", left_out_at(entries))
            for scope in (name, batches_scope(plan.format)):
                _advance(changes, scope, entries[-1].position)
    # For each debate, whether it must be folded again, or only placed again.
    due = dict.fromkeys(filter(is_debate, span.tags), True)
    for key in _read_by_rows(changed()) if span.after else ():
        for name in changes.members(readers_of(key)):
            due[name] = due.get(name) or not key.startswith(_PLACING)
    models = stored_models(changes, span.gate)
    for number, (name, must_fold) in enumerate(due.items(), 1):
        old = changes.get(row_key(name), Row)
        row = known(name) if must_fold else old
        if row is None:
            entries = span.stream(name)
            row = row_of(fold(entries), entries, formats, span.log, span.gate)
        with recording() as reads:
            note(*(key for key in row.reads if not key.startswith(_PLACING)))
            left_out = changes.get(f"debates/left-out/{row.batch}", int) if row.batch else None
            row = placed(row, models, left_out)
        _replace(changes, old, replace(row, reads=sorted(reads)), formats)
        if number % _AT_ONCE == 0:
            save()


def _read_by_rows(keys: Iterable[str]) -> Sequence[str]:
    return sorted(key for key in keys if key.startswith((*_PLACING, VISIBILITY)))


def _replace(changes: Changes, old: Row | None, new: Row, formats: Summarisers) -> None:
    format = formats[new.format]
    before, after = (
        contribution_of(old, format) if old else Contribution(),
        contribution_of(new, format),
    )
    changes.put(row_key(new.id), new)
    for place in before.items | after.items:
        if before.items.get(place) != after.items.get(place):
            changes.place(*place, after.items.get(place))
    for key in before.counts | after.counts:
        if key not in before.counts:
            changes.add(key, after.counts[key])
        elif before.counts[key] != after.counts.get(key):
            difference = Counter(after.counts.get(key, ()))
            difference.subtract(before.counts[key])
            changes.add(key, difference)
    for scope in scopes_of(new, format):
        _advance(changes, scope, new.position)


def _advance(changes: Changes, scope: str, position: int) -> None:
    changes.put(f"debates/as-of/{scope}", max(position, last_position_in(changes, scope)))
