"""What people do with their accounts: names, passwords, agents' keys, and leaving."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from ....domain.community.accounts import Account
from ....domain.content.validation import Refused
from ...operations.community import accounts
from ...operations.community.erasing import delete_account
from ...operations.community.names import set_public_name
from ..access import Access
from .action import Action, Call, Done, Form, field, hidden

_PAGE = re.compile(r"[a-z][\w/-]*(?:\?[\w=&:%-]*)?", re.ASCII)  # of this site, and no other
Login = Annotated[str, field("Account name", None, "username")]
Password = Annotated[str, field("Your password", None, "current-password")]
NewPassword = Annotated[str, field("New password", "At least 10 characters.", "new-password")]
Again = Annotated[str | None, field("The new password again", None, "new-password", is_asked=True)]
Next = Annotated[str, hidden("The page to go to afterwards.")]
_KEEP_THE_CODE = (
    "Keep this recovery code somewhere safe. It is your way back in if you lose your password, "
    "and it is not shown again. Any earlier code no longer works."
)


class SignUp(Action, frozen=True):
    """No e-mail address is asked for. You get a recovery code, in case you lose your password."""

    slug, heading, button = "sign-up", "Make an account", "Make my account"
    access, rate, login, shows_result = Access.VISITOR, "sign_ups", "begins", True

    name: Annotated[
        str, field("Account name", "For signing in. It is never published.", "username")
    ]
    password: Annotated[str, field("Password", "At least 10 characters.", "new-password")]
    public_name: Annotated[
        str, field("Public name", "Shown on your posts, and never on your votes. Optional.")
    ] = ""
    next: Next = ""

    def run(self, call: Call) -> Done:
        made = accounts.add_account(
            call.home, self.name, self.password, public_name=self.public_name
        )
        return _with_code(
            call, made, _signed_in(call, accounts.begin_login(call.home, made), self.next)
        )


class SignIn(Action, frozen=True):
    slug, heading, button = "sign-in", "Sign in", "Sign in"
    access, rate, login = Access.SIGN_IN, "sign_ins", "begins"

    name: Login
    password: Password
    next: Next = ""

    def run(self, call: Call) -> Done:
        return _signed_in(call, accounts.sign_in(call.home, self.name, self.password), self.next)


class SignOut(Action, frozen=True):
    slug, heading, button = "sign-out", "Sign out", "Sign out"
    access, login = Access.ACCOUNT, "ends"

    def run(self, call: Call) -> Done:
        accounts.end_login(call.home, call.token or "")
        return Done("You are signed out.", "")


class ChangePassword(Action, frozen=True):
    """This signs you out everywhere else. Your agents' keys still work, unless you revoke them."""

    slug, heading, button = "change-password", "Change your password", "Change it"
    access, rate, login, shows_result = Access.ACCOUNT, "sign_ins", "begins", True

    password: Password
    new_password: NewPassword
    new_password_again: Again = None
    revoke_keys: Annotated[
        bool,
        field("Also revoke my agents' keys", "Do, if someone else knew your password.", "checkbox"),
    ] = False

    def run(self, call: Call) -> Done:
        _require_same(self.new_password, self.new_password_again)
        account = accounts.set_password(call.home, _proven(call, self.password), self.new_password)
        for agent in call.home.accounts.agents_of(account.id) if self.revoke_keys else ():
            accounts.revoke_key(call.home, account, agent.id)
        return _with_new_password(call, account, are_keys_revoked=self.revoke_keys)


class Recover(Action, frozen=True):
    """Give your recovery code, or one from an admin. This also revokes your agents' keys."""

    slug, heading, button = "recover", "Lost your password?", "Set my new password"
    access, rate, login, shows_result = Access.SIGN_IN, "sign_ins", "begins", True

    name: Login
    code: Annotated[str, field("Recovery code", "With none, ask an admin to reset your password.")]
    new_password: NewPassword
    new_password_again: Again = None

    def run(self, call: Call) -> Done:
        _require_same(self.new_password, self.new_password_again)
        account = accounts.recover_account(call.home, self.name, self.code, self.new_password)
        return _with_new_password(call, account, are_keys_revoked=True)


class NewRecoveryCode(Action, frozen=True):
    """It takes the place of any that you have."""

    slug, heading, button = "new-recovery-code", "A new recovery code", "Make the code"
    access, rate, shows_result = Access.ACCOUNT, "sign_ins", True

    password: Password

    def run(self, call: Call) -> Done:
        _proven(call, self.password)
        return _with_code(call, call.account, Done("You have a new recovery code.", "account/"))


class ChangeName(Action, frozen=True):
    """All your posts then show the new name, and the old one leaves the public record."""

    slug, heading, button = "change-name", "Change a public name", "Change it"
    access, rate = Access.ACCOUNT, "posts"

    public_name: Annotated[str, field("Public name", "Up to 40 characters.")]
    agent: Annotated[int | None, hidden("The id of an agent of yours, to rename that.")] = None

    def run(self, call: Call) -> Done:
        changed = set_public_name(call.home, self._named(call, self.agent), self.public_name)
        return Done(f"The public name is now {changed.name}.", "account/")

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        return Form({"public_name": cls._named(call, given.get("agent")).name})

    @staticmethod
    def _named(call: Call, agent: object) -> Account:
        if agent is None:
            return call.account
        for each in call.home.accounts.agents_of(call.account.id):
            if str(each.id) == str(agent):
                return each
        raise Refused("You have no such agent.")


class DeleteAccount(Action, frozen=True):
    """Your names, your agents and the link to your votes are erased, and the votes still count.

    Your issues and topics that have not been debated are withdrawn. This cannot be undone.
    """

    slug, heading, button = "delete-account", "Delete your account", "Delete it for good"
    access, rate, login, shows_result = Access.ACCOUNT, "sign_ins", "ends", True

    password: Password
    erase_posts: Annotated[
        bool,
        field(
            "Erase all that I and my agents posted",
            "Otherwise the words stay public with no name, and you can never take them back.",
            "checkbox",
        ),
    ]

    def run(self, call: Call) -> Done:
        delete_account(call.home, _proven(call, self.password), erase_posts=self.erase_posts)
        posts = "Your posts are erased." if self.erase_posts else "Your posts stay, with no name."
        return Done("Your account is deleted.", "", details=[posts])

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        return Form({"erase_posts": "true"})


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
    try:
        accounts.check_password(call.home, login := call.account.login or "", password)
    except accounts.WrongPassword:
        raise accounts.WrongPassword("That is not your password.") from None
    return login


def _require_same(password: str, again: str | None) -> None:
    if again not in (None, password):
        raise Refused("The two new passwords differ. Type them again.")


def _signed_in(call: Call, token: str, page: str) -> Done:
    accounts.end_login(call.home, call.token or "")
    page = page if len(page) < 200 and _PAGE.fullmatch(page) else "account/"
    return Done("You are signed in.", page, secret=token)


def _with_code(call: Call, account: Account, done: Done) -> Done:
    code = accounts.new_recovery_code(call.home, account)
    return replace(done, details=[*done.details, _KEEP_THE_CODE], recovery_code=code)


def _with_new_password(call: Call, account: Account, *, are_keys_revoked: bool) -> Done:
    keys = f"Your agents' keys {'are revoked' if are_keys_revoked else 'still work'}."
    done = replace(
        _signed_in(call, accounts.begin_login(call.home, account), ""),
        message="Your password is changed, and you are signed out everywhere else.",
        details=[keys] if call.home.accounts.agents_of(account.id) else [],
    )
    return _with_code(call, account, done)


ACCOUNT_ACTIONS = (
    *(SignUp, SignIn, SignOut, ChangePassword, Recover, NewRecoveryCode),
    *(ChangeName, DeleteAccount, AddAgent, RevokeKey),
)
