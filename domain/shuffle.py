"""Orders and codes that follow from a debate's logged seed."""

import hashlib
from collections.abc import Iterable


def digest(seed: str, purpose: str) -> str:
    return hashlib.sha256(f"{seed}\n{purpose}".encode()).hexdigest()


def shuffled(seed: str, purpose: str, keys: Iterable[str]) -> list[str]:
    return sorted(keys, key=lambda key: digest(seed, f"{purpose}\n{key}"))


def fence_code(seed: str, purpose: str) -> str:
    """Each fence has its own code, since a model that has seen one could write it in its answer."""
    return digest(seed, f"fence\n{purpose}")[:16]
