"""What a draft of an answer gives under each key that the prompt asked for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from .loose_json import Block, KeyPath, Value, blocks_in, plain_key

_MOST_DRAFTS = 20
_LETTER = re.compile(r"(?:\w++ )?\w\.?")
LABEL_KEY = "id"  # `"strongest": "B"` is short for `"strongest": {"id": "B"}`


class KeyedValues:
    """Values by key path. The path `strongest.why` also matches the flat key `strongest_why`."""

    def __init__(self, placed: Iterable[tuple[Value, KeyPath]], asked: Collection[KeyPath]) -> None:
        """Each value comes with the path that it was meant to have."""
        self.placed = list(placed)
        self._asked = asked
        self._exact = defaultdict[str, list[Value]](list)
        self._moved = defaultdict[str, list[Value]](list)
        self._inside = defaultdict[str, list[tuple[Value, KeyPath]]](list)
        for value, path in self.placed:
            (self._exact if path == value.path else self._moved)["".join(path)].append(value)
            self._inside[path[0]].append((value, path))

    def choices(self, path: KeyPath) -> list[str]:
        """The values under a path that holds a label or a number."""
        found = self._under(path)
        if not found and path[1:] == (LABEL_KEY,):
            # The label may stand under a key of the model's own, such as `letter`.
            renamed = [value for value, at in self._inside[path[0]] if at not in self._asked]
            letters = [each for each in renamed if _LETTER.fullmatch(each.text)]
            found = self._under(path[:1]) or letters or renamed
        return [each.text for each in found]

    def texts(self, path: KeyPath) -> list[str]:
        """Whatever stands under the path's key, or else under its parent's."""
        found = self._under(path)
        if not found and path[1:]:
            flat = (v for v, at in self.placed if at[0].startswith(path[0]) or at == path[-1:])
            found = list(flat)
        return [each.text for each in found if not each.is_line]

    def is_list(self, path: KeyPath) -> bool:
        return any(each.is_item for each in self._under(path))

    def _under(self, path: KeyPath) -> list[Value]:
        return self._exact["".join(path)] or self._moved["".join(path)]


class Drafts:
    """The versions of its answer that a model wrote, since it may have written several.

    `whole` are those with the most of the `chosen` keys. `rest` merges the others, and `every`
    merges them all.
    """

    def __init__(self, answer: str, asked: Collection[KeyPath], chosen: Sequence[KeyPath]) -> None:
        tops = {path[0] for path in asked}
        every = [KeyedValues(_placed(block, tops), asked) for block in blocks_in(answer)]
        ranks = [
            (sum(bool(each.choices(path)) for path in chosen), any(map(each.choices, asked)))
            for each in every
        ]
        best = max(ranks)
        ranked = list(zip(every, ranks, strict=True))
        self.whole = [each for each, rank in ranked if rank == best][-_MOST_DRAFTS:]
        self.rest = KeyedValues((v for e, rank in ranked if rank < best for v in e.placed), asked)
        self.every = KeyedValues((value for each in every for value in each.placed), asked)


def plain_path(path: Iterable[str]) -> KeyPath:
    return tuple(map(plain_key, path))


def _placed(block: Block, tops: Collection[str]) -> Iterator[tuple[Value, KeyPath]]:
    """Each value with its path, less a wrapping key and any keys that a lost brace left open."""
    held = defaultdict[str, set[str]](set)
    for value in block.values:
        held[value.path[0]].update(key for key in value.path[1:2] if key in tops)
    for value in block.values:
        path = value.path
        # Beside other keys, an object with one familiar key is about something else.
        if path[1:] and path[0] not in tops and (len(held) == 1 or len(held[path[0]]) > 1):
            path = path[1:]
        may_stray = value.is_line or not block.is_closed
        while may_stray and path[1:] and path[0] in tops and path[1] in tops:
            path = path[1:]
        yield value, path
