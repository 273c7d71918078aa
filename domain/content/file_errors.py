"""Makes a failed write name its file."""

from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def naming_file(file: object) -> Generator[None]:
    """The system names the file when opening it fails, but not when writing to it does."""
    try:
        yield
    except OSError as error:
        if error.strerror and not error.filename:
            error.filename = str(file)
        raise
