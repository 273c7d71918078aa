"""What a batch's bundle holds. All but its manifest follows from the log that it carries.

It carries every event, since only the whole log can show that no debate or correction was left
out. Of the texts it carries only those that the batch needs.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ...domain.content.phrasing import counted, day_of
from ...domain.content.texts import TextId
from ...domain.engine.methods import source_of
from ...domain.events.base import METHODS, ROSTER, Entry, Label
from ...domain.events.site import SiteDescribed
from ...log.store import Log
from ...log.transparency.checkpoints import Checkpoint
from ...log.transparency.tree import TILE_WIDTH, Tile, inclusion_proofs, proof_text, tiles_at
from ..read_models.batches import Batch
from ..read_models.history import History, load
from ..records import markdown
from ..records.lists import batch_index
from ..records.output import to_json
from ..records.table_files import as_csv, as_json_lines, columns_markdown
from ..records.tables import TABLES
from ..site.publishing.publication import PublishedLog
from ..site.snapshot import Snapshot
from ..visibility.gate import Gate, public_words
from .citation import citation
from .figures import to_svg
from .methods import methods_paragraph
from .tables import tidy_table

MANIFEST = "bundle.json"
File = tuple[str, bytes]
_Words = Annotated[str, Meta(min_length=1, max_length=1_000)]
_TEXT_ID = re.compile(r'"([0-9a-f]{64})"')
_README = """# {title}

{batch}, a batch of {debates}, as of log position {size}.

## Check it

With onrecord {release} or any later release, and with no network:

    onrecord verify --bundle FILE.zip --key KEY

Take the key from the paper or from the operator, and not from this archive. The check replays the
signed log, makes every file here again from it, and compares them. A later release checks the log
and the numbers, and names any file that it would word or draw differently. The check cannot show
what was logged after position {size}, nor that a provider really gave an answer. The title and the
authors are the word of whoever made the archive.

## What is here

| Path | Holds |
| --- | --- |
| `methods.md`, `CITATION.cff` | A methods paragraph, and how to cite this |
| `results/` | The totals, and the operator's decisions |
| `tables/` | A row for each debate, turn, ballot and attempt. `columns.md` explains the columns. |
| `figures/` | The charts |
| `method/` | The prompts, phases and parameters |
| `log/` | The checkpoint, every event of the log, and the batch's public texts |
| `proofs/` | For the batch and for each debate, a proof that its last event is in the log |
"""


class BundleManifest(Struct, frozen=True, forbid_unknown_fields=True):
    """All that the log does not decide."""

    onrecord: Annotated[str, Meta(pattern=r"\A[0-9A-Za-z.+!_-]{1,40}\Z")]
    build: Label
    batch: Label
    title: _Words | None = None
    authors: Annotated[list[_Words], Meta(max_length=1_000)] = []


def texts_needed(log: Log, batch: Batch, size: int) -> set[TextId]:
    """Those that its events and prompts name, and the site's name, roster and methods."""
    streams = (batch.id, *batch.debates, ROSTER, METHODS)
    entries = [each for name in streams for each in log.stream(name) if each.position <= size]
    entries += log.entries(up_to=size, of=[SiteDescribed])
    found = {text for each in entries for text in _named(msgspec.json.encode(each).decode())}
    lists = [text.id for each in entries for text in each.texts if text.kind == "parts"]
    gate = Gate(log)
    return found.union(*(_named(gate.original(each) or "") for each in lists))


def _named(document: str) -> list[TextId]:
    return _TEXT_ID.findall(document)


class _GateFor(Gate):
    def __init__(self, log: Log, wanted: Collection[TextId]) -> None:
        super().__init__(log)
        self._wanted = wanted

    def salted(self, text: TextId) -> tuple[bytes, str] | None:
        return super().salted(text) if text in self._wanted else None


def log_files(snapshot: Snapshot, batch: Batch, checkpoint: Checkpoint) -> Iterator[File]:
    """As a site publishes them, less the words of other debates."""
    own = snapshot.seen_by(None)
    own.gate = _GateFor(own.log, texts_needed(own.log, batch, checkpoint.size))
    for page in PublishedLog(own, checkpoint).section.pages():
        tile = Tile.parse(page.file.removeprefix("log/"))
        # A site also keeps the partial tiles of earlier checkpoints, for readers who hold those.
        if not tile or tile.width == TILE_WIDTH or tile in tiles_at(tile.level, checkpoint.size):
            yield page.file, page.render()


def derived_files(
    snapshot: Snapshot, manifest: BundleManifest, checkpoint: Checkpoint, leaves: bytes
) -> Iterator[File]:
    """`snapshot` is of the bundle's own log, so its maker and its auditor work from the same."""
    batch = snapshot.batches[manifest.batch]
    pages, selection = snapshot.formats[batch.format], snapshot.select(batch.format, batch.id)
    rows, index = selection.rows, batch_index(batch, selection, pages.view)
    histories = [load(snapshot.log, row.id, snapshot.size) for row in rows]

    described = ["# Columns"]
    for name in TABLES:
        table = tidy_table(snapshot, name, rows, batch.format)
        yield f"tables/{name}.csv", as_csv(table)
        yield f"tables/{name}.jsonl", as_json_lines(table)
        described += [f"## {name}", columns_markdown(table.columns)]
    yield "tables/columns.md", _document(described)

    yield "results/batch.json", to_json(index)
    totals = markdown.section("# Totals", *pages.view.totals_markdown(index.totals))
    decided = markdown.section("# Decisions", markdown.decisions(index.decisions, named=True))
    yield "results/batch.md", _document([*totals, *decided])
    yield from ((f"results/{n}", data) for n, data in pages.result_files(snapshot, selection))
    for chart in pages.charts(snapshot, selection):
        yield f"figures/{batch.format}-{chart.name}.svg", to_svg(chart)

    methods = {(m := each.debate.started.method).name + f"-v{m.version}": m for each in histories}
    for name, method in methods.items():
        yield f"method/{name}.json", to_json(source_of(method, public_words(snapshot.gate)))
    yield from _proofs(snapshot, batch, histories, checkpoint, leaves)

    paragraph = methods_paragraph(
        snapshot, batch, selection, histories, checkpoint, manifest.onrecord
    )
    yield "methods.md", _document(["# Methods", markdown.inline(paragraph)])
    yield from _front_matter(snapshot, manifest, batch, checkpoint, paragraph)


def _proofs(
    snapshot: Snapshot,
    batch: Batch,
    histories: Sequence[History],
    checkpoint: Checkpoint,
    leaves: bytes,
) -> Iterator[File]:
    last: list[Entry] = [snapshot.stream(batch.id)[-1], *(each.entries[-1] for each in histories)]
    proofs = inclusion_proofs(leaves, [each.position - 1 for each in last])
    for entry in last:
        index = entry.position - 1
        stored = next(snapshot.log.stored(index)).state
        proof = proof_text(stored, index, proofs[index], checkpoint.note)
        yield f"proofs/{entry.stream}.tlog-proof", proof.encode()


def _front_matter(
    snapshot: Snapshot,
    manifest: BundleManifest,
    batch: Batch,
    checkpoint: Checkpoint,
    paragraph: str,
) -> Iterator[File]:
    site, last = snapshot.identity, snapshot.log.entry(checkpoint.size)
    assert last, "a log that holds a batch is not empty"
    title = manifest.title or batch.name or f"{site.name}, {batch.id}"
    url = f"{site.url}batches/{batch.id}/" if site.url else None
    cited = citation(
        title, manifest.authors or [site.name], paragraph, day_of(last.at), checkpoint, url
    )
    yield "CITATION.cff", cited.encode()
    readme = _README.format(
        title=markdown.inline(title),
        batch=batch.id,
        debates=counted(len(batch.debates), f"{batch.format} debate"),
        size=checkpoint.size,
        release=manifest.onrecord,
    )
    yield "README.md", readme.encode()


def _document(blocks: Sequence[str]) -> bytes:
    return ("\n\n".join(blocks) + "\n").encode()
