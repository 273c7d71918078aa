"""Who is acting, and the checks on their names. Only a public name ever enters the log."""

import re
import unicodedata
from enum import StrEnum

from msgspec import Struct

from ..content import limits
from ..content.texts import TextId
from ..content.validation import Refused, checked
from ..rules.editions import CURRENT_EDITION
from .typed import checked_words, require_postable

_LOGIN = re.compile(r"[a-z0-9][a-z0-9._-]{2,39}")
_NUMBERED = re.compile(r"(?:the)?(?:author|member|moderator|admin)\d+")


class NotAllowed(Refused):
    """Not for this account."""


class Role(StrEnum):
    AGENT = "agent"
    MEMBER = "member"
    MODERATOR = "moderator"
    ADMIN = "admin"


STAFF = frozenset({Role.MODERATOR, Role.ADMIN})
PERSONS = STAFF | {Role.MEMBER}


class Account(Struct, frozen=True, kw_only=True):
    id: int
    login: str | None  # an agent has a key instead
    name: str  # public
    role: Role
    owner: int | None = None  # of an agent
    # From its first post on. An author's number would not do: after a crash or a restored
    # backup, the log may give that to someone else.
    name_text: TextId | None = None
    is_active: bool = True  # false for an agent whose key was revoked
    is_suspended: bool = False  # an agent is, while its owner is

    @property
    def signature(self) -> str:
        """For the decision log."""
        return f"{self.name} ({self.role})"

    @property
    def numbered_name(self) -> str:
        """In the place of a public name that was never given, or was erased."""
        return f"Member {self.id}"

    @property
    def numbered_login(self) -> str:
        return f"member-{self.id}"


def is_moderators(signature: str) -> bool:
    """Whatever else signs a decision is an admin, or the operator by command."""
    return signature.endswith(f" ({Role.MODERATOR})")


def checked_login(typed: str) -> str:
    if not _LOGIN.fullmatch(login := typed.strip().lower()):
        raise Refused("An account name is 3 to 40 letters, digits, dots, - and _, with no accents.")
    return login


def checked_public_name(typed: str) -> str:
    what, most = "The public name", limits.PUBLIC_NAME_CHARACTERS
    name = checked_words(what, typed, most)
    require_postable(CURRENT_EDITION, what, [name], most, may_name_sites=False)
    if not likeness(name):
        raise Refused(f"The public name “{name}” needs a letter or a digit.")
    if _NUMBERED.fullmatch(likeness(name)):
        raise Refused(f"The public name “{name}” could pass for the site's own. Choose another.")
    return " ".join(name.split())


def likeness(name: str) -> str:
    """Names that differ only in case, accents, spacing or punctuation count as one."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def checked_password(password: str) -> str:
    least, most = limits.PASSWORD_CHARACTERS
    if not least <= len(password) <= most:
        raise Refused(f"A password has from {least} to {most:,} characters.")
    checked("The password", password, most, required=True)
    return password
