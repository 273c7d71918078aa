"""What OpenRouter tells for free, fetched once a run. An answer of another shape says nothing."""

from typing import Annotated, Any
from urllib.parse import quote

import anyio
import httpx
import msgspec
from msgspec import Meta, Struct

from ...domain.content.models import Model
from .hosts import Host, listed_id
from .openrouter import Answer, OpenRouterRoute

_CATALOGUE_S = 30
_DEADLINE_S = 10  # a run can do without the others


class _Budget(Struct):
    remaining_usd: float | None = None


class Key(Struct):
    limit_remaining: float | None
    effective_budget: _Budget | None = None  # a workspace or a guardrail may have less left
    is_free_tier: bool | None = None
    is_management_key: bool | None = None
    is_provisioning_key: bool | None = None

    @property
    def left(self) -> float | None:
        """Dollars under its limits, or None without any. The account's balance is not told."""
        amounts = (self.limit_remaining, (self.effective_budget or _Budget()).remaining_usd)
        return min((each for each in amounts if each is not None), default=None)


class _Error(Struct):
    code: int
    message: str


class _Rejection(Struct):
    error: _Error


class _Hosts(Struct):
    endpoints: list[Host]


class _Listed(Struct):
    id: str
    pricing: Any = None


class ListedFacts(Struct, kw_only=True):
    """What OpenRouter lists for one model and its key. None is what could not be learnt."""

    is_key_rejected: bool = False
    key: Key | None = None
    hosts: list[Host] | None = None
    private_hosts: list[Host] | None = None


class Listings:
    def __init__(self) -> None:
        self._answers: dict[object, Answer] = {}
        self._fetching: dict[object, anyio.Lock] = {}
        self._facts: dict[Model, ListedFacts] = {}
        self._catalogues: dict[httpx.URL, dict[str, Any] | str] = {}

    async def facts(self, route: OpenRouterRoute) -> ListedFacts:
        if route.model in self._facts:
            return self._facts[route.model]
        facts = ListedFacts()

        async def key() -> None:
            answer = await self._fetch(route, "/key", route.model.key_env)
            facts.key = answer.data(Key)
            facts.is_key_rejected = _is_rejection(answer)

        async def hosts() -> None:
            path = f"/models/{quote(listed_id(route.model), safe='/:')}/endpoints"
            listed = (await self._fetch(route, path)).data(_Hosts)
            facts.hosts = listed and listed.endpoints

        async def private_hosts() -> None:
            kind: Any = Annotated[list[Host], Meta(min_length=1)]
            facts.private_hosts = (await self._fetch(route, "/endpoints/zdr")).data(kind)

        async with anyio.create_task_group() as tasks:
            for learn in (key, hosts, *([private_hosts] if route.model.private else [])):
                tasks.start_soon(learn)
        return self._facts.setdefault(route.model, facts)

    async def catalogue(self, route: OpenRouterRoute) -> dict[str, Any] | str:
        """Each model's pricing at its foremost host, or else why that could not be read."""
        url = route.beside("/models")
        answer = await self._fetch(route, "/models")
        if url not in self._catalogues:
            listed = answer.data(list[_Listed])
            self._catalogues[url] = (
                answer.trouble if listed is None else {each.id: each.pricing for each in listed}
            )
        return self._catalogues[url]

    async def _fetch(self, route: OpenRouterRoute, path: str, key_env: str | None = None) -> Answer:
        deadline_s = _CATALOGUE_S if path == "/models" else _DEADLINE_S
        name = route.beside(path), key_env
        async with self._fetching.setdefault(name, anyio.Lock()):
            if name not in self._answers:
                self._answers[name] = await route.look_up(route.beside(path), deadline_s)
        return self._answers[name]


def _is_rejection(answer: Answer) -> bool:
    """Only in OpenRouter's own shape, since a gateway may guard the paths that it lacks."""
    try:
        return answer.status == msgspec.json.decode(answer.body, type=_Rejection).error.code == 401
    except (ValueError, RecursionError):
        return False
