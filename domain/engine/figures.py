"""What two readings must share to be the same vote."""

import msgspec

from ..events.readings import Reading, Unreadable, Voided
from ..rules.reader import as_object

_TEXT_ID_CHARACTERS = 64  # longer than any label
_MEASURED = ("language", "unposted", "copies")


def figures_of(reading: Reading | None) -> object:
    """Its choices and scores: all but its words, and what was measured of them."""
    if reading is None or isinstance(reading, Unreadable | Voided):
        return None
    return _figures(msgspec.to_builtins(reading))


def _figures(value: object) -> object:
    if (members := as_object(value)) is None:
        return None if isinstance(value, str) and len(value) == _TEXT_ID_CHARACTERS else value
    return {name: _figures(each) for name, each in members.items() if name not in _MEASURED}
