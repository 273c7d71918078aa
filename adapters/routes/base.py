"""What every route offers the runner."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any, Literal, Protocol

from msgspec import Struct

from ...domain.parameters import Sampling
from ...domain.replies import Reply


class Request(Sampling, frozen=True, kw_only=True):
    prompt: str


class Preparing(Struct, frozen=True):
    """Progress of slow set-up, such as a download. `done` and `total` are bytes."""

    task: str
    done: int = 0
    total: int | None = None


OnPreparing = Callable[[Preparing], None]


class Route(Protocol):
    """One model behind one route. Building it raises `Refused` if it could never work."""

    @property
    def slots(self) -> AbstractAsyncContextManager[None]:
        """Held from before an ask is logged until its reply is in."""
        ...

    @property
    def escape(self) -> Literal["no-mentions.v1"] | None:
        """The change that prompts need on this route."""
        ...

    async def prepare(self, report: OnPreparing) -> None:
        """Do any slow set-up, before anything is logged. Raises `Refused` with the fix."""
        ...

    def parameters(self, request: Request) -> Mapping[str, Any]:
        """All that `send` passes beside the prompt. It is logged and public."""
        ...

    async def send(self, request: Request) -> Reply:
        """One request, never repeated. A failure is a reply too; only cancellation raises."""
        ...
