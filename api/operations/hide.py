"""Takes text out of every public output, and puts it back."""

from collections.abc import Iterator

from ...domain.amendments import Hidden, Unhidden
from ...domain.errors import Refused
from ...domain.holdings import Holdings, Place
from ...domain.people.events import Taken, TopicSuggested, Worded
from ...log.log import Transaction
from ...projections.erasures import still_public
from ...projections.record import Decided
from ..home import Home
from ..runner.progress import Notice, Watch
from .amending import attributed, place_of, told


def hide(
    home: Home, target: int | str, reason: str, *, by: str = "operator", watch: Watch | None = None
) -> Decided:
    """`target` is a position, `POSITION:POST` or the id of a debate or an issue."""
    (stream, place), draft = place_of(home.log, target), home.drafts().new()
    with home.signing() as log, log.transaction() as transaction:
        holdings = Holdings(transaction.stream(stream))
        holdings.covered(place)
        if earlier := holdings.hides.get(place):
            raise Refused(f"{target} is hidden already, since position {earlier.position}.")
        hidden = Hidden(target=place[0], post=place[1], **attributed(draft, reason, by))
        entry = transaction.append(stream, hidden, draft)
        for debate, twin, is_hidden in _twin(transaction, stream, place):
            if not is_hidden:
                draft = home.drafts().new()
                hidden = Hidden(target=twin[0], post=twin[1], **attributed(draft, reason, by))
                transaction.append(debate, hidden, draft)
    if watch and (repeats := still_public(log, stream, place)):
        positions = ", ".join(map(str, repeats))
        watch(Notice(f"Some of these words are still public, repeated at position {positions}."))
    return told(log, entry)


def unhide(
    home: Home, target: int | str, reason: str, *, by: str = "operator", watch: Watch | None = None
) -> Decided:
    (stream, place), draft = place_of(home.log, target), home.drafts().new()
    with home.signing() as log, log.transaction() as transaction:
        holdings = Holdings(transaction.stream(stream))
        if not holdings.hides_within(place):
            hidden = ", ".join(_typed(stream, each) for each in holdings.hides) or "nothing"
            raise Refused(f"There is no hide on {target}. Hidden in {stream}: {hidden}.")
        lifted = Unhidden(target=place[0], post=place[1], **attributed(draft, reason, by))
        entry = transaction.append(stream, lifted, draft)
        for debate, twin, is_hidden in _twin(transaction, stream, place):
            if is_hidden:
                draft = home.drafts().new()
                lifted = Unhidden(target=twin[0], post=twin[1], **attributed(draft, reason, by))
                transaction.append(debate, lifted, draft)
    holdings.add(entry)
    others = [
        p for p in holdings.hides if not holdings.covered(p).isdisjoint(holdings.covered(place))
    ]
    if watch and others:
        typed = ", ".join(_typed(stream, each) for each in others)
        watch(Notice(f"Another hide still covers some of it: {typed}."))
    return told(log, entry)


def _twin(transaction: Transaction, stream: str, place: Place) -> Iterator[tuple[str, Place, bool]]:
    """Where a debate has its own copy of an issue or a topic, and whether that is hidden."""
    entries, (target, post) = transaction.stream(stream), place
    posted = (e.position for e in entries if isinstance(e.event, Worded | TopicSuggested))
    if target is not None and target not in posted:
        return
    for taken in (entry.event for entry in entries if isinstance(entry.event, Taken)):
        holdings = Holdings(transaction.stream(taken.debate))
        start = next(iter(holdings.entries))
        twin = start, post if post in holdings.posts(start) else None
        yield taken.debate, twin, twin in holdings.hides


def _typed(stream: str, place: Place) -> str:
    return ":".join(str(each) for each in place if each) or stream
