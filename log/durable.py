"""Writes that outlast a power cut."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..domain.content.file_errors import naming_file

if sys.platform != "win32":
    import fcntl


def sync(file: IO[Any]) -> None:
    file.flush()
    _sync(file.fileno())


def sync_folder(folder: Path) -> None:
    """A new name is the folder's data, not the file's. Not every system can sync a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync leaves the bytes in the drive's cache
        with suppress(OSError):  # some file systems, such as network shares, can do no more
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def write_atomically(path: Path, text: str) -> None:
    """For a writer that holds the log's lock. A crash leaves the old file or the new one."""
    new = path.with_name(f"{path.name}.new")
    with naming_file(path), new.open("wb") as file:
        file.write(text.encode())
        sync(file)
    new.replace(path)
