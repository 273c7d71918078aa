"""Making, entering and recovering accounts, and the keys of agents."""

from msgspec import Struct

from ....adapters.accounts.store import digest_of, hash_password, is_password, new_token
from ....domain.community.accounts import (
    PERSONS,
    STAFF,
    Account,
    Role,
    checked_login,
    checked_password,
)
from ....domain.community.events import PEOPLE, RoleSet
from ....domain.content import limits
from ....domain.content.phrasing import DAY
from ....domain.content.validation import Refused, checked_name
from ....log.clock import now
from ...home import Home
from .acting import acting, current, unsuspended
from .names import checked_name_for

LOGIN_LASTS = 30 * DAY


class WrongPassword(Refused):
    pass


class AgentKey(Struct, frozen=True):
    """The secret is shown this once. Only its digest is kept."""

    account: Account
    secret: str


def add_account(
    home: Home, login: str, password: str, *, public_name: str = "", role: str = Role.MEMBER
) -> Account:
    """Makes an account. With no public name, its posts are signed with a number."""
    home.settings()
    login, name = checked_login(login), public_name.strip() and checked_name_for(home, public_name)
    wanted, hashed = checked_role(role), hash_password(checked_password(password))
    if wanted in STAFF:
        home.signer.check()  # before there is an account to leave half made
    made = home.accounts.add(login=login, name=name or None, role=Role.MEMBER, password_hash=hashed)
    return give_role(home, made, wanted, "operator") if wanted in STAFF else made


def give_role(home: Home, account: Account, role: Role, by: str) -> Account:
    """The only way onto the staff, so the log names everyone who can sign a decision."""
    assert role is not Role.AGENT
    with acting(home) as act:
        account, draft = current(home, account), act.drafts.new()
        if account.is_suspended and role in STAFF:
            raise Refused(f"{account.name} is suspended. Reinstate the account first.")
        if account.role is not role:
            name, actor = draft.add(account.name), draft.add(checked_name(by))
            act.append(PEOPLE, RoleSet(name=name, role=role.value, by=actor), draft)
            with home.changing_account(account.id):
                home.accounts.set_role(account.id, role)
    return current(home, account)


def list_accounts(home: Home) -> list[Account]:
    """The site's accounts."""
    home.settings()
    return home.accounts.with_role(*Role)


def find_account(home: Home, login: str) -> Account:
    """The account with that name. Refuses if there is none."""
    if account := home.accounts.named(checked_login(login)):
        return account
    raise Refused(f"There is no account {login!r}.")


def set_password(home: Home, login: str, password: str) -> Account:
    """Gives an account a new password.

    Signs the account out everywhere, and ends its recovery code. Agents keep their keys.
    """
    account, hashed = find_account(home, login), hash_password(checked_password(password))
    with home.changing_account(account.id):
        home.accounts.set_password(account.id, hashed)
    return account


def new_recovery_code(home: Home, account: Account) -> str:
    """It is shown this once, and takes the place of any other."""
    with home.changing_account(account.id):
        return home.accounts.new_code(account.id)


def recover_account(home: Home, login: str, code: str, password: str) -> Account:
    """Uses the code up, signs the account out everywhere, and revokes its agents' keys."""
    hashed = hash_password(checked_password(password))
    account = home.accounts.named(login.strip().lower())
    with home.changing_account(number := account.id if account else 0):
        if home.accounts.use_code(number, code, hashed, now()) and account:
            return account
    raise WrongPassword("The account name or the code is wrong, or the code is used up or too old.")


def check_password(home: Home, login: str, password: str) -> Account:
    account = home.accounts.named(login.strip().lower())
    if is_password(password, account and home.accounts.password_hash(account.id)) and account:
        return account
    raise WrongPassword("The account name or the password is wrong.")


def sign_in(home: Home, login: str, password: str) -> str:
    """A new login's token. A change of password during the slow check would not have ended it."""
    named = home.accounts.named(login.strip().lower())
    checked = named and home.accounts.password_hash(named.id)
    token = begin_login(home, account := check_password(home, login, password))
    if home.accounts.password_hash(account.id) != checked:
        end_login(home, token)
        raise WrongPassword("The password has just been changed. Sign in with the new one.")
    return token


def begin_login(home: Home, account: Account) -> str:
    """Always a new token, so that one planted before signing in is worth nothing after."""
    token = new_token()
    home.accounts.add_token(digest_of(token), account.id, now(), now() + LOGIN_LASTS)
    return token


def end_login(home: Home, token: str) -> None:
    if holder := holder_of(home, token):
        with home.changing_account(holder.id):
            home.accounts.remove_token(digest_of(token))


def holder_of(home: Home, token: str) -> Account | None:
    return home.accounts.holder_of(digest_of(token), now())


def add_agent(home: Home, owner: Account, name: str) -> AgentKey:
    """Gives a member an agent, and returns its key, which is shown only this once."""
    name, key = " ".join(name.split()), f"agent-{new_token()}"
    if name not in (each.name for each in home.accounts.agents_of(owner.id)):
        name = checked_name_for(home, name)
    with home.log.write_lock():
        agents = home.accounts.agents_of(unsuspended(home, owner).id)
        agent = next((each for each in agents if each.name == name), None)
        # Revoked ones count, or each new agent would be one more vote.
        if not agent and len(agents) >= limits.AGENTS_OF_A_MEMBER:
            raise Refused(
                f"An account has at most {limits.AGENTS_OF_A_MEMBER} agents. "
                "Give the name of one that you have, and it gets a new key."
            )
        agent = agent or home.accounts.add(login=None, name=name, role=Role.AGENT, owner=owner.id)
        with home.changing_account(agent.id):
            home.accounts.remove_tokens(agent.id)
        home.accounts.add_token(digest_of(key), agent.id, now(), None)
    return AgentKey(current(home, agent), key)


def revoke_key(home: Home, owner: Account, agent: int) -> None:
    """Revokes an agent's key."""
    if agent not in (each.id for each in home.accounts.agents_of(owner.id)):
        raise Refused(f"You have no agent {agent}.")
    with home.changing_account(agent):
        home.accounts.remove_tokens(agent)


def checked_role(typed: str) -> Role:
    if typed not in PERSONS:
        raise Refused(f"There is no role {typed!r}. Choose from member, moderator and admin.")
    return Role(typed)
