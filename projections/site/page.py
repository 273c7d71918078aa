"""One file of the site."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from ..row import Row

INDEX = "index.html"


class Page(Struct, frozen=True):
    path: str  # from the site's root; a folder's page ends in a slash, and the home page is empty
    render: Callable[[], bytes]
    # Plain data that changes whenever the bytes may, so `publish` can skip the rest. What every
    # page shows is left out of it. A page without one is always rendered.
    stamp: object = None

    @property
    def file(self) -> str:
        return self.path + INDEX if is_folder(self.path) else self.path


def is_folder(path: str) -> bool:
    return not path or path.endswith("/")


def stamp_of(rows: Iterable[Row]) -> int:
    """A position belongs to one debate, and any change to a debate gives it a new one."""
    return hash(tuple(row.position for row in rows))
