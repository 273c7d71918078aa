"""What tests need from outside the project, and may lack: other people's data, and programs."""

import os
from pathlib import Path

import pytest

_DATA = Path(__file__).parents[3] / "shared" / "data"


def outside_file(name):
    if not (_DATA / name).exists():
        pytest.skip(f"the outside test data {name} is not beside this checkout")
    return _DATA / name


def lacking(what):
    """CI installs every program, so there a test may not skip."""
    (pytest.fail if os.environ.get("ONRECORD_CI") else pytest.skip)(f"this needs {what}")
