"""The one way in for a table that a user gives, whatever saved it."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ...domain.content.limits import FILE_BYTES
from ...domain.content.validation import Refused
from .columns import Columns, Notify, Row, Synonyms, excerpt
from .grids import (
    NO_SEPARATOR,
    Cells,
    csv_cells,
    find_separator,
    markdown_tables,
    rows_below,
    rows_of_one,
)
from .json_rows import Unpack, is_json, json_rows
from .lists import is_title, list_rows, refuse_several_columns, refuse_unknown_header
from .text import decode, read_bytes, without_fence
from .workbooks import is_workbook, read_sheets

_MARKUP = re.compile(r"\s*(?:\{\\rtf|%PDF-|<(?:\?xml|!doctype|html|table)\b)", re.IGNORECASE)
_NAME = re.compile(r"\s*[0-9A-Za-zÀ-ÿ_]+(?: [0-9A-Za-zÀ-ÿ_]+)?\s*")
_SPREADSHEET_TEXT = (".csv", ".tsv", ".tab")


def read_rows(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    notify: Notify,
    *,
    synonyms: Synonyms | None = None,
    one_a_line: bool = False,
    items: Collection[str] = (),
    unpack: Unpack | None = None,
) -> Iterator[Row]:
    """Rows from CSV, .xlsx, a Markdown table, JSON or JSON Lines, under the names asked for.

    A row lacks the cells that the file lacks. `notify` gets a sentence for each thing left out.
    With `one_a_line`, a list that has no header is the first required column. `items` are short
    values of that column, which are never taken for a header.
    """
    data, columns = (
        read_bytes(path, FILE_BYTES),
        Columns(required, optional, synonyms or {}, notify, items),
    )
    if is_workbook(data):
        return _workbook_rows(path, data, columns, one_a_line)
    text = without_fence(decode(data, str(path)))
    if _MARKUP.match(text):
        raise Refused(f"{path} is a formatted document. Save it as plain text, CSV or .xlsx.")
    if is_json(path, text):
        return json_rows(path, text, columns, one_a_line, unpack)
    return _text_rows(path, text, columns, one_a_line)


def _workbook_rows(path: Path, data: bytes, columns: Columns, one_a_line: bool) -> Iterator[Row]:
    sheets = read_sheets(path, data)
    if rows := rows_of_one(path, sheets, columns):
        return rows
    if one_a_line and len(sheets) == 1:
        return _only_column(path, sheets[0].rows, columns)
    raise columns.no_header(path)


def _text_rows(path: Path, text: str, columns: Columns, one_a_line: bool) -> Iterator[Row]:
    is_csv = path.suffix.lower() in _SPREADSHEET_TEXT
    tables = markdown_tables(path, text)
    if rows := rows_of_one(path, tables, columns, r"Write a bar within a cell as \|."):
        return rows
    if found := find_separator(text, columns):
        separator, header = found
        if is_csv or separator != NO_SEPARATOR or not one_a_line:
            fix = f"Put quotes around any cell that holds {separator!r}."
            return rows_below(csv_cells(path, text, separator), header.above, columns, fix)
    if tables or not one_a_line:
        raise columns.no_header(path)
    if is_csv:
        # First, since a table's quoted cells would be faults if it were read as one column.
        loose = islice(csv_cells(path, text, NO_SEPARATOR, strict=False), 20)
        if top := [cells[0] for _, cells in loose if cells and cells[0].strip()]:
            refuse_several_columns(path, top, columns)
        return _only_column(path, list(csv_cells(path, text, NO_SEPARATOR)), columns)
    return list_rows(path, text, columns)


def _only_column(path: Path, rows: Sequence[Cells], columns: Columns) -> Iterator[Row]:
    """A spreadsheet with no header. Most have one, so a short first cell is not taken on trust."""
    filled = [(at, own) for at, cells in rows if (own := [c for c in cells if c.strip()])]
    if any(len(cells) > 1 for _, cells in filled):
        raise columns.no_header(path, ", though it has several columns")
    if filled and is_title(title := filled[0][1][0], columns):
        columns.tell(f"Ignoring the heading {excerpt(title)}.")
        filled = filled[1:]
    if top := [cells[0] for _, cells in filled[:20]]:
        refuse_unknown_header(path, top, columns)
        is_name = _NAME.fullmatch(top[0]) and not columns.is_item(top[0])
        if name := top[0] if is_name else next(filter(columns.meaning, top), ""):
            raise columns.no_header(path, f", and {excerpt(name)} may be a header or an item")
    return ((where, {columns.required[0]: cells[0]}) for where, cells in filled)
