"""Carries out an action within its rate limit, from an HTML form or for the API.

A refusal gives back all that was typed.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, quote

import msgspec
from anyio import to_thread
from litestar import HttpMethod, Response, route
from litestar.exceptions import (
    ClientException,
    NotAuthorizedException,
    PermissionDeniedException,
)
from litestar.handlers import HTTPRouteHandler
from msgspec import Struct

from ....adapters.accounts.store import new_token
from ....adapters.settings import PeopleSettings
from ....domain.community.accounts import STAFF, Role
from ....domain.content.validation import Refused, in_plain_words
from ....log.storage import StorageFailed
from ....projections.site.snapshot import Viewer
from ...operations.amending.copies import CopiesLeft
from ...operations.community.accounts import WrongPassword, holder_of
from ...operations.community.acting import unsuspended
from ...operations.community.editing import Stale
from ..access import (
    ENDS_LOGIN,
    PRIVATE,
    Access,
    caller_of,
    cookie_of,
    form_token,
    is_foreign,
    is_own_form,
    own_page,
    require_admitted,
    token_of,
    viewer_of,
)
from ..errors import problem_of
from ..live_site import path_of, site_of
from ..rate_limits import limits_of
from ..responses import AnyRequest
from .account_actions import Recover, SignIn
from .action import Action, Call, Done, Form
from .once import Sending

_ADDRESSES_TO_LOCK_A_NAME = 10  # so that one address cannot lock anyone out
_MOST_FIELDS = 30
_COPY_LEFT = "That is done, but a copy still has the old words. The site's operator can see why."
_EXPIRED = "This form had expired, or your browser blocks cookies. Check it, and send it again."


def _count(request: AnyRequest, action: Action, settings: PeopleSettings) -> None:
    """Every try counts, whether or not it is then refused."""
    limits, caller = limits_of(request), call_of(request).caller
    if (rate := action.rate) is None:
        return
    most: int = getattr(settings, f"{rate}_an_hour")
    if caller and caller.role is Role.AGENT:
        limits.hit(settings.agent_actions_an_hour, "actions", f"agent {caller.id}")
    elif caller and rate in ("posts", "votes"):
        limits.hit(most, rate, f"account {caller.id}")
    else:
        limits.hit_address(most, rate, request)
        if action.access is Access.ACCOUNT:
            # A stolen login gets no more guesses from more addresses, and locks out no other.
            limits.hit(most, rate, f"login {token_of(request)}")
    if isinstance(action, SignIn | Recover):
        name = action.name.strip().lower()[:60]
        limits.hit(most * _ADDRESSES_TO_LOCK_A_NAME, rate, f"name {name}")


def call_of(request: AnyRequest) -> Call:
    require_admitted(request)
    return Call(site_of(request).home, caller_of(request), token_of(request))


def perform(request: AnyRequest, action: Action, sending: Sending | None) -> Done:
    home = site_of(request).home
    try:
        settings = home.settings()
        home.signer.check()
    except Refused as error:  # the operator's to fix, and its words name files
        raise StorageFailed(str(error)) from error

    def count() -> None:
        _count(request, action, settings.people)

    if sending:
        return sending.carry_out(count, lambda: _run(action, call_of(request)))
    count()
    return _run(action, call_of(request))


def _run(action: Action, call: Call) -> Done:
    try:
        return action.run(call)
    except WrongPassword as error:
        raise NotAuthorizedException(str(error), headers={"www-authenticate": "Bearer"}) from None
    except Stale as error:
        raise ClientException(str(error), status_code=HTTPStatus.CONFLICT) from None
    except CopiesLeft as error:
        logging.getLogger("onrecord").error("%s", error)
        if call.caller and call.caller.role in STAFF:
            raise
        raise CopiesLeft(_COPY_LEFT) from None  # its words name folders


class Input(Struct, frozen=True, kw_only=True):
    name: str
    label: str
    hint: str | None
    widget: str
    required: bool
    value: str
    options: Mapping[str, str] | None


def form_handler(action: type[Action]) -> HTTPRouteHandler:
    methods = [HttpMethod.GET, HttpMethod.POST]
    options = {ENDS_LOGIN: bool(action.login)}

    @route(f"/do/{action.slug}", http_method=methods, include_in_schema=False, opt=options)
    async def handle(request: AnyRequest) -> Response[bytes]:
        if request.method == HttpMethod.GET:
            given = _parsed(request.scope["query_string"])
            return await to_thread.run_sync(_form, request, action, given)
        return await to_thread.run_sync(_submit, request, action, _parsed(await request.body()))

    return handle


def _parsed(encoded: bytes) -> dict[str, str]:
    """Of two values, the last counts: that is how a ticked box overrides its hidden twin."""
    try:
        pairs = parse_qsl(encoded.decode(), True, errors="strict", max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise ClientException("That is not a form in UTF-8.") from None
    return {name: value.replace("\r\n", "\n") for name, value in pairs}


def _submit(request: AnyRequest, action: type[Action], given: dict[str, str]) -> Response[bytes]:
    home, sent = site_of(request).home, given.pop("form_token", "")
    try:
        if not is_own_form(request, sent):
            done = _with_new_cookie(request, action, given, sent)
        elif given.pop("revise", None):
            return _form(request, action, given)
        else:
            filled = _filled(action, given)
            done = perform(request, filled, Sending(home, filled, sent, is_form=True))
    except Exception as error:
        problem = problem_of(error)
        response = _form(request, action, given, problem.detail)
        response.status_code = problem.status_code
        return response
    if done.is_preview:
        return _form(request, action, given, preview=done.details)
    return _result(request, action, done)


def _with_new_cookie(
    request: AnyRequest, action: type[Action], given: dict[str, str], sent: str
) -> Done:
    """A repeat of a form that signs in or out may come with the cookie that the first one left."""
    if action.login and not is_foreign(request):
        with suppress(Refused):
            sending = Sending(site_of(request).home, _filled(action, given), sent, is_form=True)
            if (done := sending.first_answer()) and done.secret == token_of(request):
                return done
    raise PermissionDeniedException(_EXPIRED)


def _filled(action: type[Action], given: dict[str, str]) -> Action:
    try:
        return msgspec.convert(given, action, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(
            f"The form is not filled in rightly: {in_plain_words(error)[:200]}."
        ) from None


def _result(request: AnyRequest, action: type[Action], done: Done) -> Response[bytes]:
    if action.shows_result:
        request.state.pop("caller", None)  # it may have been deleted
        viewer = viewer_of(request)
        if action.login == "begins" and (token := done.secret):
            account = holder_of(site_of(request).home, token)
            viewer = account and Viewer(account, form_token(token), {})
        response = own_page(request, viewer, "community/done.html", action=action, done=done)
    else:
        # Relative, so that it holds behind a proxy that adds a prefix.
        target = "../" * path_of(request).count("/") + quote(done.page, safe="/#?=&:%")
        response = Response(b"", status_code=303, headers={"location": target, **PRIVATE})
    if action.login and token_of(request) != done.secret:
        response.set_cookie(cookie_of(request, done.secret))
    return response


def _form(
    request: AnyRequest,
    action: type[Action],
    given: dict[str, str],
    problem: str | None = None,
    preview: list[str] | None = None,
) -> Response[bytes]:
    call, token = call_of(request), token_of(request) or new_token()
    try:
        if action.access in (Access.MEMBER, Access.POSTER):
            unsuspended(call.home, call.account)
        form = action.form(call, given)
    except Refused:
        if problem is None:
            raise
        form = Form()  # what it is about has gone, and what was typed must not go with it
    values = {**form.values, **given, **form.imposed}
    response = own_page(
        request,
        viewer_of(request),
        "community/form.html",
        action=action,
        fields=list(_inputs(action, form, values)),
        values=values,
        background=form.background,
        form_token=form_token(token),
        problem=problem,
        preview=preview,
    )
    if token != token_of(request):
        response.set_cookie(cookie_of(request, token, is_login=False))
    return response


def _inputs(action: type[Action], form: Form, values: Mapping[str, str]) -> Iterator[Input]:
    described = action.described()
    for each in msgspec.structs.fields(action):
        if each.name in ("confirm", *form.left_out):  # only a preview's own button confirms
            continue
        meta = described[each.name]
        extra: dict[str, Any] = meta.extra or {}
        if each.default is None and extra["widget"] == "hidden" and each.name not in values:
            continue
        default = "" if each.required or each.default is None else str(each.default).lower()
        is_secret = extra["widget"].endswith("password")
        yield Input(
            name=each.name,
            label=meta.title or each.name,
            hint=meta.description,
            widget=extra["widget"],
            required=each.required or extra.get("is_asked", False),
            value="" if is_secret else values.get(each.name, default),
            options=form.options.get(each.name),
        )
