"""What an audit requires of every stream, and of debates beside the site's own streams."""

import re
from collections import defaultdict
from contextlib import suppress

from ..community.erasing import authored_in
from ..community.events import is_community_stream
from ..content.limits import DEBATES_IN_BATCH
from ..content.texts import CONTACT_DETAILS, ERASED, Screen, Text, TextId
from ..content.validation import Refused
from ..engine.methods import check_method, source_of
from ..engine.money import Ledger, budget_day
from ..engine.provenance import TextProvenance
from ..engine.redaction import BLACKOUT
from ..engine.repeats import Repeats
from ..events.amendments import Correction, Hidden, Redacted, Superseded, Unhidden
from ..events.attempts import Asked
from ..events.base import ANY_STREAM, DEBATE, SITE_STREAMS, Entry, Seat, TextRole, kind_of
from ..events.debate import DebateStarted
from ..events.documents import DocumentAdded
from ..events.embargoes import EmbargoEnded, EmbargoSet
from ..events.site import (
    BatchExtended,
    BatchPlanned,
    DebatesPlanned,
    KeyAdopted,
    LogOpened,
    Method,
    MethodAdopted,
    MethodLogged,
    ModelChecked,
    ModelSeated,
    ModelsEquated,
    PlanRegistered,
    SiteEvent,
)
from ..formats.registry import FORMATS, is_debate
from ..judging.judges import Draws, JudgedStarted
from ..log_format import codec
from ..rules.editions import EDITION_IN_FORMAT, Edition
from .replay import OpenText, RuleViolation, TextUnavailable, check_identity, require

_TEXT_ID = re.compile(r'"([0-9a-f]{64})"')
SPANNING = (
    SiteEvent,
    DebatesPlanned,
    PlanRegistered,
    DebateStarted,
    DocumentAdded,
    EmbargoSet,
    EmbargoEnded,
)
_OPENED_KINDS = {kind.joins for kind in codec.types.values() if kind.opens_stream}


class SiteRules:
    """Takes the `SPANNING` entries of the whole log, in order."""

    def __init__(self, opened: OpenText) -> None:
        self._opened = opened
        self.shared: set[TextId] = set()  # texts that any debate may name
        self.unlogged_repeats: dict[str, str] = {}  # edition 1 did not name the earlier debate
        self._repeats = Repeats(self._words)
        self._unnamed_repeats: dict[str, str] = {}  # a fault, unless an embargo follows
        self._draws: dict[str, Draws] = defaultdict(Draws)
        self._ever_seated: set[Seat] = set()
        self._formats: dict[int, int] = {}  # each log format, by the position that began it
        self._seats: dict[str, Seat] = {}
        self._methods: dict[str, list[Method]] = {}
        self._debates = 0
        self._documents: dict[TextId, bool] = {}  # whether each is public
        self._has_key = False
        self._in_force: dict[str, Method] = {}
        self._tried: tuple[str, Method] | None = None  # the debate that may use it next
        self._batches: dict[str, list[DebatesPlanned]] = {}
        self._planned: list[tuple[str, int, str]] = []  # batch, extension and debate, last first
        self._may_register: str | None = None  # the batch that has just been planned

    def admit(self, entry: Entry) -> None:
        event = entry.event
        stream = _stream_of(entry)
        require(entry.stream == stream, f"this event belongs in {stream}, not in {entry.stream}")
        require(self._formats or isinstance(event, LogOpened), "the log was never opened")
        match event:
            case KeyAdopted():
                require(event.reason or not self._has_key, "the key was replaced with no reason")
                self._has_key = True
            case LogOpened():
                self._opening(entry.position, event.format)
            case ModelSeated():
                self._seats[event.model] = event.seat
                self.shared |= {event.seat.profile, event.seat.settings}
                self._ever_seated.add(event.seat)
                check_identity(event.seat, self.edition_at(entry.position), self._opened)
            case ModelsEquated():
                require(
                    self._ever_seated.issuperset(event.seats),
                    "it names a model that was never seated",
                )
            case MethodLogged():
                self._method(event, self.edition_at(entry.position))
            case DocumentAdded():
                self.shared.add(event.text)
                self._documents[event.text] = event.is_public
                require(event.number == len(self._documents), "its number is not the next")
                is_own = any(text.id == event.text for text in entry.texts)
                require(is_own, "the document is not a text of this event")
            case ModelChecked():
                require(event.cost >= 0, "a cost is negative")
            case BatchPlanned():
                self._batch(event)
            case BatchExtended():
                self._extension(stream, event)
            case PlanRegistered():
                self._registration(stream, event)
            case DebateStarted():
                require(entry.version == 1, "the debate had started already")
                self._start(event, self.edition_at(entry.position))
            case EmbargoSet():
                self._unnamed_repeats.pop(stream, None)
                self._repeats.hold(stream)
            case EmbargoEnded() if earlier := self._repeats.release(stream):
                require(event.repeats, f"it does not say that it repeats {earlier}")
            case _:
                pass

    def finish(self) -> None:
        require(not self._planned, "a batch lacks some of the debates that it planned")
        for debate, earlier in self._unnamed_repeats.items():
            raise RuleViolation(f"{debate} does not say that it repeats {earlier}")

    def edition_at(self, position: int) -> Edition:
        """The one in force for what is logged outside debates, and for a debate that starts."""
        begun = (number for at, number in self._formats.items() if at <= position)
        return EDITION_IN_FORMAT[max(begun, default=1)]

    def _opening(self, position: int, log_format: int) -> None:
        require(self._formats or position == 1, "a log is opened by its first event")
        require(log_format in EDITION_IN_FORMAT, f"there is no log format {log_format}")
        latest = max(self._formats.values(), default=0)
        require(
            log_format > latest, f"the log was in format {latest}, and that is only ever raised"
        )
        self._formats[position] = log_format

    def _method(self, event: MethodLogged, edition: Edition) -> None:
        earlier = self._methods.setdefault(event.format, [])
        method, is_back = event.method, event.method in earlier
        versions = {each.version for each in earlier if each.name == method.name}
        earlier.append(method)
        if isinstance(event, MethodAdopted):
            self._in_force[event.format] = method
        else:
            self._tried = f"{event.format}-{event.first_debate}", method
        self.shared.add(method.prompts)
        require(is_back or method.version == len(versions) + 1, "its version is not the next")
        require(event.first_debate == self._debates + 1, "it does not apply from the next debate")
        source = source_of(method, lambda text: self._opened(text)[1])
        check_method(source, FORMATS[event.format].method_specs, edition.screen)

    def _batch(self, event: BatchPlanned) -> None:
        self.finish()
        number = len(self._batches) + 1
        self._batches[event.batch_id], self._may_register = [], event.batch_id
        require(event.number == number, f"batch number {number} is missing")
        self._plan(event.batch_id, event)

    def _extension(self, batch: str, event: BatchExtended) -> None:
        self.finish()
        earlier = self._batches.get(batch)
        require(earlier and earlier[0].format == event.format, "it extends no batch of its format")
        self._plan(batch, event)

    def _plan(self, batch: str, event: DebatesPlanned) -> None:
        parts = self._batches[batch]
        parts.append(event)
        is_within = event.debates > 0 and sum(each.debates for each in parts) <= DEBATES_IN_BATCH
        require(is_within, "a batch cannot have that many debates")
        self._planned = [(batch, len(parts) - 1, each) for each in reversed(event.debate_ids)]

    def _registration(self, batch: str, event: PlanRegistered) -> None:
        is_in_time, self._may_register = batch == self._may_register, None
        require(is_in_time, "a batch registers one plan, before any of its debates starts")
        measures = FORMATS[self._batches[batch][0].format].measures
        require(event.measure in measures, f"its format has no measure {event.measure}")

    def _start(self, started: DebateStarted, edition: Edition) -> None:
        self._debates += 1
        require(started.number == self._debates, f"debate number {self._debates} is missing")
        require(
            started.edition == edition.number,
            f"it names edition {started.edition} of the rules, but {edition.number} was in force",
        )
        self._may_register = None
        planned = self._planned.pop() if self._planned else (None, 0, started.debate_id)
        is_as_planned = planned == (started.batch, started.extension, started.debate_id)
        require(is_as_planned, "it is not as its batch planned")
        if self._tried == (started.debate_id, started.method):
            self._tried = f"{started.format}-{started.number + 1}", started.method
        else:
            in_force = self._in_force.get(started.format)
            require(in_force == started.method, "its method is not the one in force")
        for model, seat in (started.seats | started.helpers).items():
            require(self._seats.get(model) == seat, f"{model} is not seated as the roster has it")
            require(seat.identity or not edition.fits_profile, f"{model} has no identity")
        is_logged = started.documents.items() <= self._documents.items()
        require(is_logged, "its document is not as the log has it")
        self._repeat(started, edition)
        if isinstance(started, JudgedStarted):
            draws = self._draws[started.format]
            is_true = not started.pool or draws.gives(started)
            draws.admit(started)
            require(is_true, "it says that its judges were drawn, but the rule gives others")

    def _repeat(self, started: DebateStarted, edition: Edition) -> None:
        earlier = self._repeats.repeated_by(started, self._words(started.title))
        self._repeats.add(started)
        if earlier and not started.repeats:
            unnamed = self._unnamed_repeats if edition.fits_profile else self.unlogged_repeats
            unnamed[started.debate_id] = earlier

    def _words(self, text: TextId) -> str:
        with suppress(TextUnavailable):
            return self._opened(text)[1]
        return ERASED


def check_entry(entry: Entry, provenance: TextProvenance, shared: set[TextId]) -> None:
    """What holds in any stream. `provenance` is the stream before this entry."""
    event, own = entry.event, [text.id for text in entry.texts]
    for named in _TEXT_ID.findall(codec.encode(entry).decode()):
        known = named in own or named in provenance.texts or named in shared
        require(known, f"it names the text {named[:12]}, which no event introduced")
    private, methods = event.texts_with(TextRole.PRIVATE), event.texts_with(TextRole.METHOD)
    for text in entry.texts:
        require(not text.private or text.id in private, "a text is kept private")
        is_needed = text.id in methods or text.kind == "parts"
        require(not (is_needed and text.screened), "a method's own words are marked as screened")
    if isinstance(event, Correction):
        require(event.target in provenance.entries, "it corrects no earlier event of its stream")
    elif isinstance(event, Hidden):
        try:
            provenance.covered((event.target, event.post))
        except Refused as refusal:
            raise RuleViolation(f"the hide should have been refused. {refusal}") from None
    elif isinstance(event, Unhidden):
        require(provenance.hides_within((event.target, event.post)), "nothing was hidden there")
    elif isinstance(event, Superseded):
        is_own = set(event.texts) <= set(authored_in(provenance))
        require(is_own, "only the words of someone's issue, post, topic or name can be edited")
    elif isinstance(event, Redacted):
        is_own = not event.by_author or event.erased.keys() <= set(authored_in(provenance))
        require(is_own, "it says that an author erased words which no member wrote")
        for text, copy in event.erased.items():
            is_left = text in provenance.texts and text not in provenance.redactions
            require(is_left, "it erases a text that its stream does not hold")
            require(not provenance.is_needed_by_audit(text), "it erases a method's prompts")
            require(copy is None or copy in own, "its copy is not a text of this event")


def check_stream(entry: Entry) -> None:
    event, stream, is_first = entry.event, entry.stream, entry.version == 1
    kind = DEBATE if is_debate(stream) else kind_of(stream)
    if event.joins == ANY_STREAM:
        allowed = not is_first or stream in SITE_STREAMS
    else:
        is_in_order = is_first == event.opens_stream or kind not in _OPENED_KINDS
        allowed = event.joins == kind and is_in_order
    require(allowed, f"{stream} is not a stream where this event belongs")
    is_whole = isinstance(event, Hidden) and not event.target
    can_hide_whole = kind == DEBATE or is_community_stream(stream)
    require(can_hide_whole or not is_whole, "this stream cannot be hidden whole")


def check_text(entry: Entry, text: Text, opened: OpenText, screen: Screen) -> None:
    # A field may be withheld with the rest of its post, which replaying the reading checks.
    named = (getattr(entry.event, name) for name in entry.event.__struct_fields__)
    is_field = text.screened and text.sources and text.id not in named
    if text.kind != "parts" and not is_field:
        is_contact = text.id in entry.event.texts_with(TextRole.CONTACT)
        found = screen(opened(text.id)[1])
        verdict = None if is_contact and found in CONTACT_DETAILS else found
        require(verdict == text.screened, "the privacy screen gives another verdict")
    if isinstance(entry.event, Redacted) and text.id in entry.event.erased.values():
        require(BLACKOUT in opened(text.id)[1], "the operator's copy blacks nothing out")


def _stream_of(entry: Entry) -> str:
    if isinstance(event := entry.event, DebateStarted):
        return event.debate_id
    if isinstance(event, DocumentAdded):
        return event.document_id
    if isinstance(event, BatchExtended | PlanRegistered | EmbargoSet | EmbargoEnded):
        return entry.stream
    return event.batch_id if isinstance(event, BatchPlanned) else event.joins


def check_reservation(entry: Entry, ledger: Ledger) -> None:
    """`ledger` has all that was spent before the entry."""
    event = entry.event
    if isinstance(event, Asked | ModelChecked) and (terms := event.terms):
        needed = event.reserved if isinstance(event, Asked) else event.cost
        if short := ledger.refusal(needed, terms, budget_day(terms, entry.at)):
            raise RuleViolation(f"it should have waited or paused, as {short[0].explanation}")
