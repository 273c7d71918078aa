"""A published site's files, as an audit reads them."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import IO, Protocol

from ...domain.errors import Refused
from .report import CheckName, Findings


class Site(Protocol):
    def open(self, path: str, most_bytes: int) -> AbstractContextManager[IO[bytes]]:
        """Refuses a file that is missing, or larger than that."""
        ...

    def listed(self, folder: str) -> Iterable[str]:
        """The paths under a folder, where the site can tell."""
        ...

    def ask_anew(self, query: Mapping[str, int]) -> None:
        """Forgets what was fetched, and adds this query to later requests."""
        ...


class SiteFiles:
    """Remembers what was read, so that no file goes unchecked."""

    def __init__(self, site: Site, findings: Findings) -> None:
        self.site = site
        self.seen: set[str] = set()
        self._findings = findings

    def read(self, check: CheckName, path: str, most_bytes: int) -> bytes | None:
        self.seen.add(path)
        try:
            with self.site.open(path, most_bytes) as file:
                return file.read()
        except Refused as error:
            self._findings.fault(check, str(error), file=path)
            return None

    def expect(self, check: CheckName, path: str, expected: bytes, problem: str) -> None:
        if self.read(check, path, len(expected)) not in (None, expected):
            self._findings.fault(check, problem, file=path)
