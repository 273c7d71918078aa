"""A published site's files: read from a folder or an address, with nothing trusted."""

import os
import secrets
import stat
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO

import anyio
import httpx
from anyio.from_thread import BlockingPortal

from ...domain.content.file_errors import naming_file
from ...domain.content.validation import Refused
from .loop import event_loop

_DEADLINE_S = 300
_SILENCE_S = 30
_MOST_REDIRECTS = 5
_MOST_DOWNLOAD_BYTES = 4_000_000_000
_MISSING = (404, 410)
WAITS_S = (0.5, 2.0)  # before a request is made again


class _NotFound(Refused):
    pass


class _Redirected(Refused):
    pass


class _Outage(Exception):
    """It says nothing of the file, and may pass."""


def _too_large(most_bytes: int) -> Refused:
    return Refused(f"it is over the {most_bytes:,} bytes that it could rightly hold")


class FolderSite:
    is_remote = False

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise Refused(
                f"{folder} is not a folder. Name the one that `publish` wrote, "
                "or an address that begins with https:// or http://."
            )
        self._root = folder.resolve()

    @contextmanager
    def open(self, path: str, most_bytes: int) -> Generator[IO[bytes]]:
        file = self._root / path
        try:
            facts = file.lstat()
        except OSError:
            raise Refused("it is missing") from None
        # A link could lead to the auditor's own files, and a pipe would never end.
        if not stat.S_ISREG(facts.st_mode) or file.resolve() != file:
            raise Refused("it is a link or a special file")
        if facts.st_size > most_bytes:
            raise _too_large(most_bytes)
        with file.open("rb") as opened:
            yield opened

    def listed(self, folder: str) -> Iterator[str]:
        if (self._root / folder).is_symlink():
            return
        for parent, folders, files in os.walk(self._root / folder):
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for name in files + links:
                yield Path(parent, name).relative_to(self._root).as_posix()

    def ask_anew(self, query: Mapping[str, int]) -> None:
        """A folder is read afresh each time."""

    def bypass_caches(self) -> None:
        """It has none."""

    def was_cached(self, path: str) -> bool:
        return False


class WebSite:
    """Each file is fetched once, so a server cannot show two checks different bytes."""

    is_remote = True

    def __init__(
        self, base: httpx.URL, client: httpx.AsyncClient, portal: BlockingPortal, scratch: Path
    ) -> None:
        self._base = base
        self._client = client
        self._portal = portal
        self._scratch = scratch
        self._fetched: dict[str, Path] = {}
        self._query: Mapping[str, int] = {}
        self._names = count()
        self._opened_at = time.monotonic()
        self._cached: set[str] = set()
        self._fresh: dict[str, str] = {}  # a query that no cache has seen

    @contextmanager
    def open(self, path: str, most_bytes: int) -> Generator[IO[bytes]]:
        if path not in self._fetched:
            file = self._scratch / f"fetched-{next(self._names)}"
            self._download(path, min(most_bytes, _MOST_DOWNLOAD_BYTES), file)
            self._fetched[path] = file
        with self._fetched[path].open("rb") as opened:
            yield opened

    def listed(self, folder: str) -> Iterator[str]:
        return iter(())

    def ask_anew(self, query: Mapping[str, int]) -> None:
        self._fetched, self._query = {}, query

    def bypass_caches(self) -> None:
        self.ask_anew({})
        self._fresh = {"fresh": secrets.token_hex(8)}
        self._client.headers["Cache-Control"] = "no-cache"

    def was_cached(self, path: str) -> bool:
        return path in self._cached

    def require(self, path: str, most_bytes: int) -> None:
        """Of a plain text. An outage, a move or a mistyped address is no finding."""
        try:
            with self.open(path, most_bytes) as file:
                if file.read().lstrip().startswith(b"<"):  # as a host's notice or login is
                    raise _NotFound("it is a web page")
        except _Redirected as error:
            raise ConnectionError(f"{self._base.join(path)}: {error}") from None
        except _NotFound as error:
            raise ConnectionError(
                f"{self._base.join(path)}: {error}. Give the address of the site's front page"
            ) from None
        except Refused:
            return  # the audit names it

    def _download(self, path: str, most_bytes: int, file: Path) -> None:
        for wait in (*WAITS_S, None):
            try:
                with naming_file(file), file.open("wb") as sink:
                    self._portal.call(self._fetch, path, most_bytes, sink)
                return
            except _Outage as error:
                if wait is None:
                    raise ConnectionError(f"{path} could not be fetched ({error})") from None
                time.sleep(wait)

    async def _fetch(self, path: str, most_bytes: int, sink: IO[bytes]) -> None:
        url = self._base.join(path).copy_merge_params({**self._query, **self._fresh})
        try:
            with anyio.fail_after(_DEADLINE_S):
                for _ in range(_MOST_REDIRECTS):
                    async with self._client.stream("GET", url) as response:
                        if response.next_request is None:
                            self._note_age(path, response.headers.get("age", ""))
                            return await _save(response, most_bytes, sink)
                        url = self._within_site(response.next_request.url)
            raise Refused("it redirects too often")
        except TimeoutError:
            raise _Outage(f"it did not arrive within {_DEADLINE_S} seconds") from None
        except httpx.InvalidURL as error:
            raise _NotFound(f"it could not be fetched: {error}") from None
        except httpx.HTTPError as error:
            raise _Outage(str(error) or type(error).__name__) from None

    def _note_age(self, path: str, age: str) -> None:
        """Age is the seconds since the origin gave or confirmed the copy (RFC 9111, 5.1)."""
        seconds = int(age) if age.isdecimal() and len(age) < 20 else 0
        is_older = seconds > time.monotonic() - self._opened_at + 1
        (self._cached.add if is_older else self._cached.discard)(path)

    def _within_site(self, url: httpx.URL) -> httpx.URL:
        """A site must not be able to aim the auditor's machine at another."""
        base = self._base
        upgraded = (url.scheme, url.port, base.port) == ("https", None, None)
        if url.host != base.host or not (
            upgraded or (url.scheme, url.port) == (base.scheme, base.port)
        ):
            raise _Redirected(
                f"it redirects to another site, {url.netloc.decode()}. Audit that one"
            )
        return url


async def _save(response: httpx.Response, most_bytes: int, sink: IO[bytes]) -> None:
    if response.status_code in _MISSING:
        raise _NotFound(f"it is missing (HTTP status {response.status_code})")
    if not response.is_success:
        raise _Outage(f"HTTP status {response.status_code}")
    async for chunk in response.aiter_bytes():
        if sink.tell() + len(chunk) > most_bytes:
            raise _too_large(most_bytes)
        sink.write(chunk)


@contextmanager
def open_site(where: str, scratch: Path) -> Generator[FolderSite | WebSite]:
    if not where.lower().startswith(("http://", "https://")):
        yield FolderSite(Path(where).expanduser())
        return
    try:
        url = httpx.URL(where.strip())
        folder = url.path.removesuffix("/index.html").rstrip("/")
        base = url.copy_with(path=f"{folder}/", query=None, fragment=None)
    except httpx.InvalidURL as error:
        raise Refused(f"{where} is not a valid address: {error}.") from None
    if not base.host or (base.port or 0) > 65_535:
        raise Refused(f"{where} is not a valid address.")
    client = httpx.AsyncClient(timeout=_SILENCE_S)
    with event_loop() as portal, portal.wrap_async_context_manager(client):
        yield WebSite(base, client, portal, scratch)
