"""Pages are numbered from the oldest, so a new item changes only the newest page."""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from msgspec import Struct

SIZE = 50
T = TypeVar("T")


class Leaf(Struct, Generic[T], frozen=True):
    path: str
    number: int
    items: Sequence[T]  # newest first
    older: str | None
    newer: str | None


def leaves(base: str, items: Sequence[T]) -> Iterator[Leaf[T]]:
    """The newest is at `base`. It takes the remainder too, so it is never nearly empty."""
    count = max(1, len(items) // SIZE)

    def path(number: int) -> str | None:
        if not 1 <= number <= count:
            return None
        return base if number == count else f"{base}page/{number}/"

    for number in range(1, count + 1):
        own = items[(number - 1) * SIZE : None if number == count else number * SIZE]
        yield Leaf(path(number) or base, number, own[::-1], path(number - 1), path(number + 1))
