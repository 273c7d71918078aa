"""One item a line, with or without bullets or numbers."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...domain.content.validation import Refused
from .columns import Columns, Row, excerpt
from .grids import SEPARATORS, unemphasised

# U+F0B7 is Word's bullet, once pasted. A number has at most three digits, so a year is none.
_MARK = re.compile(
    r"(?:[-*+\u2013\u2014]\s|[•◦▪●○■·‣\uf0b7]|\(?(?:\d{1,3}|[a-z])\)\s|[Qq#]?\d{1,3}[.:]\s"
    r"|\d{1,3}[.)](?=[^\W\d])|\d{1,3}\t|\d{1,3} [-\u2013] |(?=\[[ xX]\]\s))\s*(?:\[[ xX]\]\s+)?"
)
_HEADING = re.compile(r"#{1,6}\s")
_FURNITURE = re.compile(r"[-=*_+•\s]*|```\w*|\d{1,3}[.)]")  # also a bullet with nothing after it
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ \t].*\n)++---$", re.MULTILINE)
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WORDS_IN_A_NAME, _WORDS_IN_A_TITLE = 2, 6


class _Line(NamedTuple):
    number: int
    indent: int
    is_marked: bool
    words: str
    follows_blank: bool


def list_rows(what: object, text: str, columns: Columns) -> Iterator[Row]:
    lines = list(_lines(text, columns))
    marked = [at for at, line in enumerate(lines) if line.is_marked]
    # A few dashes among many plain lines do not make the plain ones an introduction.
    if marked and len(marked) >= max(marked[0], len(lines) - marked[-1] - 1) / 2:
        items = _marked_items(what, lines, marked, columns)
    else:
        items = _plain_items(what, lines, columns)
    for line, pieces in items:
        words = unemphasised(" ".join(pieces))
        if quoted := _QUOTED.fullmatch(words):
            words = quoted[1].replace('""', '"')
        yield f"{what}, line {line.number}", {columns.required[0]: words}


def _lines(text: str, columns: Columns) -> Iterator[_Line]:
    if front := _FRONT_MATTER.match(text):
        columns.tell("Ignoring the front matter.")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    written, follows_blank = text.split("\n"), True
    for number, (line, below) in enumerate(zip(written, [*written[1:], ""], strict=True), 1):
        words = line.strip()
        if _FURNITURE.fullmatch(words):
            follows_blank = True
            continue
        mark = _MARK.match(words)
        is_underlined = follows_blank and number <= 2 and _UNDERLINE.fullmatch(below.strip())
        if _HEADING.match(words) or (not mark and (is_underlined or words.endswith(":"))):
            columns.tell(f"Ignoring the heading {excerpt(words)}.")
            follows_blank = True
            continue
        indent = len(line[: len(line) - len(line.lstrip())].expandtabs(4))
        yield _Line(number, indent, bool(mark), words[mark.end() if mark else 0 :], follows_blank)
        follows_blank = False


def _marked_items(
    what: object, lines: Sequence[_Line], marked: Sequence[int], columns: Columns
) -> list[tuple[_Line, list[str]]]:
    items: list[tuple[_Line, list[str]]] = []
    for at, line in enumerate(lines):
        last = items[-1][0] if items else None
        is_indented = last is not None and line.indent > last.indent + 1
        if line.is_marked and is_indented:
            raise Refused(
                f"{what}, line {line.number} is a list within a list, so it may be an item or a "
                "part of one. Put each item on one line, at one level."
            )
        if line.is_marked:
            items.append((line, [line.words]))
        elif is_indented or (last and not line.follows_blank and line.words[0].islower()):
            items[-1][1].append(line.words)
        elif at < marked[0] or line.follows_blank:
            columns.tell(f"Ignoring {excerpt(line.words)}, which is outside the list.")
        else:
            raise Refused(
                f"{what}, line {line.number} has no bullet or number, so it may be an item or a "
                "part of the one above. Give it one, or indent it."
            )
    return items


def _plain_items(
    what: object, lines: Sequence[_Line], columns: Columns
) -> list[tuple[_Line, list[str]]]:
    if len(lines) > 1 and lines[1].follows_blank and is_title(lines[0].words, columns):
        columns.tell(f"Ignoring the heading {excerpt(lines[0].words)}.")
        lines = lines[1:]
    if lines and columns.is_header([lines[0].words]):
        lines = lines[1:]
    elif lines:
        refuse_unknown_header(what, [line.words for line in lines[:20]], columns)
    return [(line, [line.words]) for line in lines]


def is_title(words: str, columns: Columns) -> bool:
    """Such as "Issues for May"."""
    each = words.split(maxsplit=_WORDS_IN_A_TITLE)
    is_short = len(each) <= _WORDS_IN_A_TITLE and not words.endswith(("?", "."))
    return is_short and any(columns.is_header([word]) for word in each if word.endswith("s"))


def refuse_unknown_header(what: object, first_lines: Sequence[str], columns: Columns) -> None:
    """Otherwise a table's header and rows would be taken as items, and paid for."""
    first, *others = first_lines
    refuse_several_columns(what, first_lines, columns)
    is_name = first.isascii() and first.replace("_", "").isalnum() and not columns.is_item(first)
    if is_name and others and all(len(line.split()) > _WORDS_IN_A_NAME for line in others):
        raise columns.no_header(what, f", and {excerpt(first)} may be a header or an item")


def refuse_several_columns(what: object, first_lines: Sequence[str], columns: Columns) -> None:
    first, *others = first_lines
    for separator in SEPARATORS:
        cells = first.split(separator)
        are_names = all(len(cell.split()) <= _WORDS_IN_A_NAME for cell in cells)
        is_table = bool(others) and all(separator in line for line in others)
        is_packed = separator == "\t" or f"{separator} " not in first
        if len(cells) > 1 and is_table and (are_names or is_packed):
            raise columns.no_header(what, ", though it has several columns")
