"""Who sits and who hosts. Fixed rules choose, from the roster and the log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from ...content.models import Model
from ...content.validation import Refused
from ...engine.timeline import EarlierEntries
from ...events.base import Entry
from .events import SIZES, CalledOff, CallOffCause, CastChosen, RelaxedRule


class Appearances(Struct, frozen=True):
    sat: Mapping[str, int] = {}
    hosted: Mapping[str, int] = {}


class Cast(Struct, frozen=True):
    host: str
    panel: tuple[str, ...]
    bent: tuple[RelaxedRule, ...]


def appearances(entries: Iterable[Entry], apart_from: str = "") -> Appearances:
    """Each episode's last cast counts, unless its checks left it with none."""
    elsewhere = EarlierEntries.of(entries)
    *_, own = _running_appearances(elsewhere.in_stream(apart_from))
    every = elsewhere.summary(_running_appearances)
    return Appearances(
        Counter(every.sat) - Counter(own.sat), Counter(every.hosted) - Counter(own.hosted)
    )


def _running_appearances(entries: Iterable[Entry]) -> Iterator[Appearances]:
    casts, sat, hosted = dict[str, CastChosen](), Counter[str](), Counter[str]()
    yield Appearances()
    for entry in entries:
        event = entry.event
        is_replaced = isinstance(event, CastChosen) or event == CalledOff(CallOffCause.NO_CAST)
        if is_replaced and (last := casts.pop(entry.stream, None)):
            sat.subtract(last.panel)
            hosted[last.host] -= 1
        if isinstance(event, CastChosen):
            casts[entry.stream] = event
            sat.update(event.panel)
            hosted[event.host] += 1
        yield Appearances(+sat, +hosted)


def choose_cast(
    roster: Mapping[str, Model],
    size: int,
    seen: Appearances,
    countries: Sequence[str] = (),
    *,
    panel: Sequence[str] = (),
    host: str | None = None,
) -> Cast:
    """`panel` and `host` are a person's choices. Refuses if no cast is possible."""
    casts = [
        Cast(
            key,
            seats,
            tuple(
                _relaxed_rules(
                    roster, None if host else key, () if panel else seats, countries, size
                )
            ),
        )
        for key in ([host] if host else roster)
        if (seats := tuple(panel) or _seats(roster, key, size, seen, countries))
        and len(seats) >= SIZES[0]
        and all(roster[each].lab_key != roster[key].lab_key for each in seats)
    ]
    if not casts:
        raise Refused(_why_no_cast(roster, panel, host))

    def rank(cast: Cast) -> tuple[int, bool, int, int, str]:
        is_involved = RelaxedRule.HOST_FROM_STORY in cast.bent
        hosted, sat = seen.hosted.get(cast.host, 0), seen.sat.get(cast.host, 0)
        # Of two that have hosted alike, the one that has sat more can best spare a seat.
        return -len(cast.panel), is_involved, hosted, -sat, cast.host

    return min(casts, key=rank)


def size_for_any_host(roster: Mapping[str, Model], usual: int) -> int:
    """A panel that some labs' models could not host would leave the hosting to the rest."""
    labs = Counter(model.lab_key for model in roster.values())
    rooms = (len(roster) - own for own in labs.values())
    return min([usual, *(room for room in rooms if room >= SIZES[0])])


def _country(model: Model) -> str:
    return (model.country or "").strip().upper()


def _half(size: int) -> int:
    return size // 2


def _seats(
    roster: Mapping[str, Model], host: str, size: int, seen: Appearances, countries: Sequence[str]
) -> tuple[str, ...]:
    free = [key for key, model in roster.items() if model.lab_key != roster[host].lab_key]
    left = sorted(free, key=lambda key: (seen.sat.get(key, 0), -seen.hosted.get(key, 0), key))
    size, seats, taken = min(size, len(left)), list[str](), Counter[str]()
    for seat in range(size):
        turn = seat % len(countries) if countries else 0
        by_turns = [*countries[turn:], *countries[:turn]]
        with_room = [k for k in left if not countries or taken[_country(roster[k])] < _half(size)]
        involved = (k for each in by_turns for k in with_room if _country(roster[k]) == each)
        least_over = min(left, key=lambda key: taken[_country(roster[key])])
        key = next(involved, None) or next(iter(with_room), least_over)
        left.remove(key)
        seats.append(key)
        taken[_country(roster[key])] += bool(_country(roster[key]))
    return tuple(seats)


def _relaxed_rules(
    roster: Mapping[str, Model],
    host: str | None,
    seats: Sequence[str],
    countries: Sequence[str],
    size: int,
) -> Iterator[RelaxedRule]:
    taken = Counter(_country(roster[key]) for key in seats if _country(roster[key]))
    if host and _country(roster[host]) in countries:
        yield RelaxedRule.HOST_FROM_STORY
    if countries and seats:
        turns = Counter(countries[seat % len(countries)] for seat in range(len(seats)))
        if any(taken[each] < min(due, _half(len(seats))) for each, due in turns.items()):
            yield RelaxedRule.COUNTRY_UNSEATED
        if max(taken.values(), default=0) > _half(len(seats)):
            yield RelaxedRule.OVER_HALF
    if seats and len(seats) < size:
        yield RelaxedRule.FEWER_SEATS


def _why_no_cast(roster: Mapping[str, Model], panel: Sequence[str], host: str | None) -> str:
    rule = "No panelist may be from the host's lab"
    if host and panel:
        shared = next(key for key in panel if roster[key].lab_key == roster[host].lab_key)
        clash = "is the host" if shared == host else f"is from {roster[host].lab}, as {host} is"
        return f"{rule}, and {shared} {clash}. Choose another host."
    if panel:
        return f"{rule}, and no model of another lab can be asked. Seat one, or change the panel."
    if host:
        return f"{rule}, and fewer than two models of other labs than {host}'s can be asked."
    return f"{rule}, so a cast needs a host and two models of other labs. Seat more models."
