"""Where `Model.model` says the weights are."""

import re
from pathlib import Path

from msgspec import Struct

from ....domain.errors import Refused

_PART = r"\w[\w.+-]*"
_HUB_NAME = re.compile(
    rf"(?P<repo>{_PART}/{_PART})(?:/(?P<file>(?:{_PART}/)*{_PART}\.gguf))?"
    rf"(?:@(?P<revision>{_PART}(?:/{_PART})*))?",
    re.ASCII,
)


class OnDisk(Struct, frozen=True, tag=True):
    path: str


class OnHub(Struct, frozen=True, tag=True):
    repo: str
    revision: str
    file: str | None  # None is the publisher's safetensors


Source = OnDisk | OnHub


def locate(name: str, home: Path) -> Source:
    """A path that exists wins over a hub name with the same spelling."""
    try:
        path = (home / Path(name).expanduser()).absolute()
        if path.is_dir():
            return OnDisk(str(path.resolve()))
        if path.is_file() and path.suffix.lower() == ".gguf":
            # A link keeps its name, by which the other parts of a split file are found.
            return OnDisk(str(path.parent.resolve() / path.name))
        if path.exists():
            raise Refused(f"{path} is not a .gguf file; name one, or a folder of safetensors")
    except (OSError, ValueError, RuntimeError) as error:  # the last is an unknown ~user
        raise Refused(f"{name} cannot be read ({error}); check the model's path") from error
    found = _HUB_NAME.fullmatch(name)
    if found is None or found["repo"].endswith(".gguf"):
        raise Refused(
            f"{path} does not exist; set model to a .gguf file, a folder of safetensors, "
            "owner/repo or owner/repo/file.gguf"
        )
    return OnHub(found["repo"], found["revision"] or "main", found["file"])
