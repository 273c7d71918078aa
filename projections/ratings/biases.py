"""Whether judges lean toward a side, toward length or toward their own lab, and how they agree."""

from collections import Counter
from collections.abc import Sequence
from math import comb

import numpy as np
from msgspec.structs import replace

from .fits import Array, Fit, Table
from .results import Ballot, Biases, Estimate, JudgeBias, Z, mean_of

FEWEST_BALLOTS = 10
_LOPSIDED = 0.75
_MOST_JUDGES = 30  # each gets a fit of its own; a crowd is summed up only


def biases(table: Table, ballots: Sequence[Ballot]) -> Biases:
    if table.size < FEWEST_BALLOTS:
        return Biases(agreement=agreement(ballots))
    length = [] if table.length is None else [table.length]
    fit = Fit(table, [np.ones(table.size), *length])
    judges = (
        _judges(table, length) if table.judges[-1] and len(table.judges) <= _MOST_JUDGES else []
    )
    return Biases(
        side=_side(table, fit, length),
        length=_weight(fit, table.count + 1, table.size) if length else None,
        own_lab=_pooled([each.own_lab for each in judges if each.own_lab]),
        agreement=agreement(ballots),
        judges=judges,
    )


def agreement(ballots: Sequence[Ballot]) -> Estimate | None:
    """The share of pairs of judges that agree on a debate, averaged over debates."""
    debates: dict[tuple[str, ...], Counter[float]] = {}
    for each in ballots:
        if each.debate or (each.topic and each.judge):
            key = each.debate, each.topic, each.first, each.second
            debates.setdefault(key, Counter())[each.score] += 1
    shares = sorted(
        sum(comb(count, 2) for count in votes.values()) / comb(votes.total(), 2)
        for votes in debates.values()
        if votes.total() > 1
    )
    return mean_of(shares) if shares else None


def _weight(fit: Fit, index: int, ballots: int) -> Estimate:
    return Estimate.around(float(fit.values[index]), fit.margin(index), ballots)


def _side(table: Table, fit: Fit, length: list[Array]) -> Estimate:
    """Where one side nearly always wins, the usual interval swells until it hides that."""
    found, chances = _weight(fit, table.count, table.size), fit.chances()
    is_lopsided = chances.min() > _LOPSIDED or chances.max() < 1 - _LOPSIDED
    if found.excludes_zero or not is_lopsided:
        return found
    if (evidence := fit.evidence_over(Fit(table, length))) <= 1:
        return found
    near = round(found.value * (1 - 1 / evidence), 3)
    return replace(found, low=near) if found.value > 0 else replace(found, high=near)


def _judges(table: Table, length: list[Array]) -> list[JudgeBias]:
    sat = [table.judge == code for code in range(len(table.judges))]
    sides = Fit(table, [*(rows.astype(float) for rows in sat), *length])
    found: list[JudgeBias] = []
    for code, rows in enumerate(sat):
        count = int(rows.sum())
        found.append(
            JudgeBias(
                judge=table.judges[code] or "(no name)",
                ballots=count,
                first_share=round(float(table.score[rows].mean()), 4),
                side=_weight(sides, table.count + code, count) if count >= FEWEST_BALLOTS else None,
                own_lab=_own_lab(table, rows),
            )
        )
    return found


def _own_lab(table: Table, rows: Array) -> Estimate | None:
    """Strengths come from the other judges, and this one gets a slope of its own.

    Without the slope, a sharp judge whose lab also debates best would look biased.
    """
    count = int(np.count_nonzero(table.own_lab[rows]))
    if count < FEWEST_BALLOTS or (~rows).sum() < FEWEST_BALLOTS:
        return None
    side = np.ones(table.size)
    # The others' own leanings must not pass for strength.
    others = Fit(table, [side, table.own_lab], ~rows)
    gap = others.values[table.first] - others.values[table.second]
    own = Fit(table, [side, gap, table.own_lab], rows, strengths=False)
    # The strengths are estimates too, and their error carries into the leaning.
    chance, design = own.chances(), np.column_stack([side, gap, table.own_lab])[rows]
    pull = (design @ own.inverse[2]) * chance * (1 - chance) * own.values[1]
    carried = np.bincount(table.first[rows], pull, table.count)
    carried = np.append(carried - np.bincount(table.second[rows], pull, table.count), [0, 0])
    borrowed = max(float(carried @ spread @ carried) for spread in others.spreads)
    return Estimate.around(float(own.values[2]), (own.margin(2) ** 2 + borrowed) ** 0.5, count)


def _pooled(estimates: Sequence[Estimate]) -> Estimate | None:
    """Each judge counts by its precision."""
    weights = [(Z / max((each.high or 0) - each.value, 1e-3)) ** 2 for each in estimates]
    if not weights:
        return None
    value = sum(w * each.value for w, each in zip(weights, estimates, strict=True)) / sum(weights)
    return Estimate.around(value, Z / sum(weights) ** 0.5, sum(each.n for each in estimates))
