"""The record of one debate, or of one batch."""

from typing import Literal, get_args

from ....domain.content.validation import Refused
from ....projections.formats.registry import FORMAT_PAGES, VIEWS, record_of
from ....projections.read_models.batches import find_batch
from ....projections.read_models.history import Moment, as_of, load
from ....projections.records.fields import Record
from ....projections.records.lists import BatchRecord, batch_markdown, batch_record
from ....projections.records.markdown import to_markdown
from ....projections.records.output import to_json
from ....projections.site.snapshot import Snapshot
from ....projections.site.standalone import batch_html, debate_html
from ....projections.visibility.gate import Gate
from ...home import Home

ExportFormat = Literal["markdown", "json", "html", "vtt"]


def get_record(
    home: Home, debate_id: str, *, private: bool = False, at: Moment | None = None
) -> Record:
    """All that is public of one debate.

    `private` adds the withheld texts that have not been erased.
    """
    return record_of(
        load(home.log, debate_id, as_of(home.log, at)), Gate(home.log, private=private)
    )


def get_batch_record(
    home: Home, batch: str, *, private: bool = False, at: Moment | None = None
) -> BatchRecord:
    """A batch's plan, its totals, and the record of each of its debates."""
    log, position = home.log, as_of(home.log, at)
    found = find_batch(log, batch, position)
    selection = _snapshot(home, private, at).select(found.format, found.id)
    return batch_record(found, selection, VIEWS[found.format])


def export(
    home: Home,
    debate_id: str,
    format: ExportFormat = "markdown",
    *,
    private: bool = False,
    at: Moment | None = None,
) -> str:
    """One debate's record, as Markdown, JSON or HTML."""
    if _known(format) == "html":
        return debate_html(_snapshot(home, private, at), debate_id)
    if format == "vtt":  # of the audio, which holds only what is public
        record = get_record(home, debate_id, at=at)
        return VIEWS[record.format].captions(record)
    record = get_record(home, debate_id, private=private, at=at)
    return (
        to_json(record).decode() if format == "json" else to_markdown(record, VIEWS[record.format])
    )


def export_batch(
    home: Home,
    batch: str,
    format: ExportFormat = "markdown",
    *,
    private: bool = False,
    at: Moment | None = None,
) -> str:
    """A batch's totals and records, as one document."""
    if _known(format) == "html":
        snapshot = _snapshot(home, private, at)
        return batch_html(snapshot, find_batch(home.log, batch, as_of(home.log, at)))
    if format == "vtt":
        raise Refused("Captions are of one debate. Give its id.")
    record = get_batch_record(home, batch, private=private, at=at)
    return (
        to_json(record).decode()
        if format == "json"
        else batch_markdown(record, VIEWS[record.format])
    )


def _known(format: str) -> str:
    if format not in get_args(ExportFormat):
        raise Refused(f"There is no export format {format!r}. Choose markdown, json, html or vtt.")
    return format


def _snapshot(home: Home, private: bool, at: Moment | None) -> Snapshot:
    values = home.read_models.at(as_of(home.log, at))
    return Snapshot(home.log, values, FORMAT_PAGES, private=private)
