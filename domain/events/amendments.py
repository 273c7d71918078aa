"""What an operator appends about earlier entries. Each joins the stream of the entry it amends."""

from collections.abc import Sequence
from typing import Generic

from ..content.phrasing import counted, sentence
from ..content.texts import TextId
from .attempts import narrate_reading
from .base import (
    ANY_STREAM,
    DEBATE,
    ActorText,
    Event,
    Label,
    Narrator,
    PrivateText,
    Question,
    R,
    ReasonText,
)
from .readings import Aside, Voided
from .site import BATCH


class Noted(Event, frozen=True, tag="note.added.v1"):
    joins = ANY_STREAM
    is_operator_act = True

    text: TextId
    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} noted: {tell.text(self.text)}"


class Amendment(Event, frozen=True, kw_only=True):
    joins = ANY_STREAM
    is_operator_act = True

    reason: ReasonText
    by: ActorText

    def narrate(self, tell: Narrator) -> str:
        return f"{tell.text(self.by)} {self.act(tell)}. Reason: {sentence(tell.text(self.reason))}"

    def act(self, tell: Narrator) -> str:
        """What was done, to follow the name of whoever did it."""
        return f"amended {tell.stream}"


class Correction(Amendment, frozen=True, kw_only=True):
    target: int


class EntryCorrected(Correction, frozen=True, kw_only=True, tag="entry.corrected.v1"):
    """The reason says what was wrong. No count moves."""

    def act(self, tell: Narrator) -> str:
        return f"corrected position {self.target}"


class ReadingCorrected(
    Correction, Generic[R], frozen=True, kw_only=True, tag="reading.corrected.v1"
):
    """The target is an answer, or an earlier correction of its reading."""

    joins = DEBATE
    holds_content = changes_words = True

    question: Question
    given: TextId | None = None  # the operator's JSON; a void has none
    reading: R
    # A later edition, whose reader gave this reading. Then the operator chose none of it.
    reader: int | None = None
    echoes: tuple[Aside, ...] = ()  # the objects that this reader found in the prompt

    @property
    def models(self) -> Sequence[str]:
        return [self.question.model]

    def act(self, tell: Narrator) -> str:
        step, model = self.question.step, self.question.model
        name = tell.wording.name(model)
        if isinstance(self.reading, Voided):
            return f"voided the {tell.wording.answer(step, model)} at position {self.target}"
        read = narrate_reading(self.question, self.reading, tell)
        if self.reader:
            by = f"adopted edition {self.reader}'s reading of position {self.target}"
            return f"{by}: {name} {read}"
        quoted = " ".join(f"“{each}”" for each in tell.sentences(self.given))
        source = f", by its words {quoted}" if quoted else ""
        return f"corrected the reading at position {self.target}: {name} {read}{source}"


class Moderation(Amendment, frozen=True, kw_only=True):
    """Changes which texts are public."""

    changes_words = changes_visibility = True


class Hidden(Moderation, frozen=True, kw_only=True, tag="text.hidden.v1"):
    target: int | None = None  # None is the whole debate
    post: Label | None = None
    along_with: Label | None = None  # the debate or author whose hide took this, and gives it back

    def act(self, tell: Narrator) -> str:
        along = f", along with {self.along_with}" if self.along_with and not self.target else ""
        return f"hid {_place(self.target, self.post, tell)}{along}"


class Unhidden(Moderation, frozen=True, kw_only=True, tag="text.unhidden.v1"):
    target: int | None = None
    post: Label | None = None

    def act(self, tell: Narrator) -> str:
        return f"lifted the hide on {_place(self.target, self.post, tell)}"


class Redacted(Moderation, frozen=True, kw_only=True, tag="text.redacted.v1"):
    erased: dict[TextId, TextId | None]  # each text, and the operator's copy that stands in for it
    by_author: bool = False  # the words are a member's own, and they asked for it

    def act(self, tell: Narrator) -> str:
        copies = counted(sum(map(bool, self.erased.values())), "copy", "copies")
        copied = f", and recorded {copies} with a phrase blacked out"
        return f"erased {counted(len(self.erased), 'text')}{copied * any(self.erased.values())}"


class ErasureBegun(Moderation, frozen=True, kw_only=True, tag="text.erasure-begun.v1"):
    """A redaction awaits open asks. Its texts, and all said since, are withheld until it ends."""

    texts: tuple[TextId, ...]
    request: PrivateText  # a hash of what was asked for. The redaction ends by erasing it.

    def act(self, tell: Narrator) -> str:
        return f"withheld {counted(len(self.texts), 'text')}, to be erased when no attempt is open"


class Superseded(Moderation, frozen=True, kw_only=True, tag="text.superseded.v1"):
    """An author edited their words. Only their commitments to the earlier words stay public."""

    texts: tuple[TextId, ...]

    def act(self, tell: Narrator) -> str:
        issue = "its issue" if tell.in_debate else tell.stream
        return f"replaced {counted(len(self.texts), 'text')} of {issue}"


def _place(target: int | None, post: str | None, tell: Narrator) -> str:
    if target:
        return f"position {target}:{post}" if post else f"position {target}"
    return "the whole debate" if tell.in_debate else tell.stream


class BatchCounted(Amendment, frozen=True, kw_only=True, tag="batch.counted.v1"):
    """Leaves a batch out of the running totals, or counts it again."""

    joins = BATCH

    counted: bool

    def act(self, tell: Narrator) -> str:
        batch = tell.stream
        return f"counted {batch} again" if self.counted else f"left {batch} out of the totals"
