"""Each format's pages, from the folder of its name."""

from importlib import import_module

from ...domain.formats import FORMATS
from .format_pages import FormatPages

FORMAT_PAGES: dict[str, FormatPages] = {
    name: import_module(f"..{name}.pages", __package__).PAGES for name in FORMATS
}
