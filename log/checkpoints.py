"""Signed checkpoints (c2sp.org/tlog-checkpoint), and the table that keeps them."""

import re
from base64 import b64encode
from collections.abc import Iterator
from typing import Self

from msgspec import Struct

from .merkle import HASH_BYTES, Frontier
from .notes import BadNote, Signer, Verifier, from_base64, split
from .storage import Storage

NOTE_BYTES = 100_000
_BODY = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,17})\n([^\n]+)\n(?:[^\n]+\n)*")
_PAGE = 1_000


class Checkpoint(Struct, frozen=True):
    origin: str
    size: int
    root: bytes
    note: str

    @classmethod
    def parse(cls, note: str) -> Self:
        """Checks no signature."""
        found = _BODY.fullmatch(split(note)[0])
        if not found or len(root := from_base64(found[3])) != HASH_BYTES:
            raise BadNote("it is not a checkpoint")
        return cls(found[1], int(found[2]), root, note)

    @classmethod
    def sign(cls, tree: Frontier, signer: Signer) -> Self:
        root = b64encode(tree.root).decode()
        return cls.parse(signer.sign(f"{signer.verifier.name}\n{tree.size}\n{root}\n"))

    def check(self, key: Verifier) -> None:
        key.open(self.note)
        if self.origin != key.name:
            raise BadNote("its origin is not the name of its key")


class Seal(Struct, frozen=True):
    """A row of the table, unchecked."""

    size: int
    note: bytes
    frontier: bytes
    leaves: bytes

    def checkpoint(self) -> Checkpoint:
        checkpoint = Checkpoint.parse(self.note.decode(errors="replace"))
        if checkpoint.size != self.size:
            raise BadNote("it is stored under another size")
        return checkpoint


class Seals:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def add(self, *seals: Seal) -> None:
        rows = [(seal.size, seal.note, seal.frontier, seal.leaves) for seal in seals]
        self._storage.write(("INSERT INTO checkpoints VALUES (?, ?, ?, ?)", rows))

    def last(self, up_to: int | None = None) -> Seal | None:
        found = self._select(
            "size <= ? ORDER BY size DESC LIMIT 1", 2**63 - 1 if up_to is None else up_to
        )
        return found[0] if found else None

    def __iter__(self) -> Iterator[Seal]:
        return self.after(-1)

    def after(self, size: int) -> Iterator[Seal]:
        while page := self._select(f"size > ? ORDER BY size LIMIT {_PAGE}", size):
            yield from page
            size = page[-1].size

    def leaves(self, size: int) -> bytes:
        return b"".join(seal.leaves for seal in self if seal.size <= size)

    def _select(self, condition: str, value: int) -> list[Seal]:
        blobs = ", ".join(map(self._storage.bytes_of, ("note", "frontier", "leaves")))
        query = f"SELECT size, {blobs} FROM checkpoints WHERE {condition}"
        return [Seal(*row) for row in self._storage.rows(query, value)]
