"""The record of one debate, or of one batch."""

from typing import Literal

from ...domain.errors import Refused
from ...projections.batch_record import BatchRecord, batch_markdown, batch_record
from ...projections.batches import find_batch
from ...projections.gate import Gate
from ...projections.history import load
from ...projections.moments import Moment, as_of
from ...projections.record import Record
from ...projections.records import record_of, to_json, to_markdown
from ..home import Home


def get_record(
    home: Home, debate_id: str, *, private: bool = False, at: Moment | None = None
) -> Record:
    """`private` adds the withheld texts that have not been erased."""
    return record_of(
        load(home.log, debate_id, as_of(home.log, at)), Gate(home.log, private=private)
    )


def get_batch_record(
    home: Home, batch: str, *, private: bool = False, at: Moment | None = None
) -> BatchRecord:
    log, position = home.log, as_of(home.log, at)
    found, rows = find_batch(log, batch, position), home.index.rows(position)
    return batch_record(log, found, rows, Gate(log, private=private))


def export(
    home: Home,
    debate_id: str,
    format: Literal["markdown", "json"] = "markdown",
    *,
    private: bool = False,
    at: Moment | None = None,
) -> str:
    record = get_record(home, debate_id, private=private, at=at)
    return to_json(record).decode() if _is_json(format) else to_markdown(record)


def export_batch(
    home: Home,
    batch: str,
    format: Literal["markdown", "json"] = "markdown",
    *,
    private: bool = False,
    at: Moment | None = None,
) -> str:
    record = get_batch_record(home, batch, private=private, at=at)
    return to_json(record).decode() if _is_json(format) else batch_markdown(record)


def _is_json(format: str) -> bool:
    if format not in ("markdown", "json"):
        raise Refused(f"There is no export format {format!r}. Choose markdown or json.")
    return format == "json"
