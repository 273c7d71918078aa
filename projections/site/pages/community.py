"""The public pages of people taking part. A site that has never been open has none."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ....domain.community import events as ev
from ....domain.community.queue import ranked, waiting
from ....domain.community.rules import why_closed
from ....domain.community.state import FEWEST_ANSWERS, CommunityState
from ....domain.content.phrasing import after
from ....domain.engine.debate import Debate
from ....domain.events.base import kind_of
from ...read_models.issue_lists import FACETS, issues_with
from ...read_models.people import AUTHORS, ISSUES, written_by
from ...read_models.values import counted_under
from ...records.community import (
    PeopleTotals,
    author_shown,
    candidates_of,
    current_title,
    discussion_of,
    issue_shown,
    people_totals,
    post_shown,
    topic_shown,
    upvotes_earned,
    why_withheld,
)
from ...records.fields import Record
from ...records.output import to_json
from ..format_pages import Page, Section
from ..markup.paging import each_of, list_page, paged
from ..markup.rendering import page
from ..snapshot import Snapshot

_FACETS, _MOST_CHOICES = ("category", "country"), 50


def people_sections(snapshot: Snapshot) -> Iterator[Section]:
    sections = {"issues": _issues, "topics": _topics, "authors": _authors, "people": _totals}
    for name, pages in sections.items() if snapshot.community.rules else ():
        yield Section(name, f"{name}/", partial(pages, snapshot))


def people_context(
    snapshot: Snapshot, name: str, debate: Debate | None = None, record: Record | None = None
) -> dict[str, Any]:
    """For the page of an issue or a debate. `discussion` is None where it has nothing to show."""
    community = snapshot.community
    is_discussed = debate is None or debate.format.submission is not None
    is_closed = debate and (debate.hidden or debate.embargo)
    if not (is_discussed and _is_lively(community, name)) or is_closed:
        return {"discussion": None, "headline": None}
    discussion = discussion_of(community, name, debate, snapshot.gate)
    voter = snapshot.viewer and snapshot.viewer.pseudonyms.get(discussion.subject)
    kinds = ev.SolutionBacked, ev.PickJudged, ev.StanceBefore, ev.StanceAfter
    poll = community.poll(discussion.subject)
    return {
        "discussion": discussion,
        "candidates": {
            each.key: each for each in candidates_of(community, discussion, record, snapshot.views)
        },
        "headline": debate and current_title(community, name, debate.started.title, snapshot.gate),
        "is_closed": bool(why_closed(community, discussion.subject)),
        "mine": {kind.question: poll.answer(kind, voter) for kind in kinds},
    }


def _is_lively(community: CommunityState, name: str) -> bool:
    if community.rules is None:
        return False
    return (
        community.is_open
        or name in community.origins
        or community.subject_of(name) in community.changed_at
    )


def _issues(snapshot: Snapshot) -> Iterator[Page | Section]:
    gate = snapshot.gate

    def listed(only: tuple[str, str] | None, index: int | None) -> Mapping[str, Any]:
        name, base = _list_of(only)
        found, community = list_page(snapshot, name, base, index), snapshot.community
        return {
            "list_page": found,
            "issues": [issue_shown(community, community.issues[n], gate) for _, n in found.items],
            "chosen": base,
            "narrowed": only and f"{only[0]} “{_label(snapshot, *only)}”",
            # Only on the newest, so that a new issue changes no older page.
            "choices": _choices(snapshot) if index is None else {},
        }

    def pages(only: tuple[str, str] | None) -> Section:
        name, base = _list_of(only)
        return paged(snapshot, base, "community/issues.html", [name], partial(listed, only))

    def narrowed(facet: str) -> Iterator[Section]:
        return (pages((facet, v)) for v in counted_under(snapshot.values.counts(FACETS), facet))

    def queued() -> Mapping[str, Any]:
        community = snapshot.community
        issues = [issue_shown(community, issue, gate) for issue, _ in waiting(community)]
        delayed = dict.fromkeys(name for name, _ in community.delays.values())
        topics = (topic_shown(community, community.suggestions[name], gate) for name in delayed)
        return {"issues": issues, "topics": [t for t in topics if t.waiting], "after": after}

    def own(name: str) -> list[Page]:
        context = partial(people_context, snapshot, name)
        return [page(snapshot, f"issues/{name}/", "community/issue.html", context)]

    yield pages(None)
    for facet in _FACETS:
        yield Section(f"issues by {facet}", f"issues/{facet}/", partial(narrowed, facet))
    yield page(snapshot, "issues/queue/", "community/queue.html", queued)
    yield each_of(snapshot, ISSUES, "issues/", own)


def _list_of(only: tuple[str, str] | None) -> tuple[str, str]:
    """Its name, and its path. `only` is a facet and its value."""
    return (issues_with(*only), f"issues/{only[0]}/{only[1]}/") if only else (ISSUES, "issues/")


def _choices(snapshot: Snapshot) -> dict[str, dict[str, str]]:
    """The commonest, since anyone can make up a category."""
    counts, found = snapshot.values.counts(FACETS), dict[str, dict[str, str]]()
    for facet in _FACETS:
        commonest = Counter(counted_under(counts, facet)).most_common(_MOST_CHOICES)
        if labels := {value: _label(snapshot, facet, value) for value, _ in commonest}:
            found[facet] = dict(sorted(labels.items(), key=lambda each: each[1].lower()))
    return found


def _label(snapshot: Snapshot, facet: str, value: str) -> str:
    if facet == "country":
        return value.upper()
    first = snapshot.values.members(issues_with(facet, value)).page(0)[0]
    return snapshot.gate.text(snapshot.community.issues[first].wording.category) or "withheld"


def _topics(snapshot: Snapshot) -> Iterator[Page]:
    def context() -> Mapping[str, Any]:
        community = snapshot.community
        known = snapshot.viewer.pseudonyms if snapshot.viewer else dict[str, str]()
        votes = {name: community.poll(name).answer(ev.TopicBacked, known[name]) for name in known}
        return {
            "topics": [topic_shown(community, each, snapshot.gate) for each in ranked(community)],
            "backed": {name for name, vote in votes.items() if vote and vote.backs},
        }

    yield page(snapshot, "topics/", "community/topics.html", context)


def _authors(snapshot: Snapshot) -> Iterator[Section]:
    def context(author: str) -> Mapping[str, Any]:
        community, gate, own = (
            snapshot.community,
            snapshot.gate,
            written_by(snapshot.values, author)[::-1],
        )
        issues, posts, topics = (
            [name for name in own if kind_of(name) == kind]
            for kind in (ev.ISSUE, ev.POST, ev.SUGGESTION)
        )
        subjects = {community.posts[name].event.subject for name in posts}
        return {
            "author": author_shown(community, author, gate),
            "withheld_because": why_withheld([community.authors[author].event.name], gate),
            "issues": [issue_shown(community, community.issues[name], gate) for name in issues],
            "posts": [post_shown(community, community.posts[name], 0, gate) for name in posts],
            "topics": [
                topic_shown(community, community.suggestions[name], gate) for name in topics
            ],
            "earned": upvotes_earned(community, subjects).authors.get(author, {}),
        }

    def own(name: str) -> list[Page]:
        return [page(snapshot, f"authors/{name}/", "community/author.html", partial(context, name))]

    yield each_of(snapshot, AUTHORS, "authors/", own)


def _totals(snapshot: Snapshot) -> Iterator[Page]:
    def totals() -> PeopleTotals:
        return people_totals(snapshot.community, snapshot.values, snapshot.views)

    yield page(
        snapshot,
        "people/",
        "community/totals.html",
        lambda: {"totals": totals(), "fewest": FEWEST_ANSWERS},
    )
    yield Page("people/totals.json", lambda: to_json(totals()))
