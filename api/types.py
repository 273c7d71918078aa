"""Types from the inner layers that the Python API takes, returns or raises."""

from ..adapters.routes.base import Preparing
from ..domain.debate import Status
from ..domain.errors import Refused
from ..domain.panel.topic import PanelTopic
from ..domain.solutions.issue import Issue
from ..projections.arena.record import ArenaRecord
from ..projections.panel.record import PanelRecord
from ..projections.record import Record
from ..projections.solutions.record import SolutionsRecord

__all__ = [
    "ArenaRecord",
    "Issue",
    "PanelRecord",
    "PanelTopic",
    "Preparing",
    "Record",
    "Refused",
    "SolutionsRecord",
    "Status",
]
