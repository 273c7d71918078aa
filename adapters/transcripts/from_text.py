"""Plain text or Markdown, where a label begins each turn."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from ...domain.errors import Refused
from ...domain.panel.transcripts import TURNS, Spoken, Transcript
from ...domain.typed import checked
from .fields import day_of, number_of
from .labels import Labelled, labelled, speakers_labels
from .speakers import Hints, folded, merged, voice_of

_HEADERS = {
    **dict.fromkeys(("question", "topic"), "question"),
    **dict.fromkeys(("date", "recorded"), "date"),
    **dict.fromkeys(("episode", "number"), "number"),
    **dict.fromkeys(("panel", "panelists", "speakers", "guests"), "panel"),
    **dict.fromkeys(("briefing", "background"), "briefing"),
    "title": "title",
}
_BETWEEN_TURNS = re.compile(r"\s*(?:#{1,6} .*|[-*_= ]{3,}|\**(?:round|part) \w+:?\**)?\s*", re.I)
_MOST_TITLE_LINES, _MOST_TITLE_CHARACTERS = 5, 300
_MOST_LABEL_SHAPES = 5 * TURNS


def from_text(text: str, hints: Hints, notice: Callable[[str], None]) -> Transcript:
    lines = text.split("\n")
    shaped = list(_shaped(lines))
    headers, shaped = _headers(shaped, hints)
    if "host" in headers and not hints.host:
        hints = replace(hints, host=voice_of(headers["host"].rest).name)
    labels = speakers_labels(shaped, text, hints)
    if not labels:
        raise Refused('no line begins with a speaker\'s label, such as "Name:" or "**Name:**".')
    voices = merged((each.voice for each in labels), hints.host)
    ends = [*(each.line for each in labels[1:]), len(lines) + 1]
    turns = [
        Spoken(f"line {label.line}", voices[label.key], _speech(label, lines, end, notice))
        for label, end in zip(labels, ends, strict=True)
    ]
    taken = {each.line for each in headers.values()}
    titles = _titles(lines[: labels[0].line - 1], taken)
    given = {name: each.rest.strip() for name, each in headers.items()}
    question = given.get("question") or next((t for t in titles.values() if t.endswith("?")), "")
    title = "" if question else given.get("title") or next(iter(titles.values()), "")
    for number, words in titles.items():
        if words not in (question, title):
            notice(f"Leaving out line {number}, which stands above the first turn.")
    try:
        day = day_of(given["date"]) if "date" in given else None
    except Refused as error:
        raise Refused(f"line {headers['date'].line}: {error}") from None
    transcript = Transcript(
        turns=turns,
        title=title,
        question=question,
        briefing=given.get("briefing", ""),
        number=number_of(given["number"]) if "number" in given else None,
        day=day,
    )
    transcript.check()
    return transcript


def _shaped(lines: Sequence[str]) -> Iterator[Labelled]:
    found = filter(None, (labelled(number, line) for number, line in enumerate(lines, 1)))
    for count, each in enumerate(found):
        if count == _MOST_LABEL_SHAPES:
            raise Refused(f"line {each.line}: it is over the limit of {TURNS:,} turns.")
        yield each


def _headers(shaped: list[Labelled], hints: Hints) -> tuple[dict[str, Labelled], list[Labelled]]:
    """The facts above the first turn, and the labels from that turn on."""
    headers: dict[str, Labelled] = {}
    keys = {each.key for each in shaped}
    sure = {folded(name) for name in (*hints.speakers, *hints.roster, hints.host or "")}
    for index, each in enumerate(shaped):
        names_host = each.key == "host" and folded(voice_of(each.rest[:200]).name) in keys - {
            "host"
        }
        if each.rest.strip() and (each.key in _HEADERS or names_host):
            headers[_HEADERS.get(each.key, "host")] = each
            continue
        later = shaped[index + 1 :]
        speaks_again = each.key in sure or any(other.key == each.key for other in later)
        # A title has the shape of a label too: "# The Show", or "Episode 3: Tax".
        is_title = not each.rest.strip() and later[:1] and each.is_marked and index == 0
        has_header_below = any(other.key in _HEADERS for other in later[:1]) and index == 0
        is_numbered = re.fullmatch(r"(?:episode|transcript|exported|show)\b.*", each.key)
        if (
            speaks_again
            or each.voice.role == "host"
            or not (is_title or has_header_below or is_numbered)
        ):
            return headers, shaped[index:]
    return headers, []


def _speech(label: Labelled, lines: Sequence[str], end: int, notice: Callable[[str], None]) -> str:
    """Without the headings and rules that lead up to the next turn."""
    last = end - 1
    while last > label.line and _BETWEEN_TURNS.fullmatch(lines[last - 1].strip()):
        if any(map(str.isalnum, lines[last - 1])):
            notice(f"Leaving out line {last}, a heading between turns.")
        last -= 1
    return "\n".join(line.rstrip() for line in (label.rest, *lines[label.line : last])).strip()


def _titles(lines: Sequence[str], taken: set[int]) -> dict[int, str]:
    titles: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        if number not in taken and any(map(str.isalnum, line)):
            if len(titles) == _MOST_TITLE_LINES or len(line) > _MOST_TITLE_CHARACTERS:
                raise Refused(f"line {number}: nobody is named as saying this. Give it a label.")
            words = checked(f"line {number}", line, _MOST_TITLE_CHARACTERS)
            titles[number] = words.lstrip("#").strip("*_ ")
    return titles
