"""Carries out an action, for a form or for the API alike."""

from litestar.exceptions import NotAuthorizedException

from ....domain.errors import Refused
from ....log.storage import StorageFailed
from ...operations.people.accounts import WrongPassword
from ..access import caller_of
from ..live_site import site_of
from ..logins import token_of
from ..responses import AnyRequest
from .action import Action, Call, Done
from .rates import Rates


def call_of(request: AnyRequest) -> Call:
    return Call(site_of(request).home, caller_of(request), token_of(request))


def perform(request: AnyRequest, action: Action) -> Done:
    call = call_of(request)
    rates: Rates = request.app.state["rates"]
    try:
        settings = call.home.settings()
        call.home.sealer.check()
    except Refused as error:  # the operator's to fix, and its words name files
        raise StorageFailed(str(error)) from error
    address = request.client.host if request.client else ""
    rates.count(action, call.caller, address, settings.people)
    try:
        return action.run(call)
    except WrongPassword as error:
        raise NotAuthorizedException(str(error), headers={"www-authenticate": "Bearer"}) from None
