"""An ask, what its route brings back, and whose failure it is when no answer comes."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Generic, Literal, NamedTuple

from msgspec import Struct

from ..content.phrasing import SECOND, dollars, usd
from ..content.texts import TextId
from .base import (
    Event,
    Narrator,
    PrivateText,
    Question,
    R,
    RawText,
    Terms,
    TextRole,
    Value,
    quoting,
)
from .readings import Reading, ReadingNotes, Unreadable


class Outcome(StrEnum):
    ANSWER = "answer"
    SITE = "site"
    COUNTED = "counted"
    OUT_OF_ROOM = "out_of_room"
    REFUSAL = "refusal"
    CONFIG = "config"


class Cause(StrEnum):
    RATE_LIMIT = "rate_limit"
    OUTAGE = "outage"
    UNREACHABLE = "unreachable"
    ROUTING = "routing"
    INTERRUPTED = "interrupted"
    KEY = "key"
    CREDIT = "credit"
    FORBIDDEN = "forbidden"
    CONFIRMATION = "confirmation"
    TEMPERATURE = "temperature"
    SERVER_ERROR = "server_error"
    TIMEOUT = "timeout"
    EMPTY = "empty"
    TOO_LARGE = "too_large"
    USED_TOOL = "used_tool"
    OUT_OF_ROOM = "out_of_room"
    REFUSAL = "refusal"
    PROMPT_TOO_LONG = "prompt_too_long"
    BAD_REQUEST = "bad_request"
    REGION = "region"

    @property
    def outcome(self) -> Outcome:
        return _MEANINGS[self].outcome

    @property
    def explanation(self) -> str:
        return _MEANINGS[self].explanation

    @property
    def remedy(self) -> str:
        """What the operator can do. Empty for a failure that is the model's."""
        return _MEANINGS[self].remedy


class _Meaning(NamedTuple):
    outcome: Outcome
    explanation: str
    remedy: str = ""


_MEANINGS = {
    Cause.RATE_LIMIT: _Meaning(
        Outcome.SITE, "the provider limited our request rate", "wait, or raise limits.max_wait_s"
    ),
    Cause.OUTAGE: _Meaning(
        Outcome.SITE, "the provider was overloaded or down", "wait, or change the model's route"
    ),
    Cause.UNREACHABLE: _Meaning(
        Outcome.SITE, "the provider could not be reached", "check the network and base_url"
    ),
    Cause.ROUTING: _Meaning(
        Outcome.SITE,
        "the pinned host did not serve the request",
        "check the model's id, host and private settings",
    ),
    Cause.INTERRUPTED: _Meaning(Outcome.SITE, "the run ended before the answer came", "resume"),
    Cause.KEY: _Meaning(
        Outcome.SITE,
        "the provider did not accept the key or login",
        "put a working key in the environment, or log in to the tool",
    ),
    Cause.CREDIT: _Meaning(
        Outcome.SITE,
        "the account has no credit or quota left",
        "add credit, raise the key's limit, or wait for its reset",
    ),
    Cause.FORBIDDEN: _Meaning(
        Outcome.SITE,
        "the provider did not permit this request",
        "check the key's permissions and the account's guardrails",
    ),
    Cause.CONFIRMATION: _Meaning(
        Outcome.SITE,
        "the account lacks a confirmation that the model needs, such as of age",
        "give it in the account's settings at the provider",
    ),
    Cause.TEMPERATURE: _Meaning(Outcome.SITE, "the model takes no temperature", "resume"),
    Cause.SERVER_ERROR: _Meaning(Outcome.COUNTED, "the model's server failed"),
    Cause.TIMEOUT: _Meaning(Outcome.COUNTED, "the model did not finish in time"),
    Cause.EMPTY: _Meaning(Outcome.COUNTED, "the answer was empty"),
    Cause.TOO_LARGE: _Meaning(Outcome.COUNTED, "the response was over the limit of 8 MB"),
    Cause.USED_TOOL: _Meaning(Outcome.COUNTED, "the model used or asked for a tool"),
    Cause.OUT_OF_ROOM: _Meaning(Outcome.OUT_OF_ROOM, "the model reached its token limit"),
    Cause.REFUSAL: _Meaning(Outcome.REFUSAL, "the model refused"),
    Cause.PROMPT_TOO_LONG: _Meaning(
        Outcome.CONFIG,
        "the prompt does not fit the model's context",
        "give the model a larger context, or a lower max_tokens",
    ),
    Cause.BAD_REQUEST: _Meaning(
        Outcome.CONFIG,
        "the request was rejected as configured",
        "check the model's id and settings in onrecord.toml",
    ),
    Cause.REGION: _Meaning(
        Outcome.CONFIG,
        "the model is not offered in this region",
        "change the model's host, base_url or route",
    ),
}


class Usage(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """None is a figure that the provider did not report."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: int | None = None  # billionths of a dollar
    reasoning_apart: bool = False  # the output leaves the reasoning out, though both are paid for
    cached_tokens: int | None = None  # of the input, those read from a cache
    cache_write_tokens: int | None = None  # and those written to one
    is_at_most: bool = False  # the cost never came, so it is what was reserved


class Receipt(Struct, frozen=True):
    """The provider's own words on who served the request and how it ended."""

    served_host: str | None = None
    served_model: str | None = None
    finish_reason: str | None = None
    response_id: str | None = None


class Reply(Struct, frozen=True, kw_only=True):
    failure: Cause | None = None
    text: str | None = None  # beside a failure, whatever arrived before it
    reasoning: str | None = None
    error: str | None = None  # may name the account, so it is never public
    message: str | None = None  # the sentence in that error
    wait_hint: int | None = None  # microseconds
    usage: Usage = Usage()
    receipt: Receipt = Receipt()
    was_accepted: bool = False  # so it may have been billed, whether or not a cost came


class Prices(Value, frozen=True):
    """For a million tokens, and a fee for each request."""

    input: int
    output: int
    cached: int | None = None
    cache_write: int | None = None
    request: int = 0


class Asked(Event, frozen=True, tag="ask.made.v1"):
    is_spending = True

    question: Question
    attempt: int
    prompt: TextId
    parameters: TextId
    reserved: int = 0  # the most that it can cost, charged if the real one is never known
    escape: Literal["no-mentions.v1"] | None = None  # how the route changed the prompt
    prices: Prices | None = None
    terms: Terms | None = None

    @property
    def models(self) -> Sequence[str]:
        return [self.question.model]

    def narrate(self, tell: Narrator) -> str:
        again = f", attempt {self.attempt}" if self.attempt > 1 else ""
        once_more = " once more" if self.question.again else ""
        model, step = tell.wording.name(self.question.model), tell.wording.word(self.question.step)
        return f"Asked {model}{once_more}: {step}{again}."


class AttemptEnded(Event, frozen=True, kw_only=True):
    is_spending = holds_content = True

    question: Question
    attempt: int
    elapsed: int | None = None
    usage: Usage = Usage()
    receipt: Annotated[TextId, TextRole.RECEIPT] | None = None
    reasoning: RawText | None = None

    @property
    def models(self) -> Sequence[str]:
        return [self.question.model]


class Answered(AttemptEnded, Generic[R], frozen=True, kw_only=True, tag="ask.answered.v1"):
    answer: RawText
    reading: R
    notes: ReadingNotes = ReadingNotes()
    # For an answer that a document keeps withheld: the rest of it, which reads as the same vote.
    public_answer: RawText | None = None

    def narrate(self, tell: Narrator) -> str:
        model = tell.wording.name(self.question.model)
        return quoting(f"{model} {narrate_reading(self.question, self.reading, tell)}")


class Failed(AttemptEnded, frozen=True, kw_only=True, tag="ask.failed.v1"):
    progress = "trouble"

    cause: Cause
    partial: TextId | None = None
    error: PrivateText | None = None
    wait: int | None = None  # before any retry; on the site's failure, None needs the operator

    def narrate(self, tell: Narrator) -> str:
        retried = self.wait and not tell.has_given_up(self.question)
        again = f" Trying again in {(self.wait or 0) / SECOND:.1f} s." if retried else ""
        return f"{tell.wording.name(self.question.model)}: {self.cause.explanation}.{again}"


class CostSettled(Event, frozen=True, tag="ask.cost-settled.v1"):
    """The provider's own figure for an attempt that had been charged at its reservation."""

    is_spending = True
    progress = "routine"

    question: Question
    attempt: int
    cost: int

    def narrate(self, tell: Narrator) -> str:
        model, cost = tell.wording.name(self.question.model), dollars(usd(self.cost))
        return f"Attempt {self.attempt} of {model} turned out to cost {cost}."


def narrate_reading(question: Question, reading: Reading, tell: Narrator) -> str:
    """To follow the model's key in a sentence."""
    if isinstance(reading, Unreadable):
        return f"gave an unreadable answer: {reading.flaw.explanation}"
    return tell.reading(question, reading)
