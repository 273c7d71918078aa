"""The read-only JSON API."""

from typing import TYPE_CHECKING, Annotated, Literal, TypeVar, Union

import msgspec
from litestar import Response, Router, get
from litestar.exceptions import NotFoundException
from litestar.params import FromPath, QueryParameter
from msgspec import Struct

from ...domain.debate import Status
from ...projections.arena.leaderboard import Leaderboard
from ...projections.arena.report import Report
from ...projections.record import Record
from ...projections.site.debates import has_debate
from ...projections.solutions.scoreboard import Scoreboard
from ...projections.views import VIEWS
from ..home import Home
from ..operations import proofs
from ..operations.arena.results import arena_leaderboard, arena_report
from ..operations.export import get_record
from ..operations.paged import DebatesPage, LogPage, page_of_debates, page_of_log
from ..operations.solutions.scoreboard import solutions_scoreboard
from .live_site import site_of
from .responses import AnyRequest, body_of, respond

T = TypeVar("T")
At = Annotated[str | None, QueryParameter(description="As of this log position or ISO time.")]
After = Annotated[int, QueryParameter(ge=0, le=2**62, description="The last page's `next`.")]
Limit = Annotated[int, QueryParameter(ge=1, le=500, description="The most items on a page.")]
Only = Annotated[str | None, QueryParameter(max_length=300, description="Only those with this.")]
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
    format: Only = None,
    status: Annotated[Status | None, QueryParameter()] = None,
    after: After = 0,
    limit: Limit = 100,
    at: At = None,
) -> Response[DebatesPage]:
    found = page_of_debates(_home(request), after, limit, format=format, status=status, at=at)
    return _tagged(request, found)


@get("/debates/{debate_id:str}", sync_to_thread=True, summary="One debate's record")
def record(request: AnyRequest, debate_id: FromPath[str], at: At = None) -> Response[AnyRecord]:
    require_debate(request, debate_id)
    return _tagged(request, get_record(_home(request), debate_id, at=at))


@get("/solutions/scoreboard", sync_to_thread=True, summary="The solutions scoreboard")
def scoreboard(
    request: AnyRequest,
    language: Annotated[Literal["en", "pt"] | None, QueryParameter()] = None,
    method: Only = None,
    batch: Only = None,
    at: At = None,
) -> Response[Scoreboard]:
    home = _home(request)
    found = solutions_scoreboard(home, language=language, method=method, batch=batch, at=at)
    return _tagged(request, found)


@get("/arena/leaderboard", sync_to_thread=True, summary="The arena's leaderboard")
def leaderboard(
    request: AnyRequest, topic: Only = None, method: Only = None, batch: Only = None, at: At = None
) -> Response[Leaderboard]:
    found = arena_leaderboard(_home(request), topic=topic, method=method, batch=batch, at=at)
    return _tagged(request, found)


@get("/arena/report", sync_to_thread=True, summary="The arena's research report")
def report(
    request: AnyRequest, topic: Only = None, method: Only = None, batch: Only = None, at: At = None
) -> Response[Report]:
    found = arena_report(_home(request), topic=topic, method=method, batch=batch, at=at)
    return _tagged(request, found)


@get("/log", sync_to_thread=True, summary="The entries after a position, with their public texts")
def log(request: AnyRequest, after: After = 0, limit: Limit = 100) -> Response[LogPage]:
    return _tagged(request, page_of_log(_home(request), after, limit))


@get("/checkpoint", sync_to_thread=True, summary="The latest signed checkpoint")
def checkpoint(request: AnyRequest, at: At = None) -> Response[proofs.Signed]:
    home = _home(request)  # with a moment, it signs nothing
    return _tagged(request, proofs.checkpoint(home, at=at or home.log.size))


@get("/proofs/{position:int}", sync_to_thread=True, summary="A proof that an entry is in the log")
def proof(request: AnyRequest, position: FromPath[int], at: At = None) -> Response[proofs.Proof]:
    home = _home(request)
    if home.log.entry(position) is None:
        raise NotFoundException(f"There is no position {position}.")
    return _tagged(request, proofs.prove(home, position, at=at or home.log.size))


@get("/healthz", sync_to_thread=True, summary="Whether the log can be read")
def health(request: AnyRequest) -> Health:
    return Health("ok", _home(request).log.size)


def require_debate(request: AnyRequest, debate_id: str) -> None:
    if not has_debate(site_of(request).snapshot(), debate_id):
        raise NotFoundException(f"There is no debate {debate_id[:80]!r}.")


def _home(request: AnyRequest) -> Home:
    return site_of(request).home


def _tagged(request: AnyRequest, value: T) -> Response[T]:
    """Typed for OpenAPI. It is encoded here, since the ETag is of the bytes."""
    return respond(request, body_of(".json", msgspec.json.encode(value)))


JSON_API = Router(
    "/api/v1",
    route_handlers=[debates, record, scoreboard, leaderboard, report, log, checkpoint, proof],
)
