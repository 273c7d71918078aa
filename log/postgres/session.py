"""The one connection that holds a process's locks, and makes all its writes.

Advisory locks end with their connection. Writing through that same one means that no write can
follow the loss of a lock unnoticed.
"""

import hashlib
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psycopg

from ..storage import Claimed
from .server import Server, Unreachable

T = TypeVar("T")


def lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"onrecord {name}".encode()).digest()[:8], signed=True)


_WRITING = lock_key("the write lock")


class Session:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._threads = threading.RLock()
        self._connection = server.connect_first()
        self._is_writing = False
        self._claims: set[str] = set()
        self.lost_claims: set[str] = set()  # taken by another process during an outage

    @contextmanager
    def write_lock(self) -> Generator[None]:
        with self._threads:
            if self._is_writing:
                yield
                return
            self.run(
                lambda connection: connection.execute("SELECT pg_advisory_lock(%s)", [_WRITING])
            )
            self._is_writing = True
            try:
                yield
            finally:
                self._is_writing = False
                self._unlock(_WRITING)

    @contextmanager
    def claim(self, name: str) -> Generator[None]:
        with self._threads:
            # The server would give one session the same lock twice.
            if name in self._claims or not self.run(lambda connection: _try(connection, name)):
                raise Claimed(name)
            self._claims.add(name)
        try:
            yield
        finally:
            with self._threads:
                self._claims.remove(name)
                if name not in self.lost_claims:
                    self._unlock(lock_key(name))
                self.lost_claims.discard(name)

    def run(self, work: Callable[[psycopg.Connection[Any]], T]) -> T:
        """`work` is done again on a new connection, if this one is lost."""

        def attempt() -> T:
            with self._server.named_errors():
                if self._connection.closed:
                    self._reconnect()
                return work(self._connection)

        with self._threads:
            return self._server.patiently(attempt)

    def close(self) -> None:
        with self._threads:
            self._connection.close()

    def _reconnect(self) -> None:
        connection = self._server.connect()
        try:
            if self._is_writing:
                connection.execute("SELECT pg_advisory_lock(%s)", [_WRITING])
            held = self._claims - self.lost_claims
            self.lost_claims |= {name for name in held if not _try(connection, name)}
        except BaseException:
            connection.close()
            raise
        self._connection = connection

    def _unlock(self, key: int) -> None:
        with suppress(Unreachable), self._server.named_errors():  # then it is free already
            self._connection.execute("SELECT pg_advisory_unlock(%s)", [key])


def _try(connection: psycopg.Connection[Any], name: str) -> bool:
    found = connection.execute("SELECT pg_try_advisory_lock(%s)", [lock_key(name)]).fetchone()
    return bool(found and found[0])
