"""Many debates at once: the list, which leaves none out, and a batch as one file."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ...domain.content.abridged import Abridged
from ...domain.content.phrasing import counted, timestamp, usd
from ...domain.events.base import Status
from ..read_models.batches import (
    Batch,
    Extension,
    RegisteredPlan,
    extension_sentence,
    plan_sentences,
)
from ..read_models.contributions import ListingRow
from ..read_models.decisions import streams_with_decisions
from ..read_models.history import load, streams_between
from ..read_models.people import stored_community
from ..read_models.rows import Row
from ..read_models.selection import Selection
from ..read_models.values import Values
from ..visibility.gate import Gate
from . import markdown
from .builder import build_record
from .community import current_title
from .decisions import decisions_of
from .fields import Decided, Record
from .format_view import FormatView
from .markdown import to_markdown


class Listed(Struct, frozen=True, kw_only=True):
    id: str
    format: str
    status: Status
    title: str | None
    language: str
    method: str
    batch: str | None
    started_at: str
    made_on: str | None  # the day on which an imported debate was run
    cost_usd: float
    step_due: bool
    hidden: bool


class Listing(Abridged, frozen=True):
    as_of: int
    debates: list[Listed]


def listing(rows: Sequence[Row | ListingRow], gate: Gate, values: Values) -> Listing:
    """`values` are those that the rows were read from."""
    debates = [
        Listed(
            id=row.id,
            format=row.format,
            status=row.status,
            title=title or _mended_title(row, gate, values),
            language=row.language,
            method=row.method_label,
            batch=row.batch,
            started_at=timestamp(row.started_at),
            made_on=row.made_on,
            cost_usd=usd(row.cost),
            step_due=row.has_work,
            hidden=row.hidden,
        )
        for row, title in zip(rows, gate.titles(rows, values.position), strict=True)
    ]
    return Listing(max((row.position for row in rows), default=0), debates)


def _mended_title(row: Row | ListingRow, gate: Gate, values: Values) -> str | None:
    return current_title(stored_community(values), row.id, row.title, gate)


class _BatchFacts(Abridged, frozen=True, kw_only=True):
    id: str
    name: str | None
    format: str
    counted: bool
    plan: RegisteredPlan | None
    extensions: list[Extension]
    as_of: int
    totals: Struct  # its scoreboard or leaderboard
    decisions: list[Decided]


class BatchRecord(_BatchFacts, frozen=True, kw_only=True):
    debates: list[Record]


class BatchIndex(_BatchFacts, frozen=True, kw_only=True):
    """As a site has it. Each debate's own file holds its record."""

    debates: list[Listed]


def batch_record(batch: Batch, selection: Selection, view: FormatView) -> BatchRecord:
    facts, log, gate = _facts(batch, selection, view), selection.log, selection.gate
    histories = (load(log, row.id, facts["as_of"]) for row in selection.rows)
    return BatchRecord(**facts, debates=[build_record(each, gate, view) for each in histories])


def batch_index(batch: Batch, selection: Selection, view: FormatView) -> BatchIndex:
    found = listing(selection.rows, selection.gate, selection.values)
    return BatchIndex(**_facts(batch, selection, view), debates=found.debates)


def _facts(batch: Batch, selection: Selection, view: FormatView) -> dict[str, Any]:
    return {
        "id": batch.id,
        "name": batch.name,
        "format": batch.format,
        "counted": batch.counted,
        "plan": batch.plan,
        "extensions": batch.extensions,
        "as_of": selection.last_position,
        "totals": view.totals(selection),
        "decisions": batch_decisions(selection),
    }


def batch_decisions(selection: Selection, *, for_readers: bool = False) -> list[Decided]:
    values, gate = selection.values, selection.gate
    streams = streams_with_decisions(values, selection.scope)
    decisions = (
        decided
        for entries in (
            streams_between(selection.log, 0, values.position, streams) if streams else ()
        )
        for decided in decisions_of(
            entries, gate, lambda entry: entry.event.is_decision(), for_readers=for_readers
        )
    )
    return sorted(decisions, key=lambda each: each.position)


def batch_markdown(record: BatchRecord, view: FormatView) -> str:
    apart = "" if record.counted else " It is left out of the running totals."
    plan = plan_sentences(record.plan) if record.plan else []
    blocks = [
        f"# {markdown.inline(record.name or record.id)}",
        f"Batch {record.id}, of {counted(len(record.debates), 'debate')}.{apart} "
        f"As of log position {record.as_of}.",
        *filter(None, [extension_sentence(record.extensions)]),
        *markdown.section("## Registered plan", *map(markdown.inline, plan)),
        *markdown.section("## Totals", *view.totals_markdown(record.totals)),
        *markdown.section("## Decisions", markdown.decisions(record.decisions, named=True)),
    ]
    return "\n".join(
        ["\n\n".join(blocks) + "\n", *(to_markdown(each, view) for each in record.debates)]
    )
