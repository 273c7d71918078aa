"""Limits for each hour, which all the processes of a home count together.

Who was counted is stored as a hash under the signing key, and when only to five minutes.
"""

import hmac
import ipaddress
import math
import secrets
import threading
from collections import deque
from collections.abc import Hashable
from urllib.parse import urlsplit

from litestar.exceptions import TooManyRequestsException

from ...adapters.settings import Site
from ...domain.content.phrasing import DAY, SECOND, counted
from ...log.clock import now
from ..home import Home
from ..monitoring.to_do import CROWDED, PROXY_TROUBLE, SILENT, UNTRUSTED_PROXY
from .live_site import MOST_MOMENTS
from .responses import AnyRequest

_HOUR, _STEP = 3_600 * SECOND, 300 * SECOND
_ADDRESSES_OF_A_PRESUMED_PROXY = 20


class RateLimits:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._own_secret = secrets.token_bytes(32)  # for a home with no key, such as a clone
        self._moments: deque[Hashable] = deque(maxlen=MOST_MOMENTS)
        self._lock = threading.Lock()
        settings = home.settings_or_defaults()
        self._most_reads = settings.limits.costly_reads_an_hour
        self._presumes_proxy = settings.site.trusted_proxies == Site().trusted_proxies

    def hit(self, most: int, what: str, who: str) -> None:
        key_file, moment = self._home.key_file, now()
        secret = key_file.read_bytes() if key_file.exists() else self._own_secret
        name = hmac.new(secret, f"{what} {who}".encode(errors="replace"), "sha256").hexdigest()
        if until := self._home.shared.count(name[:32], most, moment // _STEP * _STEP + _HOUR):
            seconds = max(1, math.ceil((until - moment) / SECOND))
            raise TooManyRequestsException(
                f"That is over the limit on {what.replace('_', '-')}, which is {most:,} an hour. "
                f"Try again in {counted(math.ceil(seconds / 60), 'minute')}.",
                headers={"retry-after": str(seconds)},
            )

    def hit_address(self, most: int, what: str, request: AnyRequest) -> None:
        """Counts a request against its visitor's address.

        A proxy that is trusted only by default may pass on forged addresses. So its visitors also
        share one larger limit, which bounds what forging can gain.
        """
        shared, address = self._home.shared, request.client.host if request.client else ""
        forwarded = ",".join(request.headers.getall("x-forwarded-for", []))
        server = request.scope["server"]
        is_presumed = self._presumes_proxy and bool(server and _is_local(server[0]))
        if forwarded and address not in forwarded:
            if ipaddress.ip_address(address).is_private:
                shared.put(UNTRUSTED_PROXY, address, lasts=_HOUR)
            is_presumed = False
        elif is_presumed and not forwarded and _is_from_public_page(request):
            # No visitor can take the header away from a proxy that sets it.
            shared.put(PROXY_TROUBLE, SILENT, lasts=DAY)
        if is_presumed and shared.has(PROXY_TROUBLE, SILENT):
            address = ""
        self.hit(most, what, network_of(address))
        if is_presumed and forwarded:
            try:
                self.hit(most * _ADDRESSES_OF_A_PRESUMED_PROXY, f"{what} by all visitors", "")
            except TooManyRequestsException:
                shared.put(PROXY_TROUBLE, CROWDED, lasts=DAY)
                raise

    def hit_costly_read(self, request: AnyRequest, moment: Hashable | None = None) -> None:
        """A page is not costly if its `moment` is one of the few that the site still holds."""
        with self._lock:
            if moment in self._moments:
                self._moments.remove(moment)
                self._moments.append(moment)
                return
        self.hit_address(self._most_reads, "views of the past", request)
        with self._lock:
            if moment is not None and moment not in self._moments:
                self._moments.append(moment)


def limits_of(request: AnyRequest) -> RateLimits:
    return request.app.state["limits"]


def _is_local(host: str) -> bool:
    try:
        parsed = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return parsed.is_loopback or parsed.is_unspecified


def _is_from_public_page(request: AnyRequest) -> bool:
    """False for a page that the operator opened on this machine, or through a tunnel to it."""
    try:
        host = urlsplit(request.headers.get("origin", "")).hostname
    except ValueError:
        return False
    return bool(host and not _is_local(host))


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return ""  # or each made-up word would have a limit of its own
    if isinstance(parsed, ipaddress.IPv6Address):
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
    return str(parsed)
