"""Carries out one check of a link, and logs the verdict."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from ...domain.links import CheckLink, LinkChecked, LinkVerdict, verdict_on_sight
from ...domain.procedure import due
from ...domain.texts import Words
from .follower import Follower

if TYPE_CHECKING:
    from ...adapters.web import Web

_DEADLINE_S = 5.0


class Checker(Struct, frozen=True, kw_only=True):
    follower: Follower
    words: Words
    web: Callable[[], "Web"]  # most debates have no link, and need not load it

    async def check(self, step: CheckLink) -> None:
        link = self.follower.debate.told(self.words)(step.link)
        checked = LinkChecked(step.link, verdict_on_sight(link) or await self._open(link))
        await self.follower.append(lambda latest: [(checked, None)] if step in due(latest) else [])

    async def _open(self, link: str) -> LinkVerdict:
        from ...adapters.web import NotFetched

        try:
            await self.web().fetch(link, _DEADLINE_S)
        except NotFetched as error:
            return error.verdict
        return LinkVerdict.OPENED
