"""The read-only JSON API, with a debate's events as a server-sent stream."""

from typing import TYPE_CHECKING, Annotated, TypeVar, Union

import msgspec
from litestar import Response, Router, get
from litestar.exceptions import ClientException, NotFoundException
from litestar.params import FromPath, HeaderParameter, QueryParameter
from litestar.response import ServerSentEvent
from msgspec import Struct

from ...domain.events.base import Status
from ...projections.formats.registry import VIEWS
from ...projections.records.fields import Record
from ...projections.site.pages.debates import has_debate
from ...projections.site.publishing.publication import AS_SIGNED
from ..operations.auditing import audit
from ..operations.reading.export import get_record
from ..operations.reading.lists import DebatesPage, LogPage, page_of_debates, page_of_log
from .access import GivenHome, GivenSite
from .following import messages
from .live_site import LiveSite
from .responses import AnyRequest, body_of, respond

T = TypeVar("T")
At = Annotated[str | None, QueryParameter(description="As of this log position or ISO time.")]
After = Annotated[int, QueryParameter(ge=0, le=2**62, description="The last page's `next`.")]
Limit = Annotated[int, QueryParameter(ge=1, le=500, description="The most items on a page.")]
Flag = Annotated[bool, QueryParameter()]
Only = Annotated[str | None, QueryParameter(max_length=300, description="Only those with this.")]
ForReaders = Annotated[
    bool, QueryParameter(description="With names in place of keys, and with `state` events.")
]
_RECONNECT_MS = 1_000
LastSeen = Annotated[int | None, HeaderParameter(name="Last-Event-ID", ge=0)]


if TYPE_CHECKING:
    AnyRecord = Record
else:
    AnyRecord = Union[tuple(view.record_type for view in VIEWS.values())]  # noqa: UP007


class Health(Struct, frozen=True):
    status: str
    size: int


@get("/debates", sync_to_thread=True, summary="The debates, in order of starting")
def debates(
    request: AnyRequest,
    home: GivenHome,
    format: Only = None,
    status: Annotated[Status | None, QueryParameter()] = None,
    after: After = 0,
    limit: Limit = 100,
    at: At = None,
) -> Response[DebatesPage]:
    found = page_of_debates(home, after, limit, format=format, status=status, at=at)
    return tagged_json(request, found)


@get("/debates/{debate_id:str}", sync_to_thread=True, summary="One debate's record")
def record(
    request: AnyRequest, site: GivenSite, home: GivenHome, debate_id: FromPath[str], at: At = None
) -> Response[AnyRecord]:
    require_debate(site, debate_id)
    return tagged_json(request, get_record(home, debate_id, at=at))


@get("/log", sync_to_thread=True, summary="The events after a position, with their public texts")
def log(
    request: AnyRequest, home: GivenHome, after: After = 0, limit: Limit = 100
) -> Response[LogPage]:
    return tagged_json(request, page_of_log(home, after, limit))


@get("/checkpoint", sync_to_thread=True, summary="The latest signed checkpoint")
def checkpoint(request: AnyRequest, home: GivenHome, at: At = None) -> Response[audit.Signed]:
    # With a moment, it signs nothing.
    return tagged_json(request, audit.checkpoint(home, at=at or home.log.size))


@get("/proofs/{position:int}", sync_to_thread=True, summary="A proof that an event is in the log")
def proof(
    request: AnyRequest, home: GivenHome, position: FromPath[int], at: At = None
) -> Response[audit.Proof]:
    if home.log.entry(position) is None:
        raise NotFoundException(f"There is no position {position}.")
    return tagged_json(request, audit.prove(home, position, at=at or home.log.size))


@get("/healthz", sync_to_thread=True, summary="Whether the log can be read")
def health(home: GivenHome) -> Health:
    return Health("ok", home.log.size)


async def refuse_repeats(request: AnyRequest) -> None:
    """For every handler. Litestar would take the first of two values, and drop the other."""
    if not request.scope["query_string"]:
        return
    declared = request.route_handler.parsed_fn_signature.parameters
    single = (name for name, each in declared.items() if not each.is_non_string_sequence)
    for name in (*single, "at", AS_SIGNED):  # pages read these two by themselves
        if len(set(request.query_params.getall(name, []))) > 1:
            raise ClientException(f"{name} is given twice. It takes one value.")


def require_debate(site: LiveSite, debate_id: str) -> None:
    if not has_debate(site.snapshot(), debate_id):
        raise NotFoundException(f"There is no debate {debate_id[:80]!r}.")


def tagged_json(request: AnyRequest, value: T) -> Response[T]:
    """Typed for OpenAPI. It is encoded here, since the ETag is of the bytes."""
    return respond(request, body_of(".json", msgspec.json.encode(value)))


JSON_API = Router(
    "/api/v1",
    route_handlers=[debates, record, log, checkpoint, proof],
)


@get(
    "/api/v1/debates/{debate_id:str}/events",
    sync_to_thread=True,
    summary="A debate's events, as a server-sent stream",
    description="Each `entry` has its log position as its id. `end` comes when the debate is over.",
)
def debate_events(
    site: GivenSite,
    debate_id: FromPath[str],
    after: After = 0,
    last_seen: LastSeen = None,
    for_readers: ForReaders = False,
) -> ServerSentEvent:
    require_debate(site, debate_id)
    found = messages(site, debate_id, after if last_seen is None else last_seen, for_readers)
    return ServerSentEvent(found, retry_duration=_RECONNECT_MS)
