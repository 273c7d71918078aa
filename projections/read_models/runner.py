"""Keeps the stored read models level with the log, and gives views of them, now or in the past."""

import hashlib
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from msgspec import Struct

from ...domain.events.amendments import Redacted
from ...log.dependencies import recording
from ...log.projection_store import ProjectionDamaged, ProjectionStore
from ...log.store import Log
from . import debates, decisions, invalidation, issue_lists, models, people, tree
from .debates import Known
from .rows import Row, Summarisers, row_key
from .span import Span
from .values import Changes, Values, decoded, encoded, unwrapped

T = TypeVar("T")
_LAYOUT = 17  # raise it when what is stored changes, and every store is built again
_STAMP, _CACHE = "stamp", "cache/"
_TRIES = 3


class _Stamp(Struct, frozen=True):
    layout: int
    generation: str  # new each time that the store is built from position 0
    position: int
    signed: int  # the size of a checkpoint at or before it
    history: str  # a hash of that and of the last event, since a restored log may have others


class View(Values):
    """The read models as of one position."""

    generation = ""
    is_mixed = False  # another process moved the store on, and a later value was read

    def cached(self, key: str, digest: int, kind: type[T]) -> T | None:
        """What was worked out from the inputs with that digest."""
        return None

    def cache(self, key: str, digest: int, value: object) -> None:
        pass


class ReadModels:
    def __init__(
        self,
        log: Log,
        store: ProjectionStore,
        formats: Summarisers,
        known: Callable[[int], Known] | None = None,
    ) -> None:
        """`known` gives rows that are at hand for a position, so that they need no folding."""
        self.log, self.store, self.formats = log, store, formats
        self._known = known

    def now(self) -> View:
        """As of the log's size, or later."""
        return _StoredView(self, self.caught_up(None), None)

    def exactly(self, size: int) -> View:
        """For a store that nobody else moves on."""
        return _StoredView(self, self.caught_up(size), size)

    def at(self, position: int | None) -> View:
        return self.now() if position is None else _PastView(self, position)

    def read(self, work: Callable[[View], T], at: int | None = None) -> T:
        """Tries again if the store moved on meanwhile, so that what it gives is of one moment."""
        for _ in range(_TRIES):
            found = work(view := self.at(at))
            if not view.is_mixed:
                return found
        with self.store.lock():
            return work(self.at(at))

    def known_at(self, position: int) -> Known:
        """Its rows, for the debates that have not changed since."""
        view = self.now()

        def known(name: str) -> Row | None:
            row = view.get(row_key(name), Row)
            return row if row and row.position <= position else None

        return known

    def rebuild(self) -> None:
        with self.store.lock():
            self.store.reset()
            self.caught_up(None)

    def changed_since(self, position: int, generation: str) -> set[str] | None:
        """None if any key may have: a store that was built again has forgotten its changes."""
        with suppress(ProjectionDamaged):
            changed = self.store.changed_since(position)
            # Afterwards, since another process may begin to build it at any moment.
            if _stamp_in(_fetch(self.store, [_STAMP], False)[0]).generation == generation:
                return changed
        return None

    def facts(self) -> Iterator[tuple[str, bytes]]:
        """All that follows from the log alone. Raises `ProjectionDamaged`."""
        for key, value in self.store.every():
            if not key.startswith((_STAMP, _CACHE)):
                yield key, bytes(unwrapped(key, value))

    def caught_up(self, size: int | None, *, damaged: str | None = None) -> _Stamp:
        """`damaged` is a generation in which a reader has found damage."""
        with recording():
            wanted = self.log.size if size is None else size
            with suppress(ProjectionDamaged):
                stamp = self._stamp()
                if stamp.position == wanted and damaged is None:
                    return stamp
            with self.store.lock():
                wanted = self.log.size if size is None else size
                with suppress(ProjectionDamaged):
                    stamp = self._stamp()
                    is_usable = stamp.position <= wanted and stamp.generation != damaged
                    if is_usable and not self._erases_a_facet(stamp.position, wanted):
                        return self._advance(stamp, wanted)
                self.store.reset()
                return self._advance(_Stamp(_LAYOUT, "", 0, 0, ""), wanted)

    def _erases_a_facet(self, after: int, size: int) -> bool:
        """Keys outlive their values, and one made from a text would let people test guesses."""
        rows = Changes(after, lambda keys, required: _fetch(self.store, keys, required)[0])
        return any(
            (
                isinstance(event := entry.event, Redacted)
                and (row := rows.get(row_key(entry.stream), Row))
                and not event.erased.keys().isdisjoint(row.facet_texts.values())
            )
            or issue_lists.erases_a_category(self.log, entry)
            for entry in (self.log.entries(after, size, [Redacted]) if size > after else ())
        )

    def _stamp(self) -> _Stamp:
        stamp = _stamp_in({key: value for key, value, _ in self.store.get([_STAMP])})
        if (stamp.layout, stamp.history) != (_LAYOUT, self._history(stamp.position, stamp.signed)):
            raise ProjectionDamaged("The read models are of another release, or another log.")
        return stamp

    def _history(self, position: int, signed: int) -> str:
        checkpoint = self.log.checkpoints.last(signed)
        last = tree.stored_between(self.log, position - 1, position)
        return hashlib.sha256(
            b"".join([checkpoint.frontier if checkpoint else b"", *last])
        ).hexdigest()

    def _advance(self, stamp: _Stamp, size: int) -> _Stamp:
        if stamp.position == size and stamp.history:
            return stamp
        if stamp.position != self.store.tracked():
            raise ProjectionDamaged("The read models have lost their place.")
        store, span = self.store, Span(self.log, stamp.position, size)
        changes = Changes(size, lambda keys, required: _fetch(store, keys, required)[0])

        def save(*, completes: bool = False) -> None:
            store.put(changes.changed(), size, completes=completes)
            changes.forget()

        def changed() -> set[str]:
            return {*changes.changed(), *store.changed_since(stamp.position)}

        known = self._known(size) if self._known else dict[str, Row]().get
        invalidation.update(changes, span)
        models.update(changes, span)
        debates.update(changes, span, self.formats, known, changed, save)
        # These cannot be done twice, so they are saved only with the position.
        for part in (decisions, people, issue_lists, tree):
            part.update(changes, span)
        signed = stored.size if (stored := self.log.checkpoints.last(size)) else 0
        generation = stamp.generation if stamp.position else secrets.token_hex(8)
        stamp = _Stamp(_LAYOUT, generation, size, signed, self._history(size, signed))
        changes.put(_STAMP, stamp)
        save(completes=size > 0)
        return stamp


def _fetch(
    store: ProjectionStore, keys: Sequence[str], required: bool
) -> tuple[dict[str, bytes | None], int]:
    """Also the last position at which any of them changed."""
    rows = store.get(keys)
    found = {key: value for key, value, _ in rows}
    if required and len(found) < len(set(keys)):
        raise ProjectionDamaged("The read models lack a value that another one names.")
    changed = (at for key, _, at in rows if key != _STAMP and type(at) is int)
    return found, max(changed, default=0)


def _stamp_in(found: Mapping[str, bytes | None]) -> _Stamp:
    if stamp := decoded(_STAMP, found.get(_STAMP), _Stamp):
        return stamp
    raise ProjectionDamaged("The read models have not been built.")


class _StoredView(View):
    """Finding damage, it has the store built again, and reads on."""

    def __init__(self, read_models: ReadModels, stamp: _Stamp, size: int | None) -> None:
        self.position, self.generation = stamp.position, stamp.generation
        self._read_models, self._size = read_models, size
        self._reading = stamp.generation

    def _load(self, keys: Sequence[str], kind: Any, *, required: bool) -> list[Any]:
        if not keys:
            return []
        try:
            return self._try(keys, kind, required)
        except ProjectionDamaged:
            self._reading = self._read_models.caught_up(
                self._size, damaged=self._reading
            ).generation
            return self._try(keys, kind, required)

    def _try(self, keys: Sequence[str], kind: Any, required: bool) -> list[Any]:
        # With the stamp, or a store that is being built again would pass for a nearly empty one.
        found, changed = _fetch(self._read_models.store, [_STAMP, *keys], required)
        self._reading = _stamp_in(found).generation
        self.is_mixed |= changed > self.position
        return [decoded(key, found.get(key), kind) for key in keys]

    def cached(self, key: str, digest: int, kind: type[T]) -> T | None:
        kept = self._load([_CACHE + key], tuple[int, kind], required=False)[0]
        return kept[1] if kept and kept[0] == digest else None

    def cache(self, key: str, digest: int, value: object) -> None:
        store, key = self._read_models.store, _CACHE + key
        with suppress(ProjectionDamaged), store.lock():
            store.put({key: encoded(key, (digest, value))}, 0, completes=False)


class _PastView(View):
    """Folded in memory. Each part is made when it is first read: a debate's page needs few."""

    def __init__(self, read_models: ReadModels, position: int) -> None:
        self.position = position
        self._read_models = read_models
        self._span = Span(read_models.log, 0, position)
        self._stored: dict[str, bytes | None] = {}
        self._made: set[str] = set()
        self._lock = threading.RLock()

    def _load(self, keys: Sequence[str], kind: Any, *, required: bool) -> list[Any]:
        if keys and (part := keys[0].partition("/")[0]) not in self._made:
            self._make(part)
        return [decoded(key, self._stored.get(key), kind) for key in keys]

    def _make(self, part: str) -> None:
        with self._lock, recording():
            if part in self._made:
                return
            span, stored = self._span, self._stored
            changes = Changes(self.position, lambda keys, _: {k: stored.get(k) for k in keys})
            if part == "debates":
                self._make("models")
                formats, known = self._read_models.formats, self._read_models.known_at(span.size)
                debates.update(changes, span, formats, known, tuple, lambda: None)
            {"debates": decisions, "models": models, "people": people, "tree": tree}[part].update(
                changes, span
            )
            if part == "people":
                issue_lists.update(changes, span)
            stored.update(changes.changed())
            self._made.add(part)
