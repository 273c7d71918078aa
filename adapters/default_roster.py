"""The settings that `init` writes."""

import re
from importlib.resources import files

_DIRECT = {
    "claude": ("anthropic", "claude-opus-5-5", "ANTHROPIC_API_KEY"),
    "gpt": ("openai", "gpt-6-astra", "OPENAI_API_KEY"),
    "gemini": ("gemini", "gemini-3.8-flash", "GOOGLE_API_KEY"),
    "grok": ("xai", "grok-4.7", "XAI_API_KEY"),
}
_SEAT = """route = "{}"
model = "{}"
# It needs {}, and the maker's prices in USD for a million tokens:
# price_in =
# price_out =
"""


def default_settings(*, direct: bool) -> str:
    """`direct` seats the first four models on their makers' own APIs."""
    text = (files("onrecord.adapters") / "default_settings.toml").read_text("utf-8")
    for key, seat in _DIRECT.items() if direct else ():
        through_openrouter = (
            rf"(?m)(^\[models\.{key}\]\n(?:.+\n)*?)route = .+\nmodel = .+\nhost = .+\n"
        )
        text = re.sub(through_openrouter, r"\1" + _SEAT.format(*seat), text)
    return text
