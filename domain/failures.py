"""Why an attempt brought no answer, and whose failure that is."""

from enum import StrEnum
from typing import NamedTuple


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
    Cause.TEMPERATURE: _Meaning(Outcome.SITE, "the model takes no temperature", "resume"),
    Cause.SERVER_ERROR: _Meaning(Outcome.COUNTED, "the model's server failed"),
    Cause.TIMEOUT: _Meaning(Outcome.COUNTED, "the model did not finish in time"),
    Cause.EMPTY: _Meaning(Outcome.COUNTED, "the answer was empty"),
    Cause.TOO_LARGE: _Meaning(Outcome.COUNTED, "the response was over the limit of 8 MB"),
    Cause.USED_TOOL: _Meaning(Outcome.COUNTED, "the model used or asked for a tool"),
    Cause.OUT_OF_ROOM: _Meaning(Outcome.OUT_OF_ROOM, "the model ran out of room"),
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
}
