"""The file that holds a home's signing key. It stays out of the database and its backups."""

import os
import secrets
import tempfile
from pathlib import Path

from ..domain.errors import Refused
from .notes import Signer


def read_key(path: Path) -> Signer:
    try:
        return Signer.parse(path.read_text("utf-8"))
    except ValueError as error:
        raise Refused(f"{path} is not a signing key: {error}. Restore it from your copy.") from None


def make_key(path: Path, name: str | None = None) -> Signer:
    """Writes a new key, readable by its owner alone, unless there is one already."""
    if path.exists():
        return read_key(path)
    signer = Signer(name or f"onrecord/{secrets.token_hex(8)}", secrets.token_bytes(32))
    # Linked into place, so that neither a crash nor a rival process leaves half a key.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, encoding="utf-8") as file:
        file.write(signer.secret() + "\n")
        file.flush()
        os.fsync(file.fileno())
        try:
            os.link(file.name, path)
        except FileExistsError:
            return read_key(path)
    return signer


def retire_key(path: Path) -> None:
    """Moved aside, never destroyed: it may be the only copy of another log's key."""
    if path.exists():
        path.rename(path.with_name(f"{path.name}.retired-{secrets.token_hex(4)}"))


def is_private(path: Path) -> bool:
    return os.name != "posix" or not path.stat().st_mode & 0o077


def write_whole(path: Path, text: str) -> None:
    """For a writer that holds the log's lock. A crash leaves the old file or the new one."""
    new = path.with_name(f"{path.name}.new")
    with new.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    new.replace(path)
