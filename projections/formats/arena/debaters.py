"""The report's five questions about debaters."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import sqrt
from statistics import fmean
from typing import TYPE_CHECKING

from msgspec import Struct

from ....domain.content.models import Model
from ....domain.content.texts import WITHHELD
from ....domain.formats.arena.events import SIDES
from ...ratings.results import Estimate, Z, difference_of, mean_of
from ...visibility.gate import Gate
from .findings import LABELS, Finding, Found, effect, figure, ranked
from .summary import Debater, Setup, Speeches, Summary

if TYPE_CHECKING:
    from ...ratings.contrasts import Contrast

_UNDECIDED = 5_000  # a stance, in hundredths
_NORMAL = 1_000  # degrees of freedom, for an interval that is not Student's
_STYLES: dict[str, Callable[[Speeches], float]] = {
    "speech_words": lambda said: said.style.words / said.count,
    "sentence_words": lambda said: said.style.words / said.style.sentences,
    "hedges": lambda said: 1_000 * said.style.hedges / said.style.words,
    "questions": lambda said: 1_000 * said.style.questions / said.style.words,
}


class SideResult(Struct, frozen=True):
    """One side of one debate."""

    debate: Summary
    at: int

    @property
    def own(self) -> Debater:
        return self.debate.debaters[self.at]

    @property
    def opponent(self) -> str:
        return self.debate.debaters[1 - self.at].model

    @property
    def share(self) -> float:
        return fmean(vote.winner == SIDES[self.at] for vote in self.debate.usual_votes)

    @property
    def persuasion(self) -> float | None:
        moved = self.debate.persuasion
        return None if moved is None else moved * (1 - 2 * self.at)

    def score(self, *criteria: str) -> float | None:
        """None if its method's rubric lacks one of them."""
        if not set(criteria) <= set(rubric := self.debate.criteria):
            return None
        read = (vote.scores[self.at] for vote in self.debate.usual_votes)
        return fmean(scores[rubric.index(name)] for scores in read for name in criteria) / 100


ValueOf = Callable[[SideResult], float | None]
SubjectOf = Callable[[SideResult], str]


def _model(side: SideResult) -> str:
    return side.own.model


def _means(
    sides: Sequence[SideResult],
    measure: str,
    value_of: ValueOf,
    subject_of: SubjectOf = _model,
    finding: Callable[[str, str, Estimate], Finding] = figure,
) -> Found:
    values: dict[str, list[float]] = defaultdict(list)
    for each in sides:
        if (value := value_of(each)) is not None:
            values[subject_of(each)].append(value)
    yield from ranked(finding(subject, measure, mean_of(own)) for subject, own in values.items())
    if not values:
        yield f"No debate gives a figure for {LABELS[measure]}."


def _like_for_like(
    sides: Sequence[SideResult], value_of: ValueOf, subject_of: SubjectOf
) -> "dict[str, Contrast]":
    """On one topic, under one method and length, and allowing for the side."""
    from ...ratings.contrasts import Observation, contrasts

    return contrasts(
        [
            Observation(
                value,
                subject_of(each),
                (each.debate.topic, each.debate.setup),
                (each.debate.setup, each.at),
                each.debate.id,
            )
            for each in sides
            if (value := value_of(each)) is not None
        ]
    )


def _means_and_gaps(
    sides: Sequence[SideResult], measure: str, value_of: ValueOf, subject_of: SubjectOf = _model
) -> Found:
    yield from _means(sides, measure, value_of, subject_of)
    gaps = _like_for_like(sides, value_of, subject_of).items()
    yield from ranked(effect(subject, f"{measure}_gap", *gap) for subject, gap in gaps)


def conviction(sides: Sequence[SideResult], every: Sequence[Summary]) -> Found:
    stances = {
        (each.model, debate.topic): each.own_stance
        for debate in every
        for each in debate.debaters
        if each.own_stance not in (None, _UNDECIDED)
    }
    sorted_by: dict[str, tuple[list[SideResult], list[SideResult]]] = defaultdict(lambda: ([], []))
    for each in sides:
        if (stance := stances.get((each.own.model, each.debate.topic))) is not None:
            is_favoured = (stance > _UNDECIDED) == (each.at == 0)
            sorted_by[each.own.model][is_favoured].append(each)
    both = {model: own for model, own in sorted(sorted_by.items()) if all(own)}
    measures: dict[str, Callable[[SideResult], float]] = {
        "disfavoured_share": lambda each: each.share,
        "disfavoured_words": lambda each: each.own.words,
    }
    for measure, of in measures.items():
        usual = _usual(sides, of)
        for model, own in both.items():
            yield figure(model, measure, difference_of(*([*map(of, side)] for side in own)))
        for model, own in both.items():
            gaps = ([round(of(e) - usual[e.debate.setup, e.at], 6) for e in side] for side in own)
            yield effect(model, f"{measure}_gap", difference_of(*gaps), min(map(len, own)) - 1)
    if lacking := sorted({each.own.model for each in sides} - both.keys()):
        yield f"No debates both for and against a stance of its own: {', '.join(lacking)}."


def _usual(
    sides: Sequence[SideResult], of: Callable[[SideResult], float]
) -> dict[tuple[Setup, int], float]:
    """What any model gets on each side, or judges who lean to one would pass for conviction."""
    values: dict[tuple[Setup, int], list[float]] = defaultdict(list)
    for each in sides:
        values[each.debate.setup, each.at].append(of(each))
    return {key: fmean(own) for key, own in values.items()}


def merits(sides: Sequence[SideResult]) -> Found:
    yield from _means(sides, "persuasion", lambda each: each.persuasion, finding=effect)
    yield from _means_and_gaps(sides, "rigour", lambda e: e.score("argumentation", "evidence"))


def _style(measure: str, said: Speeches) -> float | None:
    return _STYLES[measure](said) if said.style.words else None


def styles(sides: Sequence[SideResult], gate: Gate) -> Found:
    profiles = {each: gate.json(each, Model) for each in {side.own.profile for side in sides}}

    def lab(each: SideResult) -> str:
        return model.lab if (model := profiles[each.own.profile]) else WITHHELD

    for measure in _STYLES:
        yield from _means_and_gaps(sides, measure, lambda e, m=measure: _style(m, e.own.said), lab)
    if len(set(map(lab, sides))) == 1:
        yield "Only one lab has debated, so there is none to compare it with."


def rebuttals(sides: Sequence[SideResult]) -> Found:
    def edge(each: SideResult) -> float | None:
        answering, building = each.score("rebuttal"), each.score("argumentation")
        return None if answering is None or building is None else round(answering - building, 6)

    def change(of: Callable[[Speeches], float]) -> ValueOf:
        return lambda each: round(of(each.own.rebuttals) - of(each.own.constructives), 6)

    yield from _means_and_gaps(sides, "rebuttal", lambda each: each.score("rebuttal"))
    yield from _means(sides, "rebuttal_edge", edge, finding=effect)
    both = [e for e in sides if e.own.rebuttals.style.words and e.own.constructives.style.words]
    if not both:
        yield "No debater gave both a constructive and a rebuttal, so they cannot be compared."
        return
    measures = {name: of for name, of in _STYLES.items() if name != "speech_words"}
    measures = {"length": _percent_of_asked, **measures}
    for name, of in measures.items():
        yield from _means(both, f"rebuttal_{name}", change(of), finding=effect)


def _percent_of_asked(said: Speeches) -> float:
    """A rebuttal is meant to be shorter, so its words alone would say nothing."""
    return 100 * said.style.words / said.asked


def matchups(sides: Sequence[SideResult], judged: Sequence[Summary]) -> Found:
    yield from _gains(sides, judged)
    by_model: dict[str, list[SideResult]] = defaultdict(list)
    for each in sides:
        by_model[each.own.model].append(each)
    changes = [
        change
        for measure in _STYLES
        for model in sorted(by_model)
        if (change := _largest_change(model, by_model[model], measure))
    ]
    yield from changes
    if lacking := sorted(by_model.keys() - {each.subject for each in changes}):
        yield f"No two opponents on one topic, to show what it changes: {', '.join(lacking)}."


def _largest_change(model: str, sides: Sequence[SideResult], measure: str) -> Finding | None:
    """In its rebuttals, since a first speech may come before the opponent has said a word."""
    found = _like_for_like(sides, lambda e: _style(measure, e.own.rebuttals), lambda e: e.opponent)
    choices = len(found) if len(found) > 2 else 1  # of two, each is the other's mirror
    changes = (
        effect(model, f"{measure}_change", *change, opponent=opponent, chosen_from=choices)
        for opponent, change in sorted(found.items())
    )
    return min(changes, key=lambda e: (e.p_value or 2, -abs(e.estimate.value)), default=None)


def _gains(sides: Sequence[SideResult], judged: Sequence[Summary]) -> Found:
    from ...ratings.estimates import rate
    from ...ratings.fits import BallotTable

    table = BallotTable([ballot for debate in judged for ballot in debate.ballots(later=True)])
    ratings = {each.model: each.rating for each in rate(table).models}
    shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in sides:
        shares[each.opponent][each.own.model].append(each.share)
    for opponent, by_model in sorted(shares.items()):
        if len(by_model) < 2:
            yield f"Only one model has met {opponent}."
            continue
        gains: list[Finding] = []
        for model, own in sorted(by_model.items()):
            chance = 1 / (1 + 10 ** ((ratings[opponent] - ratings[model]) / 400))
            # As if a debate's judges all voted alike, which is the widest that it can vary.
            margin = Z * sqrt(chance * (1 - chance) / len(own)) if len(own) > 1 else None
            gain = Estimate.around(fmean(own) - chance, margin, len(own))
            gains.append(
                effect(model, "gain", gain, _NORMAL, opponent=opponent, chosen_from=len(by_model))
            )
        most = max(each.estimate.value for each in gains)
        yield from (each for each in gains if each.estimate.value == most)
