"""What a site's robots.txt says of one link, read as RFC 9309 has it."""

import math
from http import HTTPStatus
from urllib.parse import urljoin

from protego import Protego

from ..web import AGENT, NotFetched, Web

_READ_BYTES = 512_000  # the least that a crawler must read
_LONGEST_GAP_S = 10**9


async def ask_robots(web: Web, link: str, deadline_s: float) -> tuple[bool, int]:
    """Whether the link may be fetched, and the seconds to leave between requests.

    Raises `NotFetched` if the site's wishes cannot be known.
    """
    try:
        page = await web.fetch(urljoin(link, "/robots.txt"), deadline_s, any_site=True)
    except NotFetched as error:
        if 400 <= error.status < 500 and error.status != HTTPStatus.TOO_MANY_REQUESTS:
            return True, 0
        raise
    rules = Protego.parse(page.body[:_READ_BYTES].decode("utf-8-sig", errors="replace"))
    rate, delay = rules.request_rate(AGENT), rules.crawl_delay(AGENT) or 0
    gaps = (delay, rate.seconds / max(rate.requests, 1) if rate else 0)
    gap = max((each for each in gaps if each > 0), default=0)
    return rules.can_fetch(url=link, user_agent=AGENT), math.ceil(min(gap, _LONGEST_GAP_S))
