"""Rows of cells under a header: from CSV, a Markdown table, or the sheets of a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...domain.content.validation import Refused
from .columns import Columns, Row, excerpt

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"
_ROWS_ABOVE_HEADER = 50
_HEAD_CHARACTERS = 1_000_000
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)  # Excel's own first line
_RULE_CELL = re.compile(r":?-+:?")
_BAR = re.compile(r"(?<!\\)\|")
_EMPHASISED = re.compile(r"(\*{1,3}|`)([^*`]+)\1")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
Cells = tuple[str, Sequence[str]]  # where a row is, and what it holds


class Grid(NamedTuple):
    name: str
    rows: Sequence[Cells]


class Header(NamedTuple):
    fit: tuple[int, int, int]
    above: int  # how many rows


def find_header(rows: Iterable[Cells], columns: Columns) -> Header | None:
    found = (
        Header(columns.fit(cells), above)
        for above, (_, cells) in enumerate(islice(rows, _ROWS_ABOVE_HEADER))
        if columns.is_header(cells)
    )
    return max(found, key=lambda each: each.fit, default=None)


def rows_below(rows: Iterable[Cells], above: int, columns: Columns, fix: str = "") -> Iterator[Row]:
    """`fix` is for a row that is too wide, where that may mean that a cell was split."""
    rows = iter(rows)
    for _, cells in islice(rows, above):
        if (words := " ".join(cells).strip()) and not _DECLARED.match(f"{words}\n"):
            columns.tell(f"Ignoring {excerpt(words)}, above the header.")
    where, header = next(rows)
    names = columns.names(header, where)
    width = max(number for number, name in enumerate(header, 1) if name.strip())
    for where, cells in rows:
        if not any(map(str.strip, cells)) or cells == header:
            continue
        is_too_wide = any(map(str.strip, cells[width:]))
        if is_too_wide and fix:
            raise Refused(f"{where} has more cells than the header. {fix}")
        pairs = zip(cells, header, strict=False)
        if is_too_wide or any(cell.strip() and not name.strip() for cell, name in pairs):
            columns.tell("Ignoring a column with no name.")
        yield where, {name: cell for name, cell in zip(names, cells, strict=False) if name}


def rows_of_one(
    what: object, grids: Sequence[Grid], columns: Columns, fix: str = ""
) -> Iterator[Row] | None:
    """The rows of the only sheet or table that has the columns."""
    headed = [(grid, header) for grid in grids if (header := find_header(grid.rows, columns))]
    if not headed:
        return None
    # One with nothing below its header is a blank form, or a cover that says "Issues".
    headed = [(grid, at) for grid, at in headed if len(grid.rows) > at.above + 1] or headed[:1]
    if len(headed) > 1:
        raise Refused(
            f"{what}: both {headed[0][0].name} and {headed[1][0].name} have a header with "
            f"{' and '.join(columns.required)}. Keep one, or put all the rows in one."
        )
    ((chosen, header),) = headed
    for grid in grids:
        if grid is not chosen:
            columns.tell(f"Ignoring {grid.name}.")
    return rows_below(chosen.rows, header.above, columns, fix)


def csv_cells(what: object, text: str, separator: str, *, strict: bool = True) -> Iterator[Cells]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, strict=strict, skipinitialspace=True
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield f"{what}, row {number}", cells
    except csv.Error as error:
        cause = "a cell is too long, or a quote is never closed" if "limit" in str(error) else error
        if "expected after" in str(error):
            cause = "a cell goes on after its closing quote"
        raise Refused(f"{what}, row {number + 1}: {cause}. Check its quotes.") from None


def find_separator(text: str, columns: Columns) -> tuple[str, Header] | None:
    declared = _DECLARED.match(text)
    separators = declared[1] if declared and declared[1] not in '" ' else NO_SEPARATOR + SEPARATORS
    found: list[tuple[str, Header]] = []
    for separator in separators:
        rows = list[Cells]()
        with suppress(Refused):  # the wrong separator, or a fault that reading the rows will name
            head = csv_cells("", text[:_HEAD_CHARACTERS], separator, strict=False)
            rows += islice(head, _ROWS_ABOVE_HEADER)
        # "title," is a header with an empty cell, and not one name with a comma in it.
        rows = [(at, [c for c in cells if not set(c) & set(SEPARATORS)]) for at, cells in rows]
        if header := find_header(rows, columns):
            found.append((separator, header))
    return max(found, key=lambda each: (each[1].fit, -each[1].above), default=None)


def markdown_tables(what: object, text: str) -> list[Grid]:
    tables: list[Grid] = []
    rows: list[Cells] | None = None
    lines = text.split("\n") if "|" in text and "-" in text else []
    for number, line in enumerate(lines, 1):
        if "|" not in line:
            rows = None
        elif rows is not None:
            rows.append((f"{what}, line {number}", _markdown_cells(line)))
        elif number > 1 and _is_rule(line):
            rows = [(f"{what}, line {number - 1}", _markdown_cells(lines[number - 2]))]
            tables.append(Grid(f"the table at line {number - 1}", rows))
    return tables


def _is_rule(line: str) -> bool:
    return not line.strip("|-: \t") and all(map(_RULE_CELL.fullmatch, _markdown_cells(line)))


def _markdown_cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in _BAR.split(line.strip().removeprefix("|"))]
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [unemphasised(_BREAK.sub("\n", cell)).replace("\\|", "|") for cell in cells]


def unemphasised(words: str) -> str:
    found = _EMPHASISED.fullmatch(words)
    return found[2] if found else words
