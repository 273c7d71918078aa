"""A file that a user names, as text."""

import math
import re
from itertools import accumulate
from pathlib import Path

from charset_normalizer import from_bytes

from ...domain.content.limits import JSON_DEPTH
from ...domain.content.validation import Refused

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the surest first: the last fits almost any bytes
# How UTF-8 and other alphabets look when they are read as Windows-1252.
_GARBLED = re.compile(r"[ÂÃ][¡-º]|â€|ï»¿|([¡-ÿ])(?!\1)[¡-ÿ]{4}")
_FENCES = re.compile(r"\A\s*+```\w*+$|^```\s*+\Z", re.MULTILINE)
_NOT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++', re.DOTALL)


def read_text(path: Path, most_bytes: int) -> str:
    """UTF-8, UTF-16 or Windows-1252, with any line endings."""
    return decode(read_bytes(path, most_bytes), str(path))


def read_bytes(path: Path, most_bytes: int) -> bytes:
    if path.stat().st_size <= most_bytes:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)  # a pipe has no size to check first
        if len(data) <= most_bytes:
            return data
    raise Refused(f"{path} is over the limit of {most_bytes / 1e6:g} MB.")


def decode(data: bytes, what: str) -> str:
    # With its usual threshold, the library passes over valid UTF-8 that is dense with symbols.
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    best = min(fits, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if (
        best is None
        or "\0" in (text := str(best))
        or (best.encoding == "cp1252" and _GARBLED.search(text))
    ):
        raise Refused(
            f"{what} is not text in UTF-8, UTF-16 or Windows-1252, or mixes them. "
            "Save it as UTF-8, or as CSV UTF-8."
        )
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def without_fence(text: str) -> str:
    """Drops the code fence around text that was pasted from a chat. Lines keep their numbers."""
    return _FENCES.sub(lambda fence: "\n" * fence[0].count("\n"), text)


def check_nesting(json_text: str, what: str) -> None:
    """For before it is parsed, since a parser's own limit depends on the Python that runs it."""
    if json_text.count("[") + json_text.count("{") > JSON_DEPTH:
        steps = (1 if mark in "[{" else -1 for mark in _NOT_BRACKETS.sub("", json_text))
        if any(depth > JSON_DEPTH for depth in accumulate(steps)):
            raise Refused(f"{what} is nested over the limit of {JSON_DEPTH} levels.")
