"""The published log: its tiles, its public texts, and the list of a site's files."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from importlib.metadata import version
from pathlib import Path

import orjson
from msgspec import Struct

from ....domain.content.validation import Refused
from ....domain.log_format import codec
from ....log.dependencies import ALWAYS, note, recording
from ....log.transparency.checkpoints import Checkpoint
from ....log.transparency.tree import (
    HASH_BYTES,
    TILE_WIDTH,
    Frontier,
    Tile,
    earlier_tiles,
    leaf_hash,
    make_bundle,
    numbered,
    root_of,
    rows_of,
    tiles_at,
)
from ...read_models.tree import stored_between, tile_roots
from ...records.output import to_json
from ..format_pages import Page, Section
from ..snapshot import Snapshot

CHECKPOINT, KEY, MANIFEST = "log/checkpoint", "log/key", "site.json"
UNDER_WAY = "log/publishing"  # the checkpoint being published, there until the site is whole
AS_SIGNED = "checkpoint"  # the query that asks a live site for a file as of a checkpoint's size
FOLDERS = ("log", "debates")  # an audit faults any file in these that is not ours

_BUNDLES_TOGETHER = 32


class Manifest(Struct, frozen=True):
    """The list of a site's files, since a web server does not list its folders."""

    onrecord: str
    files: list[str]
    build: str = ""
    live: bool = False  # its pages are those of `serve`


class PublishedText(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    salt: bytes
    text: str


def tile_path(tile: Tile) -> str:
    return f"log/{tile.path}"


def texts_path(bundle: Tile) -> str:
    return f"log/texts/{numbered(bundle.index)}.jsonl"


def manifest(paths: Iterable[str], *, is_live: bool = False) -> bytes:
    return to_json(Manifest(version("onrecord"), sorted(paths), build(), is_live))


@cache
def build() -> str:
    """A digest of all that makes pages. It tells apart two checkouts of one version."""
    package, digest = Path(__file__).parents[3], hashlib.sha256()
    for file in sorted((*package.glob("domain/**/*"), *package.glob("projections/**/*"))):
        if file.is_file() and file.parent.name != "__pycache__":
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


class PublishedLog:
    """The files under `log/`, at exactly the checkpoint's size."""

    def __init__(self, snapshot: Snapshot, checkpoint: Checkpoint) -> None:
        self._snapshot = snapshot
        self._log = snapshot.log
        self._checkpoint = checkpoint
        self._size = checkpoint.size
        self._stored = lru_cache(2)(self._read)

    @property
    def section(self) -> Section:
        return Section("log", "log/", self._contents)

    def _contents(self) -> Iterator[Page | Section]:
        note(ALWAYS)
        yield Page(CHECKPOINT, self._note)
        yield Page(KEY, lambda: f"{self._snapshot.key}\n".encode())
        for first in reversed(range(0, self._size, _BUNDLES_TOGETHER * TILE_WIDTH)):
            yield Section(f"log from {first}", "log/", partial(self._bundles, first // TILE_WIDTH))
        for level in range(1, len(self._upper_rows) + 1):
            for tile in (*tiles_at(level, self._size), *self._earlier(level)):
                yield Page(tile_path(tile), partial(tile.cut_from, self._upper_rows[level - 1]))
        for tile in (*self._earlier(0), *self._earlier(None)):
            yield self._tile(tile)

    def _bundles(self, first: int) -> Iterator[Page]:
        for index in range(first, first + _BUNDLES_TOGETHER):
            bundle = Tile(None, index, min(TILE_WIDTH, self._size - index * TILE_WIDTH))
            if bundle.width < TILE_WIDTH:
                note(ALWAYS)
            if bundle.width > 0:
                yield from (self._tile(bundle), self._tile(Tile(0, index, bundle.width)))
                yield Page(texts_path(bundle), partial(self._texts, bundle))

    def _earlier(self, level: int | None) -> list[Tile]:
        step = TILE_WIDTH ** (level or 0)
        start = self._size - self._size % (step * TILE_WIDTH)
        return earlier_tiles(
            level, self._size, self._log.checkpoints.sizes(start, self._size, step)
        )

    def _tile(self, tile: Tile) -> Page:
        def render() -> bytes:
            stored = self._stored(tile.index)[: tile.width]
            return make_bundle(stored) if tile.level is None else b"".join(map(leaf_hash, stored))

        return Page(tile_path(tile), render)

    def _note(self) -> bytes:
        note(ALWAYS)
        return self._checkpoint.note.encode()

    @cached_property
    def _upper_rows(self) -> list[bytes]:
        """The hashes above the leaves. They are checked against the checkpoint, with the last."""
        with recording():
            roots = tile_roots(self._snapshot.values, self._size)
        last = b"".join(map(leaf_hash, self._last_bundle))
        subtrees = bytes(Frontier().extend(roots)) + bytes(Frontier().extend(last))
        _require_signed(Frontier(self._size, subtrees).root == self._checkpoint.root)
        return rows_of(roots) if roots else []

    @cached_property
    def _last_bundle(self) -> list[bytes]:
        return stored_between(self._log, self._size - self._size % TILE_WIDTH, self._size)

    def _read(self, index: int) -> list[bytes]:
        roots = self._upper_rows[0] if self._upper_rows else b""
        if index == self._size // TILE_WIDTH:
            return self._last_bundle
        stored = stored_between(self._log, index * TILE_WIDTH, (index + 1) * TILE_WIDTH)
        signed = roots[index * HASH_BYTES : (index + 1) * HASH_BYTES]
        _require_signed(root_of(b"".join(map(leaf_hash, stored))) == signed)
        return stored

    def _texts(self, bundle: Tile) -> bytes:
        note(*[ALWAYS] * (bundle.width < TILE_WIDTH))
        lines, entries = list[bytes](), [*map(codec.decode, self._stored(bundle.index))]
        self._snapshot.gate.read_ahead(entries)
        for text in (text for entry in entries for text in entry.texts):
            if salted := self._snapshot.gate.salted(text.id):
                line = {"id": text.id, "salt": b64encode(salted[0]).decode(), "text": salted[1]}
                lines.append(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
        return b"".join(lines)


def _require_signed(matches: bool) -> None:
    if not matches:
        raise Refused("The log differs from what was signed. `onrecord verify` locates the damage.")
