"""Updates a clone from its site, and says what changed. It is also the monitor."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ....domain.content.abridged import Abridged
from ....domain.content.phrasing import counted
from ....domain.content.validation import Refused
from ....log.durable import write_atomically
from ....log.signer import key_in_force
from ....log.storage import Claimed
from ....log.store import claim
from ....log.transparency.checkpoints import Verifier
from ....log.transparency.tree import each_hash
from ....projections.audit.report import Fault, Findings
from ....projections.audit.retrying import CouldNotCheck, Tried, until_settled
from ....projections.audit.site_log import Site
from ....projections.audit.update import CloneUpdate, Fork
from ....projections.formats.registry import FORMAT_PAGES
from ....projections.read_models.runner import View
from ....projections.records.decisions import Changes, changes
from ....projections.site.publishing.publication import CHECKPOINT
from ....projections.site.snapshot import Snapshot
from ...home import Home
from .audit import File, Given, PublicKey, findings_for, key_from, reached
from .cloning import POLICY_FILE, STAMP_ROOTS_FILE, site_of

Result = Literal["changed", "unchanged", "could_not_check", "failed", "fork"]
_Boards = dict[tuple[str, str], dict[str, Any]]  # each row, by its format and model
_FORKS = "forks"
_READER_WAIT_S = 5


class Figure(Struct, frozen=True):
    before: float | None
    after: float | None


class StandingChange(Struct, frozen=True, kw_only=True):
    format: str
    model: str
    slug: str
    figures: dict[str, Figure]  # those of its row in the totals that changed


class Evidence(Struct, frozen=True, kw_only=True):
    folder: str
    position: int | None  # of the first event that differs
    ours: str  # the two signed checkpoints
    theirs: str


class Pulled(Abridged, Struct, frozen=True, kw_only=True):
    result: Result
    site: str
    size_before: int
    size: int  # of the clone
    problem: str | None = None
    faults: list[Fault] = []
    fork: Evidence | None = None
    changes: Changes | None = None
    standings: list[StandingChange] = []
    texts_erased: int = 0
    texts_made_public: int = 0
    notes: list[str] = []


def pull(
    home: Home,
    *,
    key: Given | PublicKey | None = None,
    site: str | PathLike[str] | None = None,
    policy: File | None = None,
) -> Pulled:
    """Brings a clone up to date with its site.

    Only "changed" alters the log. `key` is a replaced key's successor, and `site` a mirror.

    `policy` takes the place of the clone's own, this once.
    """
    if not home.is_clone:
        raise Refused(
            f"{home.path} is not a clone. Name one, as in `onrecord --home DIR pull`, "
            "or make one with `onrecord clone`."
        )
    source, size = str(site or site_of(home)), home.log.size
    if (trusted := key_in_force(home.log) if key is None else key_from(key)) is None:
        raise Refused(f"{home.log.name} names no key. Clone the site again.")
    own_policy, roots = (
        file if (file := home.path / name).exists() else None
        for name in (POLICY_FILE, STAMP_ROOTS_FILE)
    )
    new_findings = findings_for(False, policy or own_policy, roots)
    found = Pulled(result="unchanged", site=source, size_before=size, size=size)
    try:
        if "://" not in source and not Path(source, CHECKPOINT).expanduser().exists():
            raise CouldNotCheck(f"there is no published site in the folder {source}")
        with claim(home.log, "pull"), reached(source) as files:
            found = _pull(home, files, trusted, new_findings, found, is_new_policy=bool(policy))
    except CouldNotCheck as error:
        found = replace(found, result="could_not_check", problem=str(error))
    except Claimed:
        found = replace(found, result="could_not_check", problem="Another pull is running.")
    return replace(found, notes=[*found.notes, *_standing_notes(home, found)])


def _pull(
    home: Home,
    site: Site,
    key: Verifier,
    new_findings: Callable[[], Findings],
    found: Pulled,
    *,
    is_new_policy: bool,
) -> Pulled:
    before: _Boards = {}

    def attempt() -> Tried[tuple[CloneUpdate, bool]]:
        with closing(home.location.open_clone()) as log:
            update = CloneUpdate(site, key, log, findings := new_findings())
            if has_more := update.find():
                before.update(_boards(home))
            elif is_new_policy and not any(findings.faults()):
                update.check_witnesses()
            return Tried((update, has_more and update.apply()), findings, update.theirs)

    (update, is_applied), findings, _ = until_settled(site, key, attempt)
    size, faults = update.ours.size, list(findings.faults())
    found = replace(found, size_before=size, size=home.log.size, faults=faults)
    if update.fork:
        evidence = _keep(home, update.fork)
        return replace(found, result="fork", problem=f"{faults[-1]}.", fork=evidence)
    _mark_withdrawn(home, update, has_failed=bool(faults))
    if faults:
        return replace(found, result="failed", problem=f"{faults[0]}.")
    if not is_applied:
        return found
    home.log.finish_erasure(_READER_WAIT_S)
    return replace(
        found,
        result="changed",
        changes=changes(home.log, size, found.size),
        standings=list(_moved(before, _boards(home))),
        texts_erased=update.erased,
        texts_made_public=update.filled,
        notes=findings.notes,
    )


def _mark_withdrawn(home: Home, update: CloneUpdate, *, has_failed: bool) -> None:
    """The words stay, since they may be evidence, but nobody else is to be shown them.

    The file holds the size to be reached, so that an older mirror does not lift the mark.
    """
    file, needed = home.location.withdrawn_file, 0
    with suppress(FileNotFoundError, ValueError):
        needed = int(file.read_text())
    if has_failed and update.withdraws_text and update.theirs:
        write_atomically(file, f"{max(needed, update.theirs.size)}\n")
    elif home.log.size >= needed:
        file.unlink(missing_ok=True)


def _boards(home: Home) -> _Boards:
    def rows(values: View) -> _Boards:
        snapshot = Snapshot(home.log, values, FORMAT_PAGES)
        return {
            (name, row.get("slug", row["model"])): row
            for name, view in snapshot.views.items()
            for row in msgspec.to_builtins(view.totals(snapshot.select(name))).get("models", ())
        }

    return home.read_models.read(rows)


def _moved(before: _Boards, after: _Boards) -> Iterator[StandingChange]:
    for name, slug in after | before:
        old, new = (each.get((name, slug), {}) for each in (before, after))
        figures = {
            field: Figure(old.get(field), new.get(field))
            for field, value in (new | old).items()
            if isinstance(new.get(field, value) if value is None else value, int | float)
            and (old.get(field) or 0) != (new.get(field) or 0)
        }
        if figures:
            yield StandingChange(
                format=name, model=(old | new)["model"], slug=slug, figures=figures
            )


def _keep(home: Home, fork: Fork) -> Evidence:
    """One folder for each point of departure, so that a monitor does not fill the disk."""
    name = f"{fork.ours.size}-at-{fork.position}" if fork.position else fork.theirs.root.hex()[:16]
    folder = home.path / _FORKS / name
    ours, theirs = folder / "ours.checkpoint", folder / "theirs.checkpoint"
    if not theirs.exists():
        folder.mkdir(parents=True, exist_ok=True)
        own = home.log.checkpoints.leaves(fork.ours.size)
        for side, leaves in {"ours": own, "theirs": fork.their_leaves}.items():
            lines = "".join(f"{leaf.hex()}\n" for leaf in each_hash(leaves))
            write_atomically(folder / f"{side}.hashes", lines)
        write_atomically(ours, fork.ours.note)
        write_atomically(theirs, fork.theirs.note)
    return Evidence(
        folder=str(folder), position=fork.position, ours=fork.ours.note, theirs=fork.theirs.note
    )


def _standing_notes(home: Home, found: Pulled) -> Iterator[str]:
    if warning := home.location.withdrawn_warning():
        yield warning
    if home.log.is_erasure_pending:
        yield "A reader keeps erased text in the clone's files. The next command will clear it."
    if not found.fork and (forks := list((home.path / _FORKS).glob("*/theirs.checkpoint"))):
        yield f"Earlier pulls found {counted(len(forks), 'fork')}. See {home.path / _FORKS}."
