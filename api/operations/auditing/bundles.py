"""A batch as one archive to cite, and a stranger's audit of it."""

import hashlib
import tempfile
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from zipfile import ZipFile

from ....adapters.imports.paths import given_path
from ....adapters.web.archives import add_file, open_archive
from ....domain.content import limits
from ....domain.content.abridged import Abridged
from ....domain.content.file_errors import naming_file
from ....domain.content.phrasing import counted
from ....domain.content.validation import Refused, checked
from ....domain.log_format import CHANGES_VISIBILITY
from ....log.sqlite.storage import SqliteStorage
from ....log.store import Log
from ....log.transparency.checkpoints import Checkpoint
from ....projections.audit.bundle import audit_bundle
from ....projections.audit.report import Audit, Findings
from ....projections.formats.registry import FORMAT_PAGES
from ....projections.read_models.batches import find_batch
from ....projections.records.output import to_json
from ....projections.site.publishing.publication import build
from ....projections.site.snapshot import Snapshot
from ....projections.study.bundle import MANIFEST, BundleManifest, File, log_files
from ...home import Home
from .audit import Given, PublicKey, Signed, checkpoint, earlier_checkpoint, findings_for, key_from

_MOST_AUTHORS = 1_000


class Bundled(Abridged, frozen=True, kw_only=True):
    file: str
    sha256: str
    batch: str
    debates: int
    size: int  # of the signed log
    key: str
    warnings: list[str]


def bundle(
    home: Home,
    batch: str,
    to: str | PathLike[str],
    *,
    title: str | None = None,
    authors: Sequence[str] = (),
) -> Bundled:
    """Writes a zip archive of the batch's tables, figures, method and citation, with their proof.

    It holds every event of the log, and the public texts of this batch alone. An author is
    "Family, Given", or an organisation's name.
    """
    file, log = given_path(to, "to").expanduser(), home.log
    if file.suffix.lower() != ".zip":
        raise Refused(f"A bundle is a zip archive. End the name {file} in .zip.")
    manifest = _manifest(find_batch(log, batch).id, title, authors)
    signed = checkpoint(home)
    covered, found = Checkpoint.parse(signed.checkpoint), find_batch(log, batch, signed.size)
    snapshot = Snapshot(log, home.read_models.at(signed.size), FORMAT_PAGES)
    assert snapshot.key, "a signed log names its key"
    rows = snapshot.select(found.format, found.id).rows
    if any(row.is_embargoed for row in rows):
        raise Refused(f"{found.id} is under embargo. Release it, and then make its bundle.")
    file.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".onrecord-", dir=file.parent) as scratch,
        naming_file(file),
    ):
        new = Path(scratch, file.name)
        _add(new, [(MANIFEST, to_json(manifest))])
        _add(new, log_files(snapshot, found, covered))
        # The gate applies today's hides, and the log that is carried must hold each one applied.
        if any(log.entries(covered.size, of=CHANGES_VISIBILITY)):
            raise Refused("What is public changed while the bundle was made. Run this again.")
        # The rest is made from what a stranger will have, and by the audit's own replay.
        derived: list[File] = []
        with open_archive(new) as files, _empty_log() as own:
            findings = Findings()
            audit_bundle(files, snapshot.key, None, own, findings, derived.extend)
        if fault := next(findings.faults(), None):
            raise Refused(f"No bundle was written, since it would fail its audit: {fault}.")
        _add(new, derived)
        new.replace(file)
    warnings = [signed.warning] if signed.warning else []
    if due := sum(row.has_work for row in rows):
        warnings.append(f"{counted(due, 'debate is', 'debates are')} not over, as the bundle says.")
    with file.open("rb") as written:
        digest = hashlib.file_digest(written, "sha256").hexdigest()
    return Bundled(
        file=str(file),
        sha256=digest,
        batch=found.id,
        debates=len(rows),
        size=covered.size,
        key=str(snapshot.key),
        warnings=warnings,
    )


def verify_bundle(
    bundle: str | PathLike[str],
    key: Given | PublicKey,
    *,
    since: Given | Signed | None = None,
    strict: bool = False,
    policy: str | PathLike[str] | None = None,
    stamp_roots: str | PathLike[str] | None = None,
) -> Audit:
    """Replays a bundle's log, and makes each of its files again. It needs no home or network.

    `bundle` is the archive or its unpacked folder. Get the key from somewhere else.
    """
    trusted, earlier = key_from(key), earlier_checkpoint(since)
    findings = findings_for(strict, policy, stamp_roots)()
    with open_archive(given_path(bundle, "bundle").expanduser()) as files, _empty_log() as log:
        return audit_bundle(files, trusted, earlier, log, findings)


def _manifest(batch: str, title: str | None, authors: Sequence[str]) -> BundleManifest:
    def words(what: str, typed: str) -> str:
        return " ".join(checked(what, typed, limits.TITLE_CHARACTERS, required=True).split())

    named = [authors] if isinstance(authors, str) else authors
    if len(named) > _MOST_AUTHORS:
        raise Refused(f"A citation takes at most {_MOST_AUTHORS:,} authors.")
    return BundleManifest(
        version("onrecord"),
        build(),
        batch,
        None if title is None else words("The title", title),
        [words("An author", each) for each in named],
    )


def _add(file: Path, files: Iterable[File]) -> None:
    with ZipFile(file, "a") as archive:
        for path, data in files:
            add_file(archive, path, data)


@contextmanager
def _empty_log() -> Generator[Log]:
    with (
        tempfile.TemporaryDirectory(prefix="onrecord-") as scratch,
        closing(Log(SqliteStorage(Path(scratch, "log.sqlite3")))) as log,
    ):
        yield log
