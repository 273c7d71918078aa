"""Signing up, in and out; passwords; agents' keys; deleting an account."""

import re
from typing import Annotated

from msgspec import Meta

from ....domain.people.accounts import Account
from ...operations.people import accounts
from ..access import Access
from .action import Action, Call, Done, field, hidden

_PAGE = re.compile(r"[a-z][\w/-]*(?:\?[\w=&:%-]*)?", re.ASCII)  # of this site, and no other

Login = Annotated[str, field("Account name", "For signing in. It is never published.", "username")]
Password = Annotated[str, field("Your password", None, "current-password")]
NewPassword = Annotated[str, field("New password", "At least 10 characters.", "new-password")]
Next = Annotated[str, hidden("The page to go to afterwards.")]


class SignUp(Action, frozen=True):
    """No e-mail address is asked for, so only the operator can reset a lost password."""

    slug, heading, button = "sign-up", "Make an account", "Make my account"
    access, rate, login = Access.VISITOR, "sign_ups", "begins"

    name: Login
    password: Annotated[str, field("Password", "At least 10 characters.", "new-password")]
    public_name: Annotated[
        str, field("Public name", "Shown on your posts, and never on your votes. Optional.")
    ] = ""
    next: Next = ""

    def run(self, call: Call) -> Done:
        made = accounts.add_account(
            call.home, self.name, self.password, public_name=self.public_name
        )
        return _signed_in(call, made, self.next)


class SignIn(Action, frozen=True):
    slug, heading, button = "sign-in", "Sign in", "Sign in"
    access, rate, login = Access.SIGN_IN, "sign_ins", "begins"

    name: Annotated[str, field("Account name", None, "username")]
    password: Password
    next: Next = ""

    def run(self, call: Call) -> Done:
        account = accounts.check_password(call.home, self.name, self.password)
        return _signed_in(call, account, self.next)


class SignOut(Action, frozen=True):
    slug, heading, button = "sign-out", "Sign out", "Sign out"
    access, login = Access.ACCOUNT, "ends"

    def run(self, call: Call) -> Done:
        accounts.end_login(call.home, call.token or "")
        return Done("You are signed out.", "")


class ChangePassword(Action, frozen=True):
    """This signs you out everywhere else."""

    slug, heading, button = "change-password", "Change your password", "Change it"
    access, rate, login = Access.ACCOUNT, "sign_ins", "begins"

    password: Password
    new_password: NewPassword

    def run(self, call: Call) -> Done:
        changed = accounts.set_password(call.home, _proven(call, self.password), self.new_password)
        return _signed_in(call, changed, "")


class DeleteAccount(Action, frozen=True):
    """Your posts and votes stay. Your name, your agents and the link to your votes are erased."""

    slug, heading, button = "delete-account", "Delete your account", "Delete it for good"
    access, rate, login, shows_result = Access.ACCOUNT, "sign_ins", "ends", True

    password: Password

    def run(self, call: Call) -> Done:
        accounts.delete_account(call.home, _proven(call, self.password))
        return Done("Your account is deleted.", "")


class AddAgent(Action, frozen=True):
    """Naming an agent that you have already gives it a new key, and revokes its old one."""

    slug, heading, button = "add-agent", "A key for an agent", "Make the key"
    access, rate, shows_result = Access.MEMBER, "posts", True

    name: Annotated[str, field("The agent's public name")]

    def run(self, call: Call) -> Done:
        made = accounts.add_agent(call.home, call.account, self.name)
        message = "Copy the key now, since it is not shown again. Send it as Authorization: Bearer."
        return Done(message, "account/", str(made.account.id), secret=made.secret)


class RevokeKey(Action, frozen=True):
    slug, heading, button = "revoke-key", "Revoke an agent's key", "Revoke it"
    access = Access.ACCOUNT

    agent: Annotated[int, Meta(ge=1, le=2**31), hidden("The agent's id.")]

    def run(self, call: Call) -> Done:
        accounts.revoke_key(call.home, call.account, self.agent)
        return Done("The key is revoked.", "account/")


def _proven(call: Call, password: str) -> str:
    login = call.account.login or ""
    accounts.check_password(call.home, login, password)
    return login


def _signed_in(call: Call, account: Account, page: str) -> Done:
    accounts.end_login(call.home, call.token or "")
    page = page if len(page) < 200 and _PAGE.fullmatch(page) else "account/"
    return Done("You are signed in.", page, secret=accounts.begin_login(call.home, account))


ACTIONS = (SignUp, SignIn, SignOut, ChangePassword, DeleteAccount, AddAgent, RevokeKey)
