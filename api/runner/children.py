"""Work on very long texts, done in a child process.

A pattern's search holds the interpreter's lock from start to end, so even in a thread it would
stall the server and every other debate. A child stalls nothing, and can be killed.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

import anyio
import anyio.to_thread

from ...domain.content.texts import TextId, Words

T = TypeVar("T")
Work = Callable[[Words], T]  # pure, and fit to pickle
_LONG_CHARACTERS = 150_000


class TooLong(Exception):
    pass


def run_if_short(work: Work[T], words: Words, characters: int = 0) -> T:
    """Raises `TooLong` for the `characters` that it holds, with those that it looks up."""

    def count(more: int) -> None:
        nonlocal characters
        if (characters := characters + more) > _LONG_CHARACTERS:
            raise TooLong

    def counted(text: TextId) -> str:
        count(len(found := words(text)))
        return found

    count(0)
    return work(counted)


class ChildProcesses:
    def __init__(self) -> None:
        self._places = anyio.Semaphore(os.cpu_count() or 1)

    async def run(self, work: Work[T], words: Words) -> T:
        # Not `anyio.to_process`, which runs the caller's script again, and so perhaps its debates.
        async with self._places:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                child = _start()
                try:
                    return await anyio.to_thread.run_sync(
                        _serve_child, child, work, words, abandon_on_cancel=True
                    )
                finally:
                    child.kill()
            # No process could be had, or it died. Blocking is better than losing an answer.
            return await anyio.to_thread.run_sync(work, words, abandon_on_cancel=True)


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        # -P: a file in the working folder must not stand in for a library.
        [sys.executable, "-P", "-c", f"import {__name__} as module; module.child_main()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # what Ctrl-C means is for the parent to decide
    )


def _serve_child(child: "subprocess.Popen[bytes]", work: Work[T], words: Words) -> T:
    """The child names each text that it needs, and at last gives the result, in a list."""
    with child:
        pipes = cast(tuple[IO[bytes], IO[bytes]], (child.stdin, child.stdout))
        heard = _exchange(work, *pipes)
        while isinstance(heard, str):
            heard = _exchange(words(heard), *pipes)
        return heard[0]


def child_main() -> None:
    sink, source = sys.stdout.buffer, sys.stdin.buffer
    work: Work[object] = pickle.load(source)
    pickle.dump([work(lambda text: _exchange(text, sink, source))], sink)
    sink.flush()


def _exchange(message: object, sink: IO[bytes], source: IO[bytes]) -> Any:
    pickle.dump(message, sink)
    sink.flush()
    return pickle.load(source)
