"""Who is asking, what they may use, and pages as they alone see them.

A page's request has a cookie, and the API's has a header. The API never reads the cookie, so no
other site can make a browser use it. A handler with no stated rule keeps the server from starting.
"""

import hmac
import os
import re
import secrets
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple
from urllib.parse import quote

from anyio import to_thread
from litestar import HttpMethod, Litestar, Response, Router
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie
from litestar.di import NamedDependency, Provide
from litestar.exceptions import (
    HTTPException,
    NotAuthorizedException,
    NotFoundException,
    PermissionDeniedException,
)
from litestar.handlers import BaseRouteHandler
from litestar.params import SkipValidation
from litestar.routes import HTTPRoute
from litestar.types import ControllerRouterHandler

from ...domain.community.accounts import PERSONS, STAFF, Account, Role
from ...domain.content.phrasing import SECOND
from ...projections.site.contents import page_at
from ...projections.site.markup.rendering import render
from ...projections.site.snapshot import Viewer
from ..home import Home
from ..operations.community.accounts import LOGIN_LASTS, holder_of
from .live_site import LiveSite, path_of, query_of, site_of
from .responses import AnyRequest

_TOKEN = re.compile(r"(?:agent-)?[0-9a-f]{64}")
# An option for a handler that ends a login. A repeat of its request is no longer signed in, but
# is let in to get the first response again. So the handler must call `require_admitted` first.
ENDS_LOGIN = "ends login"
PRIVATE = {"cache-control": "private, no-store"}
# What Litestar gives a handler that names it. Guards and error handlers look these up instead.
GivenSite = NamedDependency[SkipValidation[LiveSite]]
GivenHome = NamedDependency[SkipValidation[Home]]
GivenViewer = NamedDependency[SkipValidation[Viewer | None]]


class Access(StrEnum):
    OPEN = "anyone"
    SIGN_IN = "anyone, if the site has accounts"
    VISITOR = "anyone, if people take part"
    ACCOUNT = "any person who is signed in"
    AUTHOR = "any person or agent"
    MEMBER = "people, if they take part"
    POSTER = "people and agents, if they take part"
    MODERATOR = "moderators and admins"
    ADMIN = "admins"
    MONITOR = "whoever has the metrics token"


class _Rule(NamedTuple):
    roles: frozenset[Role] | None  # None needs no account
    needs_participation: bool = False


_RULES = {
    Access.SIGN_IN: _Rule(None),
    Access.VISITOR: _Rule(None, True),
    Access.ACCOUNT: _Rule(PERSONS),
    Access.AUTHOR: _Rule(frozenset(Role)),
    Access.MEMBER: _Rule(PERSONS, True),
    Access.POSTER: _Rule(frozenset(Role), True),
    Access.MODERATOR: _Rule(STAFF),
    Access.ADMIN: _Rule(frozenset({Role.ADMIN})),
}


def guarded(
    access: Access, handlers: Sequence[ControllerRouterHandler], path: str = "/", **options: Any
) -> Router:
    async def guard(connection: ASGIConnection[Any, Any, Any, Any], to: BaseRouteHandler) -> None:
        if access is Access.MONITOR:
            _admit_monitor(AnyRequest(connection.scope))
            return
        try:
            await to_thread.run_sync(_admit, AnyRequest(connection.scope), _RULES[access])
        except NotAuthorizedException as refusal:
            if not to.opt.get(ENDS_LOGIN):
                raise
            connection.state["refusal"] = refusal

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
    return site.snapshot().community.is_open or bool(site.home.accounts.with_role(Role.ADMIN))


def caller_of(request: AnyRequest) -> Account | None:
    if "caller" not in request.state:
        token = token_of(request)
        account = holder_of(site_of(request).home, token) if token else None
        is_misplaced = account and account.role is Role.AGENT and not is_api(request)
        request.state["caller"] = None if is_misplaced else account
    return request.state["caller"]


def require_admitted(request: AnyRequest) -> None:
    if refusal := request.state.get("refusal"):
        raise refusal


def _admit(request: AnyRequest, rule: _Rule) -> None:
    site = site_of(request)
    if not (site.snapshot().community.is_open if rule.needs_participation else has_accounts(site)):
        raise NotFoundException("This site is read-only.")
    if rule.roles is None:
        return
    if (caller := caller_of(request)) is None:
        raise _ask_to_sign_in(request)
    if caller.role not in rule.roles:
        raise PermissionDeniedException(f"The role {caller.role} does not allow this.")


def _admit_monitor(request: AnyRequest) -> None:
    """Not by address, since behind a proxy every visitor may seem to be on this machine."""
    if not (token := os.environ.get("ONRECORD_METRICS_TOKEN", "").strip()):
        raise NotFoundException("Metrics are off, since ONRECORD_METRICS_TOKEN is not set.")
    if not hmac.compare_digest(_bearer(request).encode(), token.encode(errors="replace")):
        how = "Send the metrics token, as Authorization: Bearer."
        raise NotAuthorizedException(how, headers={"www-authenticate": "Bearer"})


def _bearer(request: AnyRequest) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _ask_to_sign_in(request: AnyRequest) -> HTTPException:
    if is_api(request):
        how = "Send a login's token or an agent's key, as Authorization: Bearer."
        return NotAuthorizedException(how, headers={"www-authenticate": "Bearer"})
    if request.method != HttpMethod.GET:
        return NotAuthorizedException("You are signed out. Sign in in another tab, then go back.")
    path, query = path_of(request), query_of(request)
    back = quote(f"{path}?{query}" if query else path)
    target = f"{'../' * path.count('/')}do/sign-in?next={back}"
    return HTTPException("Sign in first.", status_code=303, headers={"location": target})


def is_api(request: AnyRequest) -> bool:
    return request.scope["path"].startswith("/api/")


def token_of(request: AnyRequest) -> str | None:
    token = _bearer(request) if is_api(request) else request.cookies.get(_name(request), "")
    return token if _TOKEN.fullmatch(token) else None


def cookie_of(request: AnyRequest, token: str | None, *, is_login: bool = True) -> Cookie:
    """No token removes it. A visitor's, which only guards a form, ends with the browser."""
    lasts = LOGIN_LASTS // SECOND if is_login else None
    return Cookie(
        key=_name(request),
        value=token or "",
        max_age=lasts if token else 0,
        secure=_is_secure(request),
        httponly=True,
        samesite="lax",
    )


def form_token(token: str, page: str | None = None) -> str:
    """Another site can make a browser send the cookie, but cannot read it to work this out.

    It is new for each page, so it also tells a repeat of a form from a fresh one.
    """
    page = page or secrets.token_hex(16)
    return f"{page}.{hmac.new(token.encode(), page.encode(), 'sha256').hexdigest()}"


def is_foreign(request: AnyRequest) -> bool:
    return request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none")


def is_own_form(request: AnyRequest, given: str) -> bool:
    if is_foreign(request) or (token := token_of(request)) is None:
        return False
    return hmac.compare_digest(form_token(token, given.partition(".")[0]).encode(), given.encode())


def _name(request: AnyRequest) -> str:
    # With the prefix, browsers let no other subdomain set it.
    return "__Host-onrecord" if _is_secure(request) else "onrecord"


def _is_secure(request: AnyRequest) -> bool:
    url = site_of(request).snapshot().identity.url or ""
    return request.scope["scheme"] == "https" or url.lower().startswith("https:")


def viewer_of(request: AnyRequest) -> Viewer | None:
    """None for a visitor."""
    site, token = site_of(request), token_of(request)
    if not (token and (account := caller_of(request)) and has_accounts(site)):
        return None
    accounts = site.home.accounts
    return Viewer(
        account, form_token(token), accounts.pseudonyms(account.id), accounts.agents_of(account.id)
    )


def personal_copy(request: AnyRequest, path: str) -> Response[bytes] | None:
    """A public page with this person's controls, if someone is signed in."""
    viewer = viewer_of(request)
    page = viewer and page_at(site_of(request).snapshot().seen_by(viewer), path)
    return page and private_html(page.render())


def own_page(
    request: AnyRequest, viewer: Viewer | None, template: str, /, **context: Any
) -> Response[bytes]:
    snapshot = site_of(request).snapshot().seen_by(viewer)
    return private_html(render(snapshot, path_of(request), template, **context))


def private_html(page: bytes) -> Response[bytes]:
    return Response(page, status_code=200, media_type="text/html", headers=dict(PRIVATE))


def dependencies(site: LiveSite) -> dict[str, Provide]:
    return {
        "site": Provide(lambda: site, sync_to_thread=False),
        "home": Provide(lambda: site.home, sync_to_thread=False),
        "viewer": Provide(viewer_of, sync_to_thread=True),
    }
