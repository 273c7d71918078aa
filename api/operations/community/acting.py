"""What people's operations share: catch up, ask the rules and append, under the write lock."""

import re
import secrets
from collections.abc import Callable, Generator
from contextlib import contextmanager

from ....domain.community import events as ev
from ....domain.community.accounts import Account, NotAllowed, Role
from ....domain.community.events import PEOPLE, RulesSet
from ....domain.community.rules import allow, next_stream
from ....domain.community.state import CommunityState
from ....domain.content.phrasing import SECOND
from ....domain.content.texts import Draft
from ....domain.content.validation import Refused
from ....domain.events.base import LABEL_PATTERN, Entry
from ....log.store import Transaction
from ....projections.read_models.community import StreamContext, community_at
from ...home import Drafts, Home
from ...lost_refusals import REFUSING_EVENTS


class Act:
    def __init__(self, transaction: Transaction, drafts: Drafts) -> None:
        self.transaction = transaction
        self.drafts = drafts
        self.once_allowed: list[Callable[[], None]] = []
        self.community: CommunityState = community_at(transaction.log).after(transaction.entries)

    def append(self, stream: str, event: ev.CommunityEvent, draft: Draft | None = None) -> Entry:
        transaction = self.transaction
        # First, so that the rules judge it at the very time that the log will show.
        with transaction.savepoint():
            entry = transaction.append(stream, event, draft)
            around = StreamContext(
                lambda name: [e for e in transaction.stream(name) if e.position < entry.position],
                transaction.words,
            )
            allow(self.community, stream, event, entry.at, around)
        self.community = self.community.after([entry])
        return entry

    def open(self, event: ev.CommunityEvent, draft: Draft) -> Entry:
        return self.append(next_stream(self.community, type(event)), event, draft)


@contextmanager
def acting(home: Home) -> Generator[Act]:
    drafts = home.drafts()
    with home.signing() as log:
        with log.transaction() as transaction:
            act = Act(transaction, drafts)
            yield act
            for step in act.once_allowed:
                step()
            may_refuse = any(isinstance(e.event, REFUSING_EVENTS) for e in transaction.entries)
        if may_refuse:
            home.keep_erased()  # now, since a server may not open its log again before a restore


def current(home: Home, account: Account) -> Account:
    """Another request may have changed or deleted it since this one began."""
    if found := home.accounts.get(account.id):
        return found
    raise Refused("That account has been deleted.")


def unsuspended(home: Home, account: Account) -> Account:
    if (found := current(home, account)).is_suspended:
        raise NotAllowed("This account is suspended, so it cannot post, edit or vote.")
    return found


def own_authors(home: Home, community: CommunityState, account: Account) -> list[str]:
    """Its own, and then those of its agents."""
    accounts = current(home, account), *home.accounts.agents_of(account.id)
    return list(filter(None, map(community.author_of, accounts)))


def checked_id(typed: str) -> str:
    if not re.match(LABEL_PATTERN, name := typed.strip()):
        raise Refused(f"{typed[:80]!r} is not an id. An id is like issue-3 or post-12.")
    return name


def as_author(home: Home, act: Act, account: Account) -> str:
    account = unsuspended(home, account)
    if author := act.community.author_of(account):
        return author
    draft = act.drafts.new()
    joined = ev.AuthorJoined(draft.add(account.name), account.role is Role.AGENT)
    act.once_allowed.append(lambda: home.accounts.set_name_text(account.id, joined.name))
    return act.open(joined, draft).stream


def as_voter(home: Home, act: Act, account: Account, subject: str) -> str:
    unsuspended(home, account)
    if known := home.accounts.pseudonyms(account.id).get(subject):
        return known
    # Stored before the vote is, so that a crash between the two cannot give a second vote.
    pseudonym = secrets.token_hex(16)
    act.once_allowed.append(lambda: home.accounts.keep_pseudonym(account.id, subject, pseudonym))
    return pseudonym


def set_rules(home: Home) -> None:
    """Logs the settings for people's part, if they have changed.

    A site that has never been open logs nothing.
    """
    if not home.settings_file.exists():
        return
    settings = home.settings()
    wanted = RulesSet(
        is_open=settings.site.participation,
        delay=settings.people.delay_minutes * 60 * SECOND,
        notice=settings.people.notice_hours * 3_600 * SECOND,
        debates_a_day=settings.people.debates_a_day,
        debates_an_author=settings.people.debates_an_author,
    )
    community = community_at(home.log)
    if wanted != community.rules and (wanted.is_open or community.is_open):
        with acting(home) as act:
            if wanted != act.community.rules:
                act.append(PEOPLE, wanted)
