"""Readiness and Prometheus metrics. Anyone may read the first, which says only yes or no."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from litestar import Response, get
from litestar.exceptions import ClientException
from litestar.params import QueryParameter
from litestar.types import Message, Scope
from msgspec import Struct
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ...domain.community.queue import waiting
from ...domain.content.phrasing import DAY, SECOND, listed, usd
from ...domain.content.validation import Refused
from ...domain.events.base import Status
from ...domain.events.site import ModelChecked
from ...log.clock import now
from ...projections.read_models.community import community_at
from ...projections.read_models.contributions import ALL, DUE, list_name
from ...projections.read_models.spend import SUMS, by_day_and_model, charges_in
from ..home import Home
from ..monitoring.failures import failed_jobs, open_failures
from ..monitoring.readiness import CHECKS, live_workers, problems_of, unsigned_for
from .access import PRIVATE
from .responses import AnyRequest

_TEXT_FORMAT = "text/plain; version=0.0.4"
_CALLS, _COST = 0, 1  # parts of a sum of spend


class Readiness(Struct, frozen=True):
    ready: bool
    checks: dict[str, bool]


class Monitoring(Collector):
    def __init__(self, home: Home) -> None:
        self._home = home
        self._responses = Counter[int]()
        self._checked: tuple[int, dict[str, bool]] = 0, {}
        self._asked = 0
        self._limiter: CapacityLimiter | None = None

    async def checks(self) -> dict[str, bool]:
        """One at a time, and all who wait share the next, since one takes the write lock."""
        self._asked = asked = self._asked + 1
        self._limiter = self._limiter or CapacityLimiter(1)

        def fresh() -> dict[str, bool]:
            if self._checked[0] < asked:
                self._checked = self._asked, self._check()
            return self._checked[1]

        return await to_thread.run_sync(fresh, limiter=self._limiter)

    def _check(self) -> dict[str, bool]:
        try:
            _, problems = self._home.log.size, problems_of(self._home)
        except (Refused, OSError) as error:
            logging.getLogger("onrecord").error("The site is not ready. %s", error)
            return {"log": False}
        return {"log": True} | {name: problem is None for name, problem in problems.items()}

    async def count_response(self, message: Message, _: Scope) -> None:
        if message["type"] == "http.response.start":
            self._responses[message["status"]] += 1

    def exposition(self) -> bytes:
        registry = CollectorRegistry()
        registry.register(self)
        return generate_latest(registry)

    def collect(self) -> Iterator[Metric]:
        checks = self._check()
        yield _gauge("ready", "1 if that check of /readyz passes.", checks, "check")
        responses = dict(self._responses)
        yield _counter("http_responses", "From this process, since it began.", responses, "status")
        if checks["log"]:
            yield from _of_the_log(self._home)
            yield from _of_spend(self._home)


def _of_the_log(home: Home) -> Iterator[Metric]:
    log, values, community = home.log, home.read_models.now(), community_at(home.log)
    signed = log.checkpoints.last()
    debates = {each: len(values.members(list_name(ALL, "status", each))) for each in Status}
    yield _gauge("debates", "Debates with that status.", debates, "status")
    for name, meaning, value in (
        ("log_size", "Events in the log.", log.size),
        ("checkpoint_size", "Events that are signed.", signed.size if signed else 0),
        ("unsigned_seconds", "The age of the oldest unsigned event.", unsigned_for(log) / SECOND),
        ("workers", "Workers that are alive.", live_workers(home)),
        ("debates_due", "Debates with a step due, or paused.", len(values.members(DUE))),
        ("queued_issues", "Issues that wait for a debate.", len(list(waiting(community)))),
        ("open_reports", "Reports that await a moderator.", len(community.open_reports)),
        ("failed_jobs", "The worker's jobs that are failing.", len(failed_jobs(home))),
        ("open_failures", "Failed debates and follow-ups to look at.", len(open_failures(home))),
    ):
        yield GaugeMetricFamily(f"onrecord_{name}", meaning, value)


def _of_spend(home: Home) -> Iterator[Metric]:
    """Gauges, since a cost that settles below its reservation makes a sum fall."""
    values = home.read_models.now()
    sums = values.counts(SUMS)
    sums.update(by_day_and_model(charges_in(home.log.entries(of=[ModelChecked]))))
    models = sorted({str(key) for kind, key, _ in sums if kind == "models"})
    calls = {each: sums["models", each, _CALLS] for each in models}
    yield _counter("calls", "Attempts by that model.", calls, "model")
    spent = {each: usd(sums["models", each, _COST]) for each in models}
    yield _gauge("spend_usd", "All spend on that model, with open reservations.", spent, "model")
    today = usd(sums["days", now() // DAY, _COST])
    yield GaugeMetricFamily("onrecord_spend_today_usd", "Since midnight UTC.", today)
    with suppress(Refused):  # the check of the settings tells of that
        if (limit := home.settings().limits.day_limit_usd) is not None:
            yield GaugeMetricFamily("onrecord_daily_budget_usd", "The most for a day.", limit)


def _gauge(name: str, meaning: str, values: Mapping[Any, float], label: str) -> Metric:
    return _filled(GaugeMetricFamily(f"onrecord_{name}", meaning, labels=[label]), values)


def _counter(name: str, meaning: str, values: Mapping[Any, float], label: str) -> Metric:
    return _filled(CounterMetricFamily(f"onrecord_{name}", meaning, labels=[label]), values)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, values: Mapping[Any, float]) -> Metric:
    for label, value in values.items():
        family.add_metric([str(label)], value)
    return family


@get("/readyz", include_in_schema=False, response_headers=PRIVATE)
async def readiness(
    request: AnyRequest, exclude: Annotated[list[str] | None, QueryParameter()] = None
) -> Response[Readiness]:
    if not set(exclude or ()) <= set(CHECKS):
        raise ClientException(f"exclude takes {listed(CHECKS, 'or')}.")
    monitoring: Monitoring = request.app.state["monitoring"]
    checks = await monitoring.checks()
    is_ready = all(passes for name, passes in checks.items() if name not in (exclude or ()))
    return Response(Readiness(is_ready, checks), status_code=200 if is_ready else 503)


@get("/metrics", sync_to_thread=True, include_in_schema=False, response_headers=PRIVATE)
def metrics(request: AnyRequest) -> Response[bytes]:
    monitoring: Monitoring = request.app.state["monitoring"]
    return Response(monitoring.exposition(), media_type=_TEXT_FORMAT)
