"""The one place where formats' views are registered."""

from .arena.view import ArenaView
from .panel.view import PanelView
from .solutions.view import SolutionsView
from .view import View

VIEWS: dict[str, View] = {"solutions": SolutionsView(), "arena": ArenaView(), "panel": PanelView()}
