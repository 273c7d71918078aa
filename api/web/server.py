"""Runs the live site until it is interrupted."""

import socket
from collections.abc import Callable
from contextlib import nullcontext, suppress

import uvicorn

from ...domain.errors import Refused
from ..home import Home
from ..operations.describe_site import describe_site
from ..worker.journal import Journal
from ..worker.worker import working
from .app import create_app
from .head import answering_head
from .live_site import LiveSite

_GRACE_S = 5


class Server(uvicorn.Server):
    def __init__(self, site: LiveSite) -> None:
        proxies = list(site.home.settings_or_defaults().site.trusted_proxies)
        config = uvicorn.Config(
            answering_head(create_app(site)),
            log_level="warning",
            server_header=False,
            proxy_headers=bool(proxies),  # by default it would trust any loopback peer
            forwarded_allow_ips=proxies,
            ws="none",
            timeout_graceful_shutdown=_GRACE_S,
        )
        super().__init__(config)
        self._site = site

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.is_closing = True  # or it would wait for event streams that never end
        await super().shutdown(sockets)


def serve(
    home: Home, host: str, port: int, announce: Callable[[str], None], worker: Journal | None = None
) -> None:
    """`announce` gets the address once connections are accepted. Port 0 is any free one.

    With a journal to write to, a worker runs beside it.
    """
    with _listening(host, port) as listener:
        describe_site(home)
        home.seal_if_possible()
        server = Server(LiveSite(home))
        with working(home, worker) if worker else nullcontext(), suppress(KeyboardInterrupt):
            announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
            server.run([listener])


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
