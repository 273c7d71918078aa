"""One classification of providers' errors. A signal in the body outranks the HTTP status."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from msgspec import Struct

from ...domain.failures import Cause
from ...domain.inquiries import SECOND

_LONGEST_HINT_S = 365 * 86_400

_BY_SIGNAL = {
    signal: cause
    for cause, signals in {
        Cause.RATE_LIMIT: "openrouter_in_flight_budget rate_limit_exceeded slow_down",
        Cause.OUTAGE: "provider_overloaded overloaded_error unavailable_error",
        Cause.KEY: "authentication invalid_api_key",
        Cause.CREDIT: "payment_required token_limit_exceeded insufficient_quota spent_budget "
        "credit_balance_exhausted organization_spend_limit_exceeded "
        "project_spend_limit_exceeded organization_usage_limit_exceeded",
        Cause.REFUSAL: "content_policy_violation refusal content_filter moderation",
        Cause.OUT_OF_ROOM: "max_tokens_exceeded",
        Cause.PROMPT_TOO_LONG: "context_length_exceeded exceed_context_size_error "
        "string_too_long payload_too_large",
        Cause.BAD_REQUEST: "model_not_found",
    }.items()
    for signal in signals.split()
}
_BY_MESSAGE = {
    Cause.ROUTING: re.compile("^No (endpoints found|allowed providers)"),
    Cause.PROMPT_TOO_LONG: re.compile("maximum context length|prompt is too long"),
    Cause.KEY: re.compile("^Incorrect API key"),
    Cause.BAD_REQUEST: re.compile("not available in your (region|country)"),
}
_BY_STATUS = {
    401: Cause.KEY,
    402: Cause.CREDIT,
    403: Cause.KEY,
    408: Cause.TIMEOUT,
    413: Cause.PROMPT_TOO_LONG,
    429: Cause.RATE_LIMIT,
    503: Cause.OUTAGE,
    504: Cause.TIMEOUT,
    524: Cause.TIMEOUT,
    529: Cause.OUTAGE,
}


class ProviderError(Struct, frozen=True):
    status: int | None = None  # as the body gives it
    signals: tuple[str, ...] = ()  # its types and codes, the most exact first
    message: str = ""


def classify(http_status: int, error: ProviderError) -> Cause:
    if cause := next(filter(None, map(_BY_SIGNAL.get, error.signals)), None):
        return cause
    for cause, pattern in _BY_MESSAGE.items():
        if pattern.search(error.message):
            return cause
    status = (error.status or 500) if 200 <= http_status < 300 else http_status
    rejected = 300 <= status < 500
    return _BY_STATUS.get(status, Cause.BAD_REQUEST if rejected else Cause.SERVER_ERROR)


def wait_hint(headers: Mapping[str, str]) -> int | None:
    """How long the provider asks us to wait, in microseconds."""
    after = headers.get("retry-after", "")
    for read in (
        lambda: float(headers.get("retry-after-ms", "")) / 1_000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
    ):
        try:
            seconds = read()
        except (ValueError, OverflowError):
            continue
        if not math.isnan(seconds):
            return round(min(max(seconds, 0), _LONGEST_HINT_S) * SECOND)
    return None
