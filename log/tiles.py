"""The tree and its entries as static files (c2sp.org/tlog-tiles)."""

import re
from collections.abc import Iterable, Iterator
from typing import Self

from msgspec import Struct

from .merkle import HASH_BYTES, root_of

WIDTH = 256
ENTRIES = "entries"
_FULL_BYTES = WIDTH * HASH_BYTES
_PATH = re.compile(r"tile/([0-7]|entries)/((?:x[0-9]{3}/){0,5}[0-9]{3})(?:\.p/([0-9]{1,3}))?")


class Tile(Struct, frozen=True):
    level: int | None  # None is a bundle of entries
    index: int
    width: int = WIDTH

    @classmethod
    def parse(cls, path: str) -> Self | None:
        if not (found := _PATH.fullmatch(path)):
            return None
        level = None if found[1] == ENTRIES else int(found[1])
        tile = cls(level, int(re.sub("[x/]", "", found[2])), int(found[3] or WIDTH))
        return tile if tile.path == path and 0 < tile.width <= WIDTH else None

    @property
    def path(self) -> str:
        partial = f".p/{self.width}" if self.width < WIDTH else ""
        return (
            f"tile/{ENTRIES if self.level is None else self.level}/{numbered(self.index)}{partial}"
        )

    @property
    def start(self) -> int:
        """How many of its level's hashes or entries come before it."""
        return self.index * WIDTH

    def cut_from(self, row: bytes) -> bytes:
        return row[self.start * HASH_BYTES : (self.start + self.width) * HASH_BYTES]


def numbered(index: int) -> str:
    *leading, last = (group.zfill(3) for group in f"{index:,}".split(","))
    return "".join(f"x{group}/" for group in leading) + last


def tiles_at(level: int | None, size: int) -> Iterator[Tile]:
    """The tiles of one level in a tree of `size` leaves."""
    full, rest = divmod(size // WIDTH ** (level or 0), WIDTH)
    yield from (Tile(level, index) for index in range(full))
    if rest:
        yield Tile(level, full, rest)


def earlier_tiles(level: int | None, size: int, earlier_sizes: Iterable[int]) -> list[Tile]:
    """The partial tiles that earlier checkpoints need, where no full tile replaces them yet."""
    scale = WIDTH ** (level or 0)
    full, rest = divmod(size // scale, WIDTH)
    widths = {each // scale - full * WIDTH for each in earlier_sizes}
    return [Tile(level, full, width) for width in sorted(widths) if 0 < width < rest]


def rows_of(leaves: bytes) -> list[bytes]:
    """Each level's hashes. One above the leaves holds the root of each full tile below it."""
    rows = [leaves]
    while len(row := rows[-1]) >= _FULL_BYTES:
        ends = range(_FULL_BYTES, len(row) + 1, _FULL_BYTES)
        rows.append(b"".join(root_of(row[end - _FULL_BYTES : end]) for end in ends))
    return rows


def bundle(entries: Iterable[bytes]) -> bytes:
    return b"".join(len(entry).to_bytes(2) + entry for entry in entries)


def unbundle(data: bytes, most: int) -> list[bytes]:
    """Up to `most` entries. The last is short if the data is cut."""
    entries: list[bytes] = []
    at = 0
    while at < len(data) and len(entries) < most:
        start = at + 2
        at = start + int.from_bytes(data[at:start])
        entries.append(data[start:at])
    return entries
