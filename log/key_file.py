"""The file that holds a home's signing key. It stays out of the database and its backups."""

import os
import secrets
import tempfile
from pathlib import Path

from ..domain.content.file_errors import naming_file
from ..domain.content.validation import Refused
from .durable import sync, sync_folder
from .transparency.checkpoints import Signer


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
    with (
        naming_file(path),
        tempfile.NamedTemporaryFile("w", dir=path.parent, encoding="utf-8") as file,
    ):
        file.write(signer.secret() + "\n")
        sync(file)
        try:
            os.link(file.name, path)
        except FileExistsError:
            return read_key(path)
    sync_folder(path.parent)  # the log is about to name this key
    return signer


def retire_key(path: Path) -> None:
    """Moved aside, never destroyed: it may be the only copy of another log's key."""
    if path.exists():
        path.rename(path.with_name(f"{path.name}.retired-{secrets.token_hex(4)}"))


def is_private(path: Path) -> bool:
    return os.name != "posix" or not path.stat().st_mode & 0o077
