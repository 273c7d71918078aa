"""Finds a source's GGUF file, starting a child process only when there is work to do."""

from pathlib import Path

from ....domain.errors import Refused
from ..base import OnPreparing, Preparing
from . import cache
from .child import Child
from .messages import Failed, Fetch, Fetched, Pending, Progress
from .source import OnDisk, Source


async def obtain(source: Source, name: str, report: OnPreparing) -> Path:
    if ready := _at_hand(source):
        return ready
    child = Child("fetch")
    try:
        child.tell(Fetch(source))
        while isinstance(said := await child.listen(), Progress):
            report(Preparing(f"{said.verb} {name}", said.done, said.total))
    finally:
        child.stop(gently=True)
    if isinstance(said, Failed):
        raise Refused(said.message)
    assert isinstance(said, Fetched)
    return Path(said.path)


def pending(source: Source) -> int:
    if isinstance(source, OnDisk) or _at_hand(source):
        return 0
    child = Child("fetch")
    try:
        child.tell(Fetch(source, dry_run=True))
        said = child.hear()
    finally:
        child.stop(gently=True)
    if isinstance(said, Failed):
        raise Refused(said.message)
    assert isinstance(said, Pending)
    return said.size


def _at_hand(source: Source) -> Path | None:
    if isinstance(source, OnDisk):
        path = Path(source.path)
    elif source.file is None:
        path = cache.converted_commit(source, cache.pinned(source))
    else:
        return None  # only the hub client knows its cache
    return path if path.is_file() else None
