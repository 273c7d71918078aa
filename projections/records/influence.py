"""The operator's influence as people see it: on one debate, and on totals over many."""

from collections.abc import Iterable, Iterator, Sequence

from ...domain.audit.fairness import interventions_in
from ...domain.audit.influence import Intervention, InterventionKind, has_result, untouched
from ...domain.content.phrasing import AS_LOGGED, Wording, listed
from ...domain.engine.corrections import effect_between, named_verdict, worded
from ...domain.events.site import KeyAdopted
from ...log.store import Log
from ..read_models.batches import left_out_at
from ..read_models.contributions import Intervened
from ..read_models.history import History
from ..read_models.models import Models
from ..read_models.rows import Row
from ..visibility.gate import Gate, public_words
from .fields import InterventionShown
from .output import MOST_NAMED

Placed = tuple[str | None, Intervention]  # with its debate


def of_debate(
    history: History, gate: Gate, wording: Wording = AS_LOGGED
) -> list[InterventionShown]:
    debate = history.debate
    found = interventions_in(debate, history.entries, public_words(gate), wording)
    if position := left_out_at(history.batch):
        found.append(_left_out(debate.started.batch, position, has_result(debate)))
    return _in_order(_shown(each, [debate.id]) for each in found)


def untouched_difference(history: History, wording: Wording = AS_LOGGED) -> str | None:
    if not history.debate.corrections:
        return None
    effect = effect_between(untouched(history.debate, history.entries), history.debate)
    if not effect.verdict_changed:
        return None
    effect = worded(effect, wording)
    first, now = named_verdict(effect.verdict_before), named_verdict(effect.verdict_after)
    return f"An operator's corrections changed the {effect.verdict} from {first} to {now}."


def in_debates(debates: Iterable[Row | Intervened]) -> Iterator[Placed]:
    for row in debates:
        yield from ((row.id, each) for each in row.interventions)
        if row.left_out_at:
            yield row.id, _left_out(row.batch, row.left_out_at, row.has_result)


def outside_debates(log: Log, at: int, models: Models, sat: set[str]) -> Iterator[Placed]:
    """`sat` are the identities that have a result in the debates at hand."""
    for declared in models.declarations:
        if declared.identities & sat:
            slugs = listed(sorted(map(models.own_slug, declared.identities)))
            summary = f"An operator declared {slugs} to be one model, so they share their totals."
            merges = len(models.with_equals(declared.identities) & sat) > 1
            yield (
                None,
                Intervention(InterventionKind.SAME_MODEL, declared.position, summary, merges),
            )
    for entry in log.entries(up_to=at, of=[KeyAdopted]):
        if isinstance(entry.event, KeyAdopted) and entry.event.restored:
            summary = "An operator restored the log from a backup, so later debates may be lost."
            yield None, Intervention(InterventionKind.RESTORED, entry.position, summary, True)


def grouped(found: Iterable[Placed]) -> list[InterventionShown]:
    """Merges the interventions that have the same summary."""
    alike: dict[tuple[str, bool], list[Placed]] = {}
    for debate, each in found:
        alike.setdefault((each.summary, each.fails_strict), []).append((debate, each))
    return _in_order(
        _shown(own[0][1], [*dict.fromkeys(debate for debate, _ in own if debate)], len(own) > 1)
        for own in alike.values()
    )


def _left_out(batch: str | None, position: int, fails: bool) -> Intervention:
    summary = f"An operator left {batch} out of the running totals."
    return Intervention(InterventionKind.LEFT_OUT, position, summary, fails)


def _shown(each: Intervention, debates: list[str], is_many: bool = False) -> InterventionShown:
    return InterventionShown(
        kind=each.kind,
        summary=f"{each.summary} {each.detail}".strip(),
        fails_strict=each.fails_strict,
        debates=debates,
        position=None if is_many else each.position,
    )


def _in_order(found: Iterable[InterventionShown]) -> list[InterventionShown]:
    return sorted(found, key=lambda each: not each.fails_strict)


def tell(each: InterventionShown) -> str:
    more = [f"{len(each.debates) - MOST_NAMED:,} more"] * (len(each.debates) > MOST_NAMED)
    debates = listed([*each.debates[:MOST_NAMED], *more])
    where = ", ".join(filter(None, (debates, f"position {each.position}" * bool(each.position))))
    return f"{where}: {each.summary}" if where else each.summary


def intervention_lines(interventions: Sequence[InterventionShown]) -> Iterator[str]:
    """For a terminal. Those that fail a strict audit are marked."""
    if interventions:
        yield "Interventions (! marks one that changed a result, or makes one rest on trust):"
        yield from (f"  {'!' if each.fails_strict else '-'} {tell(each)}" for each in interventions)
