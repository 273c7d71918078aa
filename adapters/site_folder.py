"""Writes a site into a folder. It changes and removes only the files that it wrote itself."""

import os
import stat
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec

from ..domain.errors import Refused

Ledger = dict[str, tuple[str, int, int]]  # each file's stamp, size and time of change


class SiteFolder:
    """The ledger is a cache, kept outside the folder, of what need not be rendered again."""

    def __init__(self, root: Path, ledger_file: Path, listed: Iterable[str]) -> None:
        """`listed` is what the folder says was published to it."""
        self._root = root.resolve()
        self._ledger_file = ledger_file
        self._before = _read_ledger(ledger_file)
        self._after: Ledger = {}
        # A ledger outlives its folder, and must not claim the files of a new one in that place.
        if not any(self._entry(path, was[0]) == was for path, was in self._before.items()):
            self._before = {}
        self.ours = {*self._before, *(p for p in listed if p in self._before or _stays_inside(p))}
        self.written = 0

    def refuse_taken(self, paths: Iterable[str]) -> None:
        for file in (self._root / path for path in paths if path not in self.ours):
            try:
                file.lstat()
            except FileNotFoundError:
                continue
            except NotADirectoryError:
                file = next(each for each in file.parents if each.exists())
            raise Refused(f"{file} is not from onrecord, and would be replaced. Move it away.")

    def update(self, path: str, render: Callable[[], bytes], stamp: str = "") -> None:
        if not stamp or self._before.get(path) != (entry := self._entry(path, stamp)):
            self._write(self._inside(path), render())
            entry = self._entry(path, stamp)
        self._after[path] = entry

    def remove_all_but(self, kept: Collection[str]) -> int:
        gone = [self._inside(path) for path in self.ours if path not in kept]
        for file in gone:
            with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
                file.unlink()
            with suppress(OSError):  # at the first folder that still holds something
                for folder in file.relative_to(self._root).parents[:-1]:
                    (self._root / folder).rmdir()
        return len(gone)

    def save_ledger(self) -> None:
        self._ledger_file.parent.mkdir(exist_ok=True)
        _replace(self._ledger_file, msgspec.msgpack.encode(self._after))

    def _entry(self, path: str, stamp: str) -> tuple[str, int, int]:
        try:
            facts = os.lstat(f"{self._root}/{path}")
        except OSError:
            return "", 0, 0
        return stamp, facts.st_size, facts.st_ctime_ns

    def _inside(self, path: str) -> Path:
        file = self._root / path
        if file.parent.resolve() != file.parent:
            raise Refused(f"{file.parent} leads through a link. Remove the link.")
        return file

    def _write(self, file: Path, data: bytes) -> None:
        # An unchanged file keeps its date, so that copying the site moves only what is new.
        with suppress(FileNotFoundError):
            facts = file.lstat()
            is_alike = stat.S_ISREG(facts.st_mode) and facts.st_size == len(data)
            if is_alike and file.read_bytes() == data:
                return
        file.parent.mkdir(parents=True, exist_ok=True)
        _replace(file, data)
        self.written += 1


def _replace(file: Path, data: bytes) -> None:
    new = file.with_name(f".{file.name}.new")
    new.unlink(missing_ok=True)
    with new.open("xb") as sink:
        sink.write(data)
    new.replace(file)


def _read_ledger(file: Path) -> Ledger:
    try:
        return msgspec.msgpack.decode(file.read_bytes(), type=Ledger)
    except (OSError, msgspec.DecodeError):
        return {}


def _stays_inside(path: str) -> bool:
    """Nor is any file of ours hidden, as `.git` is."""
    parts = PurePosixPath(path).parts
    return bool(parts) and path.isprintable() and not any(p.startswith((".", "/")) for p in parts)
