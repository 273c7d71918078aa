"""What could have made a debate unfair from the start: its models, their routes and its method."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import msgspec

from ..content.models import Model
from ..content.phrasing import AS_LOGGED, Wording
from ..content.texts import ERASED, TextId, Words
from ..engine.debate import Debate
from ..engine.methods import digest_of, source_of
from ..engine.seats import identity_in, model_if_kept, temperature_and_max_tokens
from ..events.attempts import Answered, Receipt
from ..events.base import Entry, Seat
from ..events.debate import RouteChanged
from ..events.embargoes import EmbargoEnded
from ..rules.identity import is_served_as, may_be_one, without_effort
from .influence import Intervention, InterventionKind, acts_in, has_result, has_verdict

_decode_receipt = msgspec.json.Decoder(Receipt).decode


def interventions_in(
    debate: Debate, entries: Sequence[Entry], words: Words, wording: Wording = AS_LOGGED
) -> list[Intervention]:
    """All that its own stream shows. `words` gives `ERASED` for a text that is not public."""
    models = _Profiles(words)
    served = [] if debate.hidden else list(_served_ids(debate, entries, models, words))
    return [
        *acts_in(debate, entries, words, wording),
        *_at_start(debate, entries, words, wording),
        *_self_judging(debate, served, models, words, wording),
        *_withheld_models(debate, entries, models, wording),
        *_served_by_another(debate, served, wording),
        *_uneven_sampling(debate, models, wording),
    ]


def is_shipped(debate: Debate, words: Words) -> bool:
    """By its words, since the flag in its adoption is only the operator's."""
    method = debate.started.method
    digests = debate.format.shipped_methods.get(method.name, ())
    is_whole = bool(digests) and words(method.prompts) != ERASED
    return is_whole and digest_of(source_of(method, words)) in digests


def repeat_of(earlier: str, position: int | None) -> Intervention:
    summary = f"It asks the question of {earlier} again, of the same models."
    return Intervention(InterventionKind.REPEAT, position, summary)


class _Profiles(dict[TextId, Model | None]):
    def __init__(self, words: Words) -> None:
        self._words = words

    def __missing__(self, profile: TextId) -> Model | None:
        return self.setdefault(profile, model_if_kept(profile, self._words))


def _at_start(
    debate: Debate, entries: Sequence[Entry], words: Words, wording: Wording
) -> Iterator[Intervention]:
    started, method, at = debate.started, debate.started.method, entries[0].position
    if started.repeats and not started.can_repeat:
        summary = f"It is another try after {started.repeats}, which failed."
        yield Intervention(InterventionKind.REPEAT, at, summary)
    elif started.repeats:
        yield repeat_of(started.repeats, at)
    for entry in entries:
        if isinstance(entry.event, EmbargoEnded) and entry.event.repeats:
            # It may be the later of the two, but it was public first.
            summary = f"It and {entry.event.repeats} ask the same question of the same models."
            yield Intervention(InterventionKind.REPEAT, at, summary)
    if started.is_imported:
        summary = "It was made elsewhere and imported, so all of it is taken on trust."
        yield Intervention(InterventionKind.IMPORTED, at, summary, has_result(debate))
    elif not is_shipped(debate, words):
        is_disguised = method.name in debate.format.shipped_methods
        whose = (
            "has a shipped method's name, but not its words"
            if is_disguised
            else "is the operator's own"
        )
        summary = f"The method {method.name}@{method.version} {whose}: onrecord did not ship it."
        yield Intervention(InterventionKind.OWN_METHOD, at, summary, is_disguised)
    seats = _every_seat(debate, entries)
    asked = {question.model for question in debate.attempt_states}
    for key in dict.fromkeys(key for key, seat in seats if seat.is_redirected and key in asked):
        name = wording.name(key)
        summary = f"The route of {name} was sent to another address than its provider's own."
        yield Intervention(InterventionKind.ADDRESS, at, summary)


def _every_seat(debate: Debate, entries: Sequence[Entry]) -> list[tuple[str, Seat]]:
    changes = (entry.event for entry in entries if isinstance(entry.event, RouteChanged))
    return [*debate.first_seats.items(), *((each.model, each.seat) for each in changes)]


class _Served(NamedTuple):
    position: int
    key: str
    seated: Model
    model_id: str  # as the provider named it, or `ERASED`


def _served_ids(
    debate: Debate, entries: Sequence[Entry], models: _Profiles, words: Words
) -> Iterator[_Served]:
    """The first time that each answered for each seat."""
    seats, seen = debate.first_seats, set[tuple[str, Seat, str]]()
    for entry in entries:
        if isinstance(event := entry.event, RouteChanged):
            seats[event.model] = event.seat
        if isinstance(event, Answered) and event.receipt:
            key, receipt = event.question.model, words(event.receipt)
            served = ERASED if receipt == ERASED else _decode_receipt(receipt).served_model
            if (
                served
                and (key, seats[key], served) not in seen
                and (model := models[seats[key].profile])
            ):
                seen.add((key, seats[key], served))
                yield _Served(entry.position, key, model, served)


def _self_judging(
    debate: Debate, served: Sequence[_Served], models: _Profiles, words: Words, wording: Wording
) -> Iterator[Intervention]:
    """By its seat, and by what answered for it, since one model has many names."""
    judges = debate.format.judges(debate)
    seats = {key: debate.seats[key] for key in (*debate.started.seats, *judges) if judges}
    identities = {key: identity_in(seat, words) for key, seat in seats.items()}
    ids = {
        key: [each.model_id for each in served if each.key == key and each.model_id != ERASED]
        or [model.model for model in [models[seat.profile]] if model]
        for key, seat in seats.items()
    }
    groups: list[list[str]] = []
    for key in seats:
        for group in groups:
            is_twin = without_effort(identities[key]) == without_effort(identities[group[0]])
            if is_twin or any(may_be_one(*pair) for pair in product(ids[key], ids[group[0]])):
                group.append(key)
                break
        else:
            groups.append([key])
    for twins in (group for group in groups if not set(judges).isdisjoint(group[1:])):
        efforts = {identities[key].partition(".")[2] for key in twins}
        effort = ", at different efforts" * (len(efforts) > 1)
        summary = f"{wording.names(twins)} are the same model{effort}, which sat as a judge."
        yield Intervention(InterventionKind.SELF_JUDGING, None, summary, True)


def _withheld_models(
    debate: Debate, entries: Sequence[Entry], models: _Profiles, wording: Wording
) -> Iterator[Intervention]:
    seats = () if debate.hidden else _every_seat(debate, entries)
    keys = list(dict.fromkeys(key for key, seat in seats if not models[seat.profile]))
    if keys and has_result(debate):
        names = wording.names(keys)
        summary = f"The description of {names} is withheld, so nobody can check its model."
        yield Intervention(InterventionKind.WITHHELD_MODEL, None, summary, True)


def _served_by_another(
    debate: Debate, served: Sequence[_Served], wording: Wording
) -> Iterator[Intervention]:
    for position, key, seated, model_id in served:
        name = wording.name(key)
        if model_id == ERASED:
            summary = f"What the provider said of the model that served {name} is withheld."
            detail = ""
        elif is_served_as(seated, model_id):
            continue
        else:
            summary = f"Another model than the seated one answered for {name}."
            detail = f"The log seats {seated.model}, and the provider served {model_id[:200]}."
        counts = key in (*debate.started.seats, *debate.format.judges(debate))
        fails = counts and has_verdict(debate)
        yield Intervention(InterventionKind.SERVED_MODEL, position, summary, fails, detail)


def _uneven_sampling(debate: Debate, models: _Profiles, wording: Wording) -> Iterator[Intervention]:
    """Among the models that were asked the same kind of question."""
    by_step: dict[str, dict[str, tuple[float | None, ...]]] = defaultdict(dict)
    for question in debate.attempt_states:
        own = by_step[question.step]
        if question.model not in own and (model := models[debate.seats[question.model].profile]):
            own[question.model] = (
                *temperature_and_max_tokens(debate, question, model),
                model.timeout_s,
                model.top_p,
            )
    for index, name in enumerate(("temperature", "limit on tokens", "limit on seconds", "top_p")):
        values: dict[str, float | None] = {}
        for own in by_step.values():
            if len({each[index] for each in own.values()}) > 1:
                values = {key: each[index] for key, each in own.items()} | values
        if values:
            told = (
                f"{wording.name(k)} {'default' if v is None else f'{v:g}'}"
                for k, v in sorted(values.items())
            )
            summary = f"Sampling differs between models, in its {name}: {', '.join(told)}."
            yield Intervention(InterventionKind.SAMPLING, None, summary)
