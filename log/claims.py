"""One runner holds a debate at a time. Its claim is freed when its process dies."""

from contextlib import AbstractContextManager

from .log import Log
from .storage import Claimed

__all__ = ["Claimed", "claim", "is_claimed"]


def claim(log: Log, debate_id: str) -> AbstractContextManager[None]:
    return log.storage.claim(debate_id)


def is_claimed(log: Log, debate_id: str) -> bool:
    try:
        with claim(log, debate_id):
            return False
    except Claimed:
        return True
