"""For a format whose words stay private until the debate has passed its checks."""

from .events import Event, Label, Ordered
from .texts import TextId


class Held(Event, frozen=True, tag="debate.held.v1"):
    """The privacy screen matched a text, so an operator must look first."""


class Released(Ordered, frozen=True, kw_only=True, tag="debate.released.v1"):
    reason: TextId


class Published(Event, frozen=True, tag="debate.published.v1"):
    series: Label
    number: int
    cleared: tuple[TextId, ...] = ()  # written from a publisher's text, and checked against it
