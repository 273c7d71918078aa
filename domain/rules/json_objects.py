"""Finds the JSON objects in an answer, outside its reasoning, and mends their small slips.

No repair changes a word inside a string.
"""

import json
import re
from collections import defaultdict
from typing import Any

from msgspec import Struct

from ..content.limits import JSON_DEPTH
from ..events.readings import Aside, CannotRead, Flaw, Tolerance
from .reasoning import ReasoningFinder

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# A comment may hold no lone quote or brace, which would suggest the rest of a badly quoted field.
_COMMENT = (
    r'(?://|\#)(?:[^"\n}]{1,500}+|"[^"\n]{0,500}+"){0,9}+\n|/\*(?:[^*]{1,500}+|\*(?!/)){0,9}+\*/'
)
_OPENING = re.compile(rf'\{{\s*+(?:(?:{_COMMENT})\s*+){{0,9}}+"')
_TOKEN = re.compile(
    rf"\s*+({_STRING}|[][{{}},:]|-?\d[\d.eE+-]*+|true|false|null|{_COMMENT})", re.DOTALL | re.ASCII
)
_END = r"\s*+(?:\Z|```)"
_AT_END = re.compile(_END)
_GAP = rf"\s*+(?:(?:{_COMMENT})\s*+){{0,9}}+"
_STRAY = re.compile(rf'(?!\s*+{_STRING}\s*+:)\s*+"?(?=\s*+\}}|{_END})|(?={_GAP}[]}}])', re.DOTALL)
_OPEN_STRING = re.compile(r'\s*+"')
_VALID_ESCAPES = re.compile(r'(?:[^\\]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_KEY_JOINTS = str.maketrans("", "", "_- ")


def folded(key: str) -> str:
    """So that `decidedBy`, `DecidedBy` and `decided_by` are one key."""
    return key.translate(_KEY_JOINTS).casefold()


class Members(dict[str, Any]):
    """An object whose keys are found in any letter case. It notes in `slips` when one was."""

    def __init__(self, pairs: list[tuple[str, Any]], slips: set[Tolerance]) -> None:
        super().__init__(pairs)
        if len(self) < len(pairs):
            raise CannotRead(Flaw.DUPLICATE_KEY)
        self._slips = slips
        self._spellings = defaultdict[str, list[str]](list)
        for key, _ in pairs:
            self._spellings[folded(key)].append(key)

    def __contains__(self, key: object) -> bool:
        return folded(str(key)) in self._spellings

    def __getitem__(self, key: str) -> Any:
        written, *others = self._spellings.get(folded(key), [key])
        if others:
            raise CannotRead(Flaw.DUPLICATE_KEY)
        if written != key:
            self._slips.add(Tolerance.KEY)
        return super().__getitem__(written)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


class Candidate(Struct, frozen=True):
    start: int
    end: int
    value: Members | Flaw
    slips: set[Tolerance] = set()


def objects_in(answer: str) -> tuple[list[Candidate], list[Aside]]:
    """The answer's objects, and its spans of reasoning.

    Both are found in one pass from the left, so a reasoning marker inside a field is only text.
    """
    finder = ReasoningFinder(answer, holds_objects=True)
    candidates, reasoning, at = list[Candidate](), list[Aside](), 0
    opening = _OPENING.search(answer)
    while True:
        if opening and opening.start() < at:
            opening = _OPENING.search(answer, at)
        if found := finder.first(at, opening.start() + 1 if opening else len(answer)):
            if not found.start:
                candidates, reasoning = [], []
            reasoning.append(Aside("reasoning", found.start, found.end))
            at = found.end
        elif opening:
            finder.count_landmark()
            candidates.append(_scan(answer, opening.start()))
            at = candidates[-1].end
        else:
            return candidates, reasoning


def _scan(answer: str, start: int) -> Candidate:
    kept: list[str] = []
    slips: set[Tolerance] = set()
    depth, at, piece, last = 0, start, start, ""
    # If the object proves broken, its last string may have swallowed the start of what follows.
    resume = start + 1
    while token := _TOKEN.match(answer, at):
        (begins, at), mended = token.span(1), None
        first = answer[begins]
        if first == '"':
            resume = begins
            if "\\" in token[1] and not _VALID_ESCAPES.fullmatch(token[1]):
                slips.add(Tolerance.BACKSLASHES)
                mended = json.dumps(_ESCAPE.sub(_as_written, token[1][1:-1]))
        elif first in "/#":
            if last == '"' and (begins == token.start() or '"' in token[1]):
                return Candidate(start, resume, Flaw.MALFORMED)  # it is the rest of that string
            slips.add(Tolerance.COMMENTS)
            mended = " "
        elif first in "{[":
            depth += 1
            if depth > JSON_DEPTH:
                raise CannotRead(Flaw.TOO_DEEP)
        elif first in "}]":
            depth -= 1
            if depth == 0:
                return _parse(start, at, "".join([*kept, answer[piece:at]]), slips)
        elif first == "," and (stray := _STRAY.match(answer, at)):
            slips.add(Tolerance.STRAY_COMMA)
            mended, at = "", stray.end()
        if mended is not None:
            kept += answer[piece:begins], mended
            piece = at
        last = first
    # Only at the very end: elsewhere, a stop in mid-object means an unescaped quote in a field.
    if depth == 1 and _AT_END.match(answer, at):
        slips.add(Tolerance.FINAL_BRACE)
        return _parse(start, at, "".join([*kept, answer[piece:at], "}"]), slips)
    if _AT_END.match(answer, at) or _OPEN_STRING.match(answer, at):
        return Candidate(start, at, Flaw.CUT)
    return Candidate(start, resume, Flaw.MALFORMED)


def _as_written(escape: re.Match[str]) -> str:
    return escape[1] if escape[1] in "\"'" else escape[0]


def _parse(start: int, end: int, source: str, slips: set[Tolerance]) -> Candidate:
    def members(pairs: list[tuple[str, Any]]) -> Members:
        return Members(pairs, slips)

    try:
        try:
            value = json.loads(source, object_pairs_hook=members)
        except ValueError:
            value = json.loads(source, object_pairs_hook=members, strict=False)
            slips.add(Tolerance.LINE_BREAKS)
        if "\\u" in source:  # half of a surrogate pair parses, but could not be stored unaltered
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return Candidate(start, end, Flaw.BROKEN_CHARACTER)
    except ValueError:
        return Candidate(start, end, Flaw.MALFORMED)
    except CannotRead as error:
        return Candidate(start, end, error.flaw)
    return Candidate(start, end, value, slips)
