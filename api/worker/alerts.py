"""Tells each channel once of each thing that needs a person.

An alert is made of ids, fixed words and amounts. It never holds a title or anyone's text, since a
message that was sent cannot be hidden or erased later.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from ...adapters.alerts import Channel, configured_channels
from ...domain.community import events as ev
from ...domain.content.phrasing import SECOND, dollars, listed, timestamp, usd
from ...domain.content.validation import Refused
from ...domain.events.base import Status
from ...domain.events.debate import Held, Paused, PauseReason
from ...log.clock import now
from ...log.storage import Claimed
from ...log.store import claim
from ...projections.read_models.community import community_at
from ...projections.read_models.contributions import ALL, list_name
from ...projections.read_models.history import position_before
from ..formats.registry import DAILY_RUNS
from ..home import Home
from ..monitoring.failures import failed_jobs, open_failures
from ..monitoring.readiness import problems_of
from ..monitoring.stalled import stalled_debates
from ..monitoring.to_do import job_summary

ALERTS = "alerts"  # the name of the job, and of the claim that its one sender holds
_SENT, _UNREADY = "sent", "unready"  # kinds of shared notes
_GRACE = 120 * SECOND  # for a restart, or a fault that passes
_BEFORE_RETRYING = 60 * SECOND
_MOST_LISTED = 10
# The first two pass by themselves, and the third has one alert for the whole day.
_UNTOLD_PAUSES = (PauseReason.INTERRUPTED, PauseReason.REDACTION, PauseReason.DAILY_BUDGET)


class Alert(Struct, frozen=True):
    key: str  # the same for as long as it is the same trouble
    title: str
    line: str


class Sent(Struct, frozen=True):
    channels: list[str]
    messages: int
    failed: list[str]  # channels


class Alerter:
    def __init__(self, home: Home, *, once: bool = False) -> None:
        """With `once` it is likely run by cron, where no worker is meant to stay."""
        # A refused key has an alert already, for its pause or its job.
        self._untold_checks = {"provider_keys", *["worker"] * once}
        self.channels = [] if home.is_clone else configured_channels()
        self._home = home
        self._told: set[tuple[str, str]] = set()
        self._failed_at: dict[str, int] = {}

    def send_new(self) -> Sent:
        """A channel that fails holds up no other, and keeps its alerts for the next try."""
        home, messages = self._home, 0
        alerts = [*_open_alerts(home), *_unreadiness(home, self._untold_checks)]
        for channel in self.channels:
            new = [each for each in alerts if (channel.name, each.key) not in self._told]
            if not new:
                self._failed_at.pop(channel.name, None)
            elif now() >= self._failed_at.get(channel.name, 0) + _BEFORE_RETRYING:
                with suppress(Claimed), claim(home.log, ALERTS):
                    messages += self._send(channel, new)
        return Sent([each.name for each in self.channels], messages, [*self._failed_at])

    def run(self) -> None:
        refuse_if_failed(self.send_new())

    def _send(self, channel: Channel, alerts: list[Alert]) -> int:
        shared, by_title, messages = self._home.shared, defaultdict[str, list[Alert]](list), 0
        for each in alerts:
            if shared.has(_SENT, f"{channel.name} {each.key}"):
                self._told.add((channel.name, each.key))
            else:
                by_title[each.title].append(each)
        for title, alike in by_title.items():
            # First, so that nothing is sent again and again from a disk that cannot note it.
            shared.put(ALERTS, "last try", now())
            if not channel.send(*_message(self._home, title, [each.line for each in alike])):
                self._failed_at[channel.name] = now()
                return messages
            messages += 1
            for each in alike:
                self._told.add((channel.name, each.key))
                shared.put(_SENT, f"{channel.name} {each.key}")
        self._failed_at.pop(channel.name, None)
        return messages


def send_alerts(home: Home, *, test: bool = False) -> Sent:
    """Those that are open and have not been sent, or with `test` a trial message instead."""
    home.refuse_if_clone()
    if not (alerter := Alerter(home, once=True)).channels:
        raise Refused("No channel is set. Put one or more Apprise URLs in ONRECORD_ALERTS.")
    if not test:
        return alerter.send_new()
    message = _message(home, "Test", ["Alerts arrive here."])
    names = [each.name for each in alerter.channels]
    failed = [each.name for each in alerter.channels if not each.send(*message)]
    return Sent(names, len(names) - len(failed), failed)


def refuse_if_failed(sent: Sent) -> None:
    if sent.failed:
        raise Refused(
            f"{listed(sent.failed)} did not take an alert. Check the service, and its URL in "
            "ONRECORD_ALERTS."
        )


def _message(home: Home, title: str, lines: list[str]) -> tuple[str, str]:
    """A hundred debates that pause together make one message."""
    name, links = "onrecord", list[str]()
    with suppress(Refused, OSError):  # broken settings are worth an alert too
        site = home.settings().site
        name, links = site.name, [f"{site.url.rstrip('/')}/console/"] if site.url else []
    more = [f"And {len(lines) - _MOST_LISTED:,} more."] if lines[_MOST_LISTED:] else []
    return f"{name}: {title}", "\n".join([*lines[:_MOST_LISTED], *more, *links])


def _open_alerts(home: Home) -> Iterator[Alert]:
    """Keys have a time in them, since a restored log gives out the same ids again."""
    yield from _pauses(home)
    yield from _daily_budget(home)
    yield from _holds(home)
    for name, report in community_at(home.log).open_reports.items():
        yield Alert(f"{name} {report.at}", "Reported", f"{name} is about {report.event.about}.")
    yield from _failures(home)


def _pauses(home: Home) -> Iterator[Alert]:
    """A retry that gets no further, and pauses for the same cause, is the same pause."""
    for row, stalled in stalled_debates(home):
        if (pause := stalled.pause) and pause.reason not in _UNTOLD_PAUSES:
            causes = ",".join(sorted(set(pause.blocked.values())))
            how_far = f"{row.started_at} {stalled.settled} {stalled.budget}"
            key = f"{row.id} {how_far} {pause.reason} {causes}"
            what = f"A follow-up in {row.id}" if stalled.is_follow_up else row.id
            line = f"{what} is paused: {pause.explanation}. It has cost {dollars(usd(row.cost))}."
            yield Alert(key, "Budget spent" if pause.shortfall else "Paused", line)


def _holds(home: Home) -> Iterator[Alert]:
    """Not an embargo, which its operator chose."""
    held = set(home.read_models.now().members(list_name(ALL, "status", Status.HELD)))
    for entry in home.log.entries(of=[Held]) if held else ():
        if entry.stream in held:
            line = f"{entry.stream} is held, as the privacy screen matched a text."
            yield Alert(f"held {entry.stream} {entry.at}", "Held for review", line)


def _daily_budget(home: Home) -> Iterator[Alert]:
    today = timestamp(now())[:10]
    since = position_before(home.log, today)
    for entry in home.log.entries(since, of=[Paused, ev.DebateDelayed, ev.TopicDelayed]):
        match entry.event:
            case (
                Paused(reason=PauseReason.DAILY_BUDGET)
                | ev.DebateDelayed(wait=ev.Wait.BUDGET)
                | ev.TopicDelayed(wait=ev.Wait.BUDGET)
            ):
                line = f"What is left of the budget for {today} does not cover {entry.stream}."
                yield Alert(f"budget {today}", "Budget spent", f"{line} It waits.")
                return
            case _:
                pass


def _failures(home: Home) -> Iterator[Alert]:
    for each in open_failures(home):
        title = "Scheduled run failed" if each.is_scheduled else "Failed"
        yield Alert(f"failed {each.id}", title, f"{each.debate}: {each.summary}")
    for name, job in failed_jobs(home).items():
        line = f"{job_summary(name)} The console shows an admin why."
        if name in (each.name for each in DAILY_RUNS):
            yield Alert(f"run {name} {timestamp(job.last)[:10]}", "Scheduled run failed", line)
        elif job.last - job.since >= _GRACE:
            yield Alert(f"job {name} {job.since}", "Job failed", line)


def _unreadiness(home: Home, untold: set[str]) -> Iterator[Alert]:
    began = home.shared.notes(_UNREADY, int)
    for name, problem in problems_of(home).items():
        if name in untold:
            continue
        if not problem:
            if name in began:
                home.shared.remove(_UNREADY, name)
        elif name not in began:
            home.shared.put(_UNREADY, name, now())
        elif now() - began[name] >= _GRACE:
            yield Alert(f"unready {name} {began[name]}", "Not ready", problem)
