"""Ratings on the Elo scale, with intervals and ranges of ranks."""

from collections.abc import Iterator
from math import log

import numpy as np

from .fits import Array, Fit, Table
from .results import Rating, Ratings

POINTS = 400 / log(10)
CENTRE = 1500
FEWEST_CONTESTS = 5


def rate(table: Table) -> Ratings:
    plain, side = Fit(table), np.ones(table.size)
    adjusted = [Fit(table, [side]), None if table.length is None else Fit(table, [table.length])]
    groups, contests = _groups(table), _contests(table)
    models = [
        rating
        for number, members in enumerate(groups, 1)
        for rating in _rated(
            table, number, members, contests[members] >= FEWEST_CONTESTS, plain, adjusted
        )
    ]
    models.sort(key=lambda each: (each.group, -each.rating, each.model))
    notes = list(_notes(table, models, len(groups)))
    return Ratings(models=models, clustered_by=table.clustering[0], notes=notes)


def _rated(
    table: Table,
    group: int,
    members: Array,
    has_enough: Array,
    plain: Fit,
    adjusted: list[Fit | None],
) -> Iterator[Rating]:
    def points(fit: Fit) -> Array:
        return CENTRE + POINTS * (fit.values[members] - fit.values[members].mean())

    ratings = np.round(points(plain), 1)
    own, between = np.zeros(len(members)), np.zeros((len(members), len(members)))
    for spread in (each[np.ix_(members, members)] for each in plain.spreads):
        diagonal = np.diag(spread)
        own = np.maximum(own, diagonal - 2 * spread.mean(axis=1) + spread.mean())
        between = np.maximum(between, diagonal[:, None] + diagonal - 2 * spread)
    margins, gaps = POINTS * np.sqrt(own), ratings - ratings[:, None]
    is_clear = (np.abs(gaps) > POINTS * np.sqrt(between)) & has_enough
    by_side, by_length = (None if fit is None else np.round(points(fit), 1) for fit in adjusted)
    assert by_side is not None
    for at, model in enumerate(map(int, members)):
        is_ranked = bool(has_enough[at])
        above, below = gaps[at] > 0, gaps[at] < 0
        yield Rating(
            model=table.models[model],
            rating=float(ratings[at]),
            low=round(float(ratings[at] - margins[at]), 1) if has_enough[at] else None,
            high=round(float(ratings[at] + margins[at]), 1) if has_enough[at] else None,
            group=group,
            rank=1 + int(above.sum()) if is_ranked else None,
            best_rank=1 + int((above & is_clear[at]).sum()) if is_ranked else None,
            worst_rank=int(len(members) - (below & is_clear[at]).sum()) if is_ranked else None,
            side_adjusted=float(by_side[at]),
            length_controlled=None if by_length is None else float(by_length[at]),
        )


def _groups(table: Table) -> list[Array]:
    """The sets of models that are linked by having met, largest first."""
    met = np.eye(table.count, dtype=bool)
    met[table.first, table.second] = met[table.second, table.first] = True
    left, groups = np.ones(table.count, bool), list[Array]()
    while left.any():
        reached = new = np.arange(table.count) == np.argmax(left)
        while new.any():
            new = met[new].any(axis=0) & ~reached
            reached = reached | new
        groups.append(np.flatnonzero(reached))
        left &= ~reached
    return sorted(groups, key=lambda members: -len(members))


def _contests(table: Table) -> Array:
    ends = np.sort(
        np.concatenate([table.unit * table.count + e for e in (table.first, table.second)])
    )
    return np.bincount(ends[np.diff(ends, prepend=-1) > 0] % table.count, minlength=table.count)


def _notes(table: Table, models: list[Rating], groups: int) -> Iterator[str]:
    if groups > 1:
        yield f"These {groups} groups of models never met, so ratings compare only within a group."
    if thin := [each.model for each in models if each.low is None]:
        yield f"Too little evidence to rank, under {FEWEST_CONTESTS} debates: {', '.join(thin)}."
    ranked = [each for each in models if each.rank]
    if ranked and all(each.best_rank == 1 for each in ranked):
        yield "No model is clearly ahead of another: any of them could be first."
    won, lost = (
        np.bincount(table.first, share, table.count)
        + np.bincount(table.second, 1 - share, table.count)
        for share in (table.score, 1 - table.score)
    )
    for what, none in (("lost", lost), ("won", won)):
        if names := [table.models[at] for at in np.flatnonzero(none == 0)]:
            yield f"Never {what} a ballot, so only the prior bounds the rating: {', '.join(names)}."
