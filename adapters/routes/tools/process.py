"""Runs a tool with no shell, and ends its whole process group however the run ends."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import anyio
from anyio.abc import ByteReceiveStream, Process
from msgspec import Struct

from ....domain.failures import Cause
from ....domain.limits import RESPONSE_BYTES

# A tool may print its answer more than once, and spell it with escapes.
_OUTPUT_BYTES = 4 * RESPONSE_BYTES
_LINGER_S = 1.0
_POLL_S = 0.02


class Ran(Struct, kw_only=True):
    stdout: bytearray
    stderr: bytearray
    code: int | None = None
    broken_by: Cause | None = None


async def run(
    arguments: Sequence[str], stdin: bytes, folder: Path, env: Mapping[str, str], timeout_s: float
) -> Ran:
    """Raises `OSError` if the tool cannot start."""
    ran = Ran(stdout=bytearray(), stderr=bytearray())
    process = await anyio.open_process(arguments, cwd=folder, env=env, start_new_session=True)
    try:
        with anyio.move_on_after(timeout_s) as deadline:
            async with anyio.create_task_group() as tasks:

                async def collect(stream: ByteReceiveStream | None, into: bytearray) -> None:
                    assert stream
                    async for chunk in stream:
                        into += chunk
                        if len(into) > _OUTPUT_BYTES:
                            ran.broken_by = Cause.TOO_LARGE
                            tasks.cancel_scope.cancel()

                tasks.start_soon(collect, process.stdout, ran.stdout)
                tasks.start_soon(collect, process.stderr, ran.stderr)
                tasks.start_soon(_feed, process, stdin)
                # Not `wait`, which lasts as long as any child of the tool holds its pipes.
                while process.returncode is None:  # noqa: ASYNC110
                    await anyio.sleep(_POLL_S)
                ran.code = process.returncode
                _end_group(process)
                tasks.cancel_scope.deadline = anyio.current_time() + _LINGER_S
        if deadline.cancelled_caught and ran.code is None:
            ran.broken_by = Cause.TIMEOUT
    finally:
        _end_group(process)
        with anyio.move_on_after(_LINGER_S, shield=True):
            await process.aclose()
    return ran


async def _feed(process: Process, data: bytes) -> None:
    assert process.stdin
    with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):
        await process.stdin.send(data)
        await process.stdin.aclose()


def _end_group(process: Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
