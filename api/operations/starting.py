"""What the start of any debate needs in the log: its models, its method and its number."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from ...adapters.method_files import shipped_method
from ...adapters.routes.keys import MissingKey, key_for
from ...adapters.settings import Settings
from ...domain import methods
from ...domain.errors import Refused
from ...domain.events import (
    METHODS,
    ROSTER,
    DebateStarted,
    Method,
    MethodAdopted,
    ModelSeated,
    Seat,
)
from ...domain.formats import FORMATS
from ...domain.limits import MODELS_IN_DEBATE
from ...domain.models import Model
from ...domain.roster import describe
from ...domain.texts import Draft
from ...log.log import Transaction
from ...projections.history import STARTS
from ...projections.words import listed
from ..home import Drafts
from ..runner.progress import Notice, Watch


def choose_models(
    settings: Settings, named: Sequence[str] | None, usual: Sequence[str], tell: Watch
) -> dict[str, Model]:
    """The named models, or else the usual ones less those whose key is missing."""
    models = settings.seat(usual if named is None else named)
    missing: dict[str, list[str]] = {}
    for key, model in models.items():
        try:
            key_for(model)
        except MissingKey as error:
            missing.setdefault(error.variable, []).append(key)
    left_out = {key for keys in missing.values() for key in keys}
    if missing and (named is not None or left_out == set(models)):
        raise MissingKey(next(iter(missing)))
    for variable, keys in missing.items():
        tell(Notice(f"Leaving out {listed(keys)}: {variable} is not set."))
    models = {key: model for key, model in models.items() if key not in left_out}
    if not models:
        raise Refused("No models are chosen. Name some with --models.")
    if len(models) > MODELS_IN_DEBATE:
        raise Refused(
            f"{len(models)} models is over the limit of {MODELS_IN_DEBATE} in one debate. "
            "Name fewer with --models."
        )
    return models


def shared_fields(
    transaction: Transaction,
    drafts: Drafts,
    draft: Draft,
    format_name: str,
    models: Mapping[str, Model],
    by: str,
) -> dict[str, Any]:
    """The fields of `DebateStarted` that every format fills alike."""
    number = next_number(transaction)
    return {
        "number": number,
        "edition": FORMATS[format_name].edition,
        "seed": secrets.token_hex(16),
        "method": _method(transaction, drafts, format_name, by),
        "seats": _seats(transaction, drafts, models, by),
        "origin": "operator",
        "by": draft.add(by),
    }


def next_number(transaction: Transaction) -> int:
    last = transaction.last(*STARTS)
    return last.event.number + 1 if last and isinstance(last.event, DebateStarted) else 1


def _seats(
    transaction: Transaction, drafts: Drafts, models: Mapping[str, Model], by: str
) -> dict[str, Seat]:
    events = (entry.event for entry in transaction.stream(ROSTER))
    seats = {event.model: event.seat for event in events if isinstance(event, ModelSeated)}
    for key, model in models.items():
        settings = msgspec.json.encode(model).decode()
        if key not in seats or transaction.words(seats[key].settings) != settings:
            draft = drafts.new()
            seats[key] = describe(model, draft)
            transaction.append(ROSTER, ModelSeated(key, seats[key], draft.add(by)), draft)
    return {key: seats[key] for key in models}


def _method(transaction: Transaction, drafts: Drafts, format_name: str, by: str) -> Method:
    earlier = methods.adopted(transaction.stream(METHODS), format_name)
    source = shipped_method(format_name, FORMATS[format_name].default_method)
    if earlier and methods.source_of(earlier[-1], transaction.words) == source:
        return earlier[-1]
    draft = drafts.new()
    method = methods.next_version(source, earlier, draft)
    reason = "An upgrade of onrecord changed it." if earlier else "It is the default method."
    first = next_number(transaction)
    adoption = MethodAdopted(format_name, method, first, draft.add(reason), draft.add(by))
    transaction.append(METHODS, adoption, draft)
    return method
