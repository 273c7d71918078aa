"""Audits a published site, with no database and no signing key. Every byte of it is untrusted."""

from collections.abc import Callable
from importlib.metadata import version

import msgspec

from ...domain.content.phrasing import counted
from ...log.signer import adopted_keys
from ...log.store import Log
from ...log.transparency.checkpoints import NOTE_BYTES, BadNote, Checkpoint, Verifier
from ..records.output import MOST_NAMED
from ..site.publishing.publication import (
    AS_SIGNED,
    CHECKPOINT,
    FOLDERS,
    KEY,
    MANIFEST,
    UNDER_WAY,
    Manifest,
)
from . import tree
from .figures import is_record
from .procedure import check_procedure
from .report import Audit, Findings
from .retrying import (
    MANIFEST_BYTES,
    OlderCheckpoint,
    Tried,
    await_quorum,
    is_under_way,
    until_settled,
)
from .site_log import Site, SiteFiles, SiteLog
from .site_pages import check_pages
from .witnesses import check_witnesses


def audit_site(
    site: Site,
    key: Verifier,
    since: Checkpoint | None,
    empty_log: Callable[[], Log],
    new_findings: Callable[[], Findings],
) -> Audit:
    """Each try copies the site's log into an `empty_log`. Raises `CouldNotCheck`."""

    def attempt() -> Tried[None]:
        files = SiteFiles(site, findings := new_findings())
        await_quorum(site, findings.policy)
        if checkpoint := signed_checkpoint(files, key, findings):
            # A folder has no cache, so there an older checkpoint is a log that was cut back.
            is_older = since and since.size > checkpoint.size and tree.is_signed_by(since, key)
            if since and is_older and site.is_remote:
                raise OlderCheckpoint(checkpoint.size, since.size)
            try:
                _audit(files, checkpoint, key, since, empty_log(), findings)
            except ConnectionError as error:
                if not findings.failed("since", "procedure"):  # going offline undoes neither
                    raise
                findings.notes.append(f"The audit ended early, since {error}.")
        return Tried(None, findings, checkpoint)

    _, findings, checkpoint = until_settled(site, key, attempt)
    return findings.report(str(key), checkpoint, since=since is not None, is_site=True)


def signed_checkpoint(files: SiteFiles, key: Verifier, findings: Findings) -> Checkpoint | None:
    findings.begin("signatures")
    if (note := files.read("signatures", CHECKPOINT, NOTE_BYTES)) is None:
        return None
    try:
        checkpoint = Checkpoint.parse(note.decode())
        checkpoint.check(key)
    except (BadNote, UnicodeError) as error:
        findings.fault("signatures", f"the checkpoint is bad: {error}", file=CHECKPOINT)
        return None
    findings.checked["signatures"] = 1
    files.expect("signatures", KEY, f"{key}\n".encode(), "it names another key")
    return checkpoint


def _audit(
    files: SiteFiles,
    checkpoint: Checkpoint,
    key: Verifier,
    since: Checkpoint | None,
    log: Log,
    findings: Findings,
) -> None:
    manifest = _manifest(files, findings)
    if manifest.live:
        files.site.ask_anew({AS_SIGNED: checkpoint.size})
        manifest = _manifest(files, findings)
    listed = {path for folder in FOLDERS for path in files.site.listed(folder)} | {*manifest.files}
    listed.update(filter(is_record, files.site.listed("batches")))
    if UNDER_WAY in listed and is_under_way(files.site, key):
        listed.remove(UNDER_WAY)  # it excuses no other file
        files.seen.add(UNDER_WAY)
    if check_log(files, checkpoint, key, since, log, listed, findings) is None:
        return
    SiteLog(files, checkpoint, findings).check_withholding(log)
    if findings.passed("texts"):
        rows = check_procedure(log, checkpoint.size, findings)
        if findings.passed("procedure"):
            others = [each for each in listed if not each.startswith("log/")]
            check_pages(files, log, rows, manifest, others, findings)
            _note_other_files(files, files.seen | listed, findings)


def check_log(
    files: SiteFiles,
    checkpoint: Checkpoint,
    key: Verifier,
    since: Checkpoint | None,
    log: Log,
    listed: set[str],
    findings: Findings,
) -> bytes | None:
    """Copies the files under `log/` into `log`. Returns its leaves, if they are the signed ones."""
    published = SiteLog(files, checkpoint, findings)
    leaves = published.check_tree([path for path in listed if path.startswith("log/")])
    if not findings.passed("tree"):
        return None
    published.append_to(log)
    if not findings.passed("tree"):
        return None
    keys = {0: key}
    with findings.catching("signatures"):
        keys = adopted_keys(log)
        tree.check_adopted(keys, key, findings)
    check_witnesses(log, leaves, checkpoint, findings, CHECKPOINT)
    tree.note_date(log, checkpoint.size, findings)
    tree.note_key_changes(log, checkpoint.size, findings)
    if since:
        tree.check_since(since, leaves, [*keys.values(), key], findings)
        tree.note_withholding_since(log, since, checkpoint.size, findings)
    for path in sorted(each for each in listed - files.seen if each.startswith("log/")):
        findings.fault("tree", "it is no part of the signed log", file=path)
    return leaves


def _manifest(files: SiteFiles, findings: Findings) -> Manifest:
    data = files.read("projections", MANIFEST, MANIFEST_BYTES)
    try:
        if data is not None:
            return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        findings.fault("projections", "it is not a list of the site's files", file=MANIFEST)
    findings.verdicts["pages"] = "failed"
    return Manifest(version("onrecord"), [])


def _note_other_files(files: SiteFiles, known: set[str], findings: Findings) -> None:
    """No fault, since `publish` shares its folder with files such as a host's settings."""
    listed = files.site.listed("")
    if others := sorted(each for each in listed if each not in known and each[0] != "."):
        findings.notes.append(
            f"{counted(len(others), 'file')} here did not come from the log, and went unchecked: "
            f"{', '.join(others[:MOST_NAMED])}{', and more' * (len(others) > MOST_NAMED)}."
        )
