"""Has the log's latest checkpoint dated by an RFC 3161 service."""

from concurrent.futures import ThreadPoolExecutor
from os import PathLike

from ...adapters.imports.paths import given_path
from ...adapters.imports.text import read_text
from ...adapters.web.posting import NoReply, post
from ...domain.content.validation import Refused
from ...domain.events.base import SITE
from ...domain.events.witnesses import Attested, Stamped
from ...domain.log_format import codec
from ...log.store import Log
from ...log.transparency.stamps import BadStamp, require_extra, roots_in, stamp_request, stamped_at
from ..home import Home
from .cosigning import clock_trouble

_ROOTS_BYTES = 1_000_000
_ATTESTED = frozenset(codec.tags_of(Attested))


def stamping_service(home: Home) -> str | None:
    if url := home.settings_or_defaults().witnesses.timestamps:
        require_extra()
    return url


def read_roots(file: str | PathLike[str]) -> list[bytes]:
    require_extra()
    pem = read_text(given_path(file, "stamp_roots").expanduser(), _ROOTS_BYTES)
    try:
        return roots_in(pem)
    except ValueError:
        raise Refused(f"{file} does not hold certificates in PEM.") from None


def has_news(log: Log, kind: type[Attested]) -> bool:
    """Whether more than signatures was logged since the last of that kind."""
    last = log.last(kind)
    size = last.event.size if last and isinstance(last.event, Attested) else 0
    return any(tag not in _ATTESTED for _, _, tag in log.outline(size, log.size))


def stamp(home: Home) -> str | None:
    """Returns what went wrong. Nothing waits for a time stamp, since the next one covers it all."""
    if not (url := stamping_service(home)) or not has_news(home.log, Stamped):
        return None
    checkpoint = home.signer.sign()
    request, nonce = stamp_request(checkpoint.body)
    try:
        with ThreadPoolExecutor(1) as pool:  # the caller's thread may have an event loop
            status, reply = pool.submit(post, url, request, "application/timestamp-query").result()
        if status != 200:
            raise NoReply(f"it answered with HTTP status {status}")
        time = stamped_at(reply, checkpoint.body, nonce=nonce)
        if why := clock_trouble(home.log, checkpoint.size, time):
            raise BadStamp(why)
    except (NoReply, BadStamp) as error:
        return f"The time-stamping service gave no usable time stamp: {error}."
    stamped = Stamped(checkpoint.origin, checkpoint.size, checkpoint.root_text, time, reply)
    with home.signing() as log, log.transaction() as transaction:
        transaction.append(SITE, stamped)
    return None
