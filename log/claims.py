"""One runner holds a debate at a time. Its claim is freed when its process dies."""

from contextlib import AbstractContextManager

from .log import Log
from .storage import Claimed

__all__ = ["Claimed", "claim"]


def claim(log: Log, debate_id: str) -> AbstractContextManager[None]:
    return log.storage.claim(debate_id)
