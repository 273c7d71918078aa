"""The console's one list of all that needs a person."""

import math
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import asdict

from ...adapters.settings import Site
from ...domain.content.phrasing import dollars, listed, sentence, timestamp, usd
from ...domain.events.debate import Paused, PauseReason
from ...projections.read_models.rows import Row
from ...projections.records.lists import Listed, listing
from ...projections.visibility.gate import Gate
from ..formats.registry import DAILY_RUNS
from ..home import Home
from ..operations.amending.copies import unfinished
from ..operations.community.reading import Pending, get_pending
from ..operations.running.roster import list_models
from ..runner.budget import Budget
from .failures import FailedJob, Failure, failed_jobs, open_failures
from .readiness import problems_of
from .stalled import Stalled, stalled_debates

UNTRUSTED_PROXY = "untrusted proxy"  # a kind of shared note, by the proxy's address
PROXY_TROUBLE = "proxy trouble"  # another, by one of the next two
SILENT, CROWDED = "silent", "crowded"
_PROXY_TROUBLES = {
    SILENT: "The proxy does not say who is asking, so visitors share one limit.",
    CROWDED: "Visitors were refused, since together they met the limit of an unnamed proxy.",
}
_NAME_THE_PROXY = (
    'Make the proxy set X-Forwarded-For. Then set trusted_proxies = ["127.0.0.1"], and restart.'
)
_REMEDIES = {
    PauseReason.OUTAGE: "Resume it once the providers answer again.",
    PauseReason.REDACTION: "It can go on once the redaction is over.",
    PauseReason.RUN_BUDGET: "It goes on only if an admin gives it a new budget.",
    PauseReason.DAILY_BUDGET: "It can go on after midnight UTC, or once the budget is raised.",
    PauseReason.UNWITNESSED: "It can go on once they do.",
    PauseReason.FORK: "The site's operator must put back the log that the witnesses last saw.",
}


class Problem(Struct, frozen=True):
    summary: str
    detail: str | None = None  # only for an admin, since it may name the operator's files
    since: str | None = None


class PausedDebate(Struct, frozen=True, kw_only=True):
    debate: Listed
    position: int  # of its latest entry, which `resume` takes as `seen`
    is_follow_up: bool
    reason: str | None
    why: str
    remedies: list[str]
    detail: str | None  # as a problem's
    can_resume: bool  # as things stand, and with no new budget
    needs_budget: bool
    can_go_without: list[str]


class ToDo(Pending, frozen=True, kw_only=True):
    problems: list[Problem]
    paused: list[PausedDebate]
    failures: list[Failure]


def get_to_do(home: Home, *, for_admin: bool) -> ToDo:
    jobs, stalled, problems = failed_jobs(home), stalled_debates(home), problems_of(home)
    rows, paused = [row for row, _ in stalled], list[PausedDebate]()
    if stalled:
        shown = listing(rows, Gate(home.log), home.read_models.now()).debates
        obstacles = Obstacles(home) if not problems.get("settings") else None
        for (row, each), debate in zip(stalled, shown, strict=True):
            job = jobs.pop(row.id, None)
            paused.append(_paused(row, each, debate, obstacles, job if for_admin else None))
    return ToDo(
        **asdict(get_pending(home)),
        problems=[
            *(Problem(each) for each in problems.values() if each),
            *_other_problems(home, jobs, for_admin),
        ],
        paused=paused,
        failures=open_failures(home),
    )


def job_summary(name: str) -> str:
    if name in (each.name for each in DAILY_RUNS):
        return f"The scheduled run “{name}” failed. The worker tries it every half hour."
    if name == "alerts":
        return "An alert could not be sent. It is tried again every minute."
    return f"The worker's job “{name}” fails. It is tried again by itself."


def _other_problems(home: Home, jobs: dict[str, FailedJob], for_admin: bool) -> Iterator[Problem]:
    for name, job in jobs.items():
        yield Problem(job_summary(name), job.why if for_admin else None, timestamp(job.since))
    if left := list(unfinished(home)):
        summary = "A copy may still hold words that were hidden or erased."
        yield Problem(summary, " ".join(left) if for_admin else None)
    if proxies := list(home.shared.notes(UNTRUSTED_PROXY, object)):
        summary = "Visitors seem to come through a proxy that is not trusted, and share one limit."
        remedy = f"If {listed(proxies[:5])} is your proxy, add it to trusted_proxies and restart."
        yield Problem(summary, remedy if for_admin else None)
    if home.settings_or_defaults().site.trusted_proxies == Site().trusted_proxies:
        for each in home.shared.notes(PROXY_TROUBLE, object):
            yield Problem(_PROXY_TROUBLES[each], _NAME_THE_PROXY if for_admin else None)


class Obstacles:
    """What would refuse a resume at once, or pause the debate again before it asked anything."""

    def __init__(self, home: Home) -> None:
        self._home = home
        roster = list_models(home).models if home.settings_file.exists() else []
        self._unusable = {each.model for each in roster if each.problem}
        self._budget = Budget(None, home.settings_or_defaults().limits.day_limit_usd)

    def unusable(self, stalled: Stalled) -> list[str]:
        """Its debaters that this process could not ask, as for want of a key."""
        return [key for key in stalled.debaters if key in self._unusable]

    def can_go_without(self, stalled: Stalled) -> list[str]:
        """Only those at fault, or staff could drop a model for its answers. One must be left."""
        found = [
            *dict.fromkeys(
                [*(stalled.pause.blocked if stalled.pause else ()), *self.unusable(stalled)]
            )
        ]
        return found if stalled.is_follow_up or set(stalled.debaters) - set(found) else []

    def budget(self, pause: Paused | None) -> str | None:
        """Why the money stops it."""
        if pause and pause.reason is PauseReason.RUN_BUDGET:
            return _REMEDIES[pause.reason]
        if pause and pause.reason is PauseReason.DAILY_BUDGET and pause.shortfall:
            left = self._budget.left_today(self._home.log)
            if left is not None and left < usd(pause.shortfall.needed):
                return f"{dollars(left)} is left today. {_REMEDIES[pause.reason]}"
        return None


def enough_for(pause: Paused | None) -> float | None:
    """The most that the rest of it may cost, in whole cents."""
    short = pause and pause.shortfall
    return math.ceil(usd(short.rest or short.needed) * 100) / 100 if short else None


def _paused(
    row: Row, stalled: Stalled, debate: Listed, obstacles: Obstacles | None, job: FailedJob | None
) -> PausedDebate:
    pause = stalled.pause
    if pause:
        why, remedies = pause.explanation, list(_remedies(pause))
    else:
        why = (
            "a step is due, and no process has taken it"
            if stalled.is_follow_up
            else "its process ended"
        )
        remedies = []
    if obstacles and (unusable := obstacles.unusable(stalled)):
        remedies.append(f"The site has no key, or no working settings, for {listed(unusable)}.")
    is_short = not obstacles or bool(obstacles.budget(pause))
    return PausedDebate(
        debate=debate,
        position=row.position,
        is_follow_up=stalled.is_follow_up,
        reason=pause and pause.reason,
        why=why,
        remedies=remedies,
        detail=job and job.why,
        can_resume=not is_short,
        needs_budget=bool(pause and pause.reason is PauseReason.RUN_BUDGET),
        can_go_without=obstacles.can_go_without(stalled) if obstacles and not is_short else [],
    )


def _remedies(pause: Paused) -> Iterator[str]:
    for cause in dict.fromkeys(pause.blocked.values()):
        models = [model for model, own in pause.blocked.items() if own is cause]
        yield sentence(f"For {listed(models)}, {cause.remedy}")
    if pause.reason in _REMEDIES:
        yield _REMEDIES[pause.reason]
