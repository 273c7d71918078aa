"""The one place where formats' pages are registered."""

from .arena import ArenaPages
from .format_pages import FormatPages
from .panel import PanelPages
from .solutions import SolutionsPages

FORMAT_PAGES: dict[str, FormatPages] = {
    each.name: each for each in (SolutionsPages(), PanelPages(), ArenaPages())
}
