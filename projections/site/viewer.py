"""Who is signed in. Their pages are made for them alone, and are never kept or published."""

from collections.abc import Mapping

from msgspec import Struct

from ...domain.people.accounts import STAFF, Account, Role


class Viewer(Struct, frozen=True):
    account: Account
    form_token: str
    pseudonyms: Mapping[str, str]

    @property
    def is_staff(self) -> bool:
        return self.account.role in STAFF

    @property
    def is_admin(self) -> bool:
        return self.account.role is Role.ADMIN
