"""A debate's events as they are appended, and whether any process is still at work on it."""

from collections.abc import AsyncIterator
from functools import partial

import anyio.to_thread
import msgspec
from litestar.response import ServerSentEventMessage

from ...domain.events.base import Status
from ...log.storage import StorageFailed
from ...log.store import Log
from ...projections.read_models.history import load
from ...projections.records.decisions import decisions_of
from ...projections.records.fields import Decided
from ...projections.visibility.gate import Gate
from .interruptions import LOOK_EVERY_S
from .live_site import LiveSite

_POLL_S = 0.2  # the writer may be another process, which cannot wake this one
_HEARTBEAT_S = 15


async def messages(
    site: LiveSite, debate_id: str, after: int, for_readers: bool
) -> AsyncIterator[ServerSentEventMessage]:
    log, size, version, spoke_at = site.home.log, 0, 0, anyio.current_time()
    own_version = partial(log.version, debate_id)
    status = state = told = None
    probe_at = 0.0
    while not site.is_closing:
        news, is_over = list[Decided](), False
        try:
            has_grown = size != (size := await site.small_read(lambda: log.size))
            if has_grown and version != (version := await site.small_read(own_version)):
                read = partial(_news, log, debate_id, after, for_readers)
                news, status, is_over = await anyio.to_thread.run_sync(read)
                state, probe_at = status, anyio.current_time() + LOOK_EVERY_S * bool(news)
            if for_readers and status is Status.RUNNING and anyio.current_time() >= probe_at:
                is_left = await anyio.to_thread.run_sync(site.is_interrupted, debate_id)
                state = "interrupted" if is_left else status
                probe_at = anyio.current_time() + LOOK_EVERY_S
        except StorageFailed:  # a browser that came back to a 503 would not try again
            size = version = 0
        is_quiet = anyio.current_time() - spoke_at > _HEARTBEAT_S
        if for_readers and state and not is_over and (is_quiet or state != told):
            spoke_at, told = anyio.current_time(), state
            yield ServerSentEventMessage(str(state), event="state")
        elif is_quiet:
            spoke_at = anyio.current_time()
            yield ServerSentEventMessage(None, comment="still here")
        for each in news:
            data, after = msgspec.json.encode(each).decode(), each.position
            yield ServerSentEventMessage(data, event="entry", id=each.position)
        if is_over:
            yield ServerSentEventMessage("over", event="end")
            return
        await anyio.sleep(_POLL_S)


def _news(
    log: Log, debate_id: str, after: int, for_readers: bool
) -> tuple[list[Decided], Status, bool]:
    history = load(log, debate_id)
    news = decisions_of(
        history.entries, Gate(log), lambda entry: entry.position > after, for_readers=for_readers
    )
    return list(news), history.debate.status, history.debate.ended is not None
