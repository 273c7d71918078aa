"""Test data from other people. It lives beside the checkout, and may be absent."""

from pathlib import Path

import pytest

_DATA = Path(__file__).parents[3] / "shared" / "data"


def outside_file(name):
    if not (_DATA / name).exists():
        pytest.skip(f"the outside test data {name} is not beside this checkout")
    return _DATA / name
