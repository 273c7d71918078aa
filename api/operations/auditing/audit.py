"""The key, checkpoints and proofs, and the audit of a home or of a published site."""

import os
import tempfile
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count
from os import PathLike
from pathlib import Path

from msgspec import Struct

from ....adapters.imports.text import read_text
from ....adapters.web.sites import WebSite, open_site
from ....domain.content.abridged import Abridged
from ....domain.content.validation import Refused, checked_name, checked_reason
from ....log.key_file import is_private, make_key, read_key
from ....log.signer import WITNESSES_MUST_AGREE, key_in_force, quorum_in_force
from ....log.sqlite.storage import SqliteStorage
from ....log.store import Log
from ....log.transparency.checkpoints import NOTE_BYTES, BadNote, Checkpoint, Verifier
from ....log.transparency.tree import HASH_BYTES, inclusion_proof, leaf_hash, proof_text, root_of
from ....projections.audit.home import audit_home
from ....projections.audit.report import Audit, Findings
from ....projections.audit.retrying import CouldNotCheck
from ....projections.audit.site import audit_site
from ....projections.audit.site_log import Site
from ....projections.read_models.history import Moment, as_of
from ....projections.site.publishing.publication import CHECKPOINT
from ...home import Home
from ...witnessing.cosigning import last_cosigned
from ...witnessing.policy import read_policy
from ...witnessing.publishing import cosigned_checkpoint
from ...witnessing.stamping import read_roots
from ..amending.copies import unfinished
from ..amending.correcting import entry_at

File = str | PathLike[str]
Given = str | PathLike[str]  # the text itself, or a file that holds it


class PublicKey(Struct, frozen=True, omit_defaults=True):
    key: str
    warning: str | None = None


class Signed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    origin: str
    size: int
    root: bytes
    checkpoint: str  # the signed note, to keep for `verify --since`
    warning: str | None = None  # why it lacks a quorum of cosignatures


class Proof(Abridged, frozen=True, kw_only=True):
    position: int
    index: int  # from 0, as the tree counts
    entry: str
    hashes: list[bytes]
    checkpoint: str

    def as_text(self) -> str:
        return proof_text(self.entry.encode(), self.index, self.hashes, self.checkpoint)


def verifier_key(home: Home, *, at: Moment | None = None) -> PublicKey:
    """The public key that checks this log's signatures."""
    if key := key_in_force(home.log, as_of(home.log, at)):
        return PublicKey(str(key))
    if at is not None:
        raise Refused("The log had no key yet at that moment.")
    return PublicKey(str(make_key(home.key_file).verifier))


def replace_key(home: Home, reason: str, *, by: str = "operator") -> PublicKey:
    """Signs with a new key from now on.

    For a lost or leaked key, or a restored backup. The log says so for good.
    """
    reason, by = checked_reason(reason), checked_name(by)
    key = home.signer.replace_key(reason, by, home.drafts().new()).key
    return PublicKey(key, WITNESSES_MUST_AGREE if quorum_in_force(home.log).witnesses else None)


def checkpoint(home: Home, *, at: Moment | None = None) -> Signed:
    """Signs what is new, and asks any witnesses. With `at`, the latest checkpoint as of then."""
    can_sign = at is None and not home.is_clone
    found, why = cosigned_checkpoint(home) if can_sign else (_checkpoint(home, at), None)
    return Signed(
        origin=found.origin, size=found.size, root=found.root, checkpoint=found.note, warning=why
    )


def prove(home: Home, position: int, *, at: Moment | None = None) -> Proof:
    """The proof that the event at a position is in the signed log."""
    log, index = home.log, position - 1
    entry_at(log, position)
    signed = _checkpoint(home, at)
    if position > signed.size:
        raise Refused(f"The checkpoint at that moment covers only {signed.size} events.")
    leaves, stored = log.checkpoints.leaves(signed.size), next(log.stored(index)).state
    leaf = leaves[index * HASH_BYTES : position * HASH_BYTES]
    if leaf != leaf_hash(stored) or root_of(leaves) != signed.root:
        raise Refused("The log differs from what was signed. `onrecord verify` locates the damage.")
    hashes = inclusion_proof(leaves, index)
    return Proof(
        position=position, index=index, entry=stored.decode(), hashes=hashes, checkpoint=signed.note
    )


def _checkpoint(home: Home, at: Moment | None) -> Checkpoint:
    """It asks no witness, but has any cosignatures that were given already."""
    if at is None and not home.is_clone:
        found = home.signer.sign()
    elif stored := home.log.checkpoints.last(as_of(home.log, at)):
        found = stored.checkpoint()
    elif home.is_clone:
        raise Refused("A clone has only the checkpoints that it fetched, and none is that early.")
    else:
        raise Refused("No checkpoint had been signed by that moment.")
    cosigned = last_cosigned(home)
    return cosigned if cosigned and cosigned.size == found.size else found


def verify(
    home: Home,
    *,
    key: Given | PublicKey | None = None,
    since: Given | Signed | None = None,
    replay: bool = True,
    strict: bool = False,
    policy: File | None = None,
    stamp_roots: File | None = None,
) -> Audit:
    """Audits this home.

    `since` is an earlier checkpoint. Without `replay`, only integrity is checked.

    `strict` also fails each intervention that changed a result, or makes one rest on trust.
    `policy` names the witnesses to demand, and `stamp_roots` the time-stamping services to trust.
    """
    if strict and not replay:
        raise Refused("A strict audit needs the replay.")
    log, trusted = home.log, None if key is None else key_from(key)
    findings = findings_for(strict, policy, stamp_roots)()
    if home.is_clone:
        findings.notes.append("This is a clone, so it holds only the texts that are public.")
    elif home.key_file.exists():
        trusted = trusted or read_key(home.key_file).verifier
        if not is_private(home.key_file):
            findings.notes.append(f"Other users can read {home.key_file}. Run chmod 600 on it.")
    elif trusted is None and log.size:
        findings.notes.append("There is no key here, so the log's own was trusted. Give --key.")
    findings.notes += unfinished(home)
    return audit_home(
        log,
        home.read_models,
        trusted,
        None if home.is_clone else home.signer.last_signed(),
        earlier_checkpoint(since),
        findings,
        replays=replay,
        cosigned=last_cosigned(home),
    )


def verify_site(
    site: str | PathLike[str],
    key: Given | PublicKey,
    *,
    since: Given | Signed | None = None,
    strict: bool = False,
    policy: File | None = None,
    stamp_roots: File | None = None,
) -> Audit:
    """Audits a published site, with no home.

    `site` is a folder or an address. Get the key from somewhere other than the site.

    Raises `CouldNotCheck` if the site stays unreachable, stale or changing.
    """
    with tempfile.TemporaryDirectory(prefix="onrecord-") as scratch, ExitStack() as logs:
        files = (Path(scratch, f"log-{number}.sqlite3") for number in count())

        def empty_log() -> Log:
            return logs.enter_context(closing(Log(SqliteStorage(next(files)))))

        return audit_into(empty_log, site, key, findings_for(strict, policy, stamp_roots), since)


def audit_into(
    empty_log: Callable[[], Log],
    site: str | PathLike[str],
    key: Given | PublicKey,
    new_findings: Callable[[], Findings],
    since: Given | Signed | None = None,
) -> Audit:
    """The last log that it asks for is left with the site's events and texts."""
    trusted, earlier = key_from(key), earlier_checkpoint(since)
    with reached(site) as files:
        return audit_site(files, trusted, earlier, empty_log, new_findings)


@contextmanager
def reached(site: str | PathLike[str]) -> Generator[Site]:
    with (
        tempfile.TemporaryDirectory(prefix="onrecord-") as scratch,
        open_site(str(site), Path(scratch)) as files,
    ):
        if isinstance(files, WebSite):
            try:
                files.require(CHECKPOINT, NOTE_BYTES)
            except ConnectionError as error:
                raise CouldNotCheck(f"{error}. Nothing was audited") from None
        yield files


def findings_for(
    strict: bool, policy: File | None, stamp_roots: File | None
) -> Callable[[], Findings]:
    return partial(
        Findings,
        strict=strict,
        policy=None if policy is None else read_policy(policy),
        stamp_roots=() if stamp_roots is None else read_roots(stamp_roots),
    )


def _text_of(given: Given) -> str:
    if isinstance(given, str) and not os.path.isfile(given):  # noqa: PTH113 - Path raises if too long
        return given
    return read_text(Path(given), NOTE_BYTES)


def key_from(key: Given | PublicKey) -> Verifier:
    key = key.key if isinstance(key, PublicKey) else _text_of(key)
    if key.strip().startswith("PRIVATE+KEY+"):
        raise Refused(
            "That is the private key. Keep it secret, and give what `onrecord key` prints."
        )
    try:
        return Verifier.parse(key)
    except BadNote as error:
        raise Refused(
            f"That is not a verifier key, nor a file that holds one: {error}. "
            "The operator's `onrecord key` prints it."
        ) from None


def earlier_checkpoint(note: Given | Signed | None) -> Checkpoint | None:
    if note is None:
        return None
    note = note.checkpoint if isinstance(note, Signed) else _text_of(note)
    try:
        return Checkpoint.parse(note.strip() + "\n")
    except BadNote as error:
        raise Refused(
            f"The earlier checkpoint cannot be used: {error}. "
            "Give a saved log/checkpoint, or what `onrecord checkpoint` printed."
        ) from None
