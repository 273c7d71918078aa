"""What one debate's row adds to the lists and sums. The stored ones are the total over all rows."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from ...domain.audit.influence import Intervention, InterventionKind
from ...domain.content.phrasing import day_of
from ...domain.content.texts import TextId
from ...domain.events.base import Status
from .rows import AMENDED, Row, Summariser
from .spend import BY_DEBATE, SUMS, amounts_of, by_day_and_model
from .values import Counts

ALL = "all"  # the scope of every debate. Others are a format, one of its facets, or a batch.
BOARD, OUTLINE, FACETS = "board", "outline", "facets"  # the groups of sums that all formats have
LIST_FACETS = "list-facets"
_ACROSS_FORMATS = ("category", "country")  # those of them that the list of every debate has too
LISTING, DUE, WITH_AUDIO = "debates/listing", "debates/due", "debates/audio"
BY_DATE = "debates/by-date"  # all of them for readers. The list of `ALL` only grows at its end.
TOLERATED = "debates/tolerated"  # those with a reading that needed a tolerance
_DIGEST_BYTES = 5  # so that the sum over millions of debates fits in 64 bits
_POSITION_BITS = 36  # in a list's number, below its day. Together they fit in 64 bits.
_MOVE_NO_COUNT = (InterventionKind.NOTE, InterventionKind.TEXT_WITHHELD)


class ListingRow(Struct, frozen=True, array_like=True, gc=False):
    """As much of a row as the list of all debates shows."""

    id: str
    format: str
    status: Status
    title: TextId
    title_is_public: bool
    language: str
    method_label: str
    batch: str | None
    started_at: int
    made_on: str | None
    cost: int
    has_work: bool
    hidden: bool
    position: int


class Intervened(Struct, frozen=True, array_like=True):
    """As much of a row as the list of interventions needs."""

    id: str
    interventions: list[Intervention]
    batch: str | None
    left_out_at: int | None
    has_result: bool
    is_imported: bool


class Contribution(Struct, frozen=True):
    items: dict[tuple[str, int], object] = {}  # by list and number
    counts: dict[str, Counts] = {}


def list_name(scope: str, *only: str) -> str:
    return "/".join(("debates/list", scope, *only))


def counts_key(scope: str, group: str, *, untouched: bool = False) -> str:
    """The untouched ones are stored as their difference from the others, which is mostly none."""
    return f"debates/{'untouched' if untouched else 'counts'}/{scope}/{group}"


def readers_of(key: str) -> str:
    """The list of the debates whose rows rest on that key."""
    return f"debates/readers/{key}"


def scopes_of(row: Row, format: Summariser) -> dict[str, Row]:
    """Each scope that it is in, with the row as it counts there."""
    facets = (f"{row.format}/{facet}/{value}" for facet, value in format.facets(row).items())
    own_batch = {row.batch: row.in_its_batch()} if row.batch else {}
    return dict.fromkeys((row.format, *facets), row) | own_batch


def contribution_of(row: Row, format: Summariser) -> Contribution:
    added, number = Contribution({}, defaultdict(Counter)), row.first_position
    scopes, facets = scopes_of(row, format), format.facets(row)
    contestants = [row.slugs[key] for key in format.contestants(row)]
    within = (name for scope, own in scopes.items() for name in _in(scope, own, contestants))
    dated = _by_date(row.made_on or day_of(row.started_at), number)
    added.items.update({(name, number): row.id for name in _in_log_order(row, format)})
    added.items.update({(name, dated): row.id for name in (*_lists(row, format), *within)})
    if row.status is Status.FINISHED and not row.hidden:
        # For the front page and feeds, where a debate under embargo is dated by its release.
        news = _by_date(day_of(row.launch.at), row.launch.position) if row.launch else dated
        added.items.update({(list_name(s, "readable"), news): row.id for s in (ALL, row.format)})
    added.items[LISTING, number] = listing_row_of(row)
    if row.amended_at:
        added.items[AMENDED, row.amended_at] = row.id
    if row.charges:
        added.items[BY_DEBATE, number] = row.id, amounts_of(row.charges)
        added.counts[SUMS] = by_day_and_model(row.charges)
    added.counts[counts_key(ALL, FACETS)] = Counter([("status", row.status)])
    added.counts[counts_key(row.format, FACETS)] = Counter(
        [("status", row.status), *facets.items()]
    )
    for scope, facet, value in _list_facets(row):
        added.counts[counts_key(scope, LIST_FACETS)][facet, value] += 1
    sums: dict[bool, dict[tuple[str, bool], Counts]] = {}  # worked out once for most scopes
    for scope, own in scopes.items():
        if intervened := intervened_of(own):
            added.items[list_name(scope, "interventions"), number] = intervened
        if own.is_left_out not in sums:
            sums[own.is_left_out] = _with_untouched(own, format)
        for (group, untouched), counts in sums[own.is_left_out].items():
            added.counts[counts_key(scope, group, untouched=untouched)] = counts
    return added


def _by_date(day: str, position: int) -> int:
    """The log's times never go back, so this changes the log's order only for imports."""
    return int(day.replace("-", "")) << _POSITION_BITS | position


def listing_row_of(row: Row) -> ListingRow:
    return ListingRow(*(getattr(row, name) for name in ListingRow.__struct_fields__))


def intervened_of(row: Row) -> Intervened | None:
    """Without those that can move no count."""
    own = [each for each in row.interventions if each.kind not in _MOVE_NO_COUNT]
    facts = row.batch, row.left_out_at, row.has_result, row.is_imported
    return Intervened(row.id, own, *facts) if own or row.left_out_at else None


def _list_facets(row: Row) -> Iterator[tuple[str, str, str]]:
    """Each with a scope whose list it narrows."""
    yield from ((row.format, *each) for each in row.list_facets)
    yield from ((ALL, *each) for each in row.list_facets if each[0] in _ACROSS_FORMATS)


def _in_log_order(row: Row, format: Summariser) -> Iterator[str]:
    yield list_name(ALL)
    yield from map(readers_of, row.reads)
    yield from [TOLERATED] * bool(row.tolerated)
    yield from [DUE] * row.has_work + [WITH_AUDIO] * format.has_audio(row)


def _lists(row: Row, format: Summariser) -> Iterator[str]:
    yield from (BY_DATE, list_name(ALL, "status", row.status))
    yield from (list_name(*each) for each in _list_facets(row))
    yield from (list_name(ALL, "model", row.slugs[key]) for key in format.appearances(row))


def _in(scope: str, row: Row, contestants: Sequence[str]) -> Iterator[str]:
    """A hidden debate stays in these, so that hiding one moves no other to another page."""
    yield from (list_name(scope), list_name(scope, "status", row.status))
    if row.as_untouched() != row:
        yield list_name(scope, "touched")
    if not row.counts:
        yield list_name(scope, "left-out" if row.is_left_out else "hidden")
    yield from (list_name(scope, "model", slug) for slug in contestants)


def _with_untouched(row: Row, format: Summariser) -> dict[tuple[str, bool], Counts]:
    sums, untouched = sums_of(row, format), row.as_untouched()
    found = {(group, False): counts for group, counts in sums.items()}
    if untouched != row:
        other = sums_of(untouched, format) if untouched else {}
        for group in {*sums, *other}:
            found[group, True] = Counter(other.get(group, ()))
            found[group, True].subtract(sums.get(group, ()))
    return found


def sums_of(row: Row, format: Summariser) -> dict[str, Counts]:
    """By group."""
    board: Counts = Counter(("sat", each) for each in row.identities.values() if row.has_result)
    board["left_out" if row.is_left_out else "hidden" if row.hidden else row.status, ""] += 1
    if row.untouched and row.untouched.has_other_verdict:
        board["turned", row.first_position, row.id] += 1
    if row.counts and row.status is Status.FINISHED:
        board["method", row.method_label] += 1
        if any(each.kind is InterventionKind.OWN_METHOD for each in row.interventions):
            board["own_method", row.method_label] += 1
    outline: Counts = Counter()  # which pages there are
    if row.hidden or row.is_imported or row.untouched or row.left_out_at:
        outline["touched", ""] += 1
    if row.counts:
        outline.update(("model", row.slugs[key]) for key in format.contestants(row))
    digests: dict[str, Counts] = {
        digest_group(name): Counter({(name,): _digest(row.id, given)})
        for name, given in format.inputs(row).items()
    }
    return {BOARD: board, OUTLINE: outline, **digests, **(format.counts(row) if row.counts else {})}


def digest_group(name: str) -> str:
    return f"digest-{name}"


def _digest(*given: object) -> int:
    return int.from_bytes(hashlib.sha256(msgspec.json.encode(given)).digest()[:_DIGEST_BYTES])
