"""The Litestar application, and the server that runs it until it is interrupted.

A handler added here needs a first path segment that the site's own pages do not use: Litestar's
router never goes back to try the catch-all.
"""

import json
import logging
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import cast

import uvicorn
from anyio import to_thread
from litestar import Litestar
from litestar.datastructures import State
from litestar.exceptions import ServiceUnavailableException
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.plugins import PluginProtocol
from litestar.plugins.core import MsgspecDIPlugin
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from ...domain.content.validation import Refused
from ..home import Home
from ..operations.amending.embargoes import expiring_embargoes
from ..operations.publish import describe_site
from ..witnessing.publishing import keeping_cosigned
from ..worker.journal import Journal, Line
from ..worker.monitor import monitoring
from ..worker.worker import working
from .access import Access, dependencies, guarded, has_accounts, rules_of
from .community.endpoints import community_routers
from .connections import TimeoutProtocol, in_pieces
from .errors import explain
from .formats.registry import FORMAT_ACTIONS, FORMAT_ENDPOINTS
from .json_api import JSON_API, debate_events, health, refuse_repeats
from .live_site import LiveSite
from .monitoring import Monitoring, metrics, readiness
from .pages import audio_file, site_file
from .rate_limits import RateLimits
from .renders import Renders, queue_past_views
from .responses import add_security_headers
from .resuming import RESUMERS, Resumer

_MOST_BODY_BYTES = 1_000_000
_GRACE_S = 5


class _App(Litestar):
    """Litestar would load pydantic wherever it is installed. That is slow, and we use none."""

    @staticmethod
    def _get_default_plugins(plugins: list[PluginProtocol]) -> list[PluginProtocol]:
        return [*plugins, MsgspecDIPlugin()]


def _closed_while_withdrawn(app: ASGIApp) -> ASGIApp:
    """Any page may quote the words, and a pull in another process can mark them at any time."""

    async def unless_marked(scope: Scope, receive: Receive, send: Send) -> None:
        site: LiveSite = scope["litestar_app"].state["site"]
        if site.home.location.withdrawn_file.exists():
            raise ServiceUnavailableException(
                "This copy is closed until it has caught up with a hide or a redaction on its site."
            )
        await app(scope, receive, send)

    return unless_marked


def create_app(site: LiveSite) -> Litestar:
    limits, watched = RateLimits(site.home), Monitoring(site.home)
    resumer = RESUMERS[site.home] = Resumer(site.home)

    async def pause_debates() -> None:
        await to_thread.run_sync(resumer.close)

    app = _App(
        route_handlers=[
            guarded(
                Access.OPEN,
                [JSON_API, *FORMAT_ENDPOINTS, debate_events, health, audio_file, site_file],
            ),
            guarded(Access.OPEN, [readiness]),
            guarded(Access.MONITOR, [metrics]),
            *community_routers(FORMAT_ACTIONS, documented=has_accounts(site)),
        ],
        dependencies=dependencies(site),
        state=State(
            {
                "site": site,
                "limits": limits,
                "monitoring": watched,
                "renders": Renders(3),
                "past renders": Renders(1, 100),
            }
        ),
        middleware=[queue_past_views, *[_closed_while_withdrawn] * site.home.is_clone],
        before_request=refuse_repeats,
        before_send=[add_security_headers, watched.count_response],
        on_shutdown=[pause_debates],
        exception_handlers={Exception: explain},
        request_max_body_size=_MOST_BODY_BYTES,
        logging_config=None,
        # JSON alone, since each of Litestar's own viewers loads from another origin.
        openapi_config=OpenAPIConfig(
            "onrecord",
            version("onrecord"),
            openapi_router=guarded(Access.OPEN, [], "/schema", include_in_schema=False),
            render_plugins=[JsonRenderPlugin()],
            components=Components(
                security_schemes={"bearer": SecurityScheme("http", scheme="bearer")}
            ),
        ),
    )
    rules_of(app)  # raises if a handler has none
    return app


class Server(uvicorn.Server):
    def __init__(self, site: LiveSite, more_proxies: Sequence[str] = ()) -> None:
        proxies = [*site.home.settings_or_defaults().site.trusted_proxies, *more_proxies]
        config = uvicorn.Config(
            in_pieces(answering_head(create_app(site))),
            log_level="warning",
            server_header=False,
            proxy_headers=bool(proxies),
            forwarded_allow_ips=proxies,
            ws="none",
            http=TimeoutProtocol,
            timeout_graceful_shutdown=_GRACE_S,
        )
        super().__init__(config)
        self._site = site

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.is_closing = True  # or it would wait for event streams that never end
        await super().shutdown(sockets)


def serve(
    home: Home,
    host: str,
    port: int,
    announce: Callable[[str], None],
    worker: Journal | None = None,
    proxies: Sequence[str] = (),
) -> None:
    """`announce` gets the address once connections are accepted. Port 0 is any free one.

    With a journal to write to, a worker runs beside it.
    """
    with _listening(host, port) as listener:
        describe_site(home)
        home.sign_if_possible()
        with expiring_embargoes(home), keeping_cosigned(home), home.for_requests() as served:
            server = Server(LiveSite(served), proxies)
            alone = monitoring(served, Journal(_log_trouble), is_worker=False)
            with working(home, worker) if worker else alone, suppress(KeyboardInterrupt):
                name = f"[{host}]" if ":" in host else host
                announce(f"http://{name}:{listener.getsockname()[1]}/")
                server.run([listener])


def _log_trouble(line: Line) -> None:
    logging.getLogger("onrecord").error("%s", json.dumps(line))


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        why = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise Refused(
            f"Cannot listen on {host}, port {port}: {why}. Choose another --port or --host."
        ) from None
    # Accepted sockets inherit it. Without it, each response waits for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def answering_head(app: ASGIApp) -> ASGIApp:
    """Answers HEAD wherever GET is answered. Litestar wants a handler of its own for each."""

    async def either(scope: Scope, receive: Receive, send: Send) -> None:
        async def headers_alone(message: Message) -> None:
            """It ends the response at once, since an event stream may never end."""
            if message["type"] == "http.response.start":
                await send(message)
                await send({"type": "http.response.body", "body": b"", "more_body": False})

        if "method" in scope and scope["method"] == "HEAD":
            await app(cast(Scope, {**scope, "method": "GET"}), receive, headers_alone)
        else:
            await app(scope, receive, send)

    return either
