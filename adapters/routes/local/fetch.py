"""The child process that turns a source into a GGUF file on this machine."""

import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from ....domain.errors import Refused
from . import cache, hub
from .checkpoint import DESCRIPTIONS, INDEX, WEIGHTS, read_config, shard_names, weight_files
from .child import Parent
from .convert import convert
from .messages import Failed, Fetch, Fetched, Pending, Progress
from .source import OnDisk, OnHub
from .vocabulary import read_vocabulary

Tell = Callable[[Progress], None]

_SPLIT = re.compile(r"(?P<stem>.+)-\d{5}-of-(?P<count>\d{5})\.gguf")
_WAITING = Progress("Waiting for another process to prepare")


def main() -> None:
    parent = Parent()
    order = msgspec.json.decode(parent.hear(), type=Fetch)
    source = order.source
    try:
        if isinstance(source, OnDisk):
            parent.tell(Fetched(str(_from_folder(Path(source.path), parent.tell))))
        elif order.dry_run:
            parent.tell(Pending(_pending(source)))
        else:
            parent.tell(Fetched(str(_ready(source) or _from_hub(source, parent.tell))))
    except Refused as error:
        parent.tell(Failed(str(error)))
    except OSError as error:
        parent.tell(Failed(f"{error}; check the disk, or set ONRECORD_CACHE and HF_HOME elsewhere"))


def _from_folder(folder: Path, tell: Tell) -> Path:
    read_config(folder)  # a folder that is no model should leave nothing in the cache
    target = cache.converted_folder([*(folder / n for n in DESCRIPTIONS), *weight_files(folder)])
    if not target.exists():
        cache.build_once(target, lambda out: _convert(folder, out, tell), lambda: tell(_WAITING))
    return target


def _ready(source: OnHub) -> Path | None:
    """The model, if it can be had without the network."""
    commit = cache.pinned(source)
    if source.file is None:
        target = cache.converted_commit(source, commit)
        return target if target.exists() else None
    if commit == source.revision and not re.fullmatch(r"[0-9a-f]{40}", commit):
        return None  # a branch in the hub's cache moves whenever another program updates it
    parts = [hub.cached(source.repo, commit, name) for name in _gguf_parts(source.file)]
    return parts[0] if all(parts) else None


def _pending(source: OnHub) -> int:
    if _ready(source):
        return 0
    snapshot = hub.Snapshot(source, cache.pinned(source))
    if source.file is not None:
        return snapshot.pending(snapshot.require(_gguf_parts(source.file)))
    if cache.converted_commit(source, snapshot.commit).exists():
        return 0
    return snapshot.pending([*_safetensors(snapshot), *snapshot.files.intersection(DESCRIPTIONS)])


def _from_hub(source: OnHub, tell: Tell) -> Path:
    snapshot = hub.Snapshot(source, cache.pinned(source))
    if source.file is not None:
        target = _download(snapshot, snapshot.require(_gguf_parts(source.file)), tell)
    else:
        target = cache.converted_commit(source, snapshot.commit)
        cache.build_once(target, lambda out: _build(snapshot, out, tell), lambda: tell(_WAITING))
    cache.pin(source, snapshot.commit)
    return target


def _build(snapshot: hub.Snapshot, target: Path, tell: Tell) -> None:
    weights = _safetensors(snapshot)
    folder = snapshot.download(snapshot.require(["config.json"])[0]).parent
    config = read_config(folder)
    for name in snapshot.files.intersection(DESCRIPTIONS):
        snapshot.download(name)
    read_vocabulary(folder, config.vocab_size)  # to refuse now, and not after gigabytes
    _download(snapshot, weights, tell)
    _convert(folder, target, tell)


def _convert(folder: Path, target: Path, tell: Tell) -> None:
    convert(folder, target, lambda done, total: tell(Progress("Converting", done, total)))


def _download(snapshot: hub.Snapshot, names: list[str], tell: Tell) -> Path:
    """Returns the first file."""
    done, total = 0, snapshot.pending(names)

    def arrived(size: int) -> None:
        nonlocal done
        done += size
        tell(Progress("Downloading", min(done, total), total))

    paths = [snapshot.download(name, arrived) for name in names]
    return paths[0]


def _safetensors(snapshot: hub.Snapshot) -> list[str]:
    if WEIGHTS in snapshot.files:
        return [WEIGHTS]
    if INDEX in snapshot.files:
        return snapshot.require(shard_names(snapshot.download(INDEX)))
    if ggufs := sorted(name for name in snapshot.files if name.endswith(".gguf")):
        raise Refused(f"it holds no safetensors; add a file to the name, such as /{ggufs[0]}")
    return snapshot.require([WEIGHTS])


def _gguf_parts(file: str) -> list[str]:
    """The engine is given the first part of a split file, and looks for the rest beside it."""
    split = _SPLIT.fullmatch(file)
    if split is None or not int(split["count"]):
        return [file]
    stem, count = split["stem"], split["count"]
    return [f"{stem}-{part:05}-of-{count}.gguf" for part in range(1, int(count) + 1)]


if __name__ == "__main__":
    main()
