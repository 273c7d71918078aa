"""Each tool's flags, input and output. The flags turn off all that the tool lets us turn off."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ....domain.events.attempts import Cause, Usage
from ....domain.rules.reader import as_list, as_object
from ..anthropic import STOP_REASONS
from ..assembly import Assembly, Dollars, Tokens, billionths, figures
from ..errors import ProviderError

PROMPT_FILE = "{prompt_file}"
_USED_A_TOOL = ProviderError(signals=("used_tool",), message="The model used or asked for a tool.")
_REFUSED = ProviderError(signals=("refusal",), message="The model refused.")
_SWITCHED = ProviderError(
    signals=("overloaded_error",), message="The tool gave the question to another model."
)
# Failures that are not the model's, and that tools tell only in prose.
_BY_WORDS = {
    Cause.KEY: "not (signed in|authenticated)|authentication (required|failed)",
    Cause.RATE_LIMIT: r"hit (the|your)\b.{0,20} rate limit|^(error: )?rate limited",
    Cause.CREDIT: "out of (usage )?credits|usage balance exhausted",
    Cause.OUTAGE: "temporarily overloaded",
    Cause.BAD_REQUEST: r"\bbwrap(:| exec failed)|max[ _]turns (reached|exceeded)"
    "|invalid model selection|unknown model id",
}


def cause_in(words: str) -> Cause | None:
    found = (cause for cause, said in _BY_WORDS.items() if re.search(said, words, re.I | re.M))
    return next(found, None)


def _json_lines(output: str) -> Iterable[str]:
    """Not `splitlines`, which also splits inside strings. Other lines are the tool's chatter."""
    return (line for line in output.split("\n") if line.lstrip().startswith("{"))


def _one_document(output: str) -> Iterable[str]:
    try:
        json.loads(output)
    except (ValueError, RecursionError):
        return _json_lines(output)
    return [output]


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


class _Details(Struct):
    thinking_tokens: Tokens = None


class _Counts(Struct):
    """Each tool has its own names for the same figures."""

    input_tokens: Tokens = None
    output_tokens: Tokens = None
    # Codex, whose input includes both kinds of cached token
    cached_input_tokens: Tokens = None
    cache_write_input_tokens: Tokens = None
    reasoning_output_tokens: Tokens = None
    # Claude and Grok, whose input leaves them out
    cache_read_input_tokens: Tokens = None
    cache_creation_input_tokens: Tokens = None
    output_tokens_details: _Details | None = None
    reasoning_tokens: Tokens = None
    # Antigravity, whose input does too
    cache_read_tokens: Tokens = None
    thinking_tokens: Tokens = None


def _first(*counts: int | None) -> int | None:
    return next((count for count in counts if count is not None), None)


def _usage(reported: object) -> Usage:
    counts = figures(reported, _Counts) or _Counts()
    read = _first(counts.cache_read_input_tokens, counts.cache_read_tokens)
    left_out = (read or 0) + (counts.cache_creation_input_tokens or 0)
    return Usage(
        input_tokens=None if counts.input_tokens is None else counts.input_tokens + left_out,
        output_tokens=counts.output_tokens,
        reasoning_tokens=_first(
            counts.reasoning_output_tokens,
            counts.reasoning_tokens,
            counts.thinking_tokens,
            (counts.output_tokens_details or _Details()).thinking_tokens,
        ),
        cached_tokens=_first(read, counts.cached_input_tokens),
        cache_write_tokens=_first(
            counts.cache_creation_input_tokens, counts.cache_write_input_tokens
        ),
    )


def _with_cost(usage: Usage, document: Mapping[str, Any]) -> Usage:
    dollars: Any = Dollars
    return replace(usage, cost=billionths(figures(document.get("total_cost_usd"), dollars)))


class Output(Assembly):
    """What one run of a tool printed."""

    @property
    def is_explained(self) -> bool:
        """Whether it showed why the ask failed, so that the tool's prose adds nothing."""
        is_ours = self.error in (_USED_A_TOOL, _REFUSED, _SWITCHED)
        return is_ours or bool(self.finishes.get(self.finish or ""))

    @property
    def _is_disowned(self) -> bool:
        """Any words that follow are not those of the seat's model."""
        return self.error in (_REFUSED, _SWITCHED)


_CLAUDE_NOTICES = {
    "model_refusal_fallback": _REFUSED,
    "model_refusal_no_fallback": _REFUSED,
    "model_fallback": _SWITCHED,
}
# On a subscription Claude names a cost too, which nobody pays.
_CLAUDE_BILLED_LOGINS = ("ANTHROPIC_API_KEY", "apiKeyHelper", "/login managed key")


class _Claude(Output):
    finishes: ClassVar[Mapping[str, Cause | None]] = {**STOP_REASONS, "success": None}
    _is_billed = False

    def read(self, document: dict[str, Any]) -> None:
        kind = document.get("type")
        self._is_billed |= document.get("apiKeySource") in _CLAUDE_BILLED_LOGINS
        if kind == "result":
            usage = _usage(document.get("usage"))
            self.usage = _with_cost(usage, document) if self._is_billed else usage
        if self._is_disowned:
            return
        if kind == "system":
            self.error = _CLAUDE_NOTICES.get(_text(document.get("subtype")), self.error)
        message = as_object(document.get("message")) or {}
        self.model = _text(message.get("model")) or self.model
        for block in filter(None, map(as_object, as_list(message.get("content")) or ())):
            self.add(reasoning=_text(block.get("thinking")))
            if _text(block.get("type")).endswith("tool_use"):
                self.error = _USED_A_TOOL
        if kind != "result":
            return
        if document.get("permission_denials"):
            self.error = _USED_A_TOOL
        if document.get("is_error") or document.get("subtype", "success") != "success":
            status, said = document.get("api_error_status"), document.get("result")
            words = _text(said) or " ".join(map(str, as_list(document.get("errors")) or ()))
            self.error = ProviderError(status if type(status) is int else None, message=words)
            self.finish = _text(document.get("stop_reason"))
        else:
            self.finish = _text(document.get("stop_reason")) or "success"
            self.add(text=_text(document.get("result")))


class _Codex(Output):
    finishes: ClassVar[Mapping[str, Cause | None]] = {"completed": None}
    _answer = ""

    def read(self, document: dict[str, Any]) -> None:
        kind, item = document.get("type"), as_object(document.get("item")) or {}
        about = _text(item.get("type"))
        if kind == "turn.completed":
            self.usage = _usage(document.get("usage"))
        if self._is_disowned:
            return
        if kind == "error" and self.error is not _USED_A_TOOL:
            self.error = None  # it reports each retry of its own so; a failed turn says more
        elif about in ("command_execution", "web_search", "file_change") or about.endswith("_call"):
            self.error = _USED_A_TOOL
        elif about == "error" and _text(item.get("message")).startswith("model rerouted"):
            self.error = _SWITCHED
        elif kind == "item.completed" and about == "agent_message":
            self._answer = _text(item.get("text"))
        elif kind == "item.completed" and about == "reasoning":
            self.add(reasoning=_text(item.get("text")))
        elif kind == "turn.completed":
            self.finish = "completed"
            self.add(text=self._answer)


class _Grok(Output):
    finishes: ClassVar[Mapping[str, Cause | None]] = {**STOP_REASONS, "EndTurn": None}

    def read(self, document: dict[str, Any]) -> None:
        if "usage" in document:  # an error may have it too
            self.usage = _with_cost(_usage(document["usage"]), document)
        if "stopReason" in document:
            self.finish = _text(document["stopReason"])
            self.add(text=_text(document.get("text")), reasoning=_text(document.get("thought")))
            if self.finish == "max_turn_requests":  # its one turn went on calling a tool
                self.error = _USED_A_TOOL


class _Antigravity(Output):
    finishes: ClassVar[Mapping[str, Cause | None]] = {"SUCCESS": None}

    def read(self, document: dict[str, Any]) -> None:
        step = as_object(document.get("step_update")) or {}
        if step.get("step_type") in ("tool", "subagent") or step.get("tool_name"):
            self.error = _USED_A_TOOL
        if document.get("event") == "result" and (result := as_object(document.get("result"))):
            self.finish, self.usage = _text(result.get("status")), _usage(result.get("usage"))
            self.add(text=_text(result.get("response")))
            if result.get("denied_actions") or document.get("denied_actions"):
                self.error = _USED_A_TOOL
            elif self.finish != "SUCCESS" and (said := _text(result.get("error"))):
                self.error = self.error or ProviderError(message=said)


def _line(**fields: object) -> bytes:
    return msgspec.json.encode(fields) + b"\n"


def _user(prompt: str) -> dict[str, str]:
    return {"role": "user", "content": prompt}


class Tool(Struct, frozen=True, kw_only=True):
    program: str
    subcommand: str | None = None
    arguments: tuple[str, ...]
    effort: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # its login, or where it keeps that
    stdin: Callable[[str], bytes]
    documents: Callable[[str], Iterable[str]] = _json_lines
    assembly: Callable[[], Output]


_STREAM_JSON = ("--input-format", "stream-json", "--output-format", "stream-json")
_GROK_TOOLS = ("Bash", "Read", "Edit", "Write", "Grep", "WebFetch", "MCPTool")
# Not `--disable`, which fails on a name that the installed version does not know.
_CODEX_OFF = (
    *("features.apps", "features.plugins", "features.view_image", "features.image_generation"),
    *("features.browser_use", "features.computer_use", "features.multi_agent"),
    *("features.multi_agent_v2", "agents.enabled"),
)

TOOLS = {
    "claude-cli": Tool(
        program="claude",
        arguments=(
            *("-p", "--model", "{model}", "--tools", "", "--safe-mode", "--strict-mcp-config"),
            *("--disable-slash-commands", "--no-session-persistence", *_STREAM_JSON, "--verbose"),
            # With no space in it, or the audit would take it for a second prompt.
            *("--settings", '{"switchModelsOnFlag":false}'),
        ),
        effort=("--effort", "{effort}"),
        variables=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN"),
        stdin=lambda prompt: _line(
            type="user", message=_user(prompt), parent_tool_use_id=None, client_composed=True
        ),
        assembly=_Claude,
    ),
    "codex-cli": Tool(
        program="codex",
        subcommand="exec",
        arguments=(
            *("-m", "{model}", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"),
            *("--ignore-user-config", "--ignore-rules", "-c", 'web_search="disabled"'),
            *(word for name in _CODEX_OFF for word in ("-c", f"{name}=false")),
            *("--disable", "shell_tool", "--json", "-"),
        ),
        effort=("-c", 'model_reasoning_effort="{effort}"'),
        variables=("CODEX_HOME",),
        stdin=str.encode,
        assembly=_Codex,
    ),
    "grok-cli": Tool(
        program="grok",
        arguments=(
            *(
                "--prompt-file",
                PROMPT_FILE,
                "-m",
                "{model}",
                "--verbatim",
                "--output-format",
                "json",
            ),
            *("--disable-web-search", "--no-subagents", "--max-turns", "1", "--sandbox", "strict"),
            *("--no-auto-update", *(word for name in _GROK_TOOLS for word in ("--deny", name))),
        ),
        effort=("--reasoning-effort", "{effort}"),
        variables=("GROK_HOME", "GROK_AUTH_PATH"),
        stdin=lambda _: b"",
        documents=_one_document,
        assembly=_Grok,
    ),
    "antigravity-cli": Tool(
        program="agy",
        arguments=("--model", "{model}", "--mode", "plan", "--sandbox", *_STREAM_JSON),
        effort=("--effort", "{effort}"),
        stdin=lambda prompt: _line(event="user", message=_user(prompt)),
        assembly=_Antigravity,
    ),
}
