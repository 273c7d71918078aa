"""What staff decide about an account. Each decision is in the public log."""

from typing import Literal

from msgspec import Struct

from ....domain.community import events as ev
from ....domain.community.accounts import STAFF, Account, NotAllowed, Role, is_moderators
from ....domain.content.phrasing import DAY
from ....domain.content.validation import Refused
from ....domain.events.base import Entry, kind_of
from ....log.clock import now
from ....projections.read_models.community import community_at
from ....projections.records.fields import Decided
from ...home import Home
from ...runner.progress import Watch
from ..amending.copies import clearing
from ..amending.correcting import as_decided, attributed
from ..amending.hiding import Moderating
from .accounts import checked_role, find_account, give_role
from .acting import Act, acting, current, own_authors

RESET_LASTS = 7 * DAY


class Reset(Struct, frozen=True):
    """The code is shown this once."""

    account: Account
    code: str


def find_member(home: Home, name: str) -> Account:
    """By its public name, or its author's id, such as author-3. An agent gives its owner."""
    if kind_of(typed := name.strip().lower()) == ev.AUTHOR and typed[7:].isdecimal():
        names = community_at(home.log).names
        first = next((text for text, author in names.items() if author == typed), None)
        found = first and home.accounts.with_name_text(first)
    else:
        found = home.accounts.known_as(" ".join(name.split()))
    if found and (found := home.accounts.get(found.owner) if found.owner else found):
        return found
    raise Refused(f"No account is known as “{name.strip()[:60]}”. Give the name on its posts.")


def set_role(home: Home, login: str, role: str, *, by: str = "operator") -> Account:
    """Changes what an account may do."""
    return give_role(home, find_account(home, login), checked_role(role), by)


def suspend_account(
    home: Home,
    login: str,
    reason: str,
    *,
    hide_posts: bool = False,
    by: str = "operator",
    watch: Watch | None = None,
) -> Decided:
    """Stops an account and its agents posting, editing and voting. Its debates leave the queue."""
    account, role = find_account(home, login), _role_of(by)
    with clearing(home, watch), acting(home) as act:
        account = current(home, account)
        if account.role in STAFF:
            raise Refused(f"{account.name} is on the staff. Make them a member first.")
        # An admin may repeat a moderator's, so that no moderator can end it.
        if home.accounts.suspender(account.id) in (role, Role.ADMIN):
            raise Refused(f"{account.name} is suspended already.")
        entry = _rule(act, account, "suspended", reason, by)
        authors = own_authors(home, act.community, account)
        for issue in [each for each in act.community.issues.values() if each.author in authors]:
            if issue.request:
                draft = act.drafts.new()
                act.append(issue.id, ev.DebateWithdrawn(**attributed(draft, reason, by)), draft)
        if hide_posts:
            Moderating(act.transaction, act.drafts, reason, by).hide_authors(authors)
        with home.changing_account(account.id):
            home.accounts.set_suspender(account.id, role)
    return as_decided(home.log, entry)


def reinstate_account(home: Home, login: str, reason: str, *, by: str = "operator") -> Decided:
    """Ends a suspension. What was hidden stays hidden."""
    account = find_account(home, login)
    with acting(home) as act:
        if not (account := current(home, account)).is_suspended:
            raise Refused(f"{account.name} is not suspended.")
        if not may_reinstate(home, account, by):
            raise NotAllowed("An admin suspended that account, so only an admin can reinstate it.")
        entry = _rule(act, account, "reinstated", reason, by)
        with home.changing_account(account.id):
            home.accounts.set_suspender(account.id, None)
    return as_decided(home.log, entry)


def reset_password(home: Home, login: str, reason: str, *, by: str = "operator") -> Reset:
    """Locks the account, until its holder sets a password with the code."""
    account = find_account(home, login)
    with acting(home) as act:
        _rule(act, current(home, account), "reset", reason, by)
    with home.changing_account(account.id):
        home.accounts.set_password(account.id, None)
    return Reset(account, home.accounts.new_code(account.id, now() + RESET_LASTS))


def suspension_of(home: Home, account: Account) -> Decided | None:
    """The log names only those who have posted."""
    author = community_at(home.log).author_of(account)
    for entry in reversed(home.log.stream(ev.PEOPLE)) if author and account.is_suspended else ():
        event = entry.event
        if isinstance(event, ev.AccountRuled) and (event.author, event.act) == (
            author,
            "suspended",
        ):
            return as_decided(home.log, entry)
    return None


def may_reinstate(home: Home, account: Account, by: str) -> bool:
    return not (is_moderators(by) and home.accounts.suspender(account.id) is Role.ADMIN)


def _role_of(signature: str) -> Role:
    return Role.MODERATOR if is_moderators(signature) else Role.ADMIN


def _rule(
    act: Act,
    account: Account,
    did: Literal["suspended", "reinstated", "reset"],
    reason: str,
    by: str,
) -> Entry:
    author, draft = act.community.author_of(account), act.drafts.new()
    ruled = ev.AccountRuled(act=did, author=author, **attributed(draft, reason, by))
    return act.append(ev.PEOPLE, ruled, draft)
