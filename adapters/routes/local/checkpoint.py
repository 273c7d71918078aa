"""What a publisher's small files say about a model, and whether it can be converted faithfully.

Nothing here opens the weights, so a model is refused before they are downloaded.
"""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ....domain.errors import Refused

WEIGHTS = "model.safetensors"
INDEX = "model.safetensors.index.json"
DESCRIPTIONS = (
    "config.json",
    "generation_config.json",
    "tokenizer_config.json",
    "tokenizer.json",
    "chat_template.jinja",
    INDEX,
)


class Unsupported(Refused):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} cannot be converted; name a .gguf file of this model instead")


class Config(Struct, frozen=True, kw_only=True):
    """config.json. The defaults are those of the transformers library."""

    model_type: Literal["llama", "granite", "granitemoehybrid"]
    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    shared_intermediate_size: int = 1024
    max_position_embeddings: int = 2048
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000.0
    tie_word_embeddings: bool = False
    attention_multiplier: float = 1.0
    embedding_multiplier: float = 1.0
    residual_multiplier: float = 1.0
    logits_scaling: float = 1.0

    @property
    def kv_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def fused_mlp(self) -> bool:
        return self.model_type == "granitemoehybrid"

    @property
    def mlp_size(self) -> int:
        return self.shared_intermediate_size if self.fused_mlp else self.intermediate_size


# The only values at which the engine computes what the publisher's code does.
_PLAIN: dict[str, object] = {
    "attention_bias": False,
    "mlp_bias": False,
    "hidden_act": "silu",
    "rope_scaling": None,
    "rope_interleaved": False,
    "partial_rotary_factor": 1,
    "sliding_window": None,
    "num_local_experts": 0,
    "normalization_function": "rmsnorm",
    "quantization_config": None,
    "auto_map": None,
}
_CLASSES = {
    "llama": "LlamaForCausalLM",
    "granite": "GraniteForCausalLM",
    "granitemoehybrid": "GraniteMoeHybridForCausalLM",
}


def read_config(folder: Path) -> Config:
    raw = read_json(folder / "config.json")
    kind = str(raw.get("model_type"))
    classes = raw.get("architectures") or [_CLASSES.get(kind)]
    if kind not in _CLASSES or classes != [_CLASSES[kind]]:
        raise Unsupported(
            f"the architecture {classes[0] or kind} (neither Llama nor dense Granite)"
        )
    # transformers 5 moved the rope settings into one table.
    rope: dict[str, Any] = raw.get("rope_parameters") or {}
    if rope.get("rope_type", "default") != "default":
        raise Unsupported(f"a model with rope_type = {rope['rope_type']}")
    raw |= rope
    for key, plain in _PLAIN.items():
        if raw.get(key, plain) != plain:
            raise Unsupported(f"a model with {key} = {json.dumps(raw[key])}")
    if kind == "granitemoehybrid":
        # Left out, these two mean Mamba layers and no positions.
        if others := set(raw.get("layer_types") or ["mamba"]) - {"attention", "full_attention"}:
            raise Unsupported(f"a Granite with {min(others)} layers")
        if raw.get("position_embedding_type") != "rope":
            raise Unsupported("a Granite whose position_embedding_type is not rope")
    try:
        return msgspec.convert(raw, Config)
    except msgspec.ValidationError as error:
        raise Refused(f"config.json is not valid: {error}") from error


def shard_names(index: Path) -> list[str]:
    shards: dict[str, str] = read_json(index).get("weight_map") or {}
    names = sorted(set(shards.values()))
    if not names or any(Path(name).name != name for name in names):
        raise Refused(f"{INDEX} must name weight files in its own folder")
    return names


def weight_files(folder: Path) -> list[Path]:
    if (folder / WEIGHTS).exists() or not (folder / INDEX).exists():
        return [folder / WEIGHTS]
    return [folder / name for name in shard_names(folder / INDEX)]


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())  # not msgspec: configs may hold Infinity
        return msgspec.convert(content, dict[str, Any])
    except FileNotFoundError as error:
        raise Refused(f"{path.name} is missing; name a whole model, or a .gguf file") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise Refused(f"{path.name} is not a JSON object: {error}") from error
