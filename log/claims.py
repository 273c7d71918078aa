"""One runner holds a debate at a time. The system frees its claim when its process dies."""

from collections.abc import Generator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ..domain.errors import Refused
from .log import Log


class Claimed(Refused):
    pass


@contextmanager
def claim(log: Log, debate_id: str) -> Generator[None]:
    lock = FileLock(log.path.with_name("claims") / f"{debate_id}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Claimed(f"Another process is running {debate_id}. Wait for it, or stop it.") from None
    try:
        yield
    finally:
        lock.release()
