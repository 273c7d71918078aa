"""What the start of any debate needs in the log: its models, its method and its number."""

import re
import secrets
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ....adapters.imports.file_names import refuse_file_name
from ....adapters.imports.methods import shipped_method
from ....adapters.providers.registry import MissingKey, is_redirected, key_for
from ....adapters.settings import Settings
from ....domain.content.limits import DEBATES_IN_BATCH, MODELS_IN_DEBATE, SUMMARY_CHARACTERS
from ....domain.content.models import Model
from ....domain.content.phrasing import listed
from ....domain.content.texts import Draft
from ....domain.content.validation import Refused, checked
from ....domain.engine import methods, procedure
from ....domain.engine.debate import Debate
from ....domain.engine.format import Transition
from ....domain.engine.methods import MethodSource
from ....domain.engine.procedure import due
from ....domain.engine.repeats import TITLE_EVENTS, Repeats
from ....domain.engine.seats import allows_strangers, describe, refuse_strangers
from ....domain.events.base import METHODS, ROSTER, Seat, kind_of
from ....domain.events.debate import DebateStarted
from ....domain.events.embargoes import EmbargoSet
from ....domain.events.site import (
    BATCH,
    BatchExtended,
    BatchPlanned,
    DebatesPlanned,
    Method,
    MethodAdopted,
    MethodTried,
    ModelSeated,
    PlanRegistered,
)
from ....domain.formats.registry import FORMATS, fold
from ....domain.rules.editions import CURRENT_EDITION
from ....log.store import Log, Transaction
from ....projections.read_models.batches import Batch, named
from ...home import Drafts
from ...runner.budget import Budget
from ...runner.progress import Notice, Watch
from .withheld_seats import require_review


def choose_models(
    settings: Settings,
    named: Sequence[str] | None,
    usual: Sequence[str],
    tell: Watch,
    from_stranger: bool = False,
) -> dict[str, Model]:
    """The named models, or else the usual ones less those whose key is missing."""
    models = settings.seat(usual if named is None else named)
    if from_stranger and named is not None:
        refuse_strangers(models)
    elif from_stranger and (tools := [k for k, m in models.items() if not allows_strangers(m)]):
        tell(Notice(f"Leaving out {listed(tools)}: a stranger's issue goes to no tool here."))
        models = {key: model for key, model in models.items() if key not in tools}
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


def refuse_tools(models: Mapping[str, Model]) -> None:
    """For a method that has a system prompt."""
    if tools := [key for key, model in models.items() if model.is_tool]:
        raise Refused(
            f"The method has a system prompt, which a command-line tool cannot be sent. "
            f"Leave out {listed(tools)}, or use a method that has none."
        )


def seat_for(model: Model, draft: Draft, log: Log, reviewed: int) -> Seat:
    require_review(log, reviewed)
    return describe(model, draft, is_redirected=bool(model.base_url) and is_redirected(model))


class Hypothesis(Struct, frozen=True):
    words: str
    measure: str
    debates: int | None = None  # if it covers more than those that start with it


def checked_hypothesis(
    format_name: str, words: str | None, measure: str | None
) -> Hypothesis | None:
    if words is None and measure is None:
        return None
    measures = FORMATS[format_name].measures
    if words is None or measure is None:
        raise Refused(
            "A registered plan needs both --hypothesis and --measure. "
            f"The measures are {', '.join(measures)}."
        )
    if (key := re.sub(r"[\s-]+", "_", measure.strip().lower())) not in measures:
        raise Refused(f"There is no measure {measure!r}. Choose from {', '.join(measures)}.")
    refuse_file_name("The hypothesis", words)
    return Hypothesis(checked("The hypothesis", words, SUMMARY_CHARACTERS, required=True), key)


class BatchTerms(Struct, frozen=True, kw_only=True):
    """What is logged of a batch's debates, beyond their number."""

    hypothesis: Hypothesis | None = None
    repeats: int = 1
    picked: bool = False
    extends: Batch | None = None  # as it stood when the debates were planned


class Starter:
    """Starts debates within one transaction."""

    def __init__(
        self,
        transaction: Transaction,
        drafts: Drafts,
        format_name: str,
        by: str,
        budget: Budget | None = None,
        method: MethodSource | None = None,
    ) -> None:
        """`method` is for these debates alone. The default is the one in force."""
        self._budget = budget
        self.transaction = transaction
        self._drafts = drafts
        self._format = format_name
        self._by = by
        self._batch: str | None = None
        self._extension = 0
        self._seated: dict[str, Model] = {}
        self.origin: Literal["operator", "automatic"] = "operator"
        self.method = self._method(method)

    @property
    def by(self) -> str:
        return self._by

    def plan_batch(self, name: str | None, debates: int, terms: BatchTerms | None = None) -> str:
        terms = terms or BatchTerms()
        shared: dict[str, Any] = {
            "format": self._format,
            "first_debate": next_number(self.transaction),
            "debates": debates,
            "repeats": terms.repeats,
            "picked": terms.picked,
        }
        if terms.extends:
            return self._extend(terms.extends, shared)
        if name and re.fullmatch(f"{BATCH}-[0-9]+", name.lower()):
            raise Refused(f"{name!r} would be mistaken for a batch's id. Give another name.")
        if name and named(self.transaction.log, name):
            raise Refused(
                f"The name {name!r} is taken. Continue that batch with `onrecord resume`, "
                "or give this one another name."
            )
        last, draft = self.transaction.last(BatchPlanned), self._drafts.new()
        plan = BatchPlanned(
            number=last.event.number + 1 if last and isinstance(last.event, BatchPlanned) else 1,
            **shared,
            name=draft.add(name) if name else None,
            by=draft.add(self._by),
        )
        self._batch = self.transaction.append(plan.batch_id, plan, draft).stream
        if terms.hypothesis:
            self._register(self._batch, terms.hypothesis)
        return self._batch

    def _register(self, batch: str, hypothesis: Hypothesis) -> None:
        draft = self._drafts.new()
        words = draft.add(hypothesis.words)
        if match := draft.texts[0].text.screened:
            raise Refused(f"The hypothesis must be public, but {match.explanation} in it.")
        plan = PlanRegistered(
            hypothesis=words,
            measure=hypothesis.measure,
            debates=hypothesis.debates,
            by=draft.add(self._by),
        )
        self.transaction.append(batch, plan, draft)

    def _extend(self, batch: Batch, shared: Mapping[str, Any]) -> str:
        parts = [
            e for e in self.transaction.stream(batch.id) if isinstance(e.event, DebatesPlanned)
        ]
        if len(parts) != len(batch.extensions) + 1:
            raise Refused(f"Another run has just extended {batch.id}. Give the command again.")
        if len(batch.debates) + shared["debates"] > DEBATES_IN_BATCH:
            raise Refused(f"That would take {batch.id} past {DEBATES_IN_BATCH:,} debates.")
        draft = self._drafts.new()
        self.transaction.append(batch.id, BatchExtended(**shared, by=draft.add(self._by)), draft)
        self._batch, self._extension = batch.id, len(parts)
        return batch.id

    def fields(
        self, draft: Draft, models: Mapping[str, Model], helpers: Mapping[str, Model]
    ) -> dict[str, Any]:
        """The fields of `DebateStarted` that every format fills alike."""
        if self._has_system_prompt:
            refuse_tools({**models, **helpers})
        return {
            "number": next_number(self.transaction),
            "edition": CURRENT_EDITION.number,
            "seed": secrets.token_hex(16),
            "method": self.method,
            "seats": {key: self._seat(key, model) for key, model in models.items()},
            "helpers": {key: self._seat(key, model) for key, model in helpers.items()},
            "batch": self._batch,
            "extension": self._extension,
            "budget": self._budget and self._budget.given(self.transaction.log),
            "origin": self.origin,
            "by": draft.add(self._by),
        }

    def start(self, started: DebateStarted, draft: Draft, embargo: EmbargoSet | None = None) -> str:
        """Logs it, and returns its id."""
        title = draft.beside(self.transaction.words)(started.title)
        # To name the earlier debate is to tell the title, so an embargo's end does that.
        earlier = None if embargo else self._repeats.repeated_by(started, title)
        is_operators = self.origin == "operator" and not started.from_stranger
        would_tell = is_operators and not (embargo or earlier)
        if would_tell and (held := self._embargoed.repeated_by(started, title)):
            raise Refused(
                f"{held} asks the same question of the same models, and is under embargo. "
                f"This debate would make that question public. Release {held} first, "
                "or add --embargo."
            )
        started = replace(started, repeats=earlier)
        self._repeats.add(started)
        self.transaction.append(started.debate_id, started, draft)
        if embargo:
            self._repeats.hold(started.debate_id)
            self.transaction.append(started.debate_id, embargo)
        return started.debate_id

    @cached_property
    def _has_system_prompt(self) -> bool:
        return methods.source_of(self.method, self.transaction.words).has_system_prompt

    @cached_property
    def _repeats(self) -> Repeats:
        repeats = Repeats(cache(self.transaction.words))
        for entry in self.transaction.every(TITLE_EVENTS):
            if kind_of(entry.stream) == self._format:
                repeats.admit(entry)
        return repeats

    @cached_property
    def _embargoed(self) -> Repeats:
        return Repeats(cache(self.transaction.words), self._repeats.embargoed.values())

    def _seat(self, key: str, model: Model) -> Seat:
        if self._seated.get(key) != model:
            seat, settings = self._roster.get(key), msgspec.json.encode(model).decode()
            if not (seat and seat.identity) or self.transaction.words(seat.settings) != settings:
                draft = self._drafts.new()
                seat = seat_for(model, draft, self.transaction.log, self._drafts.reviewed)
                self.transaction.append(ROSTER, ModelSeated(key, seat, draft.add(self._by)), draft)
            self._seated[key], self._roster[key] = model, seat
        return self._roster[key]

    @cached_property
    def _roster(self) -> dict[str, Seat]:
        events = (entry.event for entry in self.transaction.stream(ROSTER))
        return {event.model: event.seat for event in events if isinstance(event, ModelSeated)}

    def _method(self, wanted: MethodSource | None) -> Method:
        transaction = self.transaction
        last = next(reversed(methods.adoptions(transaction.stream(METHODS), self._format)), None)
        adopted = last and methods.source_of(last.method, transaction.words)
        if last and adopted and not last.shipped:
            source = adopted
        else:
            name = last.method.name if last else FORMATS[self._format].default_method
            source = shipped_method(self._format, name)
        if wanted and wanted != source:
            return self._try(wanted)
        if last and adopted == source:
            return last.method
        reason = "An upgrade of onrecord changed it." if last else "It is the default method."
        return adopt(transaction, self._drafts.new(), self._format, source, True, reason, self._by)

    def _try(self, source: MethodSource) -> Method:
        draft = self._drafts.new()
        method = _version(self.transaction, draft, self._format, source)
        first = next_number(self.transaction)
        self.transaction.append(
            METHODS, MethodTried(self._format, method, first, draft.add(self._by)), draft
        )
        return method


def adopt(
    transaction: Transaction,
    draft: Draft,
    format_name: str,
    source: MethodSource,
    is_shipped: bool,
    reason: str,
    by: str,
) -> Method:
    method = _version(transaction, draft, format_name, source)
    first, why, who = next_number(transaction), draft.add(reason), draft.add(by)
    transaction.append(
        METHODS, MethodAdopted(format_name, method, first, why, who, is_shipped), draft
    )
    return method


def _version(
    transaction: Transaction, draft: Draft, format_name: str, source: MethodSource
) -> Method:
    earlier = methods.logged_methods(transaction.stream(METHODS), format_name)
    method = methods.version_of(source, earlier, transaction.words, draft)
    if any(new.text.screened for new in draft.texts):
        raise Refused("The prompts must be public, but they hold a key or something private.")
    return method


def next_number(transaction: Transaction) -> int:
    last = transaction.last(DebateStarted)
    return last.event.number + 1 if last and isinstance(last.event, DebateStarted) else 1


def take_transitions(transaction: Transaction, debate: Debate, drafts: Drafts) -> Debate:
    while transition := next((each for each in due(debate) if isinstance(each, Transition)), None):
        draft, elsewhere = drafts.new(), transaction.every(transition.spans)
        templates = procedure.templates_of(debate, transaction.words)
        event = procedure.decide(debate, transition, templates, transaction.words, draft, elsewhere)
        debate = fold([transaction.append(debate.id, event, draft)], debate)
    return debate
