"""One debate's record."""

from typing import Literal

from ...domain.errors import Refused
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


def export(
    home: Home,
    debate_id: str,
    format: Literal["markdown", "json"] = "markdown",
    *,
    private: bool = False,
    at: Moment | None = None,
) -> str:
    if format not in ("markdown", "json"):
        raise Refused(f"There is no export format {format!r}. Choose markdown or json.")
    record = get_record(home, debate_id, private=private, at=at)
    return to_json(record).decode() if format == "json" else to_markdown(record)
