"""Takes text out of every public output, and puts it back."""

from ...domain.amendments import Hidden, Unhidden
from ...domain.errors import Refused
from ...domain.holdings import Holdings, Place
from ...projections.erasures import still_public
from ...projections.record import Decided
from ..home import Home
from ..runner.progress import Notice, Watch
from .amending import attributed, place_of, told


def hide(
    home: Home, target: int | str, reason: str, *, by: str = "operator", watch: Watch | None = None
) -> Decided:
    """`target` is a position, `POSITION:POST` or a debate's id."""
    (stream, place), draft = place_of(home.log, target), home.drafts().new()
    with home.signing() as log, log.transaction() as transaction:
        holdings = Holdings(transaction.stream(stream))
        holdings.covered(place)
        if earlier := holdings.hides.get(place):
            raise Refused(f"{target} is hidden already, since position {earlier.position}.")
        hidden = Hidden(target=place[0], post=place[1], **attributed(draft, reason, by))
        entry = transaction.append(stream, hidden, draft)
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
    holdings.add(entry)
    others = [
        p for p in holdings.hides if not holdings.covered(p).isdisjoint(holdings.covered(place))
    ]
    if watch and others:
        typed = ", ".join(_typed(stream, each) for each in others)
        watch(Notice(f"Another hide still covers some of it: {typed}."))
    return told(log, entry)


def _typed(stream: str, place: Place) -> str:
    return ":".join(str(each) for each in place if each) or stream
