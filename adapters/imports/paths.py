"""A path as a caller from Python gives it."""

from os import PathLike
from pathlib import Path
from typing import cast

from ...domain.content.validation import Refused


def given_path(given: object, argument: str) -> Path:
    if not isinstance(given, str | PathLike):
        raise Refused(
            f"`{argument}` takes a path, as a str or a Path. It got {type(given).__name__}."
        )
    return Path(cast("str | PathLike[str]", given))
