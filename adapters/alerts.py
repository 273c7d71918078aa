"""The channels that alerts go to. A channel's URL holds its secret, so nothing here repeats it."""

import logging
import os
from collections import Counter
from typing import Any, NamedTuple

from ..domain.content.validation import Refused

_TIMEOUT_S = 20


class Channel(NamedTuple):
    name: str  # such as slack-1: its scheme, and its place among those of that scheme
    service: Any  # an `Apprise`, whose own types are partial

    def send(self, title: str, body: str) -> bool:
        return bool(self.service.notify(body, title, body_format="text", timeout=_TIMEOUT_S))


def configured_channels() -> list[Channel]:
    if not (urls := os.environ.get("ONRECORD_ALERTS", "").strip()):
        return []
    import apprise  # late, as it loads over a hundred services

    library: Any = apprise

    logging.getLogger("apprise").propagate = False  # its warnings quote URLs and tokens
    channels, schemes = list[Channel](), Counter[str]()
    for number, url in enumerate(library.utils.parse.parse_urls(urls), 1):
        if not (service := library.Apprise()).add(url):
            raise Refused(
                f"URL {number} in ONRECORD_ALERTS is not one that Apprise can use. "
                "Check its form, as in ntfys://ntfy.example.org/TOPIC. "
                "For a plain webhook, write jsons:// in place of https://, or json:// for http://."
            )
        schemes[scheme := url.partition("://")[0].lower()] += 1
        channels.append(Channel(f"{scheme}-{schemes[scheme]}", service))
    return channels
