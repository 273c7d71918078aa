"""What a home keeps outside its database, so that a rebuild or a restored backup loses none of it.

That is what was erased, hidden, edited, refused or revoked, by id or digest, and where copies are.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from ..domain.community.accounts import Role
from ..domain.content.file_errors import naming_file
from ..domain.content.texts import TextId
from ..domain.content.validation import Refused
from ..log.clock import now
from ..log.durable import sync, sync_folder, write_atomically
from ..log.store import Log
from ..log.transparency.tree import leaf_hash

T = TypeVar("T")
_ERASED, _REVOKED, _COPIES = "erased.jsonl", "revoked.jsonl", "copies.json"
# A backup's files have other names, so that putting them back replaces none of those.
ORIGIN = "origin.json"
_TAIL_BYTES = 4_096


class Hide(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A hide, or an unhide."""

    id: TextId  # of its reason, which no other entry has
    at: int
    stream: str
    written: int  # the time of what it hid, since a restored log gives the same ids out again
    target: int | None = None
    post: str | None = None
    along_with: str | None = None
    lifts: bool = False


class Refusal(Struct, frozen=True, omit_defaults=True):
    """An author's or a moderator's no to a debate on an issue or a topic, or its reversal."""

    stream: str
    written: int  # as a hide's
    at: int
    act: Literal["declined", "withdrawn", "rejected", "unapproved", "retracted"]
    lifts: bool = False


class Erasure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    texts: list[TextId] = []
    hides: list[Hide] = []
    superseded: list[TextId] = []
    refusals: list[Refusal] = []
    names: list[int] = []  # accounts, as the next two are
    logins: list[int] = []
    deleted: list[int] = []
    id: str = ""  # with `names`, so that a name that was taken afterwards can be told apart
    log: str = ""  # its first event, since another log's accounts have the same numbers
    site: str = ""  # the root of the published log that it was learned from


class Revocation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change to an account."""

    id: str
    account: int
    log: str  # as an erasure's
    credentials: list[str] = []  # the digests of those that ended
    is_renamed: bool = False
    role: Role | None = None  # its new one
    suspended_by: Role | None = None
    is_reinstated: bool = False


class _Site(Struct, frozen=True):
    folder: str
    home: str  # where the home was when it published there


class KnownSite(Struct, frozen=True):
    folder: Path
    own: list[Path]  # where this home may update it
    owner: str  # the home that published it, if this is a copy of that one


class Backup(Struct, frozen=True):
    folder: str
    at: int


class _Copies(Struct, frozen=True):
    sites: list[_Site] = []
    backups: list[Backup] = []
    home: str = ""  # in a backup, the home that it is of
    last_account: int = 0  # in a backup. Each home gives the later numbers to other people.
    events: int = 0  # in a backup
    unfinished: list[_Site] = []  # where backups are being made, or were when they died


def first_event(log: Log) -> str:
    return "".join(leaf_hash(row.state).hex() for page in log.pages(0, 1) for row in page)


class Memory:
    def __init__(self, home: Path) -> None:
        self._home = home

    def erasures(self) -> list[Erasure]:
        """A backup also has those of the home that it is of, while that is there."""
        origin = self._read(ORIGIN)

        def shared(accounts: list[int]) -> list[int]:
            return [each for each in accounts if each <= origin.last_account]

        theirs = (
            replace(e, names=shared(e.names), logins=shared(e.logins), deleted=shared(e.deleted))
            for e in (_lines_of(Path(origin.home, _ERASED), Erasure) if origin.home else ())
        )
        return [*_lines_of(self._home / _ERASED, Erasure), *theirs]

    def add(self, log: Log, erasure: Erasure) -> None:
        with log.write_lock():
            self._append(_ERASED, replace(erasure, log=first_event(log)))

    def revocations(self) -> list[Revocation]:
        """Oldest first. A backup's begin with those of the home that it is of."""
        origin = self._read(ORIGIN)
        theirs = (
            each if each.account <= origin.last_account else replace(each, account=0)
            for each in (_lines_of(Path(origin.home, _REVOKED), Revocation) if origin.home else ())
        )
        return [*theirs, *_lines_of(self._home / _REVOKED, Revocation)]

    def last_revocations(self) -> Iterator[str]:
        """The id of each list's last. Every sign-out adds one, so the rest are seldom read."""
        for home in filter(None, (self._home, self._read(ORIGIN).home)):
            file = Path(home, _REVOKED)
            found = [*_lines_of(file, Revocation, _TAIL_BYTES)] or [*_lines_of(file, Revocation)]
            yield from (each.id for each in found[-1:])

    def add_revocation(self, revocation: Revocation) -> None:
        self._append(_REVOKED, revocation)

    def _append(self, name: str, line: Struct) -> None:
        with naming_file(path := self._home / name), path.open("ab") as file:
            # A line that a crash cut short must not spoil this one.
            file.write(b"\n" + msgspec.json.encode(line))
            sync(file)
            sync_folder(self._home)

    def sites(self, *, own: bool = True) -> list[Path]:
        found = (site.own if own else [site.folder, *site.own] for site in self.known_sites())
        return list(dict.fromkeys(folder for each in found for folder in each))

    def known_sites(self) -> list[KnownSite]:
        """A copy of a home owns none of the original's folders. A home that was moved does."""
        here, found = self._home.resolve(), list[KnownSite]()
        for site in (*self._read(_COPIES).sites, *self._read(ORIGIN).sites):
            folder = Path(site.folder)
            # The folder may have been moved or copied along with the home.
            beside = (here / os.path.relpath(folder, site.home)).resolve()
            is_copy = site.home != str(here) and os.path.exists(Path(site.home, _COPIES))  # noqa: PTH110
            own = [each for each in (folder, beside) if not (is_copy and each == folder)]
            found.append(KnownSite(folder, own, site.home if is_copy else ""))
        return found

    def backups(self) -> list[Backup]:
        return list(dict.fromkeys((*self._read(ORIGIN).backups, *self._read(_COPIES).backups)))

    def private_copies(self) -> list[str]:
        """The folders that a redaction cannot reach, and so must name."""
        return list(
            dict.fromkeys(e.folder for e in (*self.backups(), *self._read(_COPIES).unfinished))
        )

    def unfinished_backups(self) -> list[Path]:
        """Not those of the home that this one was copied from, which may be running."""
        here = str(self._home.resolve())
        return [
            Path(each.folder)
            for each in self._read(_COPIES).unfinished
            if each.home == here or not os.path.exists(Path(each.home, _COPIES))  # noqa: PTH110
        ]

    def note_unfinished(self, folder: Path, *, is_there: bool) -> None:
        with FileLock(self._home / "copies.lock"):
            copies = self._read(_COPIES)
            others = [each for each in copies.unfinished if each.folder != str(folder)]
            own = [_Site(str(folder), str(self._home.resolve()))] * is_there
            _write(self._home / _COPIES, replace(copies, unfinished=others + own))

    def had_events(self) -> bool:
        """For a backup, which has no last checkpoint to tell by."""
        return bool(self._read(ORIGIN).events)

    def add_site(self, folder: Path) -> None:
        site = _Site(str(folder.resolve()), str(self._home.resolve()))
        with FileLock(self._home / "copies.lock"):
            if site not in (copies := self._read(_COPIES)).sites:
                _write(self._home / _COPIES, replace(copies, sites=[*copies.sites, site]))

    def add_backup(self, folder: Path, at: int) -> None:
        backup = Backup(str(folder.resolve()), at)
        with FileLock(self._home / "copies.lock"):
            copies = self._read(_COPIES)
            others = [each for each in copies.backups if each.folder != backup.folder]
            _write(self._home / _COPIES, replace(copies, backups=[*others, backup]))

    def leave_origin(self, unfinished: Path, backup: Path, last_account: int, events: int) -> None:
        """Tells a backup where to learn of later redactions, should it outlive this home."""
        sites = list(dict.fromkeys((*self._read(_COPIES).sites, *self._read(ORIGIN).sites)))
        backups = [*self.backups(), Backup(str(backup.resolve()), now())]
        origin = _Copies(sites, backups, str(self._home.resolve()), last_account, events)
        _write(unfinished / ORIGIN, origin)

    def _read(self, name: str) -> _Copies:
        try:
            return msgspec.convert(json.loads((self._home / name).read_bytes()), _Copies)
        except FileNotFoundError:
            return _Copies()
        except ValueError as error:
            raise Refused(
                f"{self._home / name} is damaged: {error}. It lists this home's published folders "
                "and backups. Delete it, and publish to each folder again."
            ) from None


def _write(file: Path, copies: _Copies) -> None:
    # Not msgspec's JSON, which refuses a path that is not UTF-8.
    write_atomically(file, json.dumps(msgspec.to_builtins(copies), indent=2))


def _lines_of(path: Path, kind: type[T], last_bytes: int | None = None) -> Iterator[T]:
    with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
        if last_bytes:
            file.seek(max(0, path.stat().st_size - last_bytes))
        for line in file.read().splitlines():
            with suppress(msgspec.DecodeError, UnicodeError):
                yield msgspec.json.decode(line, type=kind)
