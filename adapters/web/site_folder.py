"""Writes a site into its folder, so that a run that fails or dies never leaves it looking forged.

Changed files are first written to a hidden folder, and then renamed into place. From before the
first of them until all is done, a marker in the site says that publishing is under way.
"""

import os
import shutil
import stat
import sys
from collections.abc import Collection, Generator, Iterable, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Self

from filelock import FileLock

from ...domain.content.file_errors import naming_file
from ...domain.content.validation import Refused

if sys.platform != "win32":
    import fcntl

_STAGING = ".onrecord-staging"
FileFacts = tuple[int, int]  # its size, and its time of change


@contextmanager
def locked(root: Path) -> Generator[None]:
    """Waits for any other publisher, whatever its home. A new folder left empty is removed."""
    if sys.platform == "win32":  # which cannot lock a folder itself
        with FileLock(root / ".onrecord.lock"):
            yield
        return
    while True:
        is_new = not root.exists()
        root.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(root, os.O_RDONLY)
        try:
            with naming_file(root):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            # The publisher that was waited for may have removed it.
            if root.exists() and os.path.samestat(os.fstat(descriptor), root.stat()):
                try:
                    yield
                finally:
                    if is_new:
                        with suppress(OSError):
                            root.rmdir()
                return
        finally:
            os.close(descriptor)


class SiteFolder:
    """It changes and removes only the files that are `ours`, so set that first.

    Use it in a `with`, while the folder is `locked`. The site stays as it was until `put_in_place`.
    """

    def __init__(self, root: Path, marker: str, note: bytes) -> None:
        """`note` goes in the `marker`."""
        self._root = root.resolve()
        self.ours: Collection[str] = ()
        self.facts: dict[str, FileFacts] = {}  # of each file that was updated
        self.written = 0
        self._marker, self._note, self._is_marked = self._inside(marker), note, False
        self._staging = self._root / _STAGING
        self._staged: dict[str, Path] = {}
        self.is_mixed = self._marker.exists()  # by a run that was cut short, or by this one

    def altered(self, known: Mapping[str, FileFacts]) -> set[str]:
        """Those that someone has changed or removed."""
        return {path for path, facts in known.items() if self._facts(path) != facts}

    def __enter__(self) -> Self:
        self._clear_staging()
        return self

    def __exit__(self, *_: object) -> None:
        self._clear_staging()
        if not self.is_mixed:
            self._remove(self._marker)

    def refuse_taken(self, paths: Iterable[str]) -> None:
        for file in (self._root / path for path in paths if path not in self.ours):
            try:
                file.lstat()
            except FileNotFoundError:
                continue
            except NotADirectoryError:
                file = next(each for each in file.parents if each.exists())
            raise Refused(f"{file} is not from onrecord, and would be replaced. Move it away.")

    def update(self, path: str, data: bytes) -> None:
        # An unchanged file keeps its date, so that copying the site moves only what is new.
        if _holds(file := self._inside(path), data):
            self.facts[path] = self._facts(path)
        else:
            self._mark()
            self._staged[path] = self._stage(file, data)

    def put_in_place(self, last: str | None = None) -> None:
        """Moves the staged files into the site in the order of their updates, with `last` last."""
        for path in sorted(self._staged, key=lambda path: path == last):
            self.is_mixed = True
            _move(self._staged[path], self._root / path)
            self.facts[path] = self._facts(path)
            self.written += 1
        self._staged = {}

    def remove(self, paths: Iterable[str]) -> None:
        for file in [self._inside(path) for path in paths]:
            self._mark()
            self.is_mixed = True
            self._remove(file)

    def finish(self) -> None:
        """Once all is in place, and the site is whole again."""
        self.is_mixed = False

    def _facts(self, path: str) -> FileFacts:
        try:
            facts = os.lstat(f"{self._root}/{path}")
        except OSError:
            return -1, 0
        return facts.st_size, facts.st_ctime_ns

    def _inside(self, path: str) -> Path:
        file = self._root / path
        if file.parent.resolve() != file.parent:
            raise Refused(f"{file.parent} leads through a link. Remove the link.")
        return file

    def _mark(self) -> None:
        if not self._is_marked:
            self._staging.mkdir()
            _move(self._stage(self._marker, self._note), self._marker)
            self._is_marked = True

    def _stage(self, file: Path, data: bytes) -> Path:
        staged = self._staging / str(len(self._staged))
        with naming_file(file), staged.open("xb") as sink:
            sink.write(data)
        return staged

    def _clear_staging(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._staging)

    def _remove(self, file: Path) -> None:
        with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            file.unlink()
        with suppress(OSError):  # at the first folder that still holds something
            for folder in file.relative_to(self._root).parents[:-1]:
                with suppress(FileNotFoundError):
                    (self._root / folder).rmdir()


def _holds(file: Path, data: bytes) -> bool:
    try:
        facts = file.lstat()
    except FileNotFoundError:
        return False
    return stat.S_ISREG(facts.st_mode) and facts.st_size == len(data) and file.read_bytes() == data


def _move(staged: Path, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    staged.replace(file)


def stays_inside(path: str) -> bool:
    """Whether the path is under the site's folder, with no hidden part such as `.git`."""
    parts = PurePosixPath(path).parts
    return bool(parts) and path.isprintable() and not any(p.startswith((".", "/")) for p in parts)
