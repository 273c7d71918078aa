"""Pages as one person sees them, with their own votes and forms."""

from typing import Any

from litestar import Response

from ...projections.site.contents import Contents
from ...projections.site.frame import framed
from ...projections.site.snapshot import Snapshot
from ...projections.site.viewer import Viewer
from .access import caller_of, has_accounts
from .live_site import path_of, site_of
from .logins import form_token, token_of
from .responses import AnyRequest

PRIVATE = {"cache-control": "private, no-store"}


def own_snapshot(request: AnyRequest) -> Snapshot:
    """The public one, for a visitor."""
    site, token = site_of(request), token_of(request)
    if not (token and (account := caller_of(request)) and has_accounts(site)):
        return site.snapshot()
    pseudonyms = site.home.accounts.pseudonyms(account.id)
    return site.snapshot().seen_by(Viewer(account, form_token(token), pseudonyms))


def own_copy(request: AnyRequest, path: str) -> Response[bytes] | None:
    """A public page with this person's controls, if someone is signed in."""
    snapshot = own_snapshot(request)
    page = Contents(snapshot).find(path) if snapshot.viewer else None
    return page and private_html(page.render())


def own_page(request: AnyRequest, template: str, /, **context: Any) -> Response[bytes]:
    return private_html(framed(own_snapshot(request), path_of(request), template, **context))


def private_html(page: bytes) -> Response[bytes]:
    return Response(page, status_code=200, media_type="text/html", headers=dict(PRIVATE))
