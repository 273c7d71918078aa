"""Reads safetensors files without loading them whole."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ....domain.errors import Refused
from .checkpoint import Unsupported

Stored = NDArray[Any]

# numpy has no bfloat16, so those are kept as bits until `widen`.
_DTYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


class _Entry(Struct):
    dtype: str
    shape: list[int]
    data_offsets: tuple[int, int]


def map_tensors(path: Path) -> dict[str, Stored]:
    try:
        content = np.memmap(path, dtype=np.uint8, mode="r")
        start = 8 + int.from_bytes(content[:8].tobytes(), "little")
        header = msgspec.json.decode(content[8:start].data, type=dict[str, Any])
        header.pop("__metadata__", None)
        entries = msgspec.convert(header, dict[str, _Entry])
        return {name: _view(content[start:], entry) for name, entry in entries.items()}
    except FileNotFoundError as error:
        raise Refused(f"{path.name} is missing; name a whole model, or a .gguf file") from error
    except (ValueError, msgspec.DecodeError) as error:
        raise Refused(f"{path} is damaged ({error}); delete it and fetch it again") from error


def widen(stored: Stored) -> NDArray[np.float32]:
    if stored.dtype == np.uint16:
        return (stored.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return stored.astype(np.float32)


def _view(data: Stored, entry: _Entry) -> Stored:
    if entry.dtype not in _DTYPES:
        raise Unsupported(f"weights of type {entry.dtype}")
    first, last = entry.data_offsets
    return np.asarray(data[first:last]).view(_DTYPES[entry.dtype]).reshape(entry.shape)
