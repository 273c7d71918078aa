"""Audits a batch's bundle, with no home and no network. Every byte of it is untrusted."""

from collections.abc import Callable, Iterable
from importlib.metadata import version

import msgspec

from ...domain.content.phrasing import counted
from ...domain.content.validation import Refused
from ...log.store import Log
from ...log.transparency.checkpoints import Checkpoint, Verifier
from ..formats.registry import FORMAT_PAGES
from ..read_models.batches import Batch, batches_of
from ..site.publishing.publication import build
from ..site.snapshot import Snapshot
from ..study.bundle import MANIFEST, BundleManifest, File, derived_files, texts_needed
from ..visibility.gate import Gate
from .bundle_files import BundleFiles
from .debates import StreamReplays
from .procedure import check_procedure
from .read_models import replayed
from .report import Audit, Findings
from .site import check_log, signed_checkpoint
from .site_log import Site, SiteFiles, SiteLog
from .tree import is_unambiguous

_MANIFEST_BYTES = 2_000_000


def audit_bundle(
    bundle: Site,
    key: Verifier,
    since: Checkpoint | None,
    log: Log,
    findings: Findings,
    write: Callable[[Iterable[File]], None] | None = None,
) -> Audit:
    """`log` is an empty one. `write` is first given the files that should follow from its log."""
    files = SiteFiles(bundle, findings)
    checkpoint = signed_checkpoint(files, key, findings)
    if checkpoint and (manifest := _manifest(files, findings)):
        _Bundle(files, manifest, checkpoint, log, findings).check(key, since, write)
    return findings.report(str(key), checkpoint, since=since is not None, is_site=True)


def _manifest(files: SiteFiles, findings: Findings) -> BundleManifest | None:
    if (data := files.read("projections", MANIFEST, _MANIFEST_BYTES)) is None:
        return None
    try:
        found = msgspec.json.decode(data, type=BundleManifest)
        if is_unambiguous(data):
            return found
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        pass
    findings.fault("projections", "it is not a bundle's manifest", file=MANIFEST)
    return None


class _Bundle:
    def __init__(
        self,
        files: SiteFiles,
        manifest: BundleManifest,
        checkpoint: Checkpoint,
        log: Log,
        findings: Findings,
    ) -> None:
        self._files, self._manifest, self._checkpoint = files, manifest, checkpoint
        self._log, self._findings = log, findings

    def check(
        self,
        key: Verifier,
        since: Checkpoint | None,
        write: Callable[[Iterable[File]], None] | None,
    ) -> None:
        files, log, findings = self._files, self._log, self._findings
        size, listed = self._checkpoint.size, set(files.site.listed(""))
        log.checked.may_lack = lambda _: True  # what it must hold is checked below
        leaves = check_log(files, self._checkpoint, key, since, log, listed, findings)
        if leaves is None:
            return
        findings.begin("texts")
        with findings.catching("texts"):
            needed = texts_needed(log, self._batch(), size)
            SiteLog(files, self._checkpoint, findings).check_withholding(log, needed=needed)
        if not findings.passed("texts"):
            return
        # Only its own debates have the words that a replay needs. It is in this process, since
        # one that opened the log anew would take the lack of the others for damage.
        replays = map(StreamReplays(log, size), [self._batch().debates])
        rows = check_procedure(log, size, findings, replays)
        if not findings.passed("procedure"):
            return
        self._note(self._batch())
        findings.begin("projections")
        is_this_build = self._manifest.build == build()
        with findings.catching("projections"), replayed(log, rows) as (read_models, _):
            snapshot = Snapshot(log, read_models.now(), FORMAT_PAGES)
            derived = derived_files(snapshot, self._manifest, self._checkpoint, leaves)
            if write:
                write(derived)
            else:
                BundleFiles(files, findings, is_this_build=is_this_build).compare(derived, listed)
        is_whole = findings.passed("projections") and findings.verdicts.get("pages") == "passed"
        if not (is_this_build or is_whole):
            findings.notes.append(
                f"It says that onrecord {self._manifest.onrecord} (build {self._manifest.build}) "
                f"made it, and this is {version('onrecord')} (build {build()}). Only that one can "
                "compare all of its wording and drawings. If it is the later, upgrade."
            )

    def _batch(self) -> Batch:
        if batch := batches_of(self._log, Gate(self._log)).get(self._manifest.batch):
            return batch
        raise Refused(f"its log has no {self._manifest.batch}")

    def _note(self, batch: Batch) -> None:
        findings, own = self._findings, batch.debates
        batches = batches_of(self._log, Gate(self._log)).values()
        others = sum(each.format == batch.format for each in batches) - 1
        name = f" (“{batch.name}”)" if batch.name else ""
        findings.notes.append(
            f"This is {batch.id}{name}, of {counted(len(own), 'debate')}. Its log has "
            f"{counted(others, 'other batch', 'other batches')} of that format. Other debates "
            "were not replayed, since a bundle holds their events and not their words."
        )
        if self._manifest.title or self._manifest.authors:
            findings.notes.append("Its title and authors are not in the log, and went unchecked.")
