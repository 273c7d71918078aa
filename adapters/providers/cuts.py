"""Whether Ollama cut a prompt to fit its context, which only its count of tokens shows."""

_NEAR_TOKENS = 16
_MOST_CHARACTERS_PER_TOKEN = 5.5
_USUAL_CONTEXTS = [2**power for power in range(11, 19)]


def was_cut(characters: int, tokens_read: int, context: int) -> bool:
    """It cuts the prompt to its whole context, or to half of it."""
    return tokens_read >= context or _was_halved(characters, tokens_read, context)


def was_cut_to_a_usual_context(characters: int, tokens_read: int) -> bool:
    """For Ollama's other protocols, which neither set the context nor tell it."""
    return any(
        tokens_read in (context - 1, context) or _was_halved(characters, tokens_read, context)
        for context in _USUAL_CONTEXTS
    )


def _was_halved(characters: int, tokens_read: int, context: int) -> bool:
    is_half = abs(tokens_read - context / 2) <= _NEAR_TOKENS
    return is_half and characters > tokens_read * _MOST_CHARACTERS_PER_TOKEN
