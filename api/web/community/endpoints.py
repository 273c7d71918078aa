"""Every endpoint and page of taking part and of the console, each under its rule."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, Any, cast

from litestar import Response, Router, get, post
from litestar.exceptions import ClientException, NotFoundException, SerializationException
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromPath, HeaderParameter, JSONBody, QueryParameter
from litestar.types import ControllerRouterHandler
from msgspec import Struct

from ....domain.community.accounts import STAFF, Account, Role
from ....domain.content.phrasing import listed
from ....domain.content.validation import Refused
from ....projections.read_models.people import written_by
from ....projections.records.community import Discussion, PeopleTotals, issue_shown
from ...monitoring.to_do import ToDo, get_to_do
from ...operations.amending.hiding import would_allow
from ...operations.community import reading
from ...operations.community.inspecting import Hides, Item, inspect_entry, list_hides
from ...operations.community.members import find_member, may_reinstate, suspension_of
from ...operations.community.reading import (
    Operations,
    get_operations,
)
from ..access import (
    ENDS_LOGIN,
    PRIVATE,
    Access,
    GivenHome,
    GivenSite,
    GivenViewer,
    guarded,
    own_page,
    require_admitted,
    token_of,
)
from ..json_api import After, At, Limit, require_debate
from ..responses import AnyRequest
from .account_actions import ACCOUNT_ACTIONS
from .action import Action, Done
from .admin_actions import ADMIN_ACTIONS
from .debate_actions import DEBATE_ACTIONS
from .forms import call_of, form_handler, perform
from .member_actions import MEMBER_ACTIONS
from .moderator_actions import MODERATOR_ACTIONS
from .once import Sending

Target = Annotated[str, QueryParameter(max_length=200, description="A position or an id.")]
_KEY = "Idempotency-Key"
Key = Annotated[
    str | None,
    HeaderParameter(
        name=_KEY,
        max_length=255,
        description="Any text that is new for each request. For a day, a repeat of the request "
        "with the same key changes nothing, and gets the first answer.",
    ),
]
ACTIONS: tuple[type[Action], ...] = (
    *ACCOUNT_ACTIONS,
    *MEMBER_ACTIONS,
    *MODERATOR_ACTIONS,
    *ADMIN_ACTIONS,
    *DEBATE_ACTIONS,
)


class Own(Struct, frozen=True):
    account: Account
    author: str | None
    agents: list[Account]
    ordered: list[str]  # its issues on which a moderator has ordered a debate


def json_handler(action: type[Action]) -> HTTPRouteHandler:
    def handle(request: AnyRequest, home: GivenHome, data: Any, key: Key = None) -> Done:
        sending = key and Sending(home, data, key, is_form=False, bearer=token_of(request))
        return perform(request, data, sending or None)

    async def check_body(request: AnyRequest) -> None:
        await _require_json(request)
        _refuse_unknown_fields(await request.json(), action.__struct_encode_fields__)

    handle.__annotations__["data"] = JSONBody[action]  # Litestar reads and documents the body by it
    return post(
        f"/api/v1/do/{action.slug}",
        status_code=200,
        before_request=check_body,
        sync_to_thread=True,
        opt={ENDS_LOGIN: bool(action.login)},
        operation_id=action.slug,
        summary=action.heading,
        description=f"For {action.access}. {action.__doc__ or ''}".strip(),
    )(handle)


async def _require_json(request: AnyRequest) -> None:
    if _KEY not in request.headers:
        require_admitted(request)
    try:
        await request.json()
    except RecursionError:
        raise ClientException("The body is nested too deeply. Send one flat object.") from None
    except (SerializationException, UnicodeError):
        raise ClientException("The body is not JSON in UTF-8.") from None


def _refuse_unknown_fields(body: object, known: Sequence[str]) -> None:
    """The decoder would refuse them too, but would not say which fields there are."""
    for name in cast(dict[str, object], body) if isinstance(body, dict) else ():
        if name not in known:
            advice = f"The valid fields are {listed(known)}." if known else "Send {}."
            raise ClientException(f"The body has an unknown field {name[:80]!r}. {advice}")


@get("/api/v1/issues", sync_to_thread=True, summary="People's issues, in order of posting")
def issues(home: GivenHome, after: After = 0, limit: Limit = 100, at: At = None) -> reading.Issues:
    return reading.list_issues(home, after=after, limit=limit, at=at)


@get("/api/v1/issues/{issue_id:str}", sync_to_thread=True, summary="An issue, its posts and votes")
def issue(site: GivenSite, home: GivenHome, issue_id: FromPath[str], at: At = None) -> Discussion:
    if issue_id not in site.snapshot().community.issues:
        raise NotFoundException(f"There is no issue {issue_id[:80]!r}.")
    return reading.get_discussion(home, issue_id, at=at)


@get(
    "/api/v1/debates/{debate_id:str}/people",
    sync_to_thread=True,
    summary="What people posted and voted on a debate",
)
def discussion(
    site: GivenSite, home: GivenHome, debate_id: FromPath[str], at: At = None
) -> Discussion:
    require_debate(site, debate_id)
    return reading.get_discussion(home, debate_id, at=at)


@get("/api/v1/queue", sync_to_thread=True, summary="The debates that wait, and why")
def queue(home: GivenHome, at: At = None) -> reading.Issues:
    return reading.get_queue(home, at=at)


@get("/api/v1/topics", sync_to_thread=True, summary="Suggested topics, most votes first")
def topics(home: GivenHome, at: At = None) -> reading.Topics:
    return reading.list_topics(home, at=at)


@get("/api/v1/people", sync_to_thread=True, summary="The totals of people's votes and posts")
def totals(home: GivenHome, at: At = None) -> PeopleTotals:
    return reading.get_people_totals(home, at=at)


@get("/api/v1/account", sync_to_thread=True, summary="Your account, agents and notices")
def own(request: AnyRequest, site: GivenSite) -> Own:
    call, community = call_of(request), site.snapshot().community
    ordered = [each.id for each in community.ordered_for(call.account)]
    agents = call.home.accounts.agents_of(call.account.id)
    return Own(call.account, community.author_of(call.account), agents, ordered)


@get("/api/v1/console", sync_to_thread=True, summary="What awaits a moderator")
def pending(request: AnyRequest, home: GivenHome) -> ToDo:
    return get_to_do(home, for_admin=call_of(request).account.role is Role.ADMIN)


@get("/api/v1/console/item", sync_to_thread=True, summary="An event, with its withheld words")
def item(request: AnyRequest, home: GivenHome, target: Target) -> Item:
    return inspect_entry(home, target, by=call_of(request).by)


@get("/api/v1/console/hidden", sync_to_thread=True, summary="The hides in force, newest first")
def hides(request: AnyRequest, home: GivenHome, before: After = 0) -> Hides:
    return list_hides(home, before=before, by=call_of(request).by)


@get("/api/v1/console/spend", sync_to_thread=True, summary="Spend, and the health of each route")
def operations(home: GivenHome) -> Operations:
    return get_operations(home)


@get("/account", sync_to_thread=True, include_in_schema=False)
def account_page(request: AnyRequest, site: GivenSite, viewer: GivenViewer) -> Response[bytes]:
    call, snapshot = call_of(request), site.snapshot()
    community, author = snapshot.community, snapshot.community.author_of(call.account)
    own = [
        community.issues[n]
        for n in reversed(written_by(snapshot.values, author or ""))
        if n in community.issues
    ]
    home, account = call.home, call.account
    agents = home.accounts.agents_of(account.id)
    return own_page(
        request,
        viewer,
        "community/account.html",
        issues=[issue_shown(community, each, snapshot.gate) for each in own],
        agents=agents,
        has_code=home.accounts.has_code(account.id),
        suspension=suspension_of(home, account),
    )


@get("/console", sync_to_thread=True, include_in_schema=False)
def pending_page(request: AnyRequest, home: GivenHome, viewer: GivenViewer) -> Response[bytes]:
    found = get_to_do(home, for_admin=bool(viewer and viewer.is_admin))
    by, targets = call_of(request).by, {each.target for each in found.reports}
    can_hide = [each for each in targets if would_allow(home, "hide", each, by)]
    context = {"heading": "To do", "pending": found, "can_hide": can_hide}
    return own_page(request, viewer, "console/pending.html", **context)


@get("/console/item", sync_to_thread=True, include_in_schema=False)
def item_page(
    request: AnyRequest, home: GivenHome, viewer: GivenViewer, target: Target
) -> Response[bytes]:
    found, member = inspect_entry(home, target, by=call_of(request).by), None
    with suppress(Refused):  # its account may have been deleted
        member = found.author and find_member(home, found.author.id)
    heading = f"Position {found.position}" if found.position else found.stream
    can_reinstate = member and may_reinstate(home, member, call_of(request).by)
    context = {"heading": heading, "item": found, "member": member, "can_reinstate": can_reinstate}
    return own_page(request, viewer, "console/item.html", **context)


@get("/console/hidden", sync_to_thread=True, include_in_schema=False)
def hides_page(
    request: AnyRequest, home: GivenHome, viewer: GivenViewer, before: After = 0
) -> Response[bytes]:
    found = list_hides(home, before=before, by=call_of(request).by)
    return own_page(request, viewer, "console/hidden.html", heading="Hidden", found=found)


@get("/console/topics", sync_to_thread=True, include_in_schema=False)
def topics_page(request: AnyRequest, home: GivenHome, viewer: GivenViewer) -> Response[bytes]:
    found = reading.list_topics(home).topics
    return own_page(request, viewer, "console/topics.html", heading="Topics", topics=found)


@get("/console/members", sync_to_thread=True, include_in_schema=False)
def members_page(request: AnyRequest, home: GivenHome, viewer: GivenViewer) -> Response[bytes]:
    by = call_of(request).by
    found = [(each, may_reinstate(home, each, by)) for each in home.accounts.suspended()]
    return own_page(request, viewer, "console/members.html", heading="Members", suspended=found)


@get("/console/spend", sync_to_thread=True, include_in_schema=False)
def operations_page(request: AnyRequest, home: GivenHome, viewer: GivenViewer) -> Response[bytes]:
    seen = get_operations(home)
    return own_page(request, viewer, "console/spend.html", heading="Spend and routes", seen=seen)


@get("/console/staff", sync_to_thread=True, include_in_schema=False)
def staff_page(request: AnyRequest, home: GivenHome, viewer: GivenViewer) -> Response[bytes]:
    found = home.accounts.with_role(*STAFF)
    return own_page(request, viewer, "console/staff.html", heading="Staff", staff=found)


_READ: dict[Access, list[ControllerRouterHandler]] = {
    Access.OPEN: [
        *(issues, issue, discussion),
        *(queue, topics, totals),
    ],
    Access.ACCOUNT: [account_page, own],
    Access.MODERATOR: [
        *(pending_page, item_page, hides_page, topics_page, members_page),
        *(pending, item, hides),
    ],
    Access.ADMIN: [operations_page, staff_page, operations],
}


def community_routers(more: Sequence[type[Action]], *, documented: bool) -> Iterator[Router]:
    """A read-only site answers 404 on all but the open ones, so its schema leaves them out."""
    for access in Access:
        actions = [each for each in (*ACTIONS, *more) if each.access is access]
        routes = (make(each) for each in actions for make in (form_handler, json_handler))
        is_public = access in (Access.OPEN, Access.SIGN_IN, Access.VISITOR)
        yield guarded(
            access,
            [*_READ.get(access, ()), *routes],
            include_in_schema=documented,
            response_headers=PRIVATE,
            security=None if is_public else [{"bearer": []}],
        )
