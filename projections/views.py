"""Each format's view, from the folder of its name."""

from importlib import import_module

from ..domain.formats import FORMATS
from .view import View

VIEWS: dict[str, View] = {
    name: import_module(f".{name}.view", __package__).VIEW for name in FORMATS
}
