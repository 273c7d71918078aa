"""Who may use each route. A route with no stated rule keeps the application from starting."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple
from urllib.parse import quote

from anyio import to_thread
from litestar import HttpMethod, Litestar, Router
from litestar.connection import ASGIConnection
from litestar.exceptions import (
    HTTPException,
    NotAuthorizedException,
    NotFoundException,
    PermissionDeniedException,
)
from litestar.routes import HTTPRoute
from litestar.types import ControllerRouterHandler

from ...domain.people.accounts import PERSONS, STAFF, Account, Role
from ..operations.people.accounts import holder_of
from .live_site import LiveSite, path_of, site_of
from .logins import is_api, token_of
from .responses import AnyRequest


class Access(StrEnum):
    OPEN = "anyone"
    SIGN_IN = "anyone, if the site has accounts"
    VISITOR = "anyone, if people take part"
    ACCOUNT = "any person who is signed in"
    MEMBER = "people, if they take part"
    POSTER = "people and agents, if they take part"
    MODERATOR = "moderators and admins"
    ADMIN = "admins"


class _Rule(NamedTuple):
    roles: frozenset[Role] | None  # None needs no account
    needs_participation: bool = False


_RULES = {
    Access.SIGN_IN: _Rule(None),
    Access.VISITOR: _Rule(None, True),
    Access.ACCOUNT: _Rule(PERSONS),
    Access.MEMBER: _Rule(PERSONS, True),
    Access.POSTER: _Rule(frozenset(Role), True),
    Access.MODERATOR: _Rule(STAFF),
    Access.ADMIN: _Rule(frozenset({Role.ADMIN})),
}


def marked(
    access: Access, handlers: Sequence[ControllerRouterHandler], path: str = "/", **options: Any
) -> Router:
    async def guard(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
        await to_thread.run_sync(_admit, AnyRequest(connection.scope), _RULES[access])

    guards = [] if access is Access.OPEN else [guard]
    return Router(path, route_handlers=handlers, guards=guards, opt={"access": access}, **options)


def rules_of(app: Litestar) -> dict[tuple[str, str], Access]:
    """By method and path. Litestar's own answers to OPTIONS only list a path's methods."""
    rules: dict[tuple[str, str], Access] = {}
    for route in app.routes:
        if not isinstance(route, HTTPRoute):
            raise TypeError(f"{route.path} is not an HTTP route, so no rule can guard it")
        for handler in route.route_handlers:
            for method in handler.http_methods - {HttpMethod.OPTIONS}:
                if "access" not in handler.opt:
                    raise TypeError(f"{method} {route.path} does not say who may use it")
                rules[method, route.path] = handler.opt["access"]
    return rules


def has_accounts(site: LiveSite) -> bool:
    return site.snapshot().commons.is_open or bool(site.home.accounts.with_role(Role.ADMIN))


def caller_of(request: AnyRequest) -> Account | None:
    if "caller" not in request.state:
        token = token_of(request)
        account = holder_of(site_of(request).home, token) if token else None
        is_misplaced = account and account.role is Role.AGENT and not is_api(request)
        request.state["caller"] = None if is_misplaced else account
    return request.state["caller"]


def _admit(request: AnyRequest, rule: _Rule) -> None:
    site = site_of(request)
    if not (site.snapshot().commons.is_open if rule.needs_participation else has_accounts(site)):
        raise NotFoundException("This site is read-only.")
    if rule.roles is None:
        return
    if (caller := caller_of(request)) is None:
        raise _ask_to_sign_in(request)
    if caller.role not in rule.roles:
        raise PermissionDeniedException(f"The role {caller.role} does not allow this.")


def _ask_to_sign_in(request: AnyRequest) -> HTTPException:
    if is_api(request):
        how = "Send a login's token or an agent's key, as Authorization: Bearer."
        return NotAuthorizedException(how, headers={"www-authenticate": "Bearer"})
    if request.method != HttpMethod.GET:
        return NotAuthorizedException("You are signed out. Sign in in another tab, then go back.")
    path, query = path_of(request), request.scope["query_string"].decode(errors="replace")
    back = quote(f"{path}?{query}" if query else path)
    target = f"{'../' * path.count('/')}do/sign-in?next={back}"
    return HTTPException("Sign in first.", status_code=303, headers={"location": target})
