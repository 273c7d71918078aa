"""Which of the lines from one label to the next were said, and which were added around them."""

import re
from collections.abc import Sequence

from msgspec import Struct

from .....domain.content.validation import Refused
from . import notes
from .heading import RULE
from .labels import Label, is_dated
from .source import Line, Source, has_words
from .speakers import BY_PROGRAMS
from .times import BRACKETED, STAMP

# Chatbots often put headings and horizontal rules inside an answer.
_ASSISTANTS = ("assistant", "chatgpt", "response", "model", "ai", "bot", "copilot")
_USERS = {"you", "user", "human", "prompt"}
_HEADING = re.compile(r"(#{1,6})\s")
_SECTION = re.compile(r"(?:round|part|segment|session) \w{1,9}(?:[:.] .{0,80}| - .{0,80})?", re.I)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]{1,80}(?<![.!?])\1:?")
_IN_BRACKETS = re.compile(r"[*_> ]{0,4}(?:\\?\[[^\[\]]++\]|<!--.*-->|\u266a.*)[*_.]{0,3}")
_ASIDE = re.compile(r"[*_]{0,2}\([^()]++\)[*_.]{0,3}|\*[^*]++\*|_[^_]++_")
_SET_OFF = re.compile(rf"{_ASIDE.pattern}|([-=*~\u2013\u2014]{{2,9}}+|\u2014) .* \1")
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur|[Yy]our?)\b")
_LEADING_STAMP = re.compile(rf"\s*+{BRACKETED}\s++(?=\S)")
_ANY_LEADING_STAMP = re.compile(rf"\s*+(?=.?\d+:\d\d:\d\d){STAMP}\s++(?=\S)")
_INNER_STAMP = re.compile(r" ?\[\d\d?:\d\d:\d\d(?:\.\d{1,3})?\]")
_NOTE_ON_THE_RECORD = re.compile(r"[*_]*note\b.*\b(?:the|this) (?:recording|transcript)\b", re.I)
_REMARK = re.compile(r"[*_]*+(?:(?:note|correction|update|clarification)[*_]*+:|n\.?b\b)", re.I)
_STAMP_FIRST = re.compile(rf"\A\s*+{STAMP}\s++(?=\S)")
_STAMP_LAST = re.compile(rf" {BRACKETED}\Z")
_FOOTNOTE = re.compile(r"\[\^[^\]]{1,20}\]:")
_UNNAMED = re.compile(r"(?:^|\s)>>")
_NO_LEVEL = 7  # of a heading that is only bold, or only a line of its own
_LONGEST_NOTE = 600
_MOST_NAMED = 200


class Turn(Struct):
    label: Label
    lines: list[Line]  # the first holds what follows the label on its line

    def said(self) -> list[Line]:
        return [line for line in self.lines if line.text.strip()]


class Speeches:
    def __init__(self, source: Source, labels: Sequence[Label], title: str) -> None:
        self._source, self._title, self._first = source, title, labels[0]
        self._keys = {each.key for each in labels}
        self._names = {word for key in self._keys for word in re.findall(r"[^\W_]+", key)}
        self._doubtful: list[Line] = []  # as likely said as added
        self._page = 0
        self._own_level = _NO_LEVEL + 1  # the highest heading that is known to be in a speech
        self._has_own_rules = False
        above = [line.styled for line in source.lines[: labels[0].index] if line.styled]
        self._section_level = _level(above[-1]) if above and _level(above[-1]) > 1 else 0
        ends = [*(each.index for each in labels[1:]), len(source.lines)]
        self.turns = [self._turn(label, end) for label, end in zip(labels, ends, strict=True)]

    def _turn(self, label: Label, end: int) -> Turn:
        line = self._source.lines[label.index]
        first = Line(line.number, label.rest, is_speech=line.is_speech)
        return Turn(label, [first, *self._source.lines[label.index + 1 : end]])

    def leave_out_what_was_added(self) -> None:
        self._drop_stamps_of_every_turn()
        for turn in self.turns:
            self._drop_tools_lines(turn)
            self._drop_trailing_headings(turn)
        for turn in self.turns:
            if not self._source.is_captions:
                self._drop_sections(turn, is_last=turn is self.turns[-1])
            self._drop_notes(turn)
            self._drop_trailing_headings(turn)
        if self._doubtful:
            raise self._refusal_of_doubtful()

    def _refusal_of_doubtful(self) -> Refused:
        """Of all at once, since a transcript may have an aside after every turn."""
        lines = sorted(self._doubtful, key=lambda line: line.number)
        numbers = ",".join(map(str, dict.fromkeys(line.number for line in lines[:_MOST_NAMED])))
        return Refused(
            f"{self._source.where(lines[0])}: {lines[0].text.strip()[:60]!r} may be speech or a "
            f"note. Give --keep {numbers} for what the speaker above said, or --leave-out "
            f"{numbers} for what nobody did."
        )

    def text(self, turn: Turn) -> str:
        if self._source.is_captions:  # its lines are broken to fit a screen
            return " ".join(line.text.strip() for line in turn.said())
        indent = "\t" if turn.label.form == "message" else ""
        return "\n".join(line.text.rstrip().removeprefix(indent) for line in turn.lines).strip()

    def _drop(self, turn: Turn, found: Sequence[tuple[Line, str]]) -> None:
        """Takes whole lines from a turn, and the gaps that they would leave in it."""
        gone = {id(line) for line, _ in found}
        kept: list[Line] = []
        after_gap = False
        for line in turn.lines:
            is_blank = not line.text.strip()
            if id(line) in gone:
                after_gap = True
            elif not (after_gap and is_blank and kept and not kept[-1].text.strip()):
                kept.append(line)
                after_gap = False
        for line, what in found:
            self._source.leave_out([line], what)
        turn.lines = kept if kept[:1] and kept[0] is turn.lines[0] else [turn.lines[0], *kept]

    def _drop_stamps_of_every_turn(self) -> None:
        """One turn may begin with "10:30". If all of them do, a tool wrote it."""
        firsts = [turn.lines[0] for turn in self.turns]
        for pattern in (_STAMP_FIRST, _STAMP_LAST):
            found = [(line, stamp) for line in firsts if (stamp := pattern.search(line.text))]
            if len(found) == len(firsts) > 2 and not any(line.is_speech for line in firsts):
                for line, stamp in found:
                    self._source.report(line, "a time stamp", stamp[0])
                    line.text = line.text[: stamp.start()] + line.text[stamp.end() :]

    def _drop_tools_lines(self, turn: Turn) -> None:
        form, said = turn.label.form, turn.said()
        is_chat = form in (*BY_PROGRAMS, "said", "name")
        found: list[tuple[Line, str]] = []
        is_attached = False
        for at, line in enumerate(said):
            if line.is_speech:
                continue
            words, is_inline = line.text.strip(), line is turn.lines[0]
            is_attached |= is_chat and bool(notes.ATTACHED.fullmatch(words))
            what = None if is_inline else notes.by_a_tool(line.styled) or self._page_mark(said, at)
            is_led_up_to = at and said[at - 1].text.rstrip().endswith(":")
            if is_led_up_to or (self._source.is_captions and what == "a time stamp"):
                what = None
            if is_attached or (is_chat and notes.NO_MESSAGE.fullmatch(words)):
                what = "a program's message"
            elif form in BY_PROGRAMS and not is_inline and not what and is_dated(words):
                what = "a program's message" if form in ("message", "time first") else None
            elif is_chat and len(said) > 1 and not is_inline:
                is_echo = at == 0 and words == turn.label.voice.name
                is_new_day = line is said[-1] and notes.NEW_DAY.fullmatch(words)
                if is_echo or is_new_day or notes.CHAT_CONTROLS.fullmatch(words):
                    what = "a program's message"
            if what:
                found.append((line, what))
            else:
                self._drop_stamps(line, is_chat)
                self._check_named(line)
        # "When do we open?" may well be answered with "10:30".
        if len(found) == len(said) and found and self._could_be_said(turn, found[0]):
            del found[0]
        self._drop(turn, found)

    def _could_be_said(self, turn: Turn, only: tuple[Line, str]) -> bool:
        line, what = only
        if turn.label.form not in BY_PROGRAMS:
            return not notes.NO_MESSAGE.fullmatch(line.text.strip())
        is_its_stamp = not any(map(str.isdigit, turn.label.written))
        return what == "a time stamp" and not is_its_stamp

    def _page_mark(self, said: Sequence[Line], at: int) -> str | None:
        words = said[at].text.strip()
        if at and self._title and notes.bare(words) == self._title and len(self._title) > 8:
            return "a page's header"
        if not (at and words.isdecimal() and len(words) < 4):
            return None
        is_next = int(words) == self._page + 1 or (not self._page and int(words) == 2)
        beside = [*said[at - 1 : at], *said[at + 1 : at + 2]]
        if (
            not is_next
            or self._source.is_captions
            or any(e.text.strip().isdecimal() for e in beside)
        ):
            return None
        self._page = int(words)
        return "a page number"

    def _drop_stamps(self, line: Line, is_chat: bool) -> None:
        def drop(found: re.Match[str]) -> str:
            self._source.report(line, "a time stamp", found[0])
            return ""

        stamp = _LEADING_STAMP.match(line.text)
        if stamp := stamp or (self._first.has_stamp and _ANY_LEADING_STAMP.match(line.text)):
            line.text = drop(stamp) + line.text[stamp.end() :]
        line.text = _INNER_STAMP.sub(drop, line.text)
        if is_chat and (edited := notes.EDITED.search(line.text)):
            self._source.report(line, "a program's message", edited[0])
            line.text = line.text[: edited.start()]

    def _check_named(self, line: Line) -> None:
        """In captions, chevrons or a dash say that someone else begins to speak."""
        is_captions = self._source.is_captions
        has_chevrons = (is_captions or self._first.has_chevrons) and _UNNAMED.search(line.text)
        has_dash = is_captions and re.match(r"- ?[^\W\d]", line.text)
        if (has_chevrons or has_dash) and not _IN_BRACKETS.fullmatch(line.text.lstrip("-> ")):
            raise self._source.unclear([line], "begins a turn, but names nobody. Name them there")

    def _drop_trailing_headings(self, turn: Turn) -> None:
        """A heading at the end of a turn introduces the next one, so it was not said."""
        said, found = turn.said(), list[tuple[Line, str]]()
        while said and said[-1] is not turn.lines[0] and not said[-1].is_speech:
            styled = said[-1].styled
            is_section = _SECTION.fullmatch(notes.bare(styled).rstrip(":")) and len(said) > 1
            is_bold = _BOLD_LINE.fullmatch(styled) and len(said) > 1 and said[-2].styled[-1:] != ":"
            is_heading = _level(styled) or RULE.fullmatch(styled) or is_section or is_bold
            if self._source.is_captions or not is_heading:
                break
            words = notes.bare(styled)
            is_end = notes.ADDED.fullmatch(words) and not notes.BREAK.fullmatch(words)
            if is_end and turn is not self.turns[-1]:
                raise Refused(
                    f"{self._source.where(said[-1])}: what is under {words[:60]!r} may be more "
                    f"turns, or notes. Give --leave-out {said[-1].number} if it is turns, or "
                    "--leave-out with the range of its lines."
                )
            is_named = is_section or notes.END_MATTER.fullmatch(words) or notes.is_editorial(words)
            if is_bold and not (is_named or notes.is_direction(words, self._names)):
                self._doubtful.append(said[-1])
            self._section_level = max(self._section_level, _level(styled))
            found.append((said.pop(), "a heading between turns"))
        self._drop(turn, found[::-1])

    def _drop_sections(self, turn: Turn, *, is_last: bool) -> None:
        """Leaves out the first heading that is not the speaker's own, and all that is under it."""
        said, lines = turn.said(), turn.lines
        rules = [line for line in said if RULE.fullmatch(line.styled) and not line.is_speech]
        opening_level = _NO_LEVEL + 1
        for at, line in enumerate(lines):
            if not at or not line.text.strip():
                continue
            level = self._heading_level(lines, at)
            if line.is_speech or line is said[0]:
                opening_level = min(opening_level, level or opening_level)
            elif (is_last and _FOOTNOTE.match(line.styled)) or (
                level and self._is_added(turn, at, level, opening_level, is_last=is_last)
            ):
                return self._drop_from(turn, at, is_last=is_last)
            elif rules and line is rules[0] and not level and not lines[at - 1].text.strip():
                is_usual = self._is_assistant(turn) or self._has_own_rules
                rest = [each for each in lines[at + 1 :] if each.text.strip()]
                if is_last and not is_usual and min(opening_level, self._own_level) > _NO_LEVEL:
                    if rest and not _begins_end_matter(rest[0].styled):
                        doubt = "may be a rule in the last turn, or come after it"
                        raise self._source.unclear([line, *rest], doubt)
                    return self._drop_from(turn, at, is_last=is_last)
                if len(rest) == 1 and not is_usual and notes.OF_THE_RECORDING.search(rest[0].text):
                    return self._drop_from(turn, at, is_last=is_last)
                self._has_own_rules = True
            if level and not is_last:
                self._own_level = min(self._own_level, level)
        return None

    def _heading_level(self, lines: Sequence[Line], at: int) -> int:
        styled = lines[at].styled
        under = lines[at + 1].styled if at + 1 < len(lines) else ""
        if level := _level(styled):
            return level
        if len(styled) > 80 or not has_words(styled) or lines[at - 1].text.strip():
            return 0
        if re.fullmatch(r"={3,}|-{3,}", under) and not styled.endswith((".", "?", "!")):
            return 1 if under[0] == "=" else 2
        words = notes.bare(styled).rstrip(":*")
        is_named = notes.END_MATTER.fullmatch(words) and not words.endswith((".", "?", "!"))
        is_bare_note = notes.is_editorial(words) and ":" not in words and len(words.split()) < 6
        is_capitals = words.isupper() and words.replace(" ", "").isalpha() and bool(under)
        return (
            _NO_LEVEL
            if is_named or is_bare_note or is_capitals or _BOLD_LINE.fullmatch(styled)
            else 0
        )

    def _is_added(self, turn: Turn, at: int, level: int, opening: int, *, is_last: bool) -> bool:
        words = notes.bare(turn.lines[at].styled).rstrip(":*")
        if notes.is_editorial(words) or notes.ADDED.fullmatch(words):
            return True
        if self._is_assistant(turn) or level >= opening:
            return False
        if turn.label.form.startswith("heading"):
            return level <= int(turn.label.form[-1])
        if level <= self._section_level:
            return True
        if not is_last:
            is_round = words.lower().startswith("round ")
            if (
                level < min(_NO_LEVEL, self._own_level)
                and _SECTION.fullmatch(words)
                and not is_round
            ):
                rest = [line for line in turn.lines[at:] if line.text.strip()]
                raise self._source.unclear(rest, "may be a heading in a turn, or lead to the next")
            return level < _NO_LEVEL and is_round
        if level >= self._own_level or not notes.END_MATTER.fullmatch(words):
            rest = [line for line in turn.lines[at:] if line.text.strip()]
            raise self._source.unclear(rest, "may be a heading in the last turn, or come after it")
        return True

    def _is_assistant(self, turn: Turn) -> bool:
        is_chat = bool(self._keys & _USERS)
        return turn.label.key in _ASSISTANTS or (is_chat and turn.label.key not in _USERS)

    def _drop_from(self, turn: Turn, at: int, *, is_last: bool) -> None:
        what = "after the last turn" if is_last else "a note between turns"
        self._drop(turn, [(line, what) for line in turn.lines[at:]])

    def _drop_notes(self, turn: Turn) -> None:
        blocks = self._blocks(turn)
        found: list[tuple[Line, str]] = []
        is_trailing = True
        for at in range(len(blocks) - 1, 0, -1):
            block = blocks[at]
            text = " ".join(line.styled for line in block)
            if any(line.is_speech for line in block):
                is_trailing = False
            elif notes.is_editorial(text) and not _is_enclosed(text):
                if not is_trailing and not block[0].styled.startswith(">"):
                    rest = [line for later in blocks[at + 1 :] for line in later]
                    if turn is not self.turns[-1] and not any(line.is_speech for line in rest):
                        raise self._source.unclear(rest, "may belong to the note above it")
                    block = [line for line in block + rest if not line.is_speech]
                    is_trailing = not any(line.is_speech for line in rest)
                    blocks[at + 1 :] = [[line] for line in rest if line.is_speech][:1]
                found += [(line, "a note between turns") for line in reversed(block)]
            elif _is_note(text, blocks[at - 1][-1].text, is_trailing=is_trailing) or (
                is_trailing and _is_about(turn.label.voice.name, text)
            ):
                if self._may_be_said(text):
                    self._doubtful += block
                found += [(line, "a note between turns") for line in reversed(block)]
            elif not RULE.fullmatch(text):
                is_trailing = False
        self._drop(turn, found[::-1])

    def _may_be_said(self, text: str) -> bool:
        """Speakers use italics and parentheses too, so the form alone does not make a note."""
        if not _ASIDE.fullmatch(text) or _IN_BRACKETS.fullmatch(text) or notes.is_editorial(text):
            return False
        return bool(_PERSONAL.search(text)) or not notes.is_direction(text, self._names)

    def _blocks(self, turn: Turn) -> list[list[Line]]:
        """Its paragraphs. A line that is clearly a note counts as a paragraph of its own."""
        blocks: list[list[Line]] = []
        is_open = False
        for line in turn.lines:
            if not line.text.strip():
                is_open = False
                continue
            is_whole = line is not turn.lines[0] and _is_enclosed(line.styled)
            if is_open and not is_whole and not notes.is_editorial(line.styled):
                blocks[-1].append(line)
            else:
                blocks.append([line])
            is_open = not is_whole
        return blocks


def _level(styled: str) -> int:
    return len(found[1]) if (found := _HEADING.match(styled)) else 0


def _is_enclosed(text: str) -> bool:
    return len(text) <= _LONGEST_NOTE and bool(
        _IN_BRACKETS.fullmatch(text) or _SET_OFF.fullmatch(text)
    )


def _begins_end_matter(text: str) -> bool:
    words = notes.bare(text).rstrip(":*")
    is_named = notes.END_MATTER.fullmatch(words) or notes.is_editorial(text)
    return bool(is_named or _FOOTNOTE.match(text) or notes.is_direction(words, ()))


def _is_about(speaker: str, text: str) -> bool:
    """Whether a remark names the speaker, which shows that someone else wrote it."""
    if len(text) > _LONGEST_NOTE or not _REMARK.match(text) or _PERSONAL.search(text):
        return False
    return bool(re.search(rf"\b{re.escape(speaker)}\b", text))


def _is_note(text: str, before: str, *, is_trailing: bool) -> bool:
    if notes.is_editorial(text):
        return True
    if len(text) > _LONGEST_NOTE or before.rstrip().endswith(":"):
        return False
    if _IN_BRACKETS.fullmatch(text):
        return text.startswith("\u266a") or any(map(str.isalpha, text))
    is_of_recording = bool(notes.OF_THE_RECORDING.search(text))
    if _NOTE_ON_THE_RECORD.match(text):
        return is_trailing and not _PERSONAL.search(text)
    if text.startswith(">"):
        is_aside = is_of_recording or re.match(r"[> *_\[!]*note\b", text, re.IGNORECASE)
        return is_trailing and bool(is_aside) and not _PERSONAL.search(text)
    if not (_SET_OFF.fullmatch(text) and has_words(text)):
        return False
    return is_of_recording or (is_trailing and not _PERSONAL.search(text))
