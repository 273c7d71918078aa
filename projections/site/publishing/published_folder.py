"""A folder that was published earlier: whether it holds this log, and its signed entries."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

import msgspec

from ....log.store import Log
from ....log.transparency.checkpoints import NOTE_BYTES, BadNote, Checkpoint, Verifier
from ....log.transparency.tree import Frontier, leaf_hash, tiles_at, unbundle
from .publication import CHECKPOINT, KEY, UNDER_WAY, PublishedText, texts_path, tile_path


class FolderContents(Enum):
    THIS_LOG = auto()
    LOST_HISTORY = auto()  # signed with a key of this log, which a restore has parted from it
    NOTHING_OURS = auto()


class PublishedFolder:
    """Raises `OSError` for a folder that is there and cannot be read."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def checkpoint(self) -> Checkpoint | None:
        with suppress(BadNote):
            return Checkpoint.parse(self._start_of(CHECKPOINT))
        return None

    @cached_property
    def under_way(self) -> Checkpoint | None:
        """That of a publish that is running, or was cut short."""
        with suppress(BadNote):
            return Checkpoint.parse(self._start_of(UNDER_WAY))
        return None

    def is_within(self, log: Log) -> bool:
        return _is_of(log, self.checkpoint)

    def holds(self, log: Log, keys: Collection[Verifier]) -> FolderContents:
        if self.checkpoint is None:  # a first publish may have died before writing it
            is_ours = self._start_of(KEY).strip() in map(str, keys) or _is_of(log, self.under_way)
            return FolderContents.THIS_LOG if is_ours else FolderContents.NOTHING_OURS
        if self.is_within(log):
            return FolderContents.THIS_LOG
        for key in keys:
            with suppress(BadNote):
                self.checkpoint.check(key)
                return FolderContents.LOST_HISTORY
        return FolderContents.NOTHING_OURS

    def signed_entries(self) -> list[bytes] | None:
        """None unless its entries are those that were signed, or anyone could have texts erased."""
        assert self.checkpoint, "only a signed log is believed"
        tree, found = Frontier(), list[bytes]()
        for tile in tiles_at(None, self.checkpoint.size):
            entries = unbundle((self.root / tile_path(tile)).read_bytes(), tile.width)
            tree.extend(b"".join(map(leaf_hash, entries)))
            found += entries
        return found if tree.root == self.checkpoint.root else None

    def texts(self) -> Iterator[PublishedText]:
        for tile in tiles_at(None, self.checkpoint.size if self.checkpoint else 0):
            with suppress(FileNotFoundError), (self.root / texts_path(tile)).open("rb") as file:
                for line in file:
                    with suppress(msgspec.DecodeError, UnicodeError):
                        yield msgspec.json.decode(line, type=PublishedText)

    def _start_of(self, path: str) -> str:
        try:
            with (self.root / path).open("rb") as file:
                return file.read(NOTE_BYTES).decode(errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return ""


def _is_of(log: Log, there: Checkpoint | None) -> bool:
    ours = there and log.checkpoints.last(there.size)
    with suppress(BadNote):
        return bool(there and ours and ours.checkpoint().root == there.root)
    return False
