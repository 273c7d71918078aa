"""Converted models, and which commit each hub name stood for when it was first fetched."""

import hashlib
import os
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout

from .source import OnHub

# Raise the number when the converter's output changes, so that old files are not used.
_FORMAT = "q8_0-v1"


def root() -> Path:
    if chosen := os.environ.get("ONRECORD_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().absolute() / "onrecord"


def converted_commit(source: OnHub, commit: str) -> Path:
    return _repo_folder(source) / f"{commit}.{_FORMAT}.gguf"


def converted_folder(files: list[Path]) -> Path:
    """A folder has no commit, so its files' names, sizes and times stand in for one."""
    stamps = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.exists()]
    key = hashlib.sha256(repr(stamps).encode()).hexdigest()[:40]
    return root() / "folders" / f"{key}.{_FORMAT}.gguf"


def pinned(source: OnHub) -> str:
    """The commit that the name was first resolved to, or else its revision as written."""
    pin = _pin(source)
    return pin.read_text() if pin.exists() else source.revision


def pin(source: OnHub, commit: str) -> None:
    build_once(_pin(source), lambda partial: partial.write_text(commit), lambda: None)


def build_once(target: Path, build: Callable[[Path], object], waiting: Callable[[], None]) -> None:
    """`target` appears whole or not at all, and only one process makes it."""
    with _locked(target, waiting):
        if target.exists():
            return
        # One fixed name: what a killed process left behind is overwritten by the next.
        partial = target.with_name(f"{target.name}.partial")
        try:
            build(partial)
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _locked(target: Path, waiting: Callable[[], None]) -> Generator[None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_name(f"{target.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        waiting()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _repo_folder(source: OnHub) -> Path:
    return root() / "models" / source.repo.replace("/", "--")


def _pin(source: OnHub) -> Path:
    name = f"{source.file or 'safetensors'}@{source.revision}"
    return _repo_folder(source) / f"{quote(name, safe='@')}.commit"
