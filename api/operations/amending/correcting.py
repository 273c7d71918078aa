"""Events about earlier events: notes, corrections, and whether a batch counts."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from ....domain.community.events import AUTHOR, ISSUE, POST, SUGGESTION
from ....domain.content import limits
from ....domain.content.abridged import Abridged
from ....domain.content.texts import SALT_BYTES, Draft, Words
from ....domain.content.validation import Refused, checked, checked_name, checked_reason
from ....domain.engine import corrections
from ....domain.engine.corrections import Effect, effect_between
from ....domain.engine.debate import Debate
from ....domain.engine.provenance import Place, TextProvenance
from ....domain.events.amendments import BatchCounted, EntryCorrected, Noted, ReadingCorrected
from ....domain.events.base import LABEL_PATTERN, SITE, Entry, kind_of
from ....domain.formats.registry import fold, is_debate
from ....domain.rules.editions import CURRENT_EDITION
from ....log.store import Log, Transaction
from ....projections.read_models.batches import Batch, batches_of, find_batch
from ....projections.read_models.history import Moment, as_of, load
from ....projections.records.decisions import decisions_of
from ....projections.records.fields import Decided
from ....projections.visibility.erasures import refuse_reading_without_document
from ....projections.visibility.gate import Gate
from ...home import Home

_POSITION = re.compile(r"([0-9]{1,30})(?::(\S{1,60}))?")


def entry_at(log: Log, position: int) -> Entry:
    if entry := log.entry(position):
        return entry
    raise Refused(f"There is no position {position}. The log runs from 1 to {log.size}.")


def place_of(log: Log, target: int | str) -> tuple[str, Place]:
    """The stream and the place meant by `POSITION`, `POSITION:POST` or an id."""
    if found := _POSITION.fullmatch(str(target).strip()):
        entry = entry_at(log, int(found[1]))
        return entry.stream, (entry.position, found[2] and found[2].lower())
    name = str(target).strip().lower()
    if kind_of(name) in (AUTHOR, ISSUE, POST, SUGGESTION):
        if not (re.match(LABEL_PATTERN, name) and log.version(name)):
            raise Refused(f"There is no {name[:80]!r}.")
        return name, (None, None)
    return load(log, str(target)).debate.id, (None, None)


def streams_named(log: Log, debate_id: str | None, batch: str | None) -> list[str] | None:
    """One debate's stream, or a batch's own and then those of its debates."""
    if batch is None:
        return None if debate_id is None else [load(log, debate_id).debate.id]
    if debate_id is not None:
        raise Refused("Name a debate or a batch, not both.")
    found = find_batch(log, batch)
    return [found.id, *found.debates]


def attributed(draft: Draft, reason: str, by: str) -> dict[str, Any]:
    return {"reason": draft.add(checked_reason(reason)), "by": draft.add(checked_name(by))}


def as_decided(log: Log, entry: Entry) -> Decided:
    return next(decisions_of(log.stream(entry.stream), Gate(log), lambda each: each == entry))


def note(
    home: Home,
    text: str,
    *,
    debate_id: str | None = None,
    batch: str | None = None,
    by: str = "operator",
) -> Decided:
    """Adds a note to the decision log."""
    draft = home.drafts().new()
    words = checked("The note", text, limits.REASON_CHARACTERS, required=True)
    noted = Noted(draft.add(words), draft.add(checked_name(by)))
    stream = (streams_named(home.log, debate_id, batch) or [SITE])[0]
    with home.signing() as log, log.transaction() as transaction:
        entry = transaction.append(stream, noted, draft)
    return as_decided(log, entry)


def correct(
    home: Home,
    position: int,
    reason: str,
    *,
    reading: str | None = None,
    void: bool = False,
    reread: bool = False,
    by: str = "operator",
) -> Decided:
    """Corrects an event, replaces its reading, or voids it.

    `reading` is JSON in the shape that the model was asked for, made of its own words.

    `reread` adopts what today's reader finds in an answer that an older edition read.
    """
    with home.signing() as log, log.transaction() as transaction:
        entry = _append(home, transaction, position, reason, _Change(reading, void, reread), by)
    return as_decided(log, entry)


def plan_correction(
    home: Home,
    position: int,
    reason: str,
    *,
    reading: str | None = None,
    void: bool = False,
    reread: bool = False,
) -> Effect | None:
    """What `correct` would move, or None where it touches no reading. Nothing is changed."""
    with home.log.dry_run() as transaction:
        entry = _append(
            home, transaction, position, reason, _Change(reading, void, reread), "operator"
        )
        if not isinstance(entry.event, ReadingCorrected):
            return None
        before = fold(transaction.stream(entry.stream)[:-1])
    return effect_between(before, fold([replace(entry, version=before.version + 1)], before))


class _Change(NamedTuple):
    reading: str | None
    void: bool
    reread: bool


def _append(
    home: Home, transaction: Transaction, position: int, reason: str, change: _Change, by: str
) -> Entry:
    given, changes = change.reading, (change.reading is not None) + change.void + change.reread
    if changes > 1:
        raise Refused("Give a new reading, void the old one or read it again: only one of these.")
    if given is not None:
        given = checked("The reading", given, limits.READING_CHARACTERS, required=True)
    log = transaction.log
    stream, draft = entry_at(log, position).stream, home.drafts().new()
    if not changes:
        event = EntryCorrected(target=position, **attributed(draft, reason, by))
    elif is_debate(stream):
        entries = transaction.stream(stream)
        debate, answer = fold(entries), (TextProvenance(entries), position)
        if not change.void:
            refuse_reading_without_document(log, debate, entry_at(log, position))
        if change.reread or _is_todays_reading(debate, *answer, given, log.words):
            fields = corrections.adopt(debate, *answer, CURRENT_EDITION, log.words, draft)
        else:
            fields = corrections.reread(debate, *answer, given, log.words, draft)
        event = ReadingCorrected(**fields, **attributed(draft, reason, by))
    else:
        raise Refused(f"Position {position} is not an answer, so it has no reading.")
    return transaction.append(stream, event, draft)


def _is_todays_reading(
    debate: Debate, provenance: TextProvenance, position: int, given: str | None, words: Words
) -> bool:
    """Also refuses what only an older edition allowed: that must replay, and never recur."""
    if given is None or debate.edition.number == CURRENT_EDITION.number:
        return False
    draft = Draft(lambda _: bytes(SALT_BYTES), debate.edition.screen)  # equal words, equal ids
    rules = replace(debate.edition, correction_reader=CURRENT_EDITION.correction_reader)
    stricter = replace(debate, edition=rules)
    wanted = corrections.reread(stricter, provenance, position, given, words, draft)
    with suppress(Refused):
        found = corrections.adopt(debate, provenance, position, CURRENT_EDITION, words, draft)
        return found["reading"] == wanted["reading"]
    return False


class BatchList(Abridged, frozen=True):
    batches: list[Batch]


def list_batches(home: Home, *, at: Moment | None = None) -> BatchList:
    """Every batch, with its debates and any registered plan."""
    return BatchList(list(batches_of(home.log, Gate(home.log), as_of(home.log, at)).values()))


def count_batch(
    home: Home, batch: str, reason: str, *, counted: bool, by: str = "operator"
) -> Decided:
    """Leaves a batch out of the running totals, or counts it again.

    The batch keeps its own scoreboard either way.
    """
    draft = home.drafts().new()
    event = BatchCounted(counted=counted, **attributed(draft, reason, by))
    with home.signing() as log, log.transaction() as transaction:
        found = find_batch(log, batch)
        if found.counted == counted:
            raise Refused(f"{found.id} is {'counted' if counted else 'left out'} already.")
        entry = transaction.append(found.id, event, draft)
    return as_decided(log, entry)
