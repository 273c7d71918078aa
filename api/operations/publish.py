"""Writes the public files into a folder that any static host can serve."""

from os import PathLike
from pathlib import Path

from filelock import FileLock
from msgspec import Struct

from ...adapters.site_folder import SiteFolder
from ...adapters.user_files import read_text
from ...domain.errors import Refused
from ...domain.withholding import CHANGES_WHAT_IS_PUBLIC
from ...log.checkpoints import NOTE_BYTES, Checkpoint
from ...log.log import Log
from ...log.notes import BadNote
from ...log.sealer import key_in_force
from ...projections import publication
from ...projections.publication import CHECKPOINT, FOLDERS, KEY, MANIFEST
from ..home import Home


class Published(Struct, frozen=True, kw_only=True):
    folder: str
    size: int
    debates: int
    files: int
    key: str


def publish(home: Home, folder: str | PathLike[str]) -> Published:
    root, log = Path(folder).expanduser(), home.log
    with FileLock(home.path / "publish.lock"):
        _refuse_other_content(root, log, home.path)
        while True:
            published = _write(home, root, home.sealer.seal())
            # The gate applies today's hides, and the published log must hold each one applied.
            if not any(log.entries(published.size, of=CHANGES_WHAT_IS_PUBLIC)):
                return published


def _write(home: Home, root: Path, checkpoint: Checkpoint) -> Published:
    log, size, site = home.log, checkpoint.size, SiteFolder(root, FOLDERS)
    key, rows = str(key_in_force(log, size)), home.index.rows(size)
    site.write(KEY, [f"{key}\n".encode()])  # first, since it marks the folder as ours
    for path, pieces in publication.log_files(log, checkpoint):
        site.write(path, pieces)
    for path, data in publication.projected_files(log, rows, size):
        site.write(path, [data])
    site.write(MANIFEST, [publication.manifest([*site.written, CHECKPOINT])])
    site.write(CHECKPOINT, [checkpoint.note.encode()])  # last, so that all it covers is there
    site.remove_the_rest()
    return Published(
        folder=str(root), size=size, debates=len(rows), files=len(site.written), key=key
    )


def _refuse_other_content(root: Path, log: Log, home: Path) -> None:
    if root.resolve() in (home.resolve(), *home.resolve().parents):
        raise Refused(
            f"{root} holds the home, with its key and private texts. Name another folder."
        )
    if private := next(root.rglob(log.path.name), None):
        raise Refused(f"{private} holds private text, and would be served. Name another folder.")
    if (root / CHECKPOINT).exists():
        try:
            there = Checkpoint.parse(read_text(root / CHECKPOINT, NOTE_BYTES))
        except BadNote as error:
            raise Refused(f"{root / CHECKPOINT} is damaged: {error}. Delete it.") from None
        ours = log.seals.last(there.size)
        if ours is None or (ours.size, ours.checkpoint().root) != (there.size, there.root):
            raise Refused(
                f"{root} holds a published log of {there.size} events that this one does not "
                "continue. Keep that folder as evidence, and publish to another."
            )
    elif not (root / KEY).exists():
        for taken in (root / name for name in (*FOLDERS, MANIFEST)):
            if taken.is_file() or any(each.is_file() for each in taken.rglob("[!.]*")):
                raise Refused(f"{taken} is not from onrecord, and would be replaced. Move it away.")
