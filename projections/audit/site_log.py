"""Reads a published site's log, checks it against its checkpoint, and copies it to a database."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from itertools import islice
from typing import IO, Protocol

import msgspec

from ...domain.audit.replay import RuleViolation, require
from ...domain.content import limits
from ...domain.content.texts import TextId
from ...domain.content.validation import Refused
from ...domain.engine.provenance import TextProvenance
from ...domain.events.base import Entry
from ...domain.log_format import format_declared, refuse_newer_format
from ...log.store import Log
from ...log.tables import EventRow, TextRow
from ...log.texts import matches
from ...log.transparency.checkpoints import Checkpoint
from ...log.transparency.tree import (
    HASH_BYTES,
    TILE_WIDTH,
    Tile,
    leaf_hash,
    make_bundle,
    root_of,
    rows_of,
    tiles_at,
    unbundle,
)
from ..read_models.history import streams_between
from ..site.publishing.publication import CHECKPOINT, PublishedText, texts_path, tile_path
from ..visibility.withholding import Reason, withheld_texts
from . import tree
from .report import CheckName, Findings

_BUNDLE_BYTES = (TILE_WIDTH + 1) * (limits.EVENT_BYTES + 2)
_LINE_BYTES = 8 * limits.RESPONSE_BYTES  # JSON may spell a byte with six
_decode_text = msgspec.json.Decoder(PublishedText).decode
_LEAKED = "is published, though the log withholds it"
_REMOVED = "was removed, and no event withholds it"


class Site(Protocol):
    is_remote: bool  # so a cache may stand between

    def open(self, path: str, most_bytes: int) -> AbstractContextManager[IO[bytes]]:
        """Refuses a file that is missing, or larger than that. An outage is a `ConnectionError`."""
        ...

    def listed(self, folder: str) -> Iterable[str]:
        """The paths under a folder, where the site can tell."""
        ...

    def ask_anew(self, query: Mapping[str, int]) -> None:
        """Forgets what was fetched, and adds this query to later requests."""
        ...

    def bypass_caches(self) -> None:
        """Forgets what was fetched, and from now on asks for what the origin has."""
        ...

    def was_cached(self, path: str) -> bool:
        """Whether a cache gave a copy that it had taken before this site was opened."""
        ...


class SiteFiles:
    """Remembers what was read, so that no file goes unchecked."""

    def __init__(self, site: Site, findings: Findings) -> None:
        self.site = site
        self.seen: set[str] = set()
        self._findings = findings

    def read(self, check: CheckName, path: str, most_bytes: int) -> bytes | None:
        self.seen.add(path)
        try:
            with self.site.open(path, most_bytes) as file:
                return file.read()
        except Refused as error:
            self._findings.fault(check, str(error), file=path)
            return None

    def expect(self, check: CheckName, path: str, expected: bytes, problem: str) -> None:
        if self.read(check, path, len(expected)) not in (None, expected):
            self._findings.fault(check, problem, file=path)


class SiteLog:
    def __init__(self, files: SiteFiles, checkpoint: Checkpoint, findings: Findings) -> None:
        self._files = files
        self._checkpoint = checkpoint
        self._findings = findings

    def check_tree(self, listed: Collection[str]) -> bytes:
        """Returns the leaves of the published entries."""
        findings, size = self._findings, self._checkpoint.size
        findings.begin("tree")
        leaves, declared = self.leaves_after(0)
        if findings.failed("tree"):
            return leaves
        findings.checked["tree"] = len(leaves) // HASH_BYTES
        if (root_of(leaves), len(leaves)) != (self._checkpoint.root, size * HASH_BYTES):
            self._locate(leaves)
            return leaves
        # Only now, so that none but the key's holder can turn an audit away.
        refuse_newer_format("Nothing was audited: the site", declared)
        rows = rows_of(leaves)
        needed = (tile for level in (None, *range(len(rows))) for tile in tiles_at(level, size))
        others = (Tile.parse(path.removeprefix("log/")) for path in sorted(listed))
        for tile in dict.fromkeys((*needed, *filter(None, others))):
            self._check_tile(tile, rows)
        return leaves

    def leaves_after(self, size: int) -> tuple[bytes, int]:
        """Of the later entries, unchecked. Also the highest log format that they declare."""
        row, declared = bytearray(), 0
        for bundle in self._bundles_after(size):
            if (entries := self._entries(bundle)) is None:
                break
            entries = entries[max(size - bundle.start, 0) :]
            row += b"".join(map(leaf_hash, entries))
            declared = max([declared, *map(format_declared, entries)])
        return bytes(row), declared

    def signed_leaves(self) -> bytes | None:
        """From the tiles, or else the entries. None if neither gives the root that was signed."""
        for read in (self._tiled_leaves, lambda: self.leaves_after(0)[0]):
            leaves = read()
            signed = self._checkpoint.root, self._checkpoint.size * HASH_BYTES
            if (root_of(leaves), len(leaves)) == signed:
                return leaves
        return None

    def append_to(self, log: Log) -> None:
        """The entries that it lacks, and their texts."""
        findings, sequence, after = self._findings, tree.EventSequence(log), log.size
        for bundle in self._bundles_after(after):
            events: list[EventRow] = []
            declared: dict[TextId, int] = {}
            start, known = max(after, bundle.start), _declared_in(log, bundle)
            new = (self._entries(bundle) or [])[start - bundle.start :]
            for position, stored in enumerate(new, start + 1):
                try:
                    tag, entry = sequence.admit(stored)
                    _declare(entry, declared, log)
                except RuleViolation as violation:
                    findings.fault("tree", str(violation), position, tile_path(bundle))
                    return
                events.append(EventRow(position, entry.stream, entry.version, tag, stored))
            found = {row.id: row for row in self._texts(texts_path(bundle), known | declared)}
            rows = [found.get(text, TextRow(text, at, None, None)) for text, at in declared.items()]
            log.copy_in(events, rows)

    def texts_for(self, log: Log, wanted: Collection[TextRow]) -> Iterator[TextRow]:
        """Those of them that the site has, from the files of their own bundles alone."""
        ids = {row.id for row in wanted}
        for index in sorted({(row.position - 1) // TILE_WIDTH for row in wanted}):
            bundle = Tile(None, index)
            found = self._texts(texts_path(bundle), _declared_in(log, bundle))
            yield from (row for row in found if row.id in ids)

    def _bundles_after(self, size: int) -> Iterator[Tile]:
        return islice(tiles_at(None, self._checkpoint.size), size // TILE_WIDTH, None)

    def _tiled_leaves(self) -> bytes:
        return b"".join(
            self._files.read("tree", tile_path(tile), tile.width * HASH_BYTES) or b""
            for tile in tiles_at(0, self._checkpoint.size)
        )

    def _entries(self, bundle: Tile) -> list[bytes] | None:
        data = self._files.read("tree", tile_path(bundle), _BUNDLE_BYTES)
        return None if data is None else unbundle(data, bundle.width + 1)

    def _locate(self, leaves: bytes) -> None:
        """The lowest tiles say what each entry should have been, if they are themselves whole."""
        size, recorded = self._checkpoint.size, self._tiled_leaves()
        bundles = list(tiles_at(None, size))
        if root_of(recorded) == self._checkpoint.root and bundles:
            position, problem = tree.first_difference(leaves, recorded)
            bundle = bundles[(min(position, size) - 1) // TILE_WIDTH]
            self._findings.fault("tree", problem, position, tile_path(bundle))
        else:
            problem = "neither the events nor the tiles give the root that was signed"
            self._findings.fault("tree", problem, file=CHECKPOINT)

    def _check_tile(self, tile: Tile, rows: list[bytes]) -> None:
        path, level = tile_path(tile), tile.level or 0
        expected = tile.cut_from(rows[level]) if level < len(rows) else b""
        if len(expected) < tile.width * HASH_BYTES:
            self._files.seen.add(path)
            self._findings.fault("tree", "it goes past the end of the signed log", file=path)
        elif tile.level is not None:
            self._files.expect("tree", path, expected, "its hashes are not those of the events")
        elif (data := self._files.read("tree", path, _BUNDLE_BYTES)) is not None:
            entries = unbundle(data, tile.width)
            if b"".join(map(leaf_hash, entries)) != expected or make_bundle(entries) != data:
                self._findings.fault("tree", "its events are not those that were signed", file=path)

    def _texts(self, path: str, declared: Mapping[TextId, int]) -> Iterator[TextRow]:
        self._files.seen.add(path)
        left = dict(declared)
        try:
            with self._files.site.open(path, len(declared) * _LINE_BYTES) as file:
                for number, line in enumerate(iter(lambda: file.readline(_LINE_BYTES), b""), 1):
                    text = _line(line, number, left)
                    position, body = left.pop(text.id), text.text.encode()
                    if not matches(text.id, text.salt, body):
                        problem = f"the text {text.id[:12]} was changed"
                        self._findings.fault("texts", problem, position, path)
                    yield TextRow(text.id, position, text.salt, body)
        except Refused as error:
            self._findings.fault("texts", str(error), min(left.values(), default=None), path)

    def check_withholding(
        self, log: Log, after: int = 0, needed: Collection[TextId] | None = None
    ) -> None:
        """In each stream that has an entry after that position. A site needs every public text."""
        findings = self._findings
        findings.begin("texts")
        # Release 1.0.0 published what awaits approval, and may have made any site of format 1.
        optional = [Reason.UNAPPROVED] if log.log_format() == 1 else []
        for entries in streams_between(log, after, log.size):
            with findings.catching("texts", entries[-1].position):
                provenance = TextProvenance(entries)
                withheld, rows = withheld_texts(provenance), log.texts(list(provenance.texts))
                for text, row in rows.items():
                    is_published = row.body is not None
                    (findings.checked if is_published else findings.withheld)["texts"] += 1
                    if not is_published and needed is not None and text not in needed:
                        continue
                    why = withheld.get(text)
                    if is_published == bool(why) and not (why and why.reason in optional):
                        problem = _LEAKED if is_published else _REMOVED
                        path = texts_path(Tile(None, (row.position - 1) // TILE_WIDTH))
                        findings.fault(
                            "texts", f"the text {text[:12]} {problem}", row.position, path
                        )


def _declared_in(log: Log, bundle: Tile) -> dict[TextId, int]:
    entries = log.entries(bundle.start, bundle.start + TILE_WIDTH)
    return {text.id: entry.position for entry in entries for text in entry.texts}


def _declare(entry: Entry, declared: dict[TextId, int], log: Log) -> None:
    earlier = log.texts([text.id for text in entry.texts]) if entry.texts else {}
    for text in entry.texts:
        require(text.id not in declared and text.id not in earlier, "it introduces a text again")
        declared[text.id] = entry.position


def _line(line: bytes, number: int, wanted: Collection[TextId]) -> PublishedText:
    try:
        text = _decode_text(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise Refused(f"line {number} is not a text with its id and salt") from None
    if not tree.is_unambiguous(line):
        raise Refused(f"line {number} holds a key twice")
    if text.id not in wanted:
        raise Refused(f"line {number} is a text that its events do not introduce, or a repeat")
    return text
