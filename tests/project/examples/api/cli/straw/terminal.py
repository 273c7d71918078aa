"""How a straw poll ended, for the terminal."""

from ....projections.straw.view import StrawRecord
from ..shared import columns


def outcome(record: StrawRecord, transcript: bool) -> list[str]:
    return columns(("Model", "Vote"), [(record.name(h.model), h.vote) for h in record.hands])
