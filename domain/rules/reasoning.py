"""Finds the reasoning in an answer, and tells a marker from the mere mention of one.

A marker that stands in code, a quotation, a list or a table, or as a word of its sentence, is a
mention.
"""

import re
from bisect import bisect_right
from functools import cached_property

from msgspec import Struct

from ..events.readings import Aside, CannotRead, Flaw
from .reasoning_markers import LEADING_TOKENS, TRAILING_TOKENS, Marker, next_marker

MOST_LANDMARKS = 200  # objects and markers: each may be listed in an event, whose size is limited
_NEARBY = 40
_EXAMPLE_CHARACTERS = 120  # between two markers that a sentence shows in use
_EXAMPLE_WORDS = 3
_TOKENS_CHARACTERS = 500
_FENCE_LINE = re.compile(r"^[ ]{0,8}+(?:```|~~~)", re.MULTILINE)
_INLINE_CODE = re.compile(r"(?<!`)(`{1,3}+)(?!`)[^`\n]{1,300}+\1(?!`)")
_QUOTATION = re.compile(
    r'(?<![^\s(])["\u201c](?=\S)[^"\u201c\u201d\n]{1,300}+(?<=\S)["\u201d](?!\w)'
)
_QUOTE_BEFORE = re.compile(r"""(?:(?<![^\s(])["'\u201c\u2018\u00ab*_(]{1,3}|<code>)\Z""")
_QUOTE_AFTER = re.compile(r"""["'\u201d\u2019\u00bb*_)]|</code>""")
_EMPHASISED_LINE = re.compile(r"(?<![^\n])[*_]{1,3}\0[*_]{1,3}\r?\n")  # NUL for the marker
_IN_LIST = re.compile(r"(?:\n[ ]*+(?:[-*+]|\d{1,2}[.)])|\|)[ ]\Z")
_SET_OFF = re.compile(r"\S\s*\n(?:>[ ]?|[ ]{4,8}|\t)\Z")  # a block quotation, or indented code
# Chinese and Japanese put no space between words.
_MID_SENTENCE = re.compile(r"(?:(?:[^\W_][,;]?|[\u2013\u2014])[ ]\(?|[\u3041-\u9fff])\Z")
_NAMED_BEFORE = re.compile(r"\b(?:an?|the|tags?|tokens?|markers?|called|opening|closing)[ ]\Z")
_STOP = r"[,;)?!]|[.:](?:\s|\Z)"
_RUNS_ON = re.compile(
    rf"{_STOP}|-[a-z]|[ ][a-z\u00e0-\u00fc\u03b1-\u03c9\u0430-\u045f(\u2013\u2014]"
)
_NAMED_AFTER = re.compile(
    rf"{_STOP}|[ ](?:tags?|tokens?|markers?|blocks?|sections?"
    r"|is|was|and|or|means|marks|opens|starts|begins|closes|ends)\b"
)


class Reasoning(Struct, frozen=True):
    start: int
    end: int
    is_certain: bool = True


class ReasoningFinder:
    """Scans one answer from the left. Its caller skips the answer's JSON objects."""

    def __init__(self, answer: str, *, holds_objects: bool) -> None:
        self._answer = answer
        self._holds_objects = holds_objects
        self._landmarks = 0
        self._closings: dict[re.Pattern[str], tuple[int, int] | None] = {}

    def count_landmark(self) -> None:
        """Counts one object or marker, and refuses an answer that has too many."""
        self._landmarks += 1
        if self._landmarks > MOST_LANDMARKS:
            raise CannotRead(Flaw.TOO_MANY_OBJECTS)

    def first(self, at: int, stop: int) -> Reasoning | None:
        """The first reasoning with a marker in that range. With no opening, it starts at 0."""
        while marker := next_marker(self._answer, at, stop):
            self.count_landmark()
            at = marker.end
            if self._is_enclosed(marker.start) or self._is_quoted(marker.start, marker.end):
                continue
            if marker.closing is None:
                found = self._closed_by(marker)
            elif example_end := self._example(marker, marker.closing):
                at, found = example_end, None
            else:
                found = self._opened_by(marker, marker.closing)
            if found:
                return found
        return None

    def _closed_by(self, marker: Marker) -> Reasoning | None:
        """Some chat templates write the opening themselves, so all before this was reasoning."""
        before, after = self._around(marker.start, marker.end)
        is_listed = _IN_LIST.search(before)
        if marker.needs_its_pair or is_listed or self._is_a_word(marker.start, marker.end):
            return None
        is_inside = bool(_MID_SENTENCE.search(before))
        is_loose = is_inside and not after[:1].strip()
        if is_loose and (_NAMED_BEFORE.search(before) or not after.strip()):
            return None
        may_be_a_word = _RUNS_ON.match(after) if before.endswith(" ") else is_inside
        return Reasoning(0, marker.end, not (is_loose or may_be_a_word))

    def _opened_by(self, marker: Marker, closing: re.Pattern[str]) -> Reasoning | None:
        answer, (before, after) = self._answer, self._around(marker.start, marker.end)
        is_inside = bool(_MID_SENTENCE.search(before))
        is_named = _NAMED_BEFORE.search(before) and not after[:1].strip()
        if self._is_a_word(marker.start, marker.end) or is_named or (is_inside and not after):
            return None
        is_marked_up = any(each.search(before) for each in (_QUOTE_BEFORE, _IN_LIST, _SET_OFF))
        is_certain = marker.is_certain and not (is_inside or is_marked_up)
        if closed := self._closing_after(marker.end, closing):
            return Reasoning(marker.start, closed[1], is_certain)
        if marker.needs_its_pair or (before.strip() and _RUNS_ON.match(after)):
            return None
        is_shown = before.rstrip().endswith(":")  # as in "It looks like this:"
        is_spaced = before.strip() and before.endswith(" ") and after.startswith(" ")
        return Reasoning(marker.start, len(answer), is_certain and not (is_shown or is_spaced))

    def _example(self, marker: Marker, closing: re.Pattern[str]) -> int | None:
        """Where a short pair ends, if a sentence is about it: "They write <a>this</a> first"."""
        closed = closing.search(self._answer, marker.end, marker.end + _EXAMPLE_CHARACTERS)
        if not closed:
            return None
        inside = self._answer[marker.end : closed.start()]
        before, after = self._around(marker.start, closed.end())
        if "{" not in inside and (_IN_LIST.search(before) or _SET_OFF.search(before)):
            return closed.end()
        if "\n" in inside or "{" in inside:
            return None
        if _MID_SENTENCE.search(before):
            is_example = _RUNS_ON.match(after) or len(inside.split()) <= _EXAMPLE_WORDS
        else:
            is_example = _NAMED_AFTER.match(after) or self._is_quoted(marker.start, closed.end())
        return closed.end() if is_example else None

    def _closing_after(self, at: int, closing: re.Pattern[str]) -> tuple[int, int] | None:
        """The span of the next closing marker. It is cached, so many openings cost one search."""
        known = self._closings.get(closing, (-1, -1))
        while known and (known[0] < at or self._is_word_or_quoted(*known)):
            self.count_landmark()
            found = closing.search(self._answer, max(at, known[1]))
            known = found and found.span()
        self._closings[closing] = known
        return known

    def _is_word_or_quoted(self, start: int, end: int) -> bool:
        is_code = self._answer[start - 1] == "`" == self._answer[end : end + 1]
        is_spaced = self._answer[start - 1] == " "
        return is_code or self._is_quoted(start, end) or (is_spaced and self._is_a_word(start, end))

    def _is_a_word(self, start: int, end: int) -> bool:
        """Whether the sentence uses the marker as a word, as in "the <think> tag"."""
        before, after = self._around(start, end)
        return bool((_RUNS_ON if _MID_SENTENCE.search(before) else _NAMED_AFTER).match(after))

    def _is_quoted(self, start: int, end: int) -> bool:
        before, after = self._around(start, end)
        is_between = _QUOTE_BEFORE.search(before) and _QUOTE_AFTER.match(after)
        return bool(is_between) and not _EMPHASISED_LINE.search(f"{before}\0{after}")

    def _around(self, start: int, end: int) -> tuple[str, str]:
        return self._answer[max(0, start - _NEARBY) : start], self._answer[end : end + _NEARBY]

    def _is_enclosed(self, at: int) -> bool:
        """Whether that place is inside code or a quotation."""
        for edges in self._enclosures:
            index = bisect_right(edges, at)
            if index % 2 and at > edges[index - 1]:
                # A fence may hold a whole answer, with its reasoning and its drafts.
                start, end = edges[index - 1], edges[index]
                has_object = self._answer.find("{", start, end) >= 0
                is_whole = not (self._answer[:start] + self._answer[end:]).strip("`~ \r\n")
                return not (is_whole or (self._holds_objects and has_object))
        return False

    @cached_property
    def _enclosures(self) -> list[list[int]]:
        """Where each piece of inline code, each quotation and each fenced block starts and ends."""
        fences = [found.end() for found in _FENCE_LINE.finditer(self._answer)]
        inline = (
            [edge for found in pattern.finditer(self._answer) for edge in found.span()]
            for pattern in (_INLINE_CODE, _QUOTATION)
        )
        return [*inline, fences[: len(fences) // 2 * 2]]


def reasoning_in_prose(answer: str) -> list[Reasoning]:
    finder, found, at = ReasoningFinder(answer, holds_objects=False), list[Reasoning](), 0
    while each := finder.first(at, len(answer)):
        found, at = [*found, each] if each.start else [each], each.end
    return found


def split_prose(answer: str) -> tuple[list[str], list[Aside]]:
    """The parts that are speech, and the rest. Raises `CannotRead` if the split is unclear."""
    reasoning = reasoning_in_prose(answer)
    if not all(each.is_certain for each in reasoning):
        raise CannotRead(Flaw.UNCLEAR_REASONING)
    asides, said = [Aside("reasoning", each.start, each.end) for each in reasoning], list[str]()
    for start, end in gaps([(each.start, each.end) for each in reasoning], len(answer)):
        first, last = inside_tokens(answer, start, end)
        asides += [
            Aside("marker", *span) for span in ((start, first), (last, end)) if span[0] < span[1]
        ]
        said.append(answer[first:last].strip())
    return list(filter(None, said)), sorted(asides, key=lambda each: each.start)


def inside_tokens(answer: str, start: int, end: int) -> tuple[int, int]:
    """The span without a chat template's tokens at either end."""
    if leading := LEADING_TOKENS.match(answer, start, end):
        start = leading.end()
    trailing = TRAILING_TOKENS.search(answer, max(start, end - _TOKENS_CHARACTERS), end)
    return start, trailing.start() if trailing else end


def gaps(spans: list[tuple[int, int]], length: int) -> list[tuple[int, int]]:
    """What lies before, between and after spans that are in order."""
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), length]
    return list(zip(starts, ends, strict=True))
