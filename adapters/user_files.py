"""Files that a user names."""

from pathlib import Path

from ..domain.errors import Refused


def read_text(path: Path, most_bytes: int) -> str:
    """UTF-8, with or without a byte order mark, and with any line endings."""
    too_large = Refused(f"{path} is over the limit of {most_bytes / 1e6:g} MB.")
    if path.stat().st_size > most_bytes:
        raise too_large
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most_bytes + 1)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Refused(f"{path} is not UTF-8 text. Save it as UTF-8, or as CSV UTF-8.")
    if len(text) > most_bytes:  # a pipe has no size to check first
        raise too_large
    return text
