"""Compares published JSON with what the log gives, value by value."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import orjson
from msgspec import Struct

from ...domain.rules.reader import as_list, as_object
from .tree import is_unambiguous

_FOLDERS = ("debates/", "batches/", "people/")
_RECORD = re.compile(r"debates/[^/]+/debate\.json|batches/[^/]+/batch\.json")
# Sentences that onrecord writes, which any release may word in its own way.
_WORDING = frozenset(
    ("explanation", "failure", "remedy", "notes", "standing", "summary", "untouched_differences")
)


class AllowedDifferences(Struct, frozen=True):
    """How another release's JSON may differ from today's. By default, not at all."""

    keys_fit: Callable[[Collection[str], Collection[str]], bool] = lambda _found, _ours: False
    wording: Collection[str] = ()
    last_digits: Mapping[str, float] = {}


LATER_RELEASE = AllowedDifferences(lambda found, ours: set(found) >= set(ours), _WORDING)


def earlier_release(
    shapes: Collection[frozenset[str]], last_digits: Mapping[str, float]
) -> AllowedDifferences:
    """`shapes` are the keys that its objects had."""
    return AllowedDifferences(
        lambda found, ours: frozenset(found) in shapes and set(found) <= set(ours),
        _WORDING,
        last_digits,
    )


def holds_figures(file: str) -> bool:
    return file.startswith(_FOLDERS) and file.endswith(".json")


def is_record(file: str) -> bool:
    """Of a debate or a batch. No release publishes one that its log lacks."""
    return bool(_RECORD.fullmatch(file))


def difference(found: bytes, expected: bytes, allowed: AllowedDifferences) -> str | None:
    """Where they first differ, to follow "it differs"."""
    try:
        have, want = orjson.loads(found), orjson.loads(expected)
        if not is_unambiguous(found):
            return ", and holds a key twice"
    except (ValueError, RecursionError):
        return ", and is not JSON"
    if (first := _first(have, want, "", allowed)) is None:
        return None
    path, have, want = first
    are_numbers = {type(have), type(want)} <= {int, float}
    values = f": it says {have}, and the log gives {want}" if are_numbers else ""
    return f" at {path.lstrip('.') or 'its top level'}{values}"


def _first(
    have: Any, want: Any, path: str, allowed: AllowedDifferences
) -> tuple[str, Any, Any] | None:
    theirs, ours = as_object(have), as_object(want)
    if theirs is not None and ours is not None:
        if theirs.keys() != ours.keys() and not allowed.keys_fit(theirs, ours):
            return path, have, want
        keys = (key for key in ours if key in theirs and not _is_wording(key, ours, allowed))
        pairs = ((theirs[key], ours[key], f"{path}.{key}") for key in keys)
    elif (items := as_list(have)) is not None and len(items) == len(as_list(want) or ()) > 0:
        pairs = ((each, want[at], f"{path}[{at}]") for at, each in enumerate(items))
    else:
        slack = allowed.last_digits.get(path.rpartition(".")[2], 0)
        is_near = type(have) is type(want) is float and abs(have - want) <= slack * 1.01
        is_same = have == want and isinstance(have, bool) == isinstance(want, bool)
        return None if is_same or is_near else (path, have, want)
    return next(filter(None, (_first(*each, allowed) for each in pairs)), None)


def _is_wording(key: str, within: Mapping[str, Any], allowed: AllowedDifferences) -> bool:
    if key == "summary" and "details" in within:
        return False  # an issue's summary is its author's, unlike a decision's
    if key == "failure" and within[key] is None:
        return False  # a turn that did not fail must not be said to have failed
    return key in allowed.wording
