"""What an operator appends about earlier entries. Each joins the stream of the entry it amends."""

from typing import Generic

from .events import Event, Label, Question, R
from .texts import TextId


class Noted(Event, frozen=True, tag="note.added.v1"):
    text: TextId
    by: TextId


class Amendment(Event, frozen=True, kw_only=True):
    reason: TextId
    by: TextId


class Correction(Amendment, frozen=True, kw_only=True):
    target: int


class EntryCorrected(Correction, frozen=True, kw_only=True, tag="entry.corrected.v1"):
    """The reason says what was wrong. No count moves."""


class ReadingCorrected(
    Correction, Generic[R], frozen=True, kw_only=True, tag="reading.corrected.v1"
):
    """The target is an answer, or an earlier correction of its reading."""

    question: Question
    given: TextId | None = None  # the operator's JSON; a void has none
    reading: R


class Moderation(Amendment, frozen=True, kw_only=True):
    """Changes which texts are public."""


class Hidden(Moderation, frozen=True, kw_only=True, tag="text.hidden.v1"):
    target: int | None = None  # None is the whole debate
    post: Label | None = None
    along_with: Label | None = None  # the debate whose hide took this post, and gives it back


class Unhidden(Moderation, frozen=True, kw_only=True, tag="text.unhidden.v1"):
    target: int | None = None
    post: Label | None = None


class Redacted(Moderation, frozen=True, kw_only=True, tag="text.redacted.v1"):
    erased: dict[TextId, TextId | None]  # each text, and the operator's copy that stands in for it


class Superseded(Moderation, frozen=True, kw_only=True, tag="text.superseded.v1"):
    """An author edited an issue. Only their commitments to the earlier words stay public."""

    texts: tuple[TextId, ...]


CHANGES_WORDS = (Hidden, Unhidden, Redacted, Superseded, ReadingCorrected)
