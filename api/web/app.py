"""The Litestar application.

A route added here needs a first path segment that the site's own pages do not use: Litestar's
router never goes back to try the catch-all.
"""

from importlib.metadata import version

from litestar import Litestar
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin

from .audio import audio_file
from .errors import explain
from .events import debate_events
from .json_api import JSON_API, health
from .live_site import LiveSite
from .pages import site_file
from .responses import add_security_headers

_MOST_BODY_BYTES = 1_000_000


def create_app(site: LiveSite) -> Litestar:
    return Litestar(
        route_handlers=[JSON_API, debate_events, health, audio_file, site_file],
        state=State({"site": site}),
        before_send=[add_security_headers],
        exception_handlers={Exception: explain},
        request_max_body_size=_MOST_BODY_BYTES,
        logging_config=None,
        # JSON alone, since each of Litestar's own viewers loads from another origin.
        openapi_config=OpenAPIConfig(
            "onrecord", version("onrecord"), path="/schema", render_plugins=[JsonRenderPlugin()]
        ),
    )
