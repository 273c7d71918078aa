"""Checks events against what was signed, and says where and how they differ."""

import json
from collections.abc import Collection, Mapping

import msgspec

from ...domain.audit.replay import RuleViolation
from ...domain.content.phrasing import timestamp
from ...domain.events.amendments import ErasureBegun, Hidden, Redacted
from ...domain.events.base import Entry, tag_of
from ...domain.events.codec import upcast
from ...domain.events.site import KeyAdopted
from ...domain.log_format import codec
from ...log.store import Log
from ...log.transparency.checkpoints import BadNote, Checkpoint, Verifier
from ...log.transparency.tree import HASH_BYTES, each_hash, root_of
from .report import Findings


def first_difference(found: bytes, signed: bytes) -> tuple[int, str]:
    """The first position at which two rows of leaves differ, and what happened there."""
    have, want = list(each_hash(found)), list(each_hash(signed))
    pairs = enumerate(zip(have, want, strict=False))
    at = next((n for n, (a, b) in pairs if a != b), min(len(have), len(want)))
    if at == len(have):
        problem = f"the log is cut off here, though {len(want)} events were signed"
    elif at == len(want) or want[at] in have[at:]:
        moved = have[at] in want[at:]
        problem = "events were reordered" if moved else "an event was inserted"
    else:
        problem = "an event was removed" if have[at] in want[at:] else "the event was changed"
    return at + 1, problem


class EventSequence:
    """Decodes events in order, and checks that each says where it stands."""

    def __init__(self, after: Log | None = None) -> None:
        """`after` holds the events that come before."""
        last = after.entry(after.size) if after else None
        self._versions: dict[str, int] = {}
        self._position, self._at = (last.position, last.at) if last else (0, 0)
        self._before = after if last else None

    def admit(self, stored: bytes) -> tuple[str, Entry]:
        """Returns the tag that it was stored under, and the entry in today's shape."""
        try:
            entry = codec.decode_as_stored(stored)
        except (msgspec.DecodeError, UnicodeError, TypeError) as error:
            raise RuleViolation(
                f"the event is damaged, or from a newer onrecord ({error})"
            ) from None
        self._position += 1
        if (version := self._versions.get(entry.stream)) is None:
            version = self._before.version(entry.stream) if self._before else 0
        version = self._versions[entry.stream] = version + 1
        # Not `require`, whose messages would be worded for each of millions of events.
        if codec.encode(entry) != stored and not is_unambiguous(stored):
            raise RuleViolation("it holds a key twice")
        if entry.position != self._position:
            raise RuleViolation(f"the event says that it is {entry.position}")
        if entry.version != version:
            raise RuleViolation(f"{entry.stream} has a gap here")
        if entry.at < self._at:
            raise RuleViolation("the event is dated before the one that it follows")
        self._at = entry.at
        return tag_of(type(entry.event)), upcast(entry)


def is_unambiguous(document: bytes) -> bool:
    """With a key given twice, two readers could see different values."""
    repeats: list[int] = []
    json.loads(
        document, object_pairs_hook=lambda pairs: repeats.append(len(pairs) - len(dict(pairs)))
    )
    return not any(repeats)


def check_since(
    earlier: Checkpoint, leaves: bytes, keys: Collection[Verifier], findings: Findings
) -> None:
    findings.begin("since")
    findings.checked["since"] = earlier.size
    size = len(leaves) // HASH_BYTES
    if not any(is_signed_by(earlier, key) for key in keys):
        findings.fault("since", "the earlier checkpoint is not signed by any key of this log")
    elif earlier.size > size:
        problem = f"the log is cut off here, though {earlier.size} events were signed earlier"
        findings.fault("since", problem, size + 1)
    elif root_of(leaves[: earlier.size * HASH_BYTES]) != earlier.root:
        problem = "history at or before this position was rewritten since that checkpoint"
        findings.fault("since", problem, earlier.size)


def note_withholding_since(log: Log, earlier: Checkpoint, size: int, findings: Findings) -> None:
    """An unchanged history can still show a reader fewer words."""
    for kind, done in ((Hidden, "hidden"), (ErasureBegun, "withheld"), (Redacted, "erased")):
        if positions := [str(each.position) for each in log.entries(earlier.size, size, [kind])]:
            listed = ", ".join(positions)
            findings.notes.append(f"Since that checkpoint, text was {done} at position {listed}.")


def is_signed_by(checkpoint: Checkpoint, key: Verifier) -> bool:
    try:
        checkpoint.check(key)
    except BadNote:
        return False
    return True


def check_adopted(keys: Mapping[int, Verifier], key: Verifier, findings: Findings) -> None:
    position = max(keys, default=None)
    adopted = None if position is None else keys[position]
    if str(adopted) != str(key):
        problem = f"the log's key is {adopted}, not {key}" if adopted else "the log names no key"
        findings.fault("signatures", problem, position)


def note_date(log: Log, size: int, findings: Findings) -> None:
    with findings.catching("procedure", size):
        findings.date = (last := log.entry(size)) and timestamp(last.at)


def note_key_changes(log: Log, size: int, findings: Findings, after: int = 0) -> None:
    for entry in log.entries(after, size, [KeyAdopted]):
        if isinstance(event := entry.event, KeyAdopted) and event.reason:
            what = "The log was restored from a backup, and its" if event.restored else "The"
            lost = event.abandoned and f" A checkpoint of {event.abandoned.size} was abandoned."
            findings.notes.append(
                f"{what} key was replaced at position {entry.position}.{lost or ''}"
            )
