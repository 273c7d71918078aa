"""Who judges a debate."""

from collections.abc import Mapping, Sequence

from ..models import Model
from .events import SIDES, Side

PANEL = 3


def sides_from_lab(judge: Model | None, debaters: Sequence[Model | None]) -> tuple[Side, ...]:
    pairs = zip(SIDES, debaters, strict=True)
    return tuple(side for side, each in pairs if judge and each and each.lab_key == judge.lab_key)


def draw_judges(
    available: Mapping[str, Model], debaters: Mapping[str, Model], judged: Mapping[str, int]
) -> list[str]:
    """Three labs other than the debaters' if there are that many, then who has judged least."""
    left = {key: model for key, model in available.items() if key not in debaters}
    debating, drawn = {model.lab_key for model in debaters.values()}, dict[str, str]()
    while left and len(drawn) < PANEL:
        ranks = {
            key: (
                model.lab_key in debating,
                model.lab_key in drawn.values(),
                judged.get(key, 0),
                key,
            )
            for key, model in left.items()
        }
        key = min(ranks, key=ranks.__getitem__)
        drawn[key] = left.pop(key).lab_key
    return list(drawn)
