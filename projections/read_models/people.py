"""People's state, stored an item at a time, so that a page reads only the items that it shows."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, Generic, NamedTuple, TypeVar, cast

from ...domain.community import events as ev
from ...domain.community.state import CommunityState, Edits, Poll, PostedIssue, Suggestion
from ...domain.engine.provenance import Place
from ...domain.events.base import Entry
from .community import FOLDED
from .span import Span
from .values import Changes, Values

V = TypeVar("V")
ISSUES, AUTHORS, POSTS = "people/list/issues", "people/list/authors", "people/list/posts"
_RULES, _REPORTS_MADE = "people/rules", "people/reports-made"
_Vote = (
    ev.SolutionBacked
    | ev.PickJudged
    | ev.StanceBefore
    | ev.StanceAfter
    | ev.TopicBacked
    | ev.AnswerGiven
)


def _votes(poll: Poll) -> list[ev.Vote]:
    return list(poll.values())


def _in_order(places: frozenset[Place]) -> list[Place]:
    return sorted(places, key=str)


def _poll(votes: list[ev.Vote]) -> Poll:
    return Poll({(vote.question, vote.voter): vote for vote in votes})


class _Shape(NamedTuple):
    stored: Any
    is_listed: bool = False  # something goes through all of its items
    store: Callable[[Any], Any] = lambda value: value
    load: Callable[[Any], Any] = lambda value: value


_TABLES = {
    "authors": _Shape(Entry[ev.AuthorJoined], is_listed=True),
    "names": _Shape(str),
    "issues": _Shape(PostedIssue, is_listed=True),
    "posts": _Shape(Entry[ev.SolutionPosted | ev.CommentPosted], is_listed=True),
    "threads": _Shape(tuple[str, ...]),
    "suggestions": _Shape(Suggestion, is_listed=True),
    "delays": _Shape(tuple[str, ev.Wait], is_listed=True),
    "open_reports": _Shape(Entry[ev.Reported], is_listed=True),
    "polls": _Shape(list[_Vote], True, _votes, _poll),
    "origins": _Shape(str),
    "estimates": _Shape(int, is_listed=True),
    "hides": _Shape(list[Place], False, _in_order, frozenset),
    "erased": _Shape(bool),
    "superseded": _Shape(bool),
    "edits": _Shape(Edits),
    "retracted": _Shape(bool),
    "changed_at": _Shape(int),
}


class _Table(MutableMapping[str, V], Generic[V]):
    """Each item is stored with the position that added it, which keeps the items in order."""

    def __init__(self, values: Values, name: str) -> None:
        self._values, self._name, self._shape = values, name, _TABLES[name]
        self._list, self._kind = f"people/list/{name}", cast(Any, tuple)[int, self._shape.stored]

    def _stored(self, key: str) -> tuple[int, Any] | None:
        return self._values.get(f"people/{self._name}/{key}", self._kind)

    def __getitem__(self, key: str) -> V:
        if (stored := self._stored(key)) is None:
            raise KeyError(key)
        return self._shape.load(stored[1])

    def __iter__(self) -> Iterator[str]:
        assert self._shape.is_listed, f"{self._name} must be listed, to be gone through"
        return iter(self._values.members(self._list))

    def __len__(self) -> int:
        return len(self._values.members(self._list))

    def __setitem__(self, key: str, value: V) -> None:
        changes = cast(Changes, self._values)
        stored = self._stored(key)
        added_at = stored[0] if stored else changes.position
        if self._shape.is_listed and not stored:
            changes.place(self._list, added_at, key)
        changes.put(f"people/{self._name}/{key}", (added_at, self._shape.store(value)))

    def __delitem__(self, key: str) -> None:
        changes = cast(Changes, self._values)
        if (stored := self._stored(key)) is None:
            raise KeyError(key)
        if self._shape.is_listed:
            changes.place(self._list, stored[0], None)
        changes.put(f"people/{self._name}/{key}", None)


def stored_community(values: Values) -> CommunityState:
    """It reads each item when it is asked for."""
    tables: dict[str, Any] = {name: _Table[Any](values, name) for name in _TABLES}
    return CommunityState(rules=values.get(_RULES, ev.RulesSet), **tables)


def written_by(values: Values, author: str) -> list[str]:
    """Their issues, posts and topics, oldest first."""
    return list(values.members(f"people/written/{author}"))


def update(changes: Changes, span: Span) -> None:
    community = stored_community(changes)
    community.reports_made = changes.get(_REPORTS_MADE, int) or 0
    for entry in span.log.entries(span.after, span.size, FOLDED) if span.size else ():
        changes.position = entry.position
        community.admit(entry)
        if isinstance(event := entry.event, ev.IssuePosted | ev.Posted | ev.TopicSuggested):
            changes.place(f"people/written/{event.author}", entry.position, entry.stream)
    changes.position = span.size
    changes.put(_RULES, community.rules)
    changes.put(_REPORTS_MADE, community.reports_made or None)
