"""Makes a read-only home from a published site that passes its audit."""

import json
import shutil
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager, suppress
from os import PathLike
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct

from ....adapters.imports.paths import given_path
from ....domain.content.validation import Refused
from ....log.durable import sync_folder, write_atomically
from ....log.sqlite.clone import CloneLog
from ....log.transparency.checkpoints import Checkpoint
from ....projections.audit.report import Audit
from ....projections.audit.update import erase_withheld
from ...home import Home
from ...location import CLONE_FILE, LOG_FILE
from ..amending.copies import remove_database
from .audit import File, Given, PublicKey, audit_into, findings_for

POLICY_FILE, STAMP_ROOTS_FILE = "trusted-witnesses.txt", "stamp-roots.pem"
_UNFINISHED = ".cloning"


class Cloned(Struct, frozen=True, kw_only=True):
    ok: bool  # otherwise the audit failed, and nothing was made
    folder: str
    site: str
    audit: Audit


def clone(
    site: str | PathLike[str],
    folder: str | PathLike[str],
    key: Given | PublicKey,
    *,
    strict: bool = False,
    policy: File | None = None,
    stamp_roots: File | None = None,
) -> Cloned:
    """Makes a read-only home from a published site.

    Audits as `verify_site` does. The folder must be new or empty, and is made whole or not.

    The clone keeps `policy` and `stamp_roots`, and each pull demands them too.
    """
    new_findings = findings_for(strict, policy, stamp_roots)
    target, source = given_path(folder, "folder").expanduser(), _lasting(site)
    if target.resolve().is_relative_to(source):
        raise Refused(f"{target} is inside the site. Name another folder.")
    with _unfinished(target) as unfinished:
        with ExitStack() as held:
            logs, file = list[CloneLog](), unfinished / LOG_FILE

            def empty_log() -> CloneLog:
                held.close()
                remove_database(file)
                logs.append(held.enter_context(closing(CloneLog(file))))
                return logs[-1]

            audit = audit_into(empty_log, source, key, new_findings)
            if audit.ok:
                _complete(logs[-1], Checkpoint.parse(audit.checkpoint or ""))
        if audit.ok:
            write_atomically(unfinished / CLONE_FILE, json.dumps({"site": source}, indent=2) + "\n")
            given = {POLICY_FILE: policy, STAMP_ROOTS_FILE: stamp_roots}
            kept = {name: Path(file).expanduser() for name, file in given.items() if file}
            for name, file in kept.items():
                shutil.copyfile(file, unfinished / name)
            _put_in_place(unfinished, target, list(kept))
    return Cloned(ok=audit.ok, folder=str(target), site=source, audit=audit)


def site_of(home: Home) -> str:
    file = home.location.clone_file
    with suppress(ValueError, TypeError, KeyError):
        if isinstance(site := json.loads(file.read_bytes())["site"], str):
            return site
    raise Refused(f'{file} is damaged. It should hold {{"site": "the address or the folder"}}.')


def _lasting(site: str | PathLike[str]) -> str:
    """A folder must be found again from wherever `pull` is run."""
    is_address = str(site).lower().startswith(("http://", "https://"))
    return str(site).strip() if is_address else str(given_path(site, "site").expanduser().resolve())


def _complete(log: CloneLog, checkpoint: Checkpoint) -> None:
    log.begin()
    log.keep(checkpoint)
    erase_withheld(log)
    log.finish_erasure(0)


@contextmanager
def _unfinished(target: Path) -> Generator[Path]:
    """It has one name for each target, so the next try removes what a killed one left."""
    whole = target.resolve()
    if whole.exists() and (not whole.is_dir() or {*whole.iterdir()} - {whole / _UNFINISHED}):
        raise Refused(f"{target} is not empty. Name a new folder, or update a clone with `pull`.")
    # One that exists may be a mount point or a shell's own folder, so it is never replaced.
    folder = (
        whole / _UNFINISHED if whole.exists() else whole.with_name(f".{whole.name}{_UNFINISHED}")
    )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", blocking=False):
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except Timeout:
        raise Refused(f"Another process is making a clone at {target}.") from None


def _put_in_place(unfinished: Path, target: Path, others: list[str]) -> None:
    ready, whole = unfinished / "ready", target.resolve()
    into = whole if whole.exists() else ready
    into.mkdir(exist_ok=True)
    if (unfinished / f"{LOG_FILE}-wal").exists():  # a replaying process had yet to let go of it
        others = [*others, f"{LOG_FILE}-wal"]
    # The log comes last, since alone it would pass for a home that can be written.
    for name in (*others, CLONE_FILE, LOG_FILE):
        (unfinished / name).rename(into / name)
    sync_folder(into)
    if into is ready:
        ready.rename(whole)
        sync_folder(whole.parent)
