"""Signs checkpoints with a home's key, but never over a damaged log or a restored backup."""

from base64 import b64encode
from pathlib import Path

from ..domain.content.texts import Draft
from ..domain.content.validation import Refused
from ..domain.events.base import SITE
from ..domain.events.site import Abandoned, KeyAdopted
from ..domain.events.witnesses import Quorum, WitnessesSet
from .durable import write_atomically
from .key_file import make_key, read_key, retire_key
from .store import Log
from .tables import StoredCheckpoint
from .transparency.checkpoints import BadNote, Checkpoint, Signer, Verifier
from .transparency.tree import Frontier, leaf_hash

LAST_CHECKPOINT = "last.checkpoint"
_REPLACE = "`onrecord key --replace --reason ...`"
WITNESSES_MUST_AGREE = (
    "The log's witnesses must agree to a new key. Until they add it, debates pause and "
    "`publish` refuses."
)
_SEE_DAMAGE = "Nothing more is signed. `onrecord verify` locates the damage; restore a backup."


class CheckpointSigner:
    def __init__(self, log: Log, key_file: Path) -> None:
        self._log = log
        self._key_file = key_file
        # Outside the database, so that it still knows what was signed when a backup is put back.
        self._last_file = key_file.with_name(LAST_CHECKPOINT)

    def check(self) -> None:
        """Refuses now what `sign` would refuse later, before anything is spent or logged."""
        with self._log.write_lock():
            self._signed_tree()
            self._refuse_fork()
            if self._log.last(KeyAdopted) or self._key_file.exists():
                self._signer()

    def sign(self) -> Checkpoint:
        """A checkpoint of the whole log. With nothing new to sign, it needs no key."""
        with self._log.write_lock():
            tree, last = self._signed_tree(), self._log.checkpoints.last()
            if last and last.size == self._log.size and not self._missing_checkpoint():
                return last.checkpoint()
            self._refuse_fork()
            signer = self._signer()
            if self._log.last(KeyAdopted) is None:
                with self._log.transaction() as transaction:
                    transaction.append(SITE, KeyAdopted(str(signer.verifier)))
            return self._sign(tree, signer)

    def replace_key(self, reason: str, by: str, draft: Draft) -> KeyAdopted:
        with self._log.write_lock():
            tree, old, lost = (
                self._signed_tree(),
                key_in_force(self._log),
                self._missing_checkpoint(),
            )
            restored = bool(lost) or self.is_unconfirmed_backup()
            retire_key(self._key_file)
            # One origin must never have two histories, so a restored log takes a new one.
            signer = make_key(self._key_file, old.name if old and not restored else None)
            abandoned = lost and Abandoned(lost.size, b64encode(lost.root).decode())
            key = str(signer.verifier)
            adopted = KeyAdopted(key, draft.add(reason), draft.add(by), restored, abandoned)
            with self._log.transaction() as transaction:
                transaction.append(SITE, adopted, draft)
            self._sign(tree, signer)
            return adopted

    def last_signed(self) -> Checkpoint | None:
        """The latest checkpoint signed in this home, whatever the database says."""
        try:
            return Checkpoint.parse(self._last_file.read_text("utf-8"))
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise Refused(
                f"{self._last_file} is damaged: {error}. Put the last checkpoint that you "
                "published in its place."
            ) from None

    def _sign(self, tree: Frontier, signer: Signer) -> Checkpoint:
        leaves = b"".join(leaf_hash(row.state) for row in self._log.stored(tree.size))
        if tree.extend(leaves).size != self._log.size:
            raise Refused(f"Some events are missing from {self._log.name}. {_SEE_DAMAGE}")
        checkpoint = Checkpoint.sign(tree, signer)
        self._log.checkpoints.add(
            StoredCheckpoint(tree.size, checkpoint.note.encode(), bytes(tree), leaves)
        )
        write_atomically(self._last_file, checkpoint.note)
        self._log.storage.clear_backup_mark()
        return checkpoint

    def _signed_tree(self) -> Frontier:
        """Growing the tree that was signed means a changed event is never signed anew."""
        last = self._log.checkpoints.last()
        if last is None:
            return Frontier()
        if last.size > self._log.size:
            raise Refused(
                f"The log ends at position {self._log.size}, but {last.size} events were signed. "
                + _SEE_DAMAGE
            )
        tree, key = Frontier(last.size, last.frontier), key_in_force(self._log, last.size)
        try:
            checkpoint = last.checkpoint()
            if key is None or checkpoint.root != tree.root:
                raise BadNote("it does not match the log")
            checkpoint.check(key)
        except BadNote as error:
            raise Refused(f"The last checkpoint is bad: {error}. {_SEE_DAMAGE}") from None
        return tree

    def _missing_checkpoint(self) -> Checkpoint | None:
        """The last checkpoint signed in this home, if the database does not have it."""
        signed = self.last_signed()
        stored = self._log.checkpoints.last(signed.size) if signed else None
        return None if signed and stored and stored.note == signed.note.encode() else signed

    def is_unconfirmed_backup(self) -> bool:
        """A backup with no `last.checkpoint` beside it to show how far the original went."""
        return self._log.storage.is_backup and self.last_signed() is None

    def _refuse_fork(self) -> None:
        if lost := self._missing_checkpoint():
            problem = f"{lost.size} events were signed in this home, and this log lacks some."
        elif self.is_unconfirmed_backup():
            problem = (
                "This log is a backup, and the original may have signed more events since. "
                f"Having {self._key_file.name} does not rule that out."
            )
        else:
            return
        agree = f" {WITNESSES_MUST_AGREE}" if quorum_in_force(self._log).witnesses else ""
        raise Refused(
            f"{problem} To sign it would start a second history under one key, which auditors "
            "cannot tell from tampering. Put back the newer log, with its "
            f"{self._last_file.name}, or record the loss in public with {_REPLACE}.{agree}"
        )

    def _signer(self) -> Signer:
        expected = key_in_force(self._log)
        if expected is None:
            return make_key(self._key_file)
        signer = read_key(self._key_file) if self._key_file.exists() else None
        if signer is None or str(signer.verifier) != str(expected):
            problem = "is missing" if signer is None else "is not the key that signs this log"
            raise Refused(
                f"{self._key_file} {problem}. Put back the key of {expected}, or record a new one "
                f"in public with {_REPLACE}."
            )
        return signer


def adopted_keys(log: Log, up_to: int | None = None) -> dict[int, Verifier]:
    """Each key that the log adopted, by position."""
    keys: dict[int, Verifier] = {}
    for entry in log.entries(up_to=up_to, of=[KeyAdopted]):
        try:
            if isinstance(entry.event, KeyAdopted):
                keys[entry.position] = Verifier.parse(entry.event.key)
        except BadNote as error:
            raise Refused(f"The key at position {entry.position} is bad: {error}.") from None
    return keys


def key_in_force(log: Log, size: int | None = None) -> Verifier | None:
    return next(reversed(adopted_keys(log, size).values()), None)


def quorum_in_force(log: Log) -> Quorum:
    last = log.last(WitnessesSet)
    return last.event.quorum if last and isinstance(last.event, WitnessesSet) else Quorum()
