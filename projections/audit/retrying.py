"""Tells a site that is unreachable, stale or changing from one that is wrong, and tries again."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

import msgspec

from ...domain.content.validation import Refused
from ...log.transparency.checkpoints import NOTE_BYTES, BadNote, Checkpoint, Verifier
from ...log.transparency.cosignatures import cosignatures_in
from ...log.transparency.policy import Policy
from ...log.transparency.tree import Tile
from ..site.publishing.publication import CHECKPOINT, MANIFEST, UNDER_WAY, Manifest
from .report import Findings
from .site_log import Site

T = TypeVar("T")
MANIFEST_BYTES = 100_000_000
WAITS_S = (0.5, 2.0)


class CouldNotCheck(Refused):
    """Neither a pass nor a finding."""

    def __init__(self, why: str) -> None:
        super().__init__(
            f"The site could not be checked: {why}. Try again later. If this lasts, ask its "
            "operator, and do not rely on the site until it passes."
        )


class PublishingUnderWay(CouldNotCheck):
    def __init__(self) -> None:
        super().__init__(
            "publishing is under way, or was cut short, or words were withheld and the site has "
            "not been published since"
        )


class OlderCheckpoint(CouldNotCheck):
    def __init__(self, size: int, known: int) -> None:
        super().__init__(
            f"it gives a checkpoint of {size:,} events, and you hold one of {known:,}. "
            "A cache may be stale, or an older copy may have been put back"
        )


class Tried(NamedTuple, Generic[T]):
    result: T
    findings: Findings
    checkpoint: Checkpoint | None  # if the key signed it


def until_settled(site: Site, key: Verifier, attempt: Callable[[], Tried[T]]) -> Tried[T]:
    """Gives a pass, or faults that timing does not explain. Otherwise raises `CouldNotCheck`."""
    waits, first, was_under_way = iter(WAITS_S), None, False
    is_past_caches = not site.is_remote
    while True:
        try:
            if was_under_way and is_under_way(site, key):
                raise PublishingUnderWay
            tried = attempt()
            if not _may_be_timing(tried.findings):
                break
            first = first or next(tried.findings.faults())
            _refuse_unsettled(site, key, tried)
            if is_past_caches:
                return tried
        except CouldNotCheck as error:
            if (wait := next(waits, None)) is None:
                raise
            was_under_way = isinstance(error, PublishingUnderWay)
            time.sleep(wait)
        except ConnectionError as error:  # each request has had its own tries
            raise CouldNotCheck(str(error)) from None
        site.bypass_caches()
        is_past_caches = True
    if first:
        tried.findings.notes.append(
            f"The site was read again, as it changed or a cache was stale. At first: {first}."
        )
    return tried


def await_quorum(site: Site, policy: Policy | None) -> None:
    """A live site's checkpoint is cosigned a few seconds after it is first served."""
    if policy and site.is_remote:
        for wait in WAITS_S * 2:
            if not _lacks_quorum(site, policy):
                return
            time.sleep(wait)
            site.bypass_caches()


def _lacks_quorum(site: Site, policy: Policy) -> bool:
    with suppress(Refused, BadNote, UnicodeError), site.open(CHECKPOINT, NOTE_BYTES) as file:
        found = cosignatures_in(file.read().decode(), policy.quorum.witnesses)
        return not policy.quorum.is_met_by({each.key for each in found})
    return False


def is_under_way(site: Site, key: Verifier) -> bool:
    absent = Refused, ConnectionError, BadNote, UnicodeError
    with suppress(*absent), site.open(UNDER_WAY, NOTE_BYTES) as file:
        Checkpoint.parse(file.read().decode()).check(key)
        return True
    return False


def _may_be_timing(findings: Findings) -> bool:
    """Whether a publish or a stale cache could explain the faults. Neither can break a rule."""
    has_file_at_fault = any(each.file for each in findings.faults())
    is_of_files = findings.failed("signatures", "tree", "texts") or "failed" in (
        findings.verdicts.values()
    )
    return has_file_at_fault and is_of_files and not findings.failed("since", "procedure")


def _refuse_unsettled(site: Site, key: Verifier, tried: Tried[T]) -> None:
    files = (CHECKPOINT, *(each.file for each in tried.findings.faults() if each.file))
    cached = next(filter(site.was_cached, files), None)
    site.ask_anew({})
    if is_under_way(site, key):
        raise PublishingUnderWay
    if tried.checkpoint and _has_moved(site, tried.checkpoint):
        raise CouldNotCheck("it changed each time that it was read")
    first = next(tried.findings.faults()).file
    if cached:
        raise CouldNotCheck(
            f"a cache keeps giving its own copy of {cached}, and {first} does not fit the rest"
        )
    if tried.checkpoint and site.is_remote:
        listed = max(_sizes_listed(site), default=tried.checkpoint.size)
        if listed != tried.checkpoint.size:
            raise CouldNotCheck(
                f"its checkpoint is of {tried.checkpoint.size:,} events and its {MANIFEST} is of "
                f"{listed:,}, as when a cache is stale"
            )


def _has_moved(site: Site, checkpoint: Checkpoint) -> bool:
    with suppress(Refused, BadNote, UnicodeError), site.open(CHECKPOINT, NOTE_BYTES) as file:
        return Checkpoint.parse(file.read().decode()).root != checkpoint.root
    return False


def _sizes_listed(site: Site) -> Iterator[int]:
    unreadable = Refused, msgspec.DecodeError, UnicodeError, RecursionError
    with suppress(*unreadable), site.open(MANIFEST, MANIFEST_BYTES) as file:
        for path in msgspec.json.decode(file.read(), type=Manifest).files:
            if (tile := Tile.parse(path.removeprefix("log/"))) and tile.level is None:
                yield tile.start + tile.width
