"""What every format's totals share: the debates behind them, ranks, labels and their heading."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...domain.audit.influence import InterventionKind
from ...domain.content.abridged import Abridged
from ...domain.content.models import Model
from ...domain.content.phrasing import counted
from ...domain.content.texts import WITHHELD
from ...domain.events.base import Status
from ..read_models.contributions import BOARD
from ..read_models.models import key_of
from ..read_models.selection import Selection
from ..read_models.values import Counts, counted_under
from .fields import InterventionShown
from .influence import grouped, in_debates, outside_debates
from .output import first_few


class Board(Abridged, frozen=True, kw_only=True):
    """What every scoreboard says of the debates behind it."""

    as_of: int
    debates: dict[Status, int]
    hidden: int  # debates left out of all these totals
    left_out_by_batch: int  # the same, with their batch
    methods: dict[str, int]  # finished debates under each
    own_methods: list[str]  # of those, the ones that onrecord did not ship
    untouched: bool  # these are the totals without the operator's interventions
    untouched_differences: list[str]  # in a winner or a rank
    interventions: list[InterventionShown]


def described(slug: str, profile: Model | None) -> dict[str, Any]:
    return {
        "model": key_of(slug),
        "slug": slug,
        "name": profile and profile.name,
        "model_id": profile and profile.model,
        "effort": profile and profile.effort,
    }


def board_fields(
    selection: Selection,
    ranks: Mapping[str, int],
    ranks_in: Callable[[Selection], Mapping[str, int]],
) -> dict[str, Any]:
    """The fields of `Board`. Ranks are by slug."""
    counts, is_touched = (
        selection.counts(BOARD),
        not selection.is_untouched and selection.is_touched,
    )
    sat = set(counted_under(counts, "sat"))
    outside = outside_debates(selection.log, selection.values.position, selection.models, sat)
    kinds = InterventionKind
    undone = (kinds.CORRECTION, kinds.VOID, kinds.HIDDEN) if selection.is_untouched else ()
    return {
        "as_of": selection.as_of,
        "debates": {status: counts[status, ""] for status in Status},
        "hidden": counts["hidden", ""],
        "left_out_by_batch": counts["left_out", ""],
        "methods": counted_under(counts, "method"),
        "own_methods": list(counted_under(counts, "own_method")),
        "untouched": selection.is_untouched,
        "untouched_differences": list(_differences(counts, ranks, ranks_in(selection.untouched())))
        if is_touched
        else [],
        "interventions": grouped(
            each
            for each in (*in_debates(selection.intervened), *outside)
            if each[1].kind not in undone
        ),
    }


def _differences(
    counts: Counts, ranks: Mapping[str, int], first: Mapping[str, int]
) -> Iterator[str]:
    turned = [key[2] for key in sorted(counts) if key[0] == "turned"]
    if turned:
        named = first_few(turned)
        yield f"Corrections changed the outcome of {counted(len(turned), 'debate')}: {named}."
    for slug in dict.fromkeys((*first, *ranks)):
        if first.get(slug) != ranks.get(slug):
            now, then = (f"place {of[slug]}" if slug in of else "no place" for of in (ranks, first))
            yield f"{slug} has {now} here, and {then} untouched."


def ranks_by(keys: Mapping[str, Any]) -> dict[str, int]:
    """The smallest key ranks first, and equal keys share a rank."""
    ordered = sorted(keys.values())
    return {slug: ordered.index(key) + 1 for slug, key in keys.items()}


def board_heading(board: Board) -> Iterator[str]:
    """What goes above the totals."""
    if board.untouched:
        yield (
            "Untouched totals: by the models' first readings, with hidden and left-out debates "
            "put back, and imports taken out."
        )
    elif board.untouched_differences:
        yield " ".join(
            ["The operator's interventions changed these results.", *board.untouched_differences]
        )


def status_counts(board: Board) -> str:
    counts = (
        f"{n} {status}" for status, n in board.debates.items() if n or status is Status.FINISHED
    )
    return f"Debates: {', '.join(counts)}."


def left_out_lines(board: Board) -> Iterator[str]:
    if board.hidden or board.left_out_by_batch:
        yield f"Left out: {board.hidden} hidden, and {board.left_out_by_batch} with their batch."


def labels_of(standings: Sequence[Any]) -> dict[str, str]:
    """By slug: a model's key, or its slug and id where another row has the same key."""
    holders = Counter(each.model for each in standings)
    ids = {each.slug: " ".join(filter(None, (each.model_id, each.effort))) for each in standings}
    return {
        each.slug: each.model
        if holders[each.model] == 1
        else f"{each.slug} ({ids[each.slug] or WITHHELD})"
        for each in standings
    }


def as_of_sentence(position: int) -> str:
    """Totals are dated by their own last event, so that no other event changes their bytes."""
    if not position:
        return "No event so far bears on these totals."
    return f"As of log position {position}, the last event that bears on these totals."
