"""Whether the site can do its work, and not only answer."""

from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

from msgspec import Struct

from ...domain.content.phrasing import DAY, SECOND, listed, timestamp
from ...domain.content.validation import Refused
from ...domain.events.attempts import Answered, AttemptEnded, Cause, Failed
from ...domain.events.base import Entry
from ...log.clock import now
from ...log.storage import StorageFailed
from ...log.store import Log, is_claimed
from ...projections.read_models.contributions import DUE
from ...projections.read_models.history import position_before
from ..formats.registry import DAILY_RUNS
from ..home import Home
from .failures import failed_jobs

WORKER_NOTE = "worker"  # a kind of shared note: the claim that it holds, and its last heartbeat
SILENT_AFTER = 60 * SECOND
UNSIGNED_AT_MOST = 60 * SECOND
_HOUR = 3_600 * SECOND


def problems_of(home: Home) -> dict[str, str | None]:
    """For each check, what is wrong, in words that name no file and no key."""
    if home.is_clone:  # it signs nothing and asks nothing
        return {}
    try:
        home.settings_or_defaults()
    except (Refused, OSError):
        return {"settings": "The settings cannot be read, so nothing can be posted or run."}
    return {"settings": None} | {name: check(home) for name, check in _CHECKS.items()}


def _signing_key(home: Home) -> str | None:
    try:
        home.signer.check()
    except StorageFailed:
        raise
    except (Refused, OSError):
        return "The log cannot be signed: its key is missing or wrong, or the log was replaced."
    return None


def _checkpoint(home: Home) -> str | None:
    if unsigned_for(home.log) > UNSIGNED_AT_MOST:
        return "Some events have been in the log for over a minute, and no checkpoint covers them."
    return None


def unsigned_for(log: Log) -> int:
    """An old checkpoint is not stale while it covers the whole log."""
    signed = log.checkpoints.last()
    first = log.entry((signed.size if signed else 0) + 1)
    return max(0, now() - first.at) if first else 0


def _worker(home: Home) -> str | None:
    if live_workers(home):
        return None
    settings = home.settings_or_defaults()
    is_needed = (
        settings.site.participation
        or settings.worker.publish_to
        or any(each.time_of_day(settings) for each in DAILY_RUNS)
    )
    if is_needed or home.shared.notes(WORKER_NOTE, int):  # one that stops cleanly leaves no note
        return "No worker is running, so no debate starts or resumes by itself."
    return None


def live_workers(home: Home) -> int:
    """A claim shows at once that a process has died, and a heartbeat that it is frozen."""
    beats = home.shared.notes(WORKER_NOTE, int).items()
    return sum(now() - at < SILENT_AFTER and is_claimed(home.log, name) for name, at in beats)


def _provider_keys(home: Home) -> str | None:
    if refused := list(_refused_models(home)):
        return f"A provider refused the key or login of {listed(refused)}."
    if any(job.is_key and now() - job.last < _HOUR for job in failed_jobs(home).values()):
        return "A provider's key is missing or was refused, so a debate could not start or go on."
    return None


class _Outcomes(Struct, frozen=True):
    position: int
    refusals: dict[str, Entry]  # by model, unless it has answered since


_outcomes: WeakKeyDictionary[Log, _Outcomes] = WeakKeyDictionary()


def _refused_models(home: Home) -> Iterator[str]:
    """For an hour, or for a day while the debate still waits. A key may be mended unannounced."""
    log, moment = home.log, now()
    known = _outcomes.get(log) or _Outcomes(position_before(log, timestamp(moment - DAY)), {})
    size, refusals = log.size, dict(known.refusals)
    for entry in log.entries(known.position, size, [Answered, Failed]) if size else ():
        if isinstance(event := entry.event, Failed) and event.cause is Cause.KEY:
            refusals[event.question.model] = entry
        elif isinstance(event, AttemptEnded) and not isinstance(event, Failed):
            refusals.pop(event.question.model, None)
    _outcomes[log] = _Outcomes(size, refusals)
    roster = home.settings_or_defaults().models
    due = set(home.read_models.now().members(DUE)) if refusals else set[str]()
    for model, entry in sorted(refusals.items()):
        if model in roster and moment - entry.at < (DAY if entry.stream in due else _HOUR):
            yield model


_CHECKS: dict[str, Callable[[Home], str | None]] = {
    "signing_key": _signing_key,
    "checkpoint": _checkpoint,
    "worker": _worker,
    "provider_keys": _provider_keys,
}
CHECKS = ("log", "settings", *_CHECKS)
