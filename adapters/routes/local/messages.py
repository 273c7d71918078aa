"""What the route and its child processes say to each other, one JSON object to a line."""

from msgspec import Struct

from ....domain.replies import Usage
from .source import Source


class Fetch(Struct, frozen=True, tag=True):
    source: Source
    dry_run: bool = False


class Progress(Struct, frozen=True, tag=True):
    verb: str
    done: int = 0
    total: int | None = None


class Pending(Struct, frozen=True, tag=True):
    size: int


class Fetched(Struct, frozen=True, tag=True):
    path: str


class Load(Struct, frozen=True, tag=True):
    path: str
    context: int


class Loaded(Struct, frozen=True, tag=True):
    pass


class Delta(Struct, frozen=True, tag=True):
    text: str
    reasoning: str


class Finished(Struct, frozen=True, tag=True):
    reason: str | None
    usage: Usage


class Failed(Struct, frozen=True, tag=True):
    message: str
    kind: str = ""


Said = Progress | Pending | Fetched | Loaded | Delta | Finished | Failed
