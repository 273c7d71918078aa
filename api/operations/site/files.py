"""Writes the whole site into a folder, changing only the files that differ."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec
from filelock import FileLock

from ....adapters.imports.text import read_text
from ....adapters.web.git_attributes import keep_line_endings
from ....adapters.web.site_folder import SiteFolder, stays_inside
from ....adapters.web.site_ledger import SiteLedger
from ....domain.content.abridged import Abridged
from ....domain.content.validation import Refused
from ....domain.formats.registry import is_debate
from ....domain.log_format import CHANGES_VISIBILITY
from ....log.dependencies import ALWAYS, note
from ....log.sqlite.projection_store import SqliteProjectionStore
from ....log.store import Log
from ....log.transparency.checkpoints import NOTE_BYTES, BadNote, Checkpoint
from ....projections.formats.registry import FORMAT_PAGES, VIEWS
from ....projections.read_models.contributions import ALL, WITH_AUDIO, list_name
from ....projections.read_models.runner import ReadModels
from ....projections.site.audio import AudioFolder, audio_path
from ....projections.site.contents import contents
from ....projections.site.format_pages import INDEX, Page, Section
from ....projections.site.publishing.publication import (
    CHECKPOINT,
    FOLDERS,
    KEY,
    MANIFEST,
    UNDER_WAY,
    Manifest,
    PublishedLog,
    build,
    manifest,
)
from ....projections.site.publishing.updates import SECTION, Update, rendering
from ....projections.site.snapshot import Snapshot
from ...home import Home
from ...location import LOG_FILE
from ...witnessing.publishing import checkpoint_for


class Published(Abridged, frozen=True, kw_only=True):
    folder: str
    front_page: str  # a file: address
    size: int
    debates: int
    files: int
    written: int
    removed: int
    lacking_audio: list[str]  # episodes whose pages offer sound that this home has lost
    key: str
    warnings: list[str]  # of cosignatures or a time stamp that could not be had


def publishing(home: Home) -> FileLock:
    return FileLock(home.path / "publish.lock")


def ledger_of(home: Home, root: Path) -> Path:
    return home.ledgers / hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]


def write_site(home: Home, root: Path, as_of: Checkpoint | None = None) -> Published:
    """For a caller that is `publishing`, has `locked` the folder and `refuse_other_content`.

    `as_of` gives the site as it was then, less what has been withheld since. Its log cannot
    account for those gaps, so it stays marked as under way.
    """
    ledger = ledger_of(home, root)
    ledger.parent.mkdir(exist_ok=True)
    ledger.write_bytes(b"")  # its name alone shows a folder that the home may have forgotten
    files, is_new = Path(f"{ledger}.files.sqlite3"), False
    # Read models of its own stand still at the checkpoint, while the home's move on.
    with closing(SqliteProjectionStore(Path(f"{ledger}.sqlite3"))) as store:
        if as_of:
            with store.lock():
                store.reset()  # it may hold a hash of an erased text
        read_models = ReadModels(home.log, store, VIEWS, home.read_models.known_at)
        while True:
            try:
                with closing(SiteLedger(files)) as remembered:
                    if published := _write(home, root, read_models, remembered, as_of):
                        return published
            except sqlite3.DatabaseError as error:
                if is_new:
                    raise Refused(f"{files}: {error}. Check the disk's free space.") from error
                files.unlink(missing_ok=True)
                is_new = True


def _write(
    home: Home, root: Path, read_models: ReadModels, ledger: SiteLedger, as_of: Checkpoint | None
) -> Published | None:
    """None, with the site as it was, if something was withheld meanwhile."""
    checkpoint, warnings = (as_of, list[str]()) if as_of else checkpoint_for(home, root)
    withheld_up_to = home.log.size if as_of else checkpoint.size
    snapshot = Snapshot(home.log, read_models.exactly(checkpoint.size), FORMAT_PAGES)
    home.audio.remove_stale(home.log)  # another machine may have amended its words
    top = partial(_files_of, checkpoint, home.audio)
    generation = snapshot.values.generation
    basis = f"{build()} {generation}"
    with SiteFolder(root, UNDER_WAY, checkpoint.note.encode()) as site:
        position, (parents, known) = ledger.position(basis), ledger.parts()
        altered = site.altered(known)
        # A ledger outlives its folder, and must not claim the files of a new one in that place.
        site.ours = ours = set(known) if len(altered) < len(known) else set[str]()
        changed = None if position is None else read_models.changed_since(position, generation)
        if changed is None or site.is_mixed or MANIFEST in altered or not ours:
            ours.update(_listed(root))
            ledger.clear()
            parents, known, stale = {}, {}, set[str]()
        else:
            stale = altered.union(ledger.readers_of({ALWAYS, *changed}))
        update = Update(top(snapshot), parents, stale)
        files = {MANIFEST, *known, *(name for name in update.added if not name.startswith(SECTION))}
        files -= update.removed
        site.refuse_taken(files - ours)
        # Claimed before they are written, so that a run that dies leaves no file unowned.
        site.update(MANIFEST, manifest((ours | files) - {MANIFEST}))
        ledger.remove(update.removed)
        ledger.add(update.added | {MANIFEST: ""})
        for name, reads in update.reads.items():
            ledger.set_reads(name, reads)
        with rendering(top, snapshot, home.ledgers / read_models.store.name, update.tasks) as pages:
            for each in pages:
                site.update(each.file, each.data)
                ledger.set_reads(each.file, each.reads)
        # The gate applies today's hides, and the published log must hold each one applied.
        if any(home.log.entries(withheld_up_to, of=CHANGES_VISIBILITY)):
            return None
        site.put_in_place(last=CHECKPOINT)  # so that all it covers is there
        if removed := ours - files:
            site.remove(removed)
            site.update(MANIFEST, manifest(files - {MANIFEST}))
            site.put_in_place()
        ledger.commit(site.facts, basis, checkpoint.size)
        if not as_of:
            site.finish()
    keep_line_endings(root, files)
    if snapshot.values.members(WITH_AUDIO) and not snapshot.identity.url:
        warnings = [*warnings, "Podcast apps need whole addresses. Set url under [site]."]
    return Published(
        folder=str(root),
        front_page=(root.resolve() / INDEX).as_uri(),
        size=checkpoint.size,
        debates=len(snapshot.values.members(list_name(ALL))),
        files=len(files),
        written=site.written,
        removed=len(removed),
        lacking_audio=[
            e for e in snapshot.values.members(WITH_AUDIO) if audio_path(e) not in files
        ],
        key=str(snapshot.key),
        warnings=warnings,
    )


def _files_of(checkpoint: Checkpoint, audio: AudioFolder, snapshot: Snapshot) -> Section:
    def sound(debate_id: str) -> bytes:
        snapshot.row(debate_id)  # which changes when it is recorded again
        return audio.file(debate_id).read_bytes()

    def sounds() -> Iterator[Page]:
        note(ALWAYS)  # the log does not say which of them this home still has
        for each in snapshot.values.members(WITH_AUDIO):
            if audio.file(each).exists():
                yield Page(audio_path(each), partial(sound, each))

    log = PublishedLog(snapshot, checkpoint).section
    return Section("", "", lambda: (log, Section("audio", None, sounds), contents(snapshot)))


def _listed(root: Path) -> list[str]:
    """What the folder says was published to it."""
    try:
        listed = msgspec.json.decode((root / MANIFEST).read_bytes(), type=Manifest).files
    except (OSError, ValueError, RecursionError):
        return []
    return [MANIFEST, *(path for path in listed if stays_inside(path) and path != UNDER_WAY)]


def _private_file(root: Path) -> Path | None:
    """It does not look deep into the site's own folders, which would cost more than publishing."""
    for folder, below, files in os.walk(root):
        if LOG_FILE in files:
            return Path(folder, LOG_FILE)
        if Path(folder).parent == root and Path(folder).name in FOLDERS:
            below[:] = [name for name in below if not is_debate(name) and name != "tile"]
        elif "page" in below and folder != str(root):
            below.remove("page")
    return None


def refuse_other_content(root: Path, log: Log, home: Path) -> None:
    if root.resolve() in (home.resolve(), *home.resolve().parents):
        raise Refused(
            f"{root} holds the home, with its key and private texts. Name another folder."
        )
    if private := _private_file(root):
        raise Refused(f"{private} holds private text, and would be served. Name another folder.")
    # A publish that was cut short has claimed the folder for its history too.
    notes = [file for file in (root / CHECKPOINT, root / UNDER_WAY) if file.exists()]
    for file in notes:
        try:
            there = Checkpoint.parse(read_text(file, NOTE_BYTES))
        except BadNote as error:
            raise Refused(f"{file} is damaged: {error}. Delete it.") from None
        ours = log.checkpoints.last(there.size)
        if ours is None or (ours.size, ours.checkpoint().root) != (there.size, there.root):
            raise Refused(
                f"{root} holds a published log of {there.size} events that this one does not "
                "continue. Keep that folder as evidence, and publish to another."
            )
    if not notes and not (root / KEY).exists():
        for taken in (root / name for name in FOLDERS):
            if taken.is_file() or any(each.is_file() for each in taken.rglob("[!.]*")):
                raise Refused(f"{taken} is not from onrecord, and the site needs it. Move it away.")
