"""The Merkle tree of RFC 6962, section 2.1. A row of hashes is their bytes, joined."""

from collections.abc import Iterator
from hashlib import sha256

HASH_BYTES = 32


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\x00" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def each_hash(row: bytes) -> Iterator[bytes]:
    return (row[at : at + HASH_BYTES] for at in range(0, len(row), HASH_BYTES))


class Frontier:
    """The roots of a tree's full subtrees, largest first: all that growing it needs."""

    def __init__(self, size: int = 0, row: bytes = b"") -> None:
        self.size = size
        self._roots = list(each_hash(row))

    def __bytes__(self) -> bytes:
        return b"".join(self._roots)

    def extend(self, leaves: bytes) -> "Frontier":
        roots = self._roots
        for merged, at in enumerate(range(0, len(leaves), HASH_BYTES), self.size):
            node = leaves[at : at + HASH_BYTES]
            while merged & 1:
                node, merged = sha256(b"\x01" + roots.pop() + node).digest(), merged >> 1
            roots.append(node)
        self.size += -(-len(leaves) // HASH_BYTES)
        return self

    @property
    def root(self) -> bytes:
        node = self._roots[-1] if self._roots else sha256().digest()
        for left in reversed(self._roots[:-1]):
            node = node_hash(left, node)
        return node


def root_of(leaves: bytes) -> bytes:
    return Frontier().extend(leaves).root


def inclusion_proof(leaves: bytes, index: int) -> list[bytes]:
    """The audit path of section 2.1.1, from the leaf's sibling upwards."""
    size = len(leaves) // HASH_BYTES
    if size <= 1:
        return []
    split = 1 << ((size - 1).bit_length() - 1)
    left, right = leaves[: split * HASH_BYTES], leaves[split * HASH_BYTES :]
    if index < split:
        return [*inclusion_proof(left, index), root_of(right)]
    return [*inclusion_proof(right, index - split), root_of(left)]
