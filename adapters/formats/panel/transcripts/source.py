"""A transcript's lines, the operator's hints about them, and the report of what is left out."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from .....domain.content.validation import Refused
from .....domain.formats.panel.inputs import LINES


class Hints(Struct, frozen=True):
    """The operator's options for a file."""

    speakers: Sequence[str] = ()
    host: str | None = None
    roster: Sequence[str] = ()  # names that are surely speakers
    keep: frozenset[int] = frozenset()  # lines that are speech, whatever they look like
    leave_out: frozenset[int] = frozenset()
    has_date: bool = False  # the operator gave one, so the file's own is not read


class LeftOut(Struct, frozen=True):
    where: str  # such as "line 12"
    what: str  # such as "a time stamp"
    text: str


Report = Callable[[LeftOut], None]


class Line(Struct):
    number: int
    text: str
    markdown: str = ""  # where a word processor's style makes it a heading or bold
    speaker: str = ""  # where the format itself says who begins to speak here
    is_speech: bool = False  # so it is neither a label nor a note
    opens_cue: bool = False

    @property
    def styled(self) -> str:
        return (self.markdown or self.text).strip()


class Source:
    """A line that is left out becomes blank, so that positions in `lines` hold."""

    def __init__(self, lines: list[Line], hints: Hints, report: Report, unit: str = "line") -> None:
        self.lines, self.unit, self.is_captions = lines, unit, False
        self._report = report
        last = lines[-1].number if lines else 0
        if (named := max(hints.keep | hints.leave_out, default=0)) > last:
            raise Refused(f"it has no {unit} {named}. Check --keep and --leave-out.")
        for line in lines:
            line.is_speech |= line.number in hints.keep
            if line.number in hints.leave_out:
                self.leave_out([line], "named by --leave-out")

    @classmethod
    def of_text(cls, text: str, hints: Hints, report: Report) -> "Source":
        if text.count("\n") > LINES:
            raise Refused(f"it is over the limit of {LINES:,} lines.")
        lines = text.replace("\f", "").replace("\ufeff", "").split("\n")
        return cls([Line(*each) for each in enumerate(lines, 1)], hints, report)

    def where(self, line: Line) -> str:
        return f"{self.unit} {line.number}"

    def report(self, line: Line, what: str, text: str) -> None:
        if has_words(text):
            self._report(LeftOut(self.where(line), what, text.strip()))

    def leave_out(self, lines: Iterable[Line], what: str) -> None:
        for line in lines:
            self.report(line, what, f"{line.speaker} {line.text}")
            line.text = line.markdown = line.speaker = ""

    def unclear(self, lines: Sequence[Line], doubt: str) -> Refused:
        first, last = lines[0].number, lines[-1].number
        span = f"{first}-{last}" if last > first else first
        return Refused(
            f"{self.where(lines[0])}: {lines[0].text.strip()[:60]!r} {doubt}. Give --keep {span} "
            f"if the speaker above said it, or --leave-out {span} if nobody did."
        )


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
