"""What anyone may read of issues, topics and votes, and what only staff may see in the console."""

from collections.abc import Iterator

from msgspec import Struct

from ....domain.community.queue import ranked, waiting
from ....domain.content.abridged import Abridged
from ....domain.content.phrasing import DAY, timestamp
from ....domain.engine.provenance import TextProvenance
from ....domain.events.base import Status
from ....domain.events.debate import HelperJoined
from ....log.clock import now
from ....projections.formats.registry import VIEWS
from ....projections.read_models.community import community_at
from ....projections.read_models.contributions import ALL, list_name
from ....projections.read_models.debates import rows_in
from ....projections.read_models.history import Moment, as_of, load, position_before
from ....projections.read_models.people import stored_community
from ....projections.read_models.spend import RouteHealth, Spend, health_of, route_health
from ....projections.records.community import (
    Author,
    Candidate,
    Discussion,
    IssueShown,
    PeopleTotals,
    TopicShown,
    candidates_of,
    discussion_of,
    issue_shown,
    people_totals,
    topic_shown,
)
from ....projections.records.fields import GroupShown
from ....projections.records.lists import Listed, listing
from ....projections.visibility.gate import Gate
from ...home import Home
from ..amending.hiding import as_target
from ..reading.export import get_record
from ..reading.lists import get_spend
from ..running.roster import list_models
from .inspecting import Seen, author_of, words_at

_SPEND_DAYS = 30


class Issues(Abridged, frozen=True):
    issues: list[IssueShown]
    next: int | None = None


class Topics(Abridged, frozen=True):
    topics: list[TopicShown]


def list_issues(
    home: Home, *, after: int = 0, limit: int = 100, at: Moment | None = None
) -> Issues:
    """One page of people's issues. In order of posting. `after` is the last page's `next`."""
    community, gate = community_at(home.log, as_of(home.log, at)), Gate(home.log)
    later = [each for each in community.issues.values() if each.position > after]
    following = later[limit - 1].position if later[limit:] else None
    return Issues([issue_shown(community, each, gate) for each in later[:limit]], following)


def get_queue(home: Home, *, at: Moment | None = None) -> Issues:
    """The issues that wait for a debate, in order."""
    community, gate = community_at(home.log, as_of(home.log, at)), Gate(home.log)
    return Issues([issue_shown(community, issue, gate) for issue, _ in waiting(community)])


def list_topics(home: Home, *, at: Moment | None = None) -> Topics:
    """The topics that people have suggested."""
    community, gate = community_at(home.log, as_of(home.log, at)), Gate(home.log)
    return Topics([topic_shown(community, each, gate) for each in ranked(community)])


def get_discussion(home: Home, name: str, *, at: Moment | None = None) -> Discussion:
    """People's posts and votes on one subject. `name` is the id of an issue or of a debate."""
    log, position = home.log, as_of(home.log, at)
    community = community_at(log, position)
    debate_id = community.debate_of(name)
    debate = None if debate_id is None else load(log, debate_id, position).debate
    return discussion_of(community, debate.id if debate else name, debate, Gate(log))


def list_solutions(home: Home, name: str) -> list[Candidate]:
    """The models' and people's, on an issue or a debate."""
    debate_id = community_at(home.log).debate_of(name)
    record = None if debate_id is None else get_record(home, debate_id)
    return list(candidates_of(community_at(home.log), get_discussion(home, name), record, VIEWS))


def get_people_totals(home: Home, *, at: Moment | None = None) -> PeopleTotals:
    """How people's votes compare with the models'."""
    return home.read_models.read(
        lambda values: people_totals(stored_community(values), values, VIEWS), as_of(home.log, at)
    )


class OpenReport(Struct, frozen=True, kw_only=True):
    id: str
    made_at: str
    about: str
    target: str  # as `hide` takes it
    complaint: str | None
    words: list[Seen]  # those reported, in every wording
    author: Author | None  # unless they are a model's


class Reports(Abridged, frozen=True):
    reports: list[OpenReport]


class LateGrouping(Struct, frozen=True):
    debate: str
    groups: list[GroupShown]


class Pending(Abridged, frozen=True, kw_only=True):
    reports: list[OpenReport]
    held: list[Listed]
    unfinished: list[Listed]
    queue: list[IssueShown]
    topics: list[TopicShown]
    groupings: list[LateGrouping]


class Operations(Abridged, frozen=True, kw_only=True):
    daily_budget_usd: float | None
    spent_today_usd: float
    spend: Spend  # over thirty days
    routes: list[RouteHealth]  # over one day
    cannot_ask: dict[str, str]


def list_reports(home: Home) -> Reports:
    """Readers' reports."""
    gate, community = Gate(home.log, private=True), community_at(home.log)
    return Reports(
        [
            OpenReport(
                id=name,
                made_at=timestamp(entry.at),
                about=entry.event.about,
                target=as_target(entry.event.about, place),
                complaint=gate.text(entry.event.complaint),
                words=words_at(TextProvenance(home.log.stream(entry.event.about)), place, gate),
                author=author_of(community, entry.event.about, gate),
            )
            for name, entry in community.open_reports.items()
            for place in [(entry.event.target, entry.event.post)]
        ]
    )


def get_pending(home: Home) -> Pending:
    """What waits for a moderator or an operator."""
    values, gate = home.read_models.now(), Gate(home.log)

    def listed(*statuses: Status) -> list[Listed]:
        rows = [row for each in statuses for row in rows_in(values, list_name(ALL, "status", each))]
        rows.sort(key=lambda row: row.first_position)
        return listing(rows, gate, values).debates

    return Pending(
        reports=list_reports(home).reports,
        held=listed(Status.HELD),
        unfinished=listed(Status.WAITING, Status.RUNNING, Status.PAUSED),
        queue=get_queue(home).issues,
        topics=[
            each
            for each in list_topics(home).topics
            if each.status == "suggested" and each.takes_votes
        ],
        groupings=list(_late_groupings(home)),
    )


def get_operations(home: Home) -> Operations:
    """How the worker and the routes are doing, as the console shows it."""
    today, roster = timestamp(now())[:10], list_models(home).models
    spend = get_spend(home, since=timestamp(now() - (_SPEND_DAYS - 1) * DAY)[:10])
    health = route_health(home.log, position_before(home.log, timestamp(now() - DAY)))
    return Operations(
        daily_budget_usd=home.settings().limits.day_limit_usd,
        spent_today_usd=spend.days[today].cost_usd if today in spend.days else 0,
        spend=spend,
        routes=[health.get(each.model) or health_of(each.model, []) for each in roster],
        cannot_ask={each.model: each.problem for each in roster if each.problem},
    )


def _late_groupings(home: Home) -> Iterator[LateGrouping]:
    for stream in dict.fromkeys(entry.stream for entry in home.log.entries(of=[HelperJoined])):
        debate, gate = load(home.log, stream).debate, Gate(home.log, private=True)
        if (groups := VIEWS[debate.started.format].groups_to_approve(debate, gate)) is not None:
            yield LateGrouping(debate.id, groups)
