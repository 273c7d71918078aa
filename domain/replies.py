"""What a route brings back from one request, in terms common to every provider."""

from msgspec import Struct

from .failures import Cause


class Usage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """None is a figure that the provider did not report."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: int | None = None  # billionths of a dollar
    reasoning_apart: bool = False  # the output leaves the reasoning out, though both are paid for


class Receipt(Struct, frozen=True):
    """The provider's own words on who served the request and how it ended."""

    served_host: str | None = None
    served_model: str | None = None
    finish_reason: str | None = None


class Reply(Struct, frozen=True, kw_only=True):
    failure: Cause | None = None
    text: str | None = None  # beside a failure, whatever arrived before it
    reasoning: str | None = None
    error: str | None = None  # may name the account, so it is never public
    message: str | None = None  # the sentence in that error
    wait_hint: int | None = None  # microseconds
    usage: Usage = Usage()
    receipt: Receipt = Receipt()
