"""What the attempts cost, by day, model and debate, and how each model's route has fared."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import median
from typing import Any

from msgspec import Struct

from ...domain.content.abridged import Abridged
from ...domain.content.phrasing import DAY, SECOND, timestamp, usd
from ...domain.engine.money import ChargeTracker
from ...domain.events.attempts import Answered, AttemptEnded, Cause, Failed
from ...domain.events.base import Entry
from ...domain.events.site import ModelChecked
from ...domain.formats.registry import is_debate
from ...domain.log_format import SPENDING
from ...log.store import Log
from .values import Counts, Values

CHECKS = "(checks)"
SUMS, BY_DEBATE = "debates/spend/sums", "debates/spend/list"
Amounts = tuple[int, ...]  # as the fields of `Spent`, with money in billionths
_NOTHING = (0,) * 5
Charged = tuple[int, str, Amounts]  # on one day, for one model


class Spent(Struct, frozen=True, kw_only=True):
    calls: int
    cost_usd: float
    reserved_usd: float  # of that, held for attempts that are still open
    at_most_usd: float  # and charged in full for requests whose cost never came
    calls_without_cost: int  # unmetered, or failed before the model ran


class Spend(Abridged, frozen=True, kw_only=True):
    as_of: int
    total: Spent
    days: dict[str, Spent]  # UTC
    models: dict[str, Spent]
    debates: dict[str, Spent]


def charges_by_debate(entries: Iterable[Entry]) -> dict[str, list[Charged]]:
    tracker, sums = ChargeTracker(), dict[str, dict[tuple[int, str], Amounts]]()
    for entry in (each for each in entries if each.event.is_spending):
        for sign, charge in zip((-1, 1), tracker.charges_for(entry), strict=True):
            if charge:
                own = sums.setdefault(charge.stream if is_debate(charge.stream) else CHECKS, {})
                held = charge.amount * charge.is_open, charge.amount * charge.is_at_most
                parts = 1, charge.amount, *held, not charge.is_known
                old = own.get(key := (charge.day, charge.model), _NOTHING)
                own[key] = tuple(a + sign * b for a, b in zip(old, parts, strict=True))
    return {name: [(*key, each) for key, each in own.items()] for name, own in sums.items()}


def charges_in(entries: Iterable[Entry]) -> list[Charged]:
    return [each for own in charges_by_debate(entries).values() for each in own]


def amounts_of(charges: Iterable[Charged]) -> Amounts:
    return tuple(map(sum, zip(_NOTHING, *(amounts for _, _, amounts in charges), strict=True)))


def by_day_and_model(charges: Iterable[Charged]) -> Counts:
    sums: Counts = Counter()
    for day, model, amounts in charges:
        for part, amount in enumerate(amounts):
            sums["days", day, part] += amount
            sums["models", model, part] += amount
    return sums


def stored_spend(log: Log, values: Values) -> Spend:
    """All of it. Checks belong to no debate, and are few enough to read."""
    checks = charges_in(log.entries(up_to=values.position, of=[ModelChecked]))
    sums = values.counts(SUMS)
    sums.update(by_day_and_model(checks))
    debates = dict(values.members(BY_DEBATE, tuple[str, Amounts]))
    return _spend(values.position, sums, debates | ({CHECKS: amounts_of(checks)} if checks else {}))


def spend_between(log: Log, after: int, up_to: int) -> Spend:
    charged = charges_by_debate(log.entries(after, up_to, SPENDING) if up_to else ())
    sums = by_day_and_model(each for own in charged.values() for each in own)
    return _spend(up_to, sums, {name: amounts_of(own) for name, own in charged.items()})


def _spend(as_of: int, sums: Counts, debates: Mapping[str, Amounts]) -> Spend:
    def group(name: str) -> dict[Any, Amounts]:
        keys = sorted({key for kind, key, _ in sums if kind == name})
        return {key: tuple(sums[name, key, part] for part in range(len(_NOTHING))) for key in keys}

    models = group("models")
    return Spend(
        as_of=as_of,
        total=_spent(*amounts_of((0, "", each) for each in models.values())),
        days={timestamp(day * DAY)[:10]: _spent(*each) for day, each in group("days").items()},
        models={model: _spent(*each) for model, each in models.items()},
        debates={name: _spent(*each) for name, each in debates.items()},
    )


def _spent(calls: int, cost: int, reserved: int, at_most: int, unknown: int) -> Spent:
    return Spent(
        calls=calls,
        cost_usd=usd(cost),
        reserved_usd=usd(reserved),
        at_most_usd=usd(at_most),
        calls_without_cost=unknown,
    )


class RouteHealth(Struct, frozen=True, kw_only=True):
    model: str
    attempts: int
    answers: int
    site_failures: int  # those that the operator may be able to fix
    median_seconds: float | None
    last_failure: str | None
    last_failed_at: str | None


def route_health(log: Log, after: int) -> dict[str, RouteHealth]:
    ended: dict[str, list[Entry]] = defaultdict(list)
    for entry in log.entries(after, of=[Answered, Failed]):
        event = entry.event
        is_halt = isinstance(event, Failed) and event.cause is Cause.INTERRUPTED
        if isinstance(event, AttemptEnded) and not is_halt:
            ended[event.question.model].append(entry)
    return {model: health_of(model, entries) for model, entries in ended.items()}


def health_of(model: str, entries: list[Entry]) -> RouteHealth:
    failures = [(e.at, e.event.cause) for e in entries if isinstance(e.event, Failed)]
    answers = [entry.event for entry in entries if isinstance(entry.event, AttemptEnded)]
    times = [e.elapsed for e in answers if e.elapsed and not isinstance(e, Failed)]
    return RouteHealth(
        model=model,
        attempts=len(entries),
        answers=len(entries) - len(failures),
        site_failures=sum(bool(cause.remedy) for _, cause in failures),
        median_seconds=round(median(times) / SECOND, 1) if times else None,
        last_failure=failures[-1][1].explanation if failures else None,
        last_failed_at=timestamp(failures[-1][0]) if failures else None,
    )
