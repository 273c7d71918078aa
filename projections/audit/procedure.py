"""Checks the procedure: what spans streams, all that people did, and each stream's replay."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import cast

from ...domain.audit.replay import (
    OpenText,
    RuleViolation,
    TextUnavailable,
    require,
)
from ...domain.audit.streams import (
    SPANNING,
    SiteRules,
    check_reservation,
)
from ...domain.community.events import CommunityEvent, Vote
from ...domain.community.rules import allow
from ...domain.community.state import CommunityState
from ...domain.content.phrasing import DAY, SECOND, counted, timestamp
from ...domain.content.validation import Refused
from ...domain.engine.debate import Debate
from ...domain.engine.money import Ledger, budget_day
from ...domain.events.attempts import Asked
from ...domain.events.base import ROSTER, Entry
from ...domain.events.debate import DebateStarted
from ...domain.events.documents import DocumentAdded
from ...domain.events.site import ModelChecked
from ...domain.formats.registry import is_debate
from ...domain.log_format import SPENDING
from ...log.clock import now
from ...log.store import Log
from ..read_models.community import FOLDED, StreamContext
from ..read_models.history import position_at
from ..read_models.rows import Row
from ..records.output import first_few
from .debates import Replayed, StreamReplays, opener, replaying, streams_in
from .influence import check_influence
from .report import Findings

_CLOCKS_DIFFER = 600 * SECOND
_STREAMS_KEPT = 256


def check_procedure(
    log: Log, size: int, findings: Findings, begun: Iterator[Replayed] | None = None
) -> list[Row]:
    """Returns each debate's row as the replay has it. `begun` is from `replaying`."""
    if begun is None:
        with replaying(log, size) as begun:
            return check_procedure(log, size, findings, begun)
    findings.begin("procedure")
    opened = opener(log)
    rules = _check_spanning(log, size, opened, findings)
    unchecked = check_community(log, size, opened, rules, findings)
    _check_budgets(log, size, findings)
    _check_dates(log, size, findings)
    others = [name for name in streams_in(log, size) if not is_debate(name)]
    rows = list[Row]()
    for own, found in chain([StreamReplays(log, size, unchecked)(others)], begun):
        rows += own
        findings.include(found)
    imported = [row.id for row in rows if row.is_imported and not row.made_on]
    for what, ids in {
        "not over, or with a step due": [row.id for row in rows if row.has_work],
        "from a recording made elsewhere, whose procedure cannot be checked": imported,
        "imported, and taken on trust": [row.id for row in rows if row.made_on],
        "hidden whole": [row.id for row in rows if row.hidden],
    }.items():
        if ids:
            named = first_few(ids)
            findings.notes.append(
                f"{counted(len(ids), 'debate is', 'debates are')} {what}: {named}."
            )
    _note_documents(log, size, rows, opened, findings)
    if findings.passed("procedure"):
        with findings.catching("procedure"):
            check_influence(log, size, rows, rules.unlogged_repeats, findings)
    return rows


def _note_documents(
    log: Log, size: int, rows: Sequence[Row], opened: OpenText, findings: Findings
) -> None:
    replayed, lacking = {row.id for row in rows}, 0
    starts = log.entries(up_to=size, of=[DebateStarted]) if log.last(DocumentAdded) else ()
    own = (cast(DebateStarted, each.event) for each in starts if each.stream in replayed)
    for text in {text for started in own for text in started.documents}:
        try:
            opened(text)
        except TextUnavailable:
            lacking += 1
    if lacking:
        findings.notes.append(
            f"{counted(lacking, 'document is', 'documents are')} withheld or erased. So this audit "
            "cannot check what a model wrote with one in view against its reading, nor that a "
            "quotation was marked truly. It checks every prompt, but for the document's words, and "
            "every vote whose raw answer is public, whole or less the document's words."
        )


def check_new_procedure(
    log: Log, after: int, revealed: Collection[str], findings: Findings
) -> None:
    """For a log that has passed up to that position. It replays only the streams that changed.

    `revealed` are streams with earlier texts that could not be read before.
    """
    findings.begin("procedure")
    size, opened, unchecked = log.size, opener(log), set[int]()
    has_people = bool(revealed) or any(log.entries(after, size, FOLDED))
    if has_people or any(log.entries(after, size, SPANNING)):
        rules = _check_spanning(log, size, opened, findings)
        if has_people:
            unchecked = check_community(log, size, opened, rules, findings)
    _check_budgets(log, size, findings, _spending_since(log, after))
    _check_dates(log, size, findings)
    # Any debate may rest on a model's description.
    changed = log.outline(0 if ROSTER in revealed else after, size)
    names = list(dict.fromkeys(str(stream) for _, stream, _ in changed))
    findings.include(StreamReplays(log, size, unchecked)(names)[1])


def _check_spanning(log: Log, size: int, opened: OpenText, findings: Findings) -> SiteRules:
    rules = SiteRules(opened)
    for entry in log.entries(up_to=size, of=SPANNING):
        with findings.catching("procedure", entry.position):
            rules.admit(entry)
    with findings.catching("procedure", size):
        rules.finish()
    return rules


def _spending_since(log: Log, after: int) -> int:
    """A position before all that counts toward the budgets and days of the later entries."""
    starts, days = {after}, set[int]()
    for entry in log.entries(after, of=[Asked, ModelChecked]):
        if isinstance(event := entry.event, Asked | ModelChecked) and event.terms:
            starts.update(each.since - 1 for each in event.terms.budgets)
            days.add(budget_day(event.terms, entry.at))
    if days:
        dawn, positions = min(days) * DAY, range(1, after + 1)
        starts.add(bisect_left(positions, dawn, key=lambda at: e.at if (e := log.entry(at)) else 0))
    return max(min(starts), 0)


def _check_budgets(log: Log, size: int, findings: Findings, after: int = 0) -> None:
    ledger = Ledger()
    for entry in log.entries(after, size, SPENDING):
        with findings.catching("procedure", entry.position):
            check_reservation(entry, ledger)
        ledger.add([entry])


def _check_dates(log: Log, size: int, findings: Findings) -> None:
    """Times never fall, so a search finds the first that has not come yet."""
    limit = now() + _CLOCKS_DIFFER
    first = position_at(log, datetime.fromtimestamp(limit / SECOND, UTC)) + 1
    if first <= size and (entry := log.entry(first)):
        findings.fault(
            "procedure", f"it is dated {timestamp(entry.at)}, which is in the future", first
        )


def check_community(
    log: Log, size: int, opened: OpenText, site: SiteRules, findings: Findings
) -> set[int]:
    """Returns the positions that a withheld text kept from being checked whole."""
    community, polls, unchecked, then = (
        CommunityState(),
        dict[str, str](),
        set[int](),
        _LogBefore(log, opened),
    )
    for entry in log.entries(up_to=size, of=FOLDED):
        with findings.catching("procedure", entry.position):
            if isinstance(entry.event, Vote):
                first = polls.setdefault(entry.event.voter, entry.stream)
                require(first == entry.stream, f"its voter has the same pseudonym in {first}")
            try:
                if isinstance(entry.event, CommunityEvent):
                    then.position, then.edition = entry.position, site.edition_at(entry.position)
                    allow(community, entry.stream, entry.event, entry.at, then)
            except TextUnavailable:
                unchecked.add(entry.position)
            except Refused as refusal:
                raise RuleViolation(f"this should have been refused. {refusal}") from None
            community.admit(entry)
            continue
        break  # all that follows would stand on the fault
    return unchecked


class _LogBefore(StreamContext):
    """The log before a position. A debate is folded once for all the votes that follow it."""

    def __init__(self, log: Log, opened: OpenText) -> None:
        super().__init__(self._before, lambda text: opened(text)[1])
        self.position = 0
        self._whole = lru_cache(_STREAMS_KEPT)(log.stream)
        self._folded = lru_cache(_STREAMS_KEPT)(self._fold)

    def debate(self, name: str) -> Debate | None:
        return self._folded(name, len(self._before(name)))

    def _fold(self, name: str, _version: int) -> Debate | None:
        return super().debate(name)

    def _before(self, name: str) -> list[Entry]:
        return [entry for entry in self._whole(name) if entry.position < self.position]
