"""An author erases a post, or deletes the account. Every count stands."""

import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from ....domain.community import events as ev
from ....domain.community.accounts import Account, NotAllowed, Role
from ....domain.community.erasing import authored_in, repeats_of
from ....domain.community.state import CommunityState
from ....domain.content.texts import TextId
from ....domain.content.validation import Refused
from ....domain.engine.procedure import close_open_asks
from ....domain.engine.provenance import TextProvenance
from ....domain.engine.redaction import (
    Erasures,
    at_place,
    begin_erasures,
    redactions,
    unfinished_erasures,
)
from ....domain.events.base import TextRole
from ....domain.events.debate import Stopped
from ....domain.formats.registry import fold
from ....log.store import Claimed, claim, is_claimed
from ...home import Home
from ...memory import Erasure
from ...runner.progress import Watch
from ..amending.copies import Copies, clearing
from ..amending.redacting import request_digest
from .accounts import find_account
from .acting import Act, acting, checked_id, own_authors
from .editing import AUTHOR

_READER_WAIT_S, _POLL_S = 5.0, 0.05
_SITE, _REPEATED = "The site", "It repeats words that their author erased."
_QUOTED = "It may quote words that their author erased."


def delete_post(home: Home, account: Account, post: str) -> None:
    """Erases every wording of an issue, a solution, a comment or a topic: its own or its agent's.

    A debate on it loses its copy, and is stopped if it has not ended.
    """
    why = "It was taken back."
    with clearing(home):
        with acting(home) as act:
            post = erasable(home, act.community, account, post)
            debates = _erase(act, [post], why)
        _erase_copies(home, debates, why)
        home.log.finish_erasure(_READER_WAIT_S)


def erasable(home: Home, community: CommunityState, account: Account, post: str) -> str:
    if (author := community.writer_of(post := checked_id(post).lower())) is None:
        raise Refused(f"There is no issue, post or topic {post!r}.")
    if author not in own_authors(home, community, account):
        raise NotAllowed("Only its author can erase it.")
    return post


def delete_account(
    home: Home, login: str, *, erase_posts: bool = False, watch: Watch | None = None
) -> Account:
    """Deletes an account.

    Its names and its agents go, and what has not been debated is withdrawn. Votes stay.
    """
    account, why = find_account(home, login), "The account was deleted."
    with clearing(home, watch):
        with acting(home) as act:
            authors = own_authors(home, act.community, account)
            streams = act.community.written_by(authors)
            debates = _erase(act, streams, why) if erase_posts else []
            for stream in streams:
                is_undebated = not (
                    stream in act.community.posts or act.community.debate_from(stream)
                )
                if is_undebated and stream not in act.community.retracted:
                    act.append(stream, ev.Retracted(is_erased=False))
            _erase_names(act, account, authors, why)
            # So that nothing is posted while a debate's open asks are awaited.
            home.accounts.set_suspender(account.id, Role.ADMIN)
        _erase_copies(home, debates, why)
        # After the log, so that a failure leaves an account that can be deleted again.
        home.memory.add(home.log, Erasure(deleted=[account.id]))
        home.accounts.remove(account.id)
        home.log.finish_erasure(_READER_WAIT_S)
        home.accounts.finish_erasure(_READER_WAIT_S)
    return account


def _erase(act: Act, streams: Sequence[str], why: str) -> list[str]:
    """Returns the debates that began from them."""
    for stream in streams:
        if not act.community.retracted.get(stream):
            act.append(stream, ev.Retracted(is_erased=True))
            _erase_own(act, stream, why)
    _erase_reports(act, set(streams))
    return list(filter(None, map(act.community.debate_from, streams)))


def _erase_reports(act: Act, gone: Collection[str]) -> None:
    for entry in act.transaction.log.entries(of=[ev.Reported]) if gone else ():
        if isinstance(entry.event, ev.Reported) and entry.event.about in gone:
            report = TextProvenance(act.transaction.stream(entry.stream))
            _redact(act, entry.stream, at_place(report, (entry.position, None)), _QUOTED, _SITE)


def _erase_names(act: Act, account: Account, authors: Collection[str], why: str) -> None:
    """A name stays on the decisions that it signed."""
    names = {account.name}
    for author in authors:
        own = authored_in(TextProvenance(act.transaction.stream(author)))
        names.update(map(act.transaction.words, own))
        _erase_own(act, author, why)
    _erase_reports(act, authors)
    people, erasures = TextProvenance(act.transaction.stream(ev.PEOPLE)), Erasures()
    for position, entry in people.entries.items():
        if isinstance(entry.event, ev.RoleSet) and act.transaction.words(entry.event.name) in names:
            erasures |= at_place(people, (position, "name"))
    _redact(act, ev.PEOPLE, erasures, why, _SITE)


def _erase_own(act: Act, stream: str, why: str) -> None:
    own = _left(TextProvenance(act.transaction.stream(stream)))
    for event, draft in redactions(dict.fromkeys(own), why, AUTHOR, act.drafts.new):
        act.transaction.append(stream, replace(event, by_author=True), draft)


def _left(provenance: TextProvenance) -> list[TextId]:
    return [text for text in authored_in(provenance) if text not in provenance.redactions]


def _redact(act: Act, stream: str, erasures: Erasures, why: str, by: str) -> None:
    for each in redactions(erasures, why, by, act.drafts.new):
        act.transaction.append(stream, *each)


def _erase_copies(home: Home, debates: Sequence[str], why: str) -> None:
    """A runner has the words in hand, so they are only withheld until it lets the debate go."""

    def is_ours(debate: str, claims: ExitStack) -> bool:
        with suppress(Claimed):
            claims.enter_context(claim(home.log, debate))
            return True
        return False

    while debates:
        with ExitStack() as claims, acting(home) as act:
            debates = [d for d in debates if not _erase_copy(act, d, why, is_ours(d, claims))]
        if debates:
            Copies(home, None).clear()
        while debates and all(is_claimed(home.log, each) for each in debates):
            time.sleep(_POLL_S)


def _erase_copy(act: Act, name: str, why: str, is_ours: bool) -> bool:
    """False if it must be done again, with the claim."""
    transaction = act.transaction
    if not fold(transaction.stream(name)).ended:
        draft = act.drafts.new()
        reason = draft.add("Its author erased the words that it was about.")
        transaction.append(name, Stopped(draft.add(AUTHOR), reason), draft)
    provenance = TextProvenance(transaction.stream(name))
    own, start = _left(provenance), next(iter(provenance.entries))
    parts = provenance.entries[start].event.fields_with(TextRole.SUBJECT)
    quoting = {t: None for n in parts for t in at_place(provenance, (start, n)) if t not in own}
    repeats = repeats_of(provenance, own, transaction.words) | quoting
    # That of redacting its start, so that an operator can finish it if this process dies.
    request = request_digest(repr((name, (start, None))))
    if not is_ours:
        erasures = dict.fromkeys(own) | repeats
        for each in begin_erasures(provenance, erasures, request, why, AUTHOR, act.drafts.new):
            transaction.append(name, *each)
        return not erasures
    for failed in close_open_asks(fold(transaction.stream(name))):
        transaction.append(name, failed)
    _erase_own(act, name, why)
    _redact(
        act,
        name,
        repeats | unfinished_erasures(provenance, request, transaction.words),
        _REPEATED,
        _SITE,
    )
    return True
