"""Hides text, and puts it back in view. The events stay as they were."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, cast

from msgspec.structs import asdict

from ....domain.community.accounts import NotAllowed, is_moderators
from ....domain.community.events import PEOPLE, AuthorJoined, SubmissionTaken, is_community_stream
from ....domain.content.validation import Refused
from ....domain.engine.provenance import Place, TextProvenance
from ....domain.events.amendments import Correction, ErasureBegun, Hidden, Noted, Redacted, Unhidden
from ....domain.events.base import Entry, TextRole
from ....domain.formats.registry import is_debate
from ....log.store import Log, Transaction
from ....projections.read_models.community import community_at
from ....projections.records.fields import Decided
from ....projections.visibility.erasures import still_public
from ....projections.visibility.gate import Gate
from ...home import Drafts, Home
from ...runner.progress import Notice, Watch
from .copies import DoneAlready, Unreached, clearing, unreached
from .correcting import as_decided, attributed, place_of

_WHOLE: Place = None, None


class Hid(Decided, frozen=True, kw_only=True):
    """What `hide` returns: the decision, and the published folders that it could not reach."""

    not_updated: list[Unreached]


def hide(
    home: Home, target: int | str, reason: str, *, by: str = "operator", watch: Watch | None = None
) -> Decided:
    """Takes words out of every public output, until `unhide`.

    `target` is a position, `POSITION:POST`, or an id. An author's takes all that they posted.
    """
    (stream, place), drafts = place_of(home.log, target), home.drafts()
    with clearing(home, watch), home.signing() as log, log.transaction() as transaction:
        moderating = Moderating(transaction, drafts, reason, by)
        entry = moderating.hide(stream, place)
        moderating.hide_authors(_agents_of(home, stream, place), along_with=stream)
    if watch and (repeats := still_public(log, stream, place)):
        positions = ", ".join(map(str, repeats))
        watch(Notice(f"Some of these words are still public, repeated at position {positions}."))
    if watch and (origin := _public_origin(log, stream, place)):
        watch(Notice(f"This debate began from {origin}, which is public until it is hidden too."))
    return Hid(**asdict(as_decided(log, entry)), not_updated=list(unreached(home)))


def unhide(
    home: Home, target: int | str, reason: str, *, by: str = "operator", watch: Watch | None = None
) -> Decided:
    """Lifts a hide."""
    (stream, place), drafts = place_of(home.log, target), home.drafts()
    with clearing(home, watch), home.signing() as log, log.transaction() as transaction:
        entry = Moderating(transaction, drafts, reason, by).unhide(stream, place)
    provenance = TextProvenance(log.stream(stream))
    others = [
        p
        for p in provenance.hides
        if not provenance.covered(p).isdisjoint(provenance.covered(place))
    ]
    if watch and others:
        typed = ", ".join(as_target(stream, each) for each in others)
        watch(Notice(f"Another hide still covers some of it: {typed}."))
    return as_decided(log, entry)


def would_allow(home: Home, act: Literal["hide", "unhide"], target: str, by: str) -> bool:
    with home.log.dry_run() as transaction, suppress(Refused):
        moderating = Moderating(transaction, home.drafts(), "A rehearsal.", by)
        (moderating.hide if act == "hide" else moderating.unhide)(*place_of(home.log, target))
        return True
    return False


class Moderating:
    """One decision, logged in each stream that it reaches."""

    def __init__(self, transaction: Transaction, drafts: Drafts, reason: str, by: str) -> None:
        self._transaction = transaction
        self._drafts = drafts
        self._why = reason, by
        self._is_moderator = is_moderators(by)
        self._community = community_at(transaction.log)

    def hide(self, stream: str, place: Place, along_with: str | None = None) -> Entry:
        provenance = self._within_role(stream, place)
        provenance.covered(place)
        if earlier := provenance.hides.get(place):
            if not self._can_replace(earlier):
                since = f"since position {earlier.position}"
                raise DoneAlready(f"{as_target(stream, place)} is hidden already, {since}.")
            self._append(stream, Unhidden, place)
        entry = self._append(stream, Hidden, place, along_with=along_with)
        for debate, copied_place in _debate_copies(self._transaction, stream, place):
            if (earlier := self._provenance(debate).hides.get(copied_place)) is None:
                self._append(debate, Hidden, copied_place)
            elif self._can_replace(earlier):
                self._append(debate, Unhidden, copied_place)
                self._append(debate, Hidden, copied_place)
        if place == _WHOLE and is_debate(stream):
            for post in self._community.threads.get(self._community.subject_of(stream), ()):
                earlier = self._provenance(post).hides.get(_WHOLE)
                if earlier is None or (_along_with(earlier) == stream and self._outranks(earlier)):
                    self._append(post, Hidden, _WHOLE, along_with=stream)
        elif place == _WHOLE and stream in self._community.authors:
            for each in self._community.written_by([stream]):
                self._hide_with(each, along_with or stream)
        return entry

    def hide_authors(self, authors: Sequence[str], along_with: str | None = None) -> None:
        """One account's. Unhiding the first gives the others back too."""
        for author in authors:
            self._hide_with(author, along_with)
            along_with = along_with or author

    def unhide(self, stream: str, place: Place) -> Entry:
        provenance, target = self._within_role(stream, place), as_target(stream, place)
        if not provenance.hides_within(place):
            hidden = ", ".join(as_target(stream, each) for each in provenance.hides) or "nothing"
            raise Refused(f"There is no hide on {target}. Hidden in {stream}: {hidden}.")
        if place == _WHOLE and (debate := self._debate_hiding(stream)):
            raise Refused(f"{target} is a post on {debate}, which is hidden. Unhide that first.")
        entry = self._lift(stream, place)
        if place == _WHOLE and (is_debate(stream) or stream in self._community.authors):
            for other in [
                name for name, places in self._community.hides.items() if _WHOLE in places
            ]:
                own = self._provenance(other)
                if _along_with(own.hides.get(_WHOLE)) == stream and self._may_lift(own, _WHOLE):
                    self._lift(other, _WHOLE)
                    if debate := self._debate_hiding(other):
                        self._append(other, Hidden, _WHOLE, along_with=debate)
        return entry

    def _lift(self, stream: str, place: Place) -> Entry:
        provenance = self._provenance(stream)
        if not self._may_lift(provenance, place):
            raise NotAllowed("An admin hid that, so only an admin can unhide it.")
        provenance.add(entry := self._append(stream, Unhidden, place))
        # Several hides of an issue may share its debate's one copy.
        kept = [
            t for each in provenance.hides for t in _debate_copies(self._transaction, stream, each)
        ]
        for debate, copied_place in _debate_copies(self._transaction, stream, place):
            copy = self._provenance(debate)
            if (
                (debate, copied_place) not in kept
                and copy.hides_within(copied_place)
                and self._may_lift(copy, copied_place)
            ):
                self._append(debate, Unhidden, copied_place)
        for debate, copied_place in kept:
            if copied_place not in self._provenance(debate).hides:
                self._append(debate, Hidden, copied_place)
        return entry

    def _hide_with(self, stream: str, along_with: str | None) -> None:
        """What has a hide of its own keeps that, and so stays hidden when its author returns."""
        earlier = self._provenance(stream).hides.get(_WHOLE)
        is_free = earlier is None or is_debate(_along_with(earlier) or "")
        is_taken_over = _along_with(earlier) == along_with and self._outranks(earlier)
        if (is_free or is_taken_over) and not self._community.retracted.get(stream):
            self.hide(stream, _WHOLE, along_with)

    def _can_replace(self, hide: Entry) -> bool:
        """So that it stays when what it went with comes back, or so that no moderator lifts it."""
        if went_with := _along_with(hide):
            return is_debate(went_with) or not self._is_moderator or self._is_a_moderators(hide)
        return self._outranks(hide)

    def _outranks(self, hide: Entry | None) -> bool:
        return hide is not None and not self._is_moderator and self._is_a_moderators(hide)

    def _may_lift(self, provenance: TextProvenance, place: Place) -> bool:
        hides = (provenance.hides[each] for each in provenance.hides_within(place))
        return not self._is_moderator or all(map(self._is_a_moderators, hides))

    def _is_a_moderators(self, hide: Entry) -> bool:
        """If a redaction took its whole signature, it counts as an admin's."""
        by = self._provenance(hide.stream).with_copies(cast(Hidden, hide.event).by)[-1]
        return is_moderators(self._transaction.words(by))

    def _within_role(self, stream: str, place: Place) -> TextProvenance:
        """Moderators moderate posts. What only an admin may append, only an admin may hide."""
        provenance = self._provenance(stream)
        event = place[0] and provenance.entries[place[0]].event
        is_posted = is_debate(stream) or (is_community_stream(stream) and stream != PEOPLE)
        is_admins = isinstance(event, Noted | Correction | ErasureBegun | Redacted)
        if self._is_moderator and (is_admins or not is_posted):
            raise NotAllowed("That is the site's own event, so it needs an admin.")
        return provenance

    def _debate_hiding(self, stream: str) -> str | None:
        """The hidden debate that this post is on."""
        post = self._community.posts.get(stream)
        debate = self._community.debate_of(post.event.subject) if post else None
        return debate if debate and _WHOLE in self._provenance(debate).hides else None

    def _provenance(self, stream: str) -> TextProvenance:
        return TextProvenance(self._transaction.stream(stream))

    def _append(
        self, stream: str, kind: Callable[..., Hidden | Unhidden], place: Place, **more: str | None
    ) -> Entry:
        why = attributed(draft := self._drafts.new(), *self._why)
        event = kind(target=place[0], post=place[1], **why, **more)
        return self._transaction.append(stream, event, draft)


def _debate_copies(
    transaction: Transaction, stream: str, place: Place
) -> Iterator[tuple[str, Place]]:
    """Where a debate has its own copy of an issue or a topic."""
    entries, (target, post) = transaction.stream(stream), place
    posted = (e.position for e in entries if e.event.fields_with(TextRole.SUBJECT))
    if target is not None and target not in posted:
        return
    for taken in (entry.event for entry in entries if isinstance(entry.event, SubmissionTaken)):
        provenance = TextProvenance(transaction.stream(taken.debate))
        start = next(iter(provenance.entries))
        yield taken.debate, (start, post if post in provenance.posts(start) else None)


def _along_with(hide: Entry | None) -> str | None:
    return hide.event.along_with if hide and isinstance(hide.event, Hidden) else None


def _agents_of(home: Home, stream: str, place: Place) -> list[str]:
    """The authors that are a whole author's agents, which only the accounts know."""
    community = community_at(home.log)
    if place != _WHOLE or stream not in community.authors:
        return []
    joined = cast(AuthorJoined, home.log.stream(stream)[0].event)
    owner = home.accounts.with_name_text(joined.name)
    agents = home.accounts.agents_of(owner.id) if owner else []
    return list(filter(None, map(community.author_of, agents)))


def _public_origin(log: Log, stream: str, place: Place) -> str | None:
    """The issue or topic that still shows the words whose copy was hidden."""
    community = community_at(log)
    origin = community.origins.get(stream)
    if origin is None or place[0] not in (None, log.stream(stream)[0].position):
        return None
    issue, gate = community.issues.get(origin), Gate(log)
    texts = issue.wording.texts.values() if issue else [community.suggestions[origin].resolution]
    return origin if any(map(gate.text, texts)) else None


def as_target(stream: str, place: Place) -> str:
    return ":".join(str(each) for each in place if each) or stream
