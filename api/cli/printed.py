"""What `--json` prints where the Python API gives a bare list or value, or nothing."""

from collections.abc import Sequence
from typing import TypedDict


class Debates(TypedDict):
    debates: Sequence[object]


class Ran(TypedDict):
    id: object
    status: object


class Accounts(TypedDict):
    accounts: Sequence[object]


class Foreseen(TypedDict):
    effect: object


class Serving(TypedDict):
    url: str
