"""An author's edits. The words that one replaces leave the public record."""

from collections.abc import Mapping

from ....domain.community import events as ev
from ....domain.community.accounts import Account
from ....domain.community.rules import post_in, suggestion_in
from ....domain.community.typed import checked_words
from ....domain.content import limits
from ....domain.content.texts import Draft, TextId
from ....domain.content.validation import Issue, Refused
from ....domain.engine.provenance import TextProvenance
from ....domain.events.amendments import Superseded
from ....domain.events.base import TextRole
from ...home import Home
from ..amending.copies import clearing
from ..amending.correcting import attributed
from .acting import Act, acting, unsuspended
from .posting import checked_issue, own_issue, require_new_topic

AUTHOR = "The author"  # who signs what an author's act withholds or erases


class Stale(Refused):
    """The edit began from words that have changed since."""


def edit_issue(
    home: Home, account: Account, issue_id: str, issue: Issue, *, revision: int | None = None
) -> None:
    """Rewords an issue, as its author.

    `revision` is that of the words that it began from. A debate's copy of them goes too.
    """
    issue = checked_issue(issue)
    with clearing(home), acting(home) as act:
        posted, draft = own_issue(home, act, unsuspended(home, account), issue_id), act.drafts.new()
        old = posted.wording.texts
        new = _reworded(act, draft, old, issue.texts())
        if (new, issue.country or None) == (old, posted.wording.country):
            return
        _require_revision(act, posted.id, revision)
        act.append(posted.id, ev.IssueEdited(**new, country=issue.country or None), draft)
        replaced = [name for name in old if new.get(name) != old[name]]
        why = "The issue was edited."
        supersede(act, posted.id, [old[name] for name in replaced], why)
        if posted.debate:
            copies = act.transaction.stream(posted.debate)[0].event.fields_with(TextRole.SUBJECT)
            supersede(act, posted.debate, [copies[n] for n in replaced if n in copies], why)


def edit_post(
    home: Home,
    account: Account,
    post: str,
    body: str,
    *,
    title: str | None = None,
    revision: int | None = None,
) -> None:
    """Rewords a solution or comment. With no `title`, a solution keeps its own. Votes stand."""
    words = {"body": checked_words("The post", body, limits.POST_CHARACTERS)}
    if title is not None:
        words["title"] = checked_words("The title", title, limits.TITLE_CHARACTERS)
    with clearing(home), acting(home) as act:
        old, draft = post_in(act.community, post).texts, act.drafts.new()
        _require_own(home, act, account, post)
        if (new := old | _reworded(act, draft, old, words)) == old:
            return
        _require_revision(act, post, revision)
        act.append(post, ev.PostEdited(**new), draft)
        supersede(act, post, [t for t in old.values() if t not in new.values()], "It was edited.")


def edit_topic(
    home: Home, account: Account, topic: str, resolution: str, *, revision: int | None = None
) -> None:
    """Rewords a suggested topic, which then awaits approval again. Votes stand."""
    resolution = checked_words("The topic", resolution, limits.TITLE_CHARACTERS)
    with clearing(home), acting(home) as act:
        old, draft = suggestion_in(act.community, topic).resolution, act.drafts.new()
        _require_own(home, act, account, topic)
        if act.transaction.words(old) == resolution and old not in act.community.superseded:
            return
        _require_revision(act, topic, revision)
        require_new_topic(act, resolution, but=topic)
        act.append(topic, ev.TopicEdited(resolution=draft.add(resolution)), draft)
        supersede(act, topic, [old], "It was edited.")


def supersede(act: Act, stream: str, texts: list[TextId], why: str) -> None:
    provenance = TextProvenance(act.transaction.stream(stream))
    gone = {text for edit in provenance.edits for text in provenance.superseded(edit)}
    if left := tuple(text for text in texts if text not in gone):
        draft = act.drafts.new()
        superseded = Superseded(texts=left, **attributed(draft, why, AUTHOR))
        act.transaction.append(stream, superseded, draft)


def _reworded(
    act: Act, draft: Draft, old: Mapping[str, TextId], typed: Mapping[str, str]
) -> dict[str, TextId]:
    """A browser sends every line break in one way, whatever the first words had."""

    def is_same(name: str) -> bool:
        if name not in old or old[name] in act.community.superseded:  # as after a restore
            return False
        return act.transaction.words(old[name]).splitlines() == typed[name].splitlines()

    return {name: old[name] if is_same(name) else draft.add(typed[name]) for name in typed}


def _require_own(home: Home, act: Act, account: Account, stream: str) -> None:
    if act.community.writer_of(stream) != act.community.author_of(unsuspended(home, account)):
        raise Refused("Only its author can edit it.")


def _require_revision(act: Act, stream: str, revision: int | None) -> None:
    if revision not in (None, act.community.edits_of(stream).count):
        raise Stale(
            "It was edited elsewhere after you opened it, so this edit is not saved. "
            "Compare the two, and save again to replace that one."
        )
