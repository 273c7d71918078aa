"""Plain text or Markdown, where a label begins each turn."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ...domain.errors import Refused
from ...domain.panel.transcripts import LINES, Spoken, Transcript
from .fields import day_of, number_of
from .heading import Heading
from .labels import Labelled, shaped_like_labels
from .speakers import Hints, merged, voice_of
from .telling import speakers_labels

_BETWEEN_TURNS = re.compile(r"#{1,6} .*|[-*_= ]{3,}+|\**+(?:round|part) \w+:?\**+|", re.IGNORECASE)
_CUE = re.compile(r"[\d:.,]{5,12} --> [\d:.,]{5,12}")


def from_text(text: str, hints: Hints, notice: Callable[[str], None]) -> Transcript:
    if text.count("\n") > LINES:
        raise Refused(f"it is over the limit of {LINES:,} lines.")
    lines = _without_cues(text.split("\n"))
    heading = Heading(lines, list(shaped_like_labels(lines)), hints)
    hints = replace(hints, host=hints.host or voice_of(heading.text("host")).name or None)
    labels = speakers_labels(heading.below, hints, heading.text("panel"))
    if not labels:
        raise Refused('no line begins with a speaker\'s label, such as "Name:" or "**Name:**".')
    voices = merged([each.voice for each in labels], hints.host, shortened=not hints.speakers)
    ends = [*(each.line for each in labels[1:]), len(lines) + 1]
    turns = [
        Spoken(f"line {label.line}", voices[label.key], _speech(label, lines, end, notice))
        for label, end in zip(labels, ends, strict=True)
    ]
    others = heading.other_lines(labels[0].line)
    question = heading.text("question") or next((t for t in others.values() if t.endswith("?")), "")
    title = "" if question else heading.text("title") or next(iter(others.values()), "")
    for number, words in others.items():
        if words not in (question, title):
            notice(f"Leaving out line {number}, which stands above the first turn.")
    transcript = Transcript(
        turns=turns,
        title=title,
        question=question,
        briefing=heading.text("briefing"),
        number=heading.read("number", number_of),
        day=heading.read("date", day_of),
    )
    transcript.check()
    return transcript


def _without_cues(lines: list[str]) -> list[str]:
    """Blanks the numbers and times of a subtitle file, so that line numbers still hold."""
    for index, line in enumerate(lines):
        if _CUE.match(line) or (index == 0 and line.startswith("WEBVTT")):
            lines[index] = ""
            if index and lines[index - 1].strip().isdigit():
                lines[index - 1] = ""
    return lines


def _speech(label: Labelled, lines: Sequence[str], end: int, notice: Callable[[str], None]) -> str:
    """Without the headings and rules that lead up to the next turn."""
    last = end - 1
    while last > label.line and _BETWEEN_TURNS.fullmatch(lines[last - 1].strip()):
        if any(map(str.isalnum, lines[last - 1])):
            notice(f"Leaving out line {last}, a heading between turns.")
        last -= 1
    return "\n".join(line.rstrip() for line in (label.rest, *lines[label.line : last])).strip()
