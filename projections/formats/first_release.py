"""The figures that release 1.0.0 published, by its own definitions. Its sites are held to these.

Its totals were by roster key, and took a voided ballot for an unreadable one. A batch's file held
every record. `first_release_keys.txt` has the keys of each of its JSON objects.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import orjson
from msgspec.structs import replace

from ...domain.content.texts import TextId
from ...domain.engine.provenance import TextProvenance
from ...domain.events.base import Status
from ..read_models.batches import Batch
from ..read_models.contributions import ALL, list_name
from ..read_models.history import load
from ..read_models.rows import Row
from ..records.builder import build_record
from ..records.lists import batch_decisions
from ..records.output import to_json
from ..site.contents import page_at
from ..site.snapshot import Snapshot
from ..visibility.gate import Gate
from ..visibility.withholding import Reason, Withholding
from .arena import summary as arena
from .solutions.summary import summary_in

VERSION, BUILD, LOG_FORMAT = "1.0.0", "62864919f427", 1
# Every later build has this key in this file. A checkout's line endings can change its `BUILD`.
TELLING_FILE, LATER_KEY = "debates/solutions-totals.json", b'"untouched"'
# It summed these in another order, so the last digit may differ.
LAST_DIGITS = {"persuasion": 0.001, "rank_correlation": 0.0001, "by_chance": 0.01}
_FORMATS = ("solutions", "panel", "arena")
_UNCHANGED = ("debates/index.json", "debates/batches.json", "people/totals.json")


class _GateThen(Gate):
    """It published a grouping's answer before an operator had approved it."""

    def _read_stream(self, name: str) -> tuple[TextProvenance, dict[TextId, Withholding]]:
        provenance, withheld = super()._read_stream(name)
        return provenance, {t: w for t, w in withheld.items() if w.reason is not Reason.UNAPPROVED}


@cache
def shapes() -> frozenset[frozenset[str]]:
    lines = Path(__file__).with_name("first_release_keys.txt").read_text("utf-8").splitlines()
    return frozenset(frozenset(line.split()[1:]) for line in lines)


def figures(snapshot: Snapshot) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Each JSON file, with what it should hold and any keys that have been added since."""
    gate = _GateThen(snapshot.log)

    def as_json(make: Callable[..., object], *given: object) -> Callable[[], bytes]:
        return lambda: to_json(make(snapshot, *given))

    for path in _UNCHANGED:
        if page := page_at(snapshot, path):
            yield path, page.render
    for name in _FORMATS:
        yield f"debates/{name}-totals.json", as_json(_totals, name, None)
    for name in snapshot.values.members(list_name(ALL)):
        yield f"debates/{name}/debate.json", as_json(_record, gate, name)
    for batch in snapshot.batches.values():
        yield f"batches/{batch.id}/batch.json", as_json(_batch, gate, batch)


def _record(snapshot: Snapshot, gate: Gate, name: str) -> object:
    history = load(snapshot.log, name, snapshot.size)
    return build_record(history, gate, snapshot.views[history.debate.started.format])


def _batch(snapshot: Snapshot, gate: Gate, batch: Batch) -> object:
    selection = snapshot.select(batch.format, batch.id)
    return {
        "id": batch.id,
        "name": batch.name,
        "format": batch.format,
        "counted": batch.counted,
        "as_of": selection.last_position,
        "totals": _totals(snapshot, batch.format, batch.id),
        "decisions": batch_decisions(selection),
        "debates": list(map(partial(_record, snapshot, gate), batch.debates)),
    }


def _totals(snapshot: Snapshot, name: str, batch: str | None) -> object:
    selection = snapshot.select(name, batch)
    rows = [replace(row, slugs={key: key for key in row.slugs}) for row in selection.rows]
    by_key = replace(selection, chosen=rows)
    totals: Any = orjson.loads(to_json(snapshot.views[name].totals(by_key)))
    if name == "arena":
        totals["unreadable_ballots"] += totals["voided_ballots"]
    if profiles := _last_profiles(name, rows):
        for standing in totals["models"]:
            described = snapshot.profile(profiles[standing["model"]])
            standing["name"] = described and described.name
    return totals


def _last_profiles(name: str, rows: Sequence[Row]) -> dict[str, TextId]:
    """A key was named after the model that held it in its last debate that counted."""
    if name == "arena":
        ended = (*arena.summaries(rows, Status.FAILED), *arena.summaries(rows, Status.FINISHED))
        return {each.model: each.profile for debate in ended for each in debate.debaters}
    if name == "solutions":
        done = (summary_in(r) for r in rows if r.counts and r.status is Status.FINISHED)
        return {key: each.profile for debate in done for key, each in debate.models.items()}
    return {}
