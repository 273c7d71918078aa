"""The published files: the log, the public texts, and the JSON that follows from them."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import islice

import orjson
from msgspec import Struct

from ..domain import codec
from ..domain.errors import Refused
from ..log import tiles
from ..log.checkpoints import Checkpoint
from ..log.log import Log
from ..log.merkle import leaf_hash, root_of
from .batches import batches_of
from .gate import Gate
from .history import load
from .listing import listing
from .records import record_of, to_json
from .row import Row
from .views import VIEWS

CHECKPOINT, KEY, MANIFEST = "log/checkpoint", "log/key", "site.json"
FOLDERS = ("log", "debates")  # all that is in these is ours

File = tuple[str, Iterable[bytes]]  # a path, and its bytes in pieces


class Manifest(Struct, frozen=True):
    """A web server lists no folders, so this does."""

    onrecord: str
    files: list[str]


class PublishedText(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    salt: bytes
    text: str


def tile_path(tile: tiles.Tile) -> str:
    return f"log/{tile.path}"


def texts_path(bundle: tiles.Tile) -> str:
    return f"log/texts/{tiles.numbered(bundle.index)}.jsonl"


def manifest(paths: Iterable[str]) -> bytes:
    return to_json(Manifest(version("onrecord"), sorted(paths)))


def log_files(log: Log, checkpoint: Checkpoint) -> Iterator[File]:
    """The tiles and the public texts, at exactly the checkpoint's size."""
    size, gate = checkpoint.size, Gate(log)
    leaves, sizes = log.seals.leaves(size), [seal.size for seal in log.seals]
    _require_signed(root_of(leaves) == checkpoint.root)
    for level, row in enumerate(tiles.rows_of(leaves)):
        for tile in (*tiles.tiles_at(level, size), *tiles.earlier_tiles(level, size, sizes)):
            yield tile_path(tile), [tile.cut_from(row)]
    rows, earlier = log.stored(), tiles.earlier_tiles(None, size, sizes)
    for bundle in tiles.tiles_at(None, size):
        stored = [row.state for row in islice(rows, bundle.width)]
        _require_signed(b"".join(map(leaf_hash, stored)) == bundle.cut_from(leaves))
        for tile in (bundle, *(each for each in earlier if each.index == bundle.index)):
            yield tile_path(tile), [tiles.bundle(stored[: tile.width])]
        yield texts_path(bundle), _public_texts(stored, gate)


def projected_files(log: Log, rows: Sequence[Row], size: int) -> Iterator[tuple[str, bytes]]:
    """What an auditor rebuilds from the published log, and compares byte for byte."""
    gate = Gate(log)
    for row in rows:
        yield f"debates/{row.id}/debate.json", to_json(record_of(load(log, row.id, size), gate))
    yield "debates/index.json", to_json(listing(rows, gate))
    batches = batches_of(log, gate, size)
    yield "debates/batches.json", to_json({"batches": list(batches.values())})
    for name, view in VIEWS.items():
        own = [row for row in rows if row.format == name]
        yield (
            f"debates/{name}-totals.json",
            to_json(view.totals(own, {k: b for k, b in batches.items() if b.format == name}, gate)),
        )


def _public_texts(stored: Sequence[bytes], gate: Gate) -> Iterator[bytes]:
    for text in (text for each in stored for text in codec.decode(each).texts):
        if salted := gate.salted(text.id):
            line = {"id": text.id, "salt": b64encode(salted[0]).decode(), "text": salted[1]}
            yield orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


def _require_signed(matches: bool) -> None:
    if not matches:
        raise Refused("The log differs from what was signed. `onrecord verify` locates the damage.")
