"""Which fields an operator may add to a seat's requests.

Gateways have fields of their own, so all are allowed but those named here. The audit holds logged
seats to the same rules, so after a release a stricter one needs an edition.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, cast

_MOST_FIELDS = 50
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_.-]{0,63}")
_WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:/+-]{0,63}")
_REFUSED = {
    "could change the prompt": "messages message input inputs prompt contents content system "
    "system_prompt system_message system_instruction instructions prefill prefix suffix preamble "
    "template chat_template documents context images conversation previous_response_id "
    "cached_content prompt_id prompt_variables safe_prompt transforms truncate truncation shift "
    "truncate_prompt_tokens num_ctx context_management continue_final_message echo raw",
    "could change the model or its host": "model models deployment deployment_id engine route "
    "provider preset fallbacks context_window_fallbacks content_policy_fallbacks lora lora_path "
    "api_base base_url mock_response",
    "could change the token limit. Use max_tokens": "max_tokens max_completion_tokens "
    "max_output_tokens max_new_tokens max_length max_gen_len num_predict n_predict min_tokens "
    "ignore_eos stop stop_sequences stop_token_ids",
    "could change the number of answers": "n n_cmpl best_of candidate_count num_generations "
    "num_return_sequences use_beam_search num_retries",
    "could give the model a tool": "tools tool_choice tool_config functions function_call plugins "
    "web_search web_search_options search_parameters enable_search data_sources mcp_servers "
    "connectors container",
    "could change the sampling. Use temperature or effort": "temperature dynatemp_range effort "
    "reasoning reasoning_effort thinking think thinking_config thinking_budget thinking_level",
    "could dictate the answer. Use schema": "logit_bias bad_words allowed_token_ids grammar "
    "response_format format text output_config output_format json_schema response_schema "
    "response_json_schema response_mime_type guided_json guided_regex guided_choice "
    "guided_grammar structured_outputs",
    "could cost more than is reserved": "service_tier speed priority inference_geo prediction "
    "performance_config cache_control prompt_cache_retention modalities response_modalities audio "
    "image image_config",
    "is for onrecord to set": "stream stream_options alt background store",
    "would hold a secret. Use key_env or headers_env": "key api_key authorization access_token "
    "token secret password headers extra_headers",
}
_HARMLESS = {"servicetier": ("default", "flex", "standard_only"), "store": (False,)}


def _plain(name: str) -> str:
    """Providers spell one field as max_tokens, maxTokens or max-tokens."""
    return re.sub("[_-]", "", name).lower()


_WHY = {_plain(name): why for why, names in _REFUSED.items() for name in names.split()}


class RefusedField(NamedTuple):
    name: str
    why: str


def refused_field(fields: Mapping[str, Any]) -> RefusedField | None:
    """The first field that may not be sent, at any depth."""
    for count, (name, value) in enumerate(_members(fields)):
        if count >= _MOST_FIELDS:
            return RefusedField(name, f"is over the limit of {_MOST_FIELDS} values")
        if why := _fault_in_name(name, value) or _fault_in_value(value):
            return RefusedField(name, why)
    return None


def _members(fields: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    waiting: list[tuple[str, object]] = list(fields.items())
    for name, value in waiting:
        yield name, value
        if isinstance(value, dict):
            waiting.extend(cast(dict[str, object], value).items())
        elif isinstance(value, list):
            waiting.extend((name, item) for item in cast(list[object], value))


def _fault_in_name(name: str, value: object) -> str | None:
    if not _NAME.fullmatch(name):
        return "is not a name of at most 64 letters, digits, dots, - and _"
    parts = (part for part in _plain(name).split(".") if value not in _HARMLESS.get(part, ()))
    return next(filter(None, map(_WHY.get, parts)), None)


def _fault_in_value(value: object) -> str | None:
    if isinstance(value, str):
        if not _WORD.fullmatch(value):
            return "must be one word of at most 64 characters, since prose would be a second prompt"
        return "could give the model a tool" if value.startswith("openrouter:") else None
    is_finite = isinstance(value, int | float) and abs(value) < float("inf")
    if is_finite or isinstance(value, dict | list):
        return None
    return "must be a word in quotes, a number, true or false"


def with_fields(ours: Mapping[str, Any], added: Mapping[str, Any]) -> dict[str, Any]:
    """Tables are merged. Wherever both have a value, ours stands."""
    merged = dict(ours)
    for name, value in added.items():
        if isinstance(merged.setdefault(name, value), dict) and isinstance(value, dict):
            merged[name] = with_fields(merged[name], cast(dict[str, Any], value))
    return merged
