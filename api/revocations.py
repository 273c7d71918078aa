"""Keeps what an account gave up or lost from coming back when an older accounts store is put back.

That is a password, a login, a recovery code, an agent's key, a public name, a role, or the right
to post. The home lists each change, and the store lists the ids of those that it has had.
"""

import secrets
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from ..adapters.accounts.store import Accounts
from ..domain.community.accounts import Account, Role
from ..domain.community.events import PEOPLE, AccountRuled, RoleSet
from ..domain.content.phrasing import counted
from ..domain.content.texts import Draft
from ..log.store import Log
from ..projections.read_models.community import community_at
from .memory import Memory, Revocation, first_event
from .names import has_name

_WHY = "It had been suspended before the accounts were restored from an older copy."
_RANKS = list(Role)


@contextmanager
def remembering(log: Log, accounts: Accounts, memory: Memory, account: int) -> Generator[None]:
    """Goes around a change to an account, or to its agents' keys."""
    before, credentials = accounts.get(account), accounts.credentials(account)
    suspender = accounts.suspender(account)
    yield
    if not (before and (after := accounts.get(account))):
        return  # a deletion is remembered as an erasure
    nothing = Revocation(id=secrets.token_hex(8), account=account, log=first_event(log))
    suspended_by = accounts.suspender(account)
    change = replace(
        nothing,
        credentials=sorted(credentials - accounts.credentials(account)),
        is_renamed=after.name != before.name,
        role=after.role if after.role is not before.role else None,
        suspended_by=suspended_by if suspended_by is not suspender else None,
        is_reinstated=bool(suspender and not suspended_by),
    )
    if change != nothing:
        accounts.note_revocations([change.id])  # first, or another process would repeat it
        memory.add_revocation(change)


def revoke_again(
    log: Log, accounts: Accounts, memory: Memory, by: str, new_draft: Callable[[], Draft]
) -> Iterator[str]:
    """Tells what it did. It gives nothing back: no new password, promotion or reinstatement."""
    if all(map(accounts.has_had, memory.last_revocations())) or not accounts.last_id:
        return
    with log.write_lock():
        had, first = accounts.revocations(), first_event(log)
        lost = [each for each in memory.revocations() if each.id not in had]
        locked, others = accounts.revoke({d for each in lost for d in each.credentials})
        for number in locked:
            yield f"Ended an old password of account {number}, which needs a new one"
        if others:
            yield f"Ended {counted(others, 'login, code or key', 'logins, codes or keys')} again"
        changes: dict[int, list[Revocation]] = {}
        for each in lost:
            if not first or each.log in ("", first):
                changes.setdefault(each.account, []).append(each)
        for account in accounts.among(changes):
            yield from _change_again(log, accounts, account, changes[account.id], by, new_draft)
        accounts.note_revocations(each.id for each in lost)


def _change_again(
    log: Log,
    accounts: Accounts,
    account: Account,
    changes: list[Revocation],
    by: str,
    new_draft: Callable[[], Draft],
) -> Iterator[str]:
    """Staff and suspensions are on the public record, so those are logged again."""
    if has_name(account) and any(each.is_renamed for each in changes):
        accounts.erase_name(account)
        account = replace(account, name=account.numbered_name)
        yield f"Took an old public name from account {account.id}"
    role = next((each.role for each in reversed(changes) if each.role), account.role)
    if role is not Role.AGENT and _RANKS.index(role) < _RANKS.index(account.role):
        with log.transaction() as transaction:
            draft = new_draft()
            event = RoleSet(name=draft.add(account.name), role=role.value, by=draft.add(by))
            transaction.append(PEOPLE, event, draft)
            accounts.set_role(account.id, role)
        yield f"Made account {account.id} a {role} again"
    rulings = (each for each in reversed(changes) if each.suspended_by or each.is_reinstated)
    if suspender := next((each.suspended_by for each in rulings), None):
        with log.transaction() as transaction:
            draft, author = new_draft(), community_at(log).author_of(account)
            why = {"reason": draft.add(_WHY), "by": draft.add(by)}
            transaction.append(PEOPLE, AccountRuled(act="suspended", author=author, **why), draft)
            accounts.set_suspender(account.id, suspender)
        yield f"Suspended account {account.id} again"
