"""A raw answer as it reads once its JSON escapes are decoded."""

import json
import re

_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})++')


def decode_escapes(text: str) -> str:
    """Decode every valid escape, wherever it stands, and leave the rest alone."""
    return _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text)
