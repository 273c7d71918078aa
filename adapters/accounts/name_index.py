"""Finds the names that look like a new one, without reading every member's.

It can be made again from the accounts. A bucket is too coarse to tell what an erased name was.
"""

import unicodedata
import zlib
from functools import cache
from importlib.metadata import version

from ...domain.community.accounts import likeness
from ...domain.content.validation import Refused
from .database import Run
from .lookalikes import skeleton

_BUCKETS = 4_096
_RULES = 1  # raise it whenever `skeleton` changes


def require_unused(run: Run, name: str, own: int = 0) -> None:
    _catch_up(run)
    looks = skeleton(name)
    near = """SELECT name FROM accounts WHERE likeness IS NOT NULL AND id <> ?
        AND id IN (SELECT account FROM name_index WHERE bucket = ?)"""
    is_same = run("SELECT 1 FROM accounts WHERE likeness = ? AND id <> ?", likeness(name), own)
    if is_same or any(looks == skeleton(other) for (other,) in run(near, own, _bucket(name))):
        raise Refused(
            f"The public name “{name}” is taken, or looks like one that is. Choose another."
        )


def note_renamed(run: Run, account: int, name: str) -> None:
    run("UPDATE name_index SET bucket = ? WHERE account = ?", _bucket(name), account)


def _catch_up(run: Run) -> None:
    """It holds every account up to some id, by one version of Unicode's tables."""
    last = run("SELECT account, version FROM name_index ORDER BY account DESC LIMIT 1")
    ((after, made_by),) = last or [(0, _version())]
    if made_by != _version():
        run("DELETE FROM name_index")
        after = 0
    for account, name in run("SELECT id, name FROM accounts WHERE id > ?", after):
        run("INSERT INTO name_index VALUES (?, ?, ?)", account, _bucket(name), _version())


def _bucket(name: str) -> int:
    return zlib.crc32(skeleton(name).encode()) % _BUCKETS


@cache
def _version() -> str:
    return f"{_RULES} {unicodedata.unidata_version} {version('confusable-homoglyphs')}"
