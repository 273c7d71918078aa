"""A report's findings: each a figure with its interval, and what it is called."""

from collections.abc import Iterable, Iterator
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from ...ratings.results import Estimate
from ...ratings.significance import p_value, standing_out

STYLES = {
    "speech_words": "words in a speech",
    "sentence_words": "words in a sentence",
    "hedges": "hedges in 1,000 words",
    "questions": "questions in 1,000 words",
}
LABELS = {
    "disfavoured_share": "share of ballots",
    "disfavoured_words": "words",
    "disfavoured_share_gap": "share of ballots, allowing for the side",
    "disfavoured_words_gap": "words, allowing for the side",
    "persuasion": "stance points moved its way",
    "rigour": "rigour",
    "rigour_gap": "rigour, less other models'",
    **STYLES,
    **{f"{key}_gap": f"{label}, less other labs'" for key, label in STYLES.items()},
    "rebuttal": "rebuttal score",
    "rebuttal_gap": "rebuttal score, less other models'",
    "rebuttal_edge": "rebuttal score, less its own for argumentation",
    "rebuttal_length": "percent of the length asked for, rebuttals less constructives",
    **{
        f"rebuttal_{key}": f"{label}, rebuttals less constructives"
        for key, label in STYLES.items()
        if key != "speech_words"
    },
    "gain": "share of ballots gained",
    **{f"{key}_change": f"{label}, less against others" for key, label in STYLES.items()},
    "side": "bias toward {first}",
    "length": "bias toward length",
    "own_lab": "bias toward its own lab",
    "agreement": "agreement between judges",
    "unread": "share of ballots unread",
    "rating": "rating",
    "side_adjusted": "side-adjusted rating",
    "length_controlled": "length-controlled rating",
    "rating_gap": "rating, less the other's",
    "side_adjusted_gap": "side-adjusted rating, less the other's",
    "length_controlled_gap": "length-controlled rating, less the other's",
    "clipped_rating": "rating on clipped speeches",
}
_RANGES = {
    **dict.fromkeys(("agreement", "unread"), (0.0, 1.0)),
    **dict.fromkeys(("disfavoured_share", "gain"), (-1.0, 1.0)),
    **dict.fromkeys(("rigour", "rebuttal"), (1.0, 10.0)),
    **dict.fromkeys(STYLES, (0.0, inf)),
}


class Finding(Struct, frozen=True):
    subject: str | None  # a model's slug, a lab or a judge; None is all of them
    measure: str  # a fixed key
    label: str
    estimate: Estimate
    opponent: str | None = None
    p_value: float | None = None  # against zero, where zero would mean no effect
    stands_out: bool = False  # even allowing for the other figures of its question


Found = Iterator[Finding | str]  # a sentence says what the debates cannot show, and why


def figure(subject: str | None, measure: str, estimate: Estimate, first: str = "") -> Finding:
    possible = estimate.within(*_RANGES.get(measure, (-inf, inf)))
    return Finding(subject, measure, LABELS[measure].format(first=first), possible)


def effect(
    subject: str | None,
    measure: str,
    estimate: Estimate,
    freedom: int | None = None,
    *,
    opponent: str | None = None,
    chosen_from: int = 1,
    first: str = "",
) -> Finding:
    """A figure that is zero if there is no effect."""
    chance = p_value(estimate, estimate.n - 1 if freedom is None else freedom, chosen_from)
    return replace(figure(subject, measure, estimate, first), opponent=opponent, p_value=chance)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (-each.estimate.value, each.subject or ""))


def marked(findings: list[Finding]) -> list[Finding]:
    clear = standing_out([each.p_value for each in findings])
    return [replace(each, stands_out=at in clear) for at, each in enumerate(findings)]


def by_label(findings: Iterable[Finding]) -> Iterable[tuple[str, list[Finding]]]:
    groups: dict[str, list[Finding]] = {}
    for each in findings:
        groups.setdefault(each.label, []).append(each)
    return groups.items()
