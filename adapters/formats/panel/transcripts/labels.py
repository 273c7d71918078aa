"""Finds the lines that have the shape of a speaker's label. Prose may have that shape too."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from .....domain.content.validation import Refused
from .....domain.formats.panel.inputs import LINES, TURNS, Voice
from . import notes
from .source import Line, Source
from .times import BRACKETED, CLOCK, DATE, DATED, STAMP
from .voices import folded, is_like_a_name, voice_of

_DASH = r"[-\u2013\u2014]"
_LEAD = re.compile(
    r"\s*+(?P<item>>{2,3} *+|[-*>+\u2022] ++|\d{1,4}[.)]\s++)?"
    rf"(?:(?P<marks>\*\*|[*_`]|)(?P<stamp>{STAMP})(?P=marks)(?:(?<=[\])])|:?(?=\s))\s*+"
    rf"(?:(?:{_DASH}|\|) ++)?(?P<chevrons>>> *+)?)?"
)
_NAME = r"(?P<name>[^\W_][^:*\[\]\"\u201c\u201d?!\t]{0,79}?(?: ?\([^()]{0,60}\))?)"
_BEFORE_STAMP = rf"(?:,?\s{{1,20}}(?:(?:{_DASH}|[|\u00b7\u2022]) {{1,3}})?)"
_THEN = rf"(?:{_BEFORE_STAMP}(?P<stamp>[*_]?{STAMP}[*_]?))?"
_LATER = rf"(?:{_BEFORE_STAMP}(?P<later>[*_]?{STAMP}[*_]?))?"
_ASIDE = r"(?: [*_]?(?P<aside>\([^()]{0,60}\))[*_]?)?"
_REST = r"(?:\s++(?P<rest>.*))?"
_SAID = r"(?:said|says|wrote|asked|replied|answered|responded|disse|dijo|a dit|sagte)"


def _compiled(*forms: tuple[str, str]) -> list[tuple[str, re.Pattern[str]]]:
    return [(form, re.compile(pattern)) for form, pattern in forms]


# A chat program's own lines, where a name can be anything, such as a telephone number.
_MESSAGES = _compiled(
    ("message", r"From\s{1,3}(?P<name>[^:]{1,80}?)(?:\s{1,3}[Tt]o\s[^:]{1,99})?\s?:" + _REST),
    ("message", r"(?:~ )?(?P<name>[^:\"\u201c]{1,80}):" + _REST),
)
_FORMS = _compiled(
    ("said", rf"(?:#{{1,6}} ++)?(\*\*|){_NAME} {_SAID}\1 ?:?\1:?\s*+"),
    ("said", rf"(?:#{{1,6}} ++)?(\*\*|){_NAME} {_SAID} ?(?::\1|\1:){_REST}"),
    ("bold", rf"(\*\*?|__?){_NAME}{_THEN} ?:\1\s*+(?P<rest>.*)"),
    ("bold", rf"(\*\*?|__?){_NAME}\1{_ASIDE}{_LATER}(?: ?:(?!\d)| {_DASH}(?! \d+:\d)){_REST}"),
    ("bold line", rf"(\*\*?|__?){_NAME}{_THEN}\1{_ASIDE}{_LATER}\s*+"),
    (
        "heading",
        rf"(?P<level>#{{1,6}}) ++(?:[^\w\s*]{{1,3}} )?(\*\*)?{_NAME}{_THEN}:?(?:\*\*)?:?\s*+",
    ),
    ("time", rf"{_NAME}{_BEFORE_STAMP}(?P<stamp>{STAMP})\s*+"),
    ("plain", rf"{_NAME}{_THEN} ?[:\uff1a](?!//)(?!(?<=\d:)\d)\s*+(?P<rest>.*)"),
    ("bracket", rf"\[{_NAME}\](?: (?P<stamp>{STAMP})(?=:?\s*+$))?:?{_REST}"),
    ("angle", r"<[@+]?(?P<name>[^\s<>/]{1,40})> (?P<rest>.*)"),
)
_WITH_WORDS = re.compile(
    rf"{_NAME}(?:\s{{2,20}}|\t| (?={BRACKETED}))(?P<stamp>{STAMP})\s++(?P<rest>.+)"
)
_WITHOUT_COLON = _compiled(
    ("dash", rf"{_NAME}(?: (?:{_DASH}|--) |\t)\s*+(?P<rest>.+)"),
    ("name", rf"{_NAME}(?<![.,;])\s*+"),
)
_STAMP, _DATED, _DATE, _CLOCK = map(re.compile, (STAMP, DATED, DATE, CLOCK))
_MARK = re.compile(r"[:\uff1a*_#\[<]| said")
_FENCE = re.compile(r"\s*+(```|~~~)(?!.*\1)")
_SPACES = str.maketrans("\u00a0\u202f\u2009", "   ")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_NEXT_SPEAKER = re.compile(r"(?<=\S) (?=>> ?[^\W\d_][^:>]{0,60}:)")
_MOST = 5 * TURNS


class Label(Struct, frozen=True, kw_only=True):
    index: int  # of its line, in the source
    voice: Voice
    key: str
    written: str  # the line, up to what is said
    rest: str
    form: str
    follows_blank: bool
    is_list_item: bool = False
    has_stamp: bool = False
    has_chevrons: bool = False
    is_certain: bool = False

    @property
    def is_bullet(self) -> bool:
        return self.is_list_item and not self.has_chevrons


def is_dated(line: str) -> bool:
    """Whether it begins as each message in a chat's export does."""
    lead = _LEAD.match(line[:200].translate(_SPACES).lstrip("\u200e"))
    return bool(lead and lead["stamp"] and not lead["item"] and _DATED.search(lead["stamp"]))


def find_labels(source: Source) -> list[Label]:
    _prepare(source)
    labels: list[Label] = []
    for index in _outside_code(source):
        if label := _label(source.lines, index):
            labels.append(label)
            # Captions name the speaker again in each cue.
            if len(labels) > _MOST and not source.is_captions:
                if sum(each.form not in ("name", "dash") for each in labels) > _MOST // 2:
                    where = source.where(source.lines[index])
                    raise Refused(f"{where}: it is over the limit of {TURNS:,} turns.")
                labels = [each for each in labels if each.form not in ("name", "dash")]
    return labels


def _prepare(source: Source) -> None:
    """Starts a new line at each ">> Name:", and drops the invisible marks that chats add."""
    lines: list[Line] = []
    for line in source.lines:
        if _DIRECTION_MARKS.search(line.text) and is_dated(line.text):
            # WhatsApp on an iPhone puts this mark before each message of its own.
            if line.text.partition(": ")[2].startswith("\u200e") and not line.is_speech:
                source.leave_out([line], "a program's message")
            line.text = _DIRECTION_MARKS.sub("", line.text)
        if (source.is_captions or line.text.startswith(">>")) and not line.is_speech:
            line.text, *others = _NEXT_SPEAKER.split(line.text, LINES)
            lines += [line, *(Line(line.number, each) for each in others)]
        else:
            lines.append(line)
        if len(lines) > 2 * LINES:
            raise Refused(f"{source.where(line)}: it is over the limit of {TURNS:,} turns.")
    source.lines = lines


def _outside_code(source: Source) -> Iterator[int]:
    opened: Line | None = None
    for index, line in enumerate(source.lines):
        if line.speaker or (
            line.text and not (opened or line.is_speech or _FENCE.match(line.text))
        ):
            yield index
        elif not line.is_speech and _FENCE.match(line.text):
            opened, line.is_speech = None if opened else line, True
        elif opened:
            line.is_speech = True
    if opened:
        raise Refused(f"{source.where(opened)}: this block of code is never closed.")


def _label(lines: Sequence[Line], index: int) -> Label | None:
    line = lines[index]
    follows_blank = index == 0 or not lines[index - 1].text.strip()
    if line.speaker:
        voice = voice_of(line.speaker)
        return Label(
            index=index,
            voice=voice,
            key=folded(voice.name),
            written=line.speaker,
            rest=line.text,
            form="plain",
            follows_blank=follows_blank,
            is_certain=True,
        )
    if notes.by_a_tool(line.styled) or notes.is_editorial(line.styled):
        return None
    label = _read(line.text, index, follows_blank)
    if line.markdown and (not label or label.form in ("name", "dash")):
        return _read(line.markdown, index, follows_blank)
    if label and label.form == "name" and not label.is_list_item:
        if _is_beside_a_time(lines, index, 1):
            return replace(label, form="time below", has_stamp=True)
        if _is_beside_a_time(lines, index, -1):
            return replace(label, form="time above", has_stamp=True, follows_blank=True)
    return label


def _is_beside_a_time(lines: Sequence[Line], index: int, step: int) -> bool:
    near = (lines[n].text.strip() for n in (index + step, index + 2 * step) if 0 <= n < len(lines))
    return bool(_STAMP.fullmatch(next(filter(None, near), "")))


def _read(written: str, index: int, follows_blank: bool) -> Label | None:
    text = written.translate(_SPACES)
    lead = _LEAD.match(text)
    assert lead  # every part of it is optional
    if not (matched := _match(text, lead)):
        return None
    form, found = matched
    parts = found.groupdict("")
    voice = voice_of(f"{parts['name']} {parts.get('aside', '')}")
    if not voice.name or (form in ("time", "name") and _DATE.fullmatch(voice.name)):
        return None
    end = len(text) - len(parts.get("rest", ""))
    has_chevrons = bool(lead["chevrons"]) or (lead["item"] or "").startswith(">>")
    return Label(
        index=index,
        voice=voice,
        key=folded(voice.name),
        written=written[:end],
        rest=written[end:],
        form=f"{form} {len(parts['level'])}" if form == "heading" else form,
        follows_blank=follows_blank,
        is_list_item=bool(lead["item"]),
        has_stamp=bool(_CLOCK.search(text[:end][:300])),
        has_chevrons=has_chevrons,
    )


def _match(text: str, lead: re.Match[str]) -> tuple[str, re.Match[str]] | None:
    forms = _FORMS if _MARK.search(text, lead.end()) else []
    if lead["stamp"] and not lead["item"]:
        if _DATED.search(lead["stamp"]) and not text.startswith(("*", "_"), lead.end()):
            forms = _MESSAGES + forms
        else:
            forms = _MESSAGES[:1] + forms
    for form, pattern in forms:
        if found := pattern.fullmatch(text, lead.end()):
            return form, found
    if forms and (found := _WITH_WORDS.fullmatch(text, lead.end())):
        return "time", found
    for form, pattern in _WITHOUT_COLON:
        if (found := pattern.fullmatch(text, lead.end())) and is_like_a_name(
            voice_of(found["name"]).name
        ):
            return "time first" if form == "name" and lead["stamp"] else form, found
    return None
