"""Audits a home: its database, and the projections stored beside it."""

from collections.abc import Sequence
from itertools import islice, zip_longest

import msgspec

from ...domain.errors import Refused
from ...domain.events import Entry, tag_of
from ...domain.replay import Breach, require
from ...log.checkpoints import Checkpoint, Seal
from ...log.log import Log
from ...log.merkle import HASH_BYTES, Frontier, leaf_hash
from ...log.notes import BadNote, Verifier
from ...log.recorder import EventRow
from ...log.sealer import adopted_keys
from ..index import Index
from ..row import Row
from ..words import counted
from . import tree
from .procedure import check_procedure
from .report import Audit, Findings
from .texts import StoredTexts

_BATCH = 100


def audit_home(
    log: Log,
    index: Index,
    key: Verifier | None,
    last_signed: Checkpoint | None,
    since: Checkpoint | None,
    findings: Findings,
) -> Audit:
    """`last_signed` is the home's own memory of what it signed, from outside the database."""
    seals = list(log.seals)  # before the events, so that a running debate cannot outpace them
    signed = seals[-1].size if seals else 0
    leaves = bytearray()
    for row in log.stored():
        leaves += leaf_hash(row.state)
    found, size = bytes(leaves), len(leaves) // HASH_BYTES
    _check_tree(found, seals, last_signed, findings)
    if findings.passed("tree"):
        _check_events(log, size, findings)
    keys = _check_signatures(log, seals, key, size, findings)
    if since:
        tree.check_since(since, found, [*keys, *([key] if key else [])], findings)
    if findings.passed("tree", "texts"):
        tree.note_key_changes(log, size, findings)
        rows = check_procedure(log, size, findings)
        if findings.passed("procedure"):
            _check_index(index, rows, size, findings)
    if seals and size > signed:
        findings.notes.append(
            f"Nothing signs the last {counted(size - signed, 'event')} yet, from position "
            f"{signed + 1}. A running or killed command leaves such a tail."
        )
    used = key or next(reversed(keys), None)
    return findings.report(used and str(used), signed, since=since is not None)


def _check_tree(
    found: bytes, seals: Sequence[Seal], last_signed: Checkpoint | None, findings: Findings
) -> None:
    findings.begin("tree")
    findings.checked["tree"] = len(found) // HASH_BYTES
    grown = Frontier()
    for seal in seals:
        try:
            root = seal.checkpoint().root
        except BadNote:
            continue  # the check of signatures names it
        start = grown.size * HASH_BYTES
        before = Frontier(grown.size, bytes(grown))
        if grown.extend(found[start : seal.size * HASH_BYTES]).root != root:
            if before.extend(seal.leaves).root == root:
                recorded = b"".join(each.leaves for each in seals)
                position, problem = tree.first_difference(found, found[:start] + recorded[start:])
            else:
                position = start // HASH_BYTES + 1
                problem = f"the events from here to {seal.size} are not those that were signed"
            findings.fault("tree", problem, position)
            return
        if (seal.frontier, seal.leaves) != (bytes(grown), found[start : seal.size * HASH_BYTES]):
            problem = "the hashes stored with this checkpoint were changed"
            findings.fault("tree", problem, seal.size)
            return
    if last_signed and last_signed.note.encode() not in (seal.note for seal in seals):
        problem = (
            f"this home signed a checkpoint of {last_signed.size} events that the database lacks: "
            "the log was cut off, rewritten or restored from an older backup"
        )
        findings.fault("tree", problem, min(grown.size + 1, last_signed.size))


def _check_events(log: Log, size: int, findings: Findings) -> None:
    sequence, texts, rows = tree.Sequence(), StoredTexts(log, findings), log.stored()
    for start in range(0, size, _BATCH):
        entries: list[Entry] = []
        for position, row in enumerate(islice(rows, min(_BATCH, size - start)), start + 1):
            try:
                entries.append(_filed_rightly(row, sequence.admit(row.state)))
            except Breach as breach:
                findings.fault("tree", str(breach), position)
                return
        texts.check(entries)
    texts.finish(size)


def _filed_rightly(row: EventRow, entry: Entry) -> Entry:
    columns = entry.position, entry.stream, entry.version, tag_of(type(entry.event))
    require(row[:4] == columns, "the database files the event under another place or type")
    return entry


def _check_signatures(
    log: Log, seals: Sequence[Seal], key: Verifier | None, size: int, findings: Findings
) -> list[Verifier]:
    try:
        keys = adopted_keys(log, seals[-1].size if seals else 0)
    except Refused as error:
        findings.fault("signatures", str(error))
        return []
    findings.begin("signatures")
    if size and not seals:
        findings.fault("signatures", "no checkpoint signs this log: see `onrecord checkpoint`", 1)
    if key and seals:
        tree.check_adopted(keys, key, findings)
    for seal in seals:
        in_force = [each for position, each in keys.items() if position <= seal.size]
        try:
            if not in_force:
                raise BadNote("the log names no key before it")
            seal.checkpoint().check(in_force[-1])
            findings.checked["signatures"] += 1
        except BadNote as error:
            findings.fault("signatures", f"the checkpoint here is bad: {error}", seal.size)
    return list(keys.values())


def _check_index(index: Index, fresh: Sequence[Row], size: int, findings: Findings) -> None:
    findings.begin("projections")
    file, fix = index.path.name, "`onrecord rebuild` makes it again"
    try:
        stored = index.rows(size)
    except (Refused, msgspec.DecodeError):
        findings.fault("projections", f"it cannot be read: {fix}", file=file)
        return
    for have, want in zip_longest(stored, fresh):
        findings.checked["projections"] += 1
        if have != want:
            problem = f"what it holds on {(want or have).id} does not follow from the log: {fix}"
            findings.fault("projections", problem, file=file)
