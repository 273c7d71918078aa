"""Audits a home: its database, and the projections stored beside it."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import islice

from ...domain.audit.replay import RuleViolation
from ...domain.content.phrasing import counted
from ...domain.content.texts import TextId
from ...domain.content.validation import Refused
from ...domain.events.amendments import Redacted
from ...domain.events.base import Entry
from ...log.signer import adopted_keys
from ...log.store import Log
from ...log.tables import StoredCheckpoint
from ...log.texts import matches
from ...log.transparency.checkpoints import BadNote, Checkpoint, Verifier
from ...log.transparency.tree import HASH_BYTES, Frontier, leaf_hash
from ..read_models.runner import ReadModels
from . import tree
from .debates import replaying
from .procedure import check_procedure
from .read_models import check_read_models
from .report import Audit, Findings
from .witnesses import check_witnesses


def audit_home(
    log: Log,
    read_models: ReadModels,
    key: Verifier | None,
    last_signed: Checkpoint | None,
    since: Checkpoint | None,
    findings: Findings,
    *,
    replays: bool = True,
    cosigned: Checkpoint | None = None,
) -> Audit:
    """`last_signed` is the home's own memory of what it signed, from outside the database."""
    checkpoints = list(
        log.checkpoints
    )  # before the events, so that a running debate cannot outpace them
    signed = checkpoints[-1].size if checkpoints else 0
    leaves = bytearray()
    for row in log.stored():
        leaves += leaf_hash(row.state)
    found, size = bytes(leaves), len(leaves) // HASH_BYTES
    del leaves
    with replaying(log, size) if replays else nullcontext() as begun:
        _check_tree(found, checkpoints, last_signed, findings)
        if findings.passed("tree"):
            _check_events(log, size, findings)
        keys = _check_signatures(log, checkpoints, key, size, findings)
        if since:
            tree.check_since(since, found, [*keys, *([key] if key else [])], findings)
        if findings.passed("tree", "texts"):
            tree.note_date(log, signed, findings)
            tree.note_key_changes(log, size, findings)
            if since:
                tree.note_withholding_since(log, since, size, findings)
        if checkpoints and findings.passed("tree", "signatures"):
            check_witnesses(log, found, cosigned or checkpoints[-1].checkpoint(), findings)
        if replays and findings.passed("tree", "texts"):
            rows = check_procedure(log, size, findings, begun)
            if findings.passed("procedure"):
                check_read_models(read_models, rows, size, findings)
    if checkpoints and size > signed:
        findings.notes.append(
            f"Nothing signs the last {counted(size - signed, 'event')} yet, from position "
            f"{signed + 1}. A running or killed command leaves such a tail."
        )
    if not replays:
        findings.notes.append("Only integrity was checked. Nothing was replayed.")
    used = key or next(reversed(keys), None)
    latest = checkpoints[-1].checkpoint() if checkpoints and findings.passed("signatures") else None
    return findings.report(used and str(used), latest, since=since is not None, replays=replays)


def _check_tree(
    found: bytes,
    checkpoints: Sequence[StoredCheckpoint],
    last_signed: Checkpoint | None,
    findings: Findings,
) -> None:
    findings.begin("tree")
    findings.checked["tree"] = len(found) // HASH_BYTES
    grown = Frontier()
    for stored in checkpoints:
        try:
            root = stored.checkpoint().root
        except BadNote:
            continue  # the check of signatures names it
        start = grown.size * HASH_BYTES
        before = Frontier(grown.size, bytes(grown))
        if grown.extend(found[start : stored.size * HASH_BYTES]).root != root:
            if before.extend(stored.leaves).root == root:
                recorded = b"".join(each.leaves for each in checkpoints)
                position, problem = tree.first_difference(found, found[:start] + recorded[start:])
            else:
                position = start // HASH_BYTES + 1
                problem = f"the events from here to {stored.size} are not those that were signed"
            findings.fault("tree", problem, position)
            return
        if (stored.frontier, stored.leaves) != (
            bytes(grown),
            found[start : stored.size * HASH_BYTES],
        ):
            problem = "the hashes stored with this checkpoint were changed"
            findings.fault("tree", problem, stored.size)
            return
    if last_signed and last_signed.note.encode() not in (stored.note for stored in checkpoints):
        problem = (
            f"this home signed a checkpoint of {last_signed.size} events that the database lacks: "
            "the log was cut off, rewritten or restored from an older backup"
        )
        findings.fault("tree", problem, min(grown.size + 1, last_signed.size))


def _check_events(log: Log, size: int, findings: Findings) -> None:
    sequence, texts = tree.EventSequence(), StoredTexts(log, findings)
    for position, row in enumerate(islice(log.stored(), size), 1):
        try:
            tag, entry = sequence.admit(row.state)
            if row[:4] != (entry.position, entry.stream, entry.version, tag):
                raise RuleViolation("the database files the event under another place or type")
        except RuleViolation as violation:
            findings.fault("tree", str(violation), position)
            return
        if entry.texts or isinstance(entry.event, Redacted):
            texts.check(entry)
    texts.finish(size)


def _check_signatures(
    log: Log,
    checkpoints: Sequence[StoredCheckpoint],
    key: Verifier | None,
    size: int,
    findings: Findings,
) -> list[Verifier]:
    try:
        keys = adopted_keys(log, checkpoints[-1].size if checkpoints else 0)
    except Refused as error:
        findings.fault("signatures", str(error))
        return []
    findings.begin("signatures")
    if size and not checkpoints:
        findings.fault("signatures", "no checkpoint signs this log: see `onrecord checkpoint`", 1)
    if key and checkpoints:
        tree.check_adopted(keys, key, findings)
    for stored in checkpoints:
        in_force = [each for position, each in keys.items() if position <= stored.size]
        try:
            if not in_force:
                raise BadNote("the log names no key before it")
            stored.checkpoint().check(in_force[-1])
            findings.checked["signatures"] += 1
        except BadNote as error:
            findings.fault("signatures", f"the checkpoint here is bad: {error}", stored.size)
    return list(keys.values())


class StoredTexts:
    """A home holds every text, except those that a redaction names. A clone holds the public's."""

    def __init__(self, log: Log, findings: Findings) -> None:
        self._log = log
        self._findings = findings
        self._absent: dict[TextId, int] = {}
        self._erased: dict[TextId, int] = {}
        self._rows = self._matched = 0
        self._in_order = log.every_text()
        self._next = next(self._in_order, None)

    def check(self, entry: Entry) -> None:
        if isinstance(entry.event, Redacted):
            self._erased |= dict.fromkeys(entry.event.erased, entry.position)
        for text in entry.texts:
            row = self._next
            # Texts are stored in the order of their events, unless they were tampered with.
            if row and row.id == text.id:
                self._next = next(self._in_order, None)
            else:
                row = self._log.texts([text.id]).get(text.id)
            self._rows += row is not None
            if row is None or row.position != entry.position:
                self._fault(text.id, "was removed", entry.position)
            elif row.body is not None and matches(text.id, row.salt, row.body):
                self._matched += 1
            elif row.body is None and row.salt is None:
                self._absent[text.id] = entry.position
            else:
                self._fault(text.id, "was changed", entry.position)

    def finish(self, size: int) -> None:
        self._findings.begin("texts")
        self._findings.checked["texts"] += self._matched
        # A redaction may have come while the audit ran.
        since = (entry.event for entry in self._log.entries(size, of=[Redacted]))
        lately = {text for event in since if isinstance(event, Redacted) for text in event.erased}
        for text, position in self._absent.items():
            if text in self._erased or text in lately or self._log.checked.may_lack(text):
                self._findings.withheld["texts"] += 1
            else:
                self._fault(text, "was removed, and no redaction names it", position)
        for text in self._erased.keys() - self._absent.keys():
            self._fault(text, "is redacted here, but is still stored", self._erased[text])
        if self._findings.passed("texts") and self._log.count_texts(size) != self._rows:
            self._findings.fault("texts", "the database holds a text that no event introduced")

    def _fault(self, text: TextId, problem: str, position: int) -> None:
        self._findings.fault("texts", f"the text {text[:12]} {problem}", position)
