"""Writes a published site into a folder, and takes out what is no longer public."""

import filecmp
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from ..domain.errors import Refused


class SiteFolder:
    """Owns the named subfolders, and leaves all else, such as `.git`, alone."""

    def __init__(self, root: Path, owned: Collection[str]) -> None:
        self._root = root
        self._owned = owned
        self.written: set[str] = set()

    def write(self, path: str, pieces: Iterable[bytes]) -> None:
        file = self._root / path
        if file.parent.resolve() != self._root.resolve() / Path(path).parent:
            raise Refused(f"{file.parent} leads through a link. Remove the link.")
        file.parent.mkdir(parents=True, exist_ok=True)
        new = file.with_name(f".{file.name}.new")
        new.unlink(missing_ok=True)
        with new.open("xb") as sink:
            sink.writelines(pieces)
        # An unchanged file keeps its date, so that copying the site moves only what is new.
        if file.is_file() and not file.is_symlink() and filecmp.cmp(new, file, shallow=False):
            new.unlink()
        else:
            new.replace(file)
        self.written.add(path)

    def remove_the_rest(self) -> None:
        for folder in self._owned:
            for parent, folders, files in os.walk(self._root / folder, topdown=False):
                for each in (Path(parent, name) for name in files + folders):
                    if each.is_symlink() or not each.is_dir():
                        if each.relative_to(self._root).as_posix() not in self.written:
                            each.unlink()
                    elif not any(each.iterdir()):
                        each.rmdir()
