"""A publisher's tokenizer and chat template, in the terms of a GGUF file."""

from pathlib import Path
from typing import Any

from gguf import TokenType
from msgspec import Struct

from ....domain.errors import Refused
from .checkpoint import Unsupported, read_json

_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# The engine splits text by rules built in under these names, so only an exact match is safe.
_SPLITTERS: dict[str, list[dict[str, Any]]] = {
    "smollm": [
        {"type": "Digits", "individual_digits": True},
        {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
    ],
    "dbrx": [
        {"type": "Split", "pattern": {"Regex": _WORDS}, "behavior": "Removed", "invert": True},
        {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False},
    ],
}
_UNSUPPORTED_OPTIONS = (
    "byte_fallback",
    "ignore_merges",
    "dropout",
    "continuing_subword_prefix",
    "end_of_word_suffix",
)
_MOST_ENDS = 3  # a GGUF file has keys for the end of text, of a turn and of a message


class Vocabulary(Struct, frozen=True, kw_only=True):
    splitter: str
    tokens: list[str]
    types: list[TokenType]
    merges: list[str]
    start: int | None
    ends: list[int]
    template: str


def read_vocabulary(folder: Path, size: int) -> Vocabulary:
    tokenizer = read_json(folder / "tokenizer.json")
    settings = read_json(folder / "tokenizer_config.json")
    splitter = _splitter(tokenizer)
    tokens, types = _tokens(tokenizer, size)
    return Vocabulary(
        splitter=splitter,
        tokens=tokens,
        types=types,
        merges=[m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]],
        start=_named_token(settings.get("bos_token"), tokens),
        ends=_ends(folder, _named_token(settings.get("eos_token"), tokens)),
        template=_template(folder, settings),
    )


def _splitter(tokenizer: dict[str, Any]) -> str:
    model = tokenizer["model"]
    if model.get("type") != "BPE":
        raise Unsupported(f"a {model.get('type')} tokenizer")
    for option in _UNSUPPORTED_OPTIONS:
        if model.get(option):
            raise Unsupported(f"a tokenizer with {option}")
    if normalizer := tokenizer.get("normalizer"):
        raise Unsupported(f"a tokenizer with the normalizer {normalizer['type']}")
    whole: dict[str, Any] = tokenizer.get("pre_tokenizer") or {"type": "none"}
    steps = [
        {key: value for key, value in step.items() if key != "trim_offsets"}
        for step in whole.get("pretokenizers", [whole])
    ]
    for name, known in _SPLITTERS.items():
        if steps == known:
            return name
    raise Unsupported(f"this pre-tokenizer ({' + '.join(step['type'] for step in steps)})")


def _tokens(tokenizer: dict[str, Any], size: int) -> tuple[list[str], list[TokenType]]:
    known: dict[int, tuple[str, TokenType]] = {
        number: (text, TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer.get("added_tokens", []):
        for option in ("lstrip", "rstrip", "single_word"):
            if added.get(option):
                raise Unsupported(f"a tokenizer with {option} on {added['content']}")
        kind = TokenType.CONTROL if added.get("special") else TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    if max(known) >= size:
        raise Refused(f"tokenizer.json has more tokens than config.json's vocab_size of {size}")
    # Embedding tables are often padded past the last real token.
    rows = [known.get(number, (f"[PAD{number}]", TokenType.UNUSED)) for number in range(size)]
    return [text for text, _ in rows], [kind for _, kind in rows]


def _named_token(entry: str | dict[str, Any] | None, tokens: list[str]) -> int | None:
    text = entry["content"] if isinstance(entry, dict) else entry
    return tokens.index(text) if text is not None and text in tokens else None


def _ends(folder: Path, first: int | None) -> list[int]:
    generation = folder / "generation_config.json"
    stated: int | list[int] | None = read_json(
        generation if generation.exists() else folder / "config.json"
    ).get("eos_token_id")
    numbers = [first, *stated] if isinstance(stated, list) else [first, stated]
    ends = [number for number in dict.fromkeys(numbers) if number is not None]
    if not 1 <= len(ends) <= _MOST_ENDS:
        raise Unsupported(f"a model with {len(ends)} end tokens")
    return ends


def _template(folder: Path, settings: dict[str, Any]) -> str:
    if (file := folder / "chat_template.jinja").exists():
        return file.read_text(encoding="utf-8")
    stated: str | list[dict[str, str]] | None = settings.get("chat_template")
    if isinstance(stated, list):
        stated = next((each["template"] for each in stated if each["name"] == "default"), None)
    if not stated:
        raise Refused("it has no chat template; name an instruction-tuned model")
    return stated
