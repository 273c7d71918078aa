"""Reads a file of transcripts, in whichever form it has."""

import re
from collections.abc import Callable
from pathlib import Path

from ...domain.errors import Refused
from ...domain.limits import FILE_BYTES
from ...domain.panel.transcripts import Transcript
from ..user_files import read_text
from .from_json import from_json
from .from_text import from_text
from .speakers import Hints


def read_transcripts(path: Path, hints: Hints, notice: Callable[[str], None]) -> list[Transcript]:
    text = read_text(path, FILE_BYTES)
    try:
        if path.suffix.lower() == ".json" or re.match(r"\s*+(?:\[\s*+)?\{", text):
            return from_json(text, hints, notice)
        return [from_text(text, hints, notice)]
    except Refused as error:
        raise Refused(f"{path}: {error}") from None
