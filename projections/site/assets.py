"""The stylesheet, scripts and icon, served as they are."""

from collections.abc import Iterator
from importlib.resources import files

from .page import Page

ASSETS = files(__package__ or "") / "assets"


def asset_pages() -> Iterator[Page]:
    for name in sorted(each.name for each in ASSETS.iterdir()):
        yield Page(f"assets/{name}", (ASSETS / name).read_bytes, name)
