"""The verifier key, signed checkpoints, and proofs that an event is in the log."""

from base64 import b64encode

from msgspec import Struct

from ...domain.errors import Refused
from ...domain.typed import checked_name, checked_reason
from ...log.checkpoints import Checkpoint
from ...log.key_file import make_key
from ...log.merkle import HASH_BYTES, inclusion_proof, leaf_hash, root_of
from ...log.sealer import key_in_force
from ...projections.moments import Moment, as_of, position_at
from ..home import Home
from .amending import entry_at


class PublicKey(Struct, frozen=True):
    key: str


class Signed(Struct, frozen=True, kw_only=True):
    origin: str
    size: int
    root: bytes
    checkpoint: str  # the signed note, to keep for `verify --since`


class Proof(Struct, frozen=True, kw_only=True):
    position: int
    index: int  # from 0, as the tree counts
    entry: str
    hashes: list[bytes]
    checkpoint: str

    def as_text(self) -> str:
        """The form of c2sp.org/tlog-proof, with the entry as its extra data."""
        extra, *hashes = (b64encode(each).decode() for each in (self.entry.encode(), *self.hashes))
        lines = ["c2sp.org/tlog-proof@v1", f"extra {extra}", f"index {self.index}", *hashes]
        return "\n".join([*lines, "", self.checkpoint])


def verifier_key(home: Home, *, at: Moment | None = None) -> PublicKey:
    if key := key_in_force(home.log, as_of(home.log, at)):
        return PublicKey(str(key))
    if at is not None:
        raise Refused("The log had no key yet at that moment.")
    return PublicKey(str(make_key(home.key_file).verifier))


def replace_key(home: Home, reason: str, *, by: str = "operator") -> PublicKey:
    """For a lost or leaked key, or a restored backup. The log says so for good."""
    reason, by = checked_reason(reason), checked_name(by)
    return PublicKey(home.sealer.replace_key(reason, by, home.drafts().new()).key)


def checkpoint(home: Home, *, at: Moment | None = None) -> Signed:
    """Signs whatever is not signed yet. With `at`, the latest checkpoint as of then."""
    found = _checkpoint(home, at)
    return Signed(origin=found.origin, size=found.size, root=found.root, checkpoint=found.note)


def prove(home: Home, position: int, *, at: Moment | None = None) -> Proof:
    log, index = home.log, position - 1
    entry_at(log, position)
    signed = _checkpoint(home, at)
    if position > signed.size:
        raise Refused(f"The checkpoint at that moment covers only {signed.size} events.")
    leaves, stored = log.seals.leaves(signed.size), next(log.stored(index)).state
    leaf = leaves[index * HASH_BYTES : position * HASH_BYTES]
    if leaf != leaf_hash(stored) or root_of(leaves) != signed.root:
        raise Refused("The log differs from what was signed. `onrecord verify` locates the damage.")
    hashes = inclusion_proof(leaves, index)
    return Proof(
        position=position, index=index, entry=stored.decode(), hashes=hashes, checkpoint=signed.note
    )


def _checkpoint(home: Home, at: Moment | None) -> Checkpoint:
    if at is None:
        return home.sealer.seal()
    if seal := home.log.seals.last(position_at(home.log, at)):
        return seal.checkpoint()
    raise Refused("No checkpoint had been signed by that moment.")
