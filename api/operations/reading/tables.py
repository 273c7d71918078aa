"""Tidy tables and figures, for analysis elsewhere."""

from os import PathLike
from pathlib import Path

from ....adapters.imports.paths import given_path
from ....domain.content.abridged import Abridged
from ....domain.content.file_errors import naming_file
from ....domain.content.phrasing import listed
from ....domain.content.validation import Refused
from ....domain.formats.registry import format_named
from ....projections.formats.registry import FORMAT_PAGES, VIEWS
from ....projections.read_models.batches import find_batch
from ....projections.read_models.contributions import ALL, list_name
from ....projections.read_models.debates import rows_in
from ....projections.read_models.history import Moment, as_of
from ....projections.records.table_files import WRITERS, TableFormat
from ....projections.records.tables import TABLES, Column, Table, TableName, Value, columns_of
from ....projections.site.snapshot import Snapshot
from ....projections.study.figures import to_svg
from ....projections.study.tables import tidy_table
from ...home import Home


class Saved(Abridged, frozen=True):
    files: list[str]


def get_table(
    home: Home,
    name: TableName,
    *,
    batch: str | None = None,
    only: str | None = None,
    prompts: bool = False,
    at: Moment | None = None,
) -> list[dict[str, Value]]:
    """The rows of `debates`, `turns`, `ballots` or `attempts`: `pandas.DataFrame` takes them.

    `only` is a format of debate. `prompts` adds each attempt's prompt. A withheld text is None.
    """
    return read_table(home, name, batch=batch, only=only, prompts=prompts, at=at).rows


def save_table(
    home: Home,
    name: TableName,
    to: str | PathLike[str],
    *,
    format: TableFormat | None = None,
    batch: str | None = None,
    only: str | None = None,
    prompts: bool = False,
    at: Moment | None = None,
) -> Saved:
    """Writes that table as `csv`, `jsonl` or `parquet`. By default the file's ending says which."""
    file = given_path(to, "to").expanduser()
    wanted = format or file.suffix.lower().removeprefix(".")
    if (write := next((each for key, each in WRITERS.items() if key == wanted), None)) is None:
        wrong = f"There is no table format {format!r}" if format else f"{file} names no format"
        raise Refused(f"{wrong}. Use {listed([*WRITERS], 'or')}, as its ending or with --format.")
    table = read_table(home, name, batch=batch, only=only, prompts=prompts, at=at)
    return Saved([save(file, write(table))])


def table_columns(name: TableName, *, only: str | None = None) -> list[Column]:
    """Each column's name, kind and meaning, for one format of debate or for all."""
    views = VIEWS.values() if only is None else [VIEWS[format_named(only).name]]
    return columns_of(_known(name), (each.tables for each in views))


def read_table(
    home: Home,
    name: TableName,
    *,
    batch: str | None,
    only: str | None,
    prompts: bool,
    at: Moment | None,
) -> Table:
    if prompts and _known(name) != "attempts":
        raise Refused("Only the table of attempts has prompts.")
    snapshot, format, scope = _chosen(home, batch, only, at)
    rows = (
        snapshot.select(format, scope).rows if format else rows_in(snapshot.values, list_name(ALL))
    )
    return tidy_table(snapshot, _known(name), rows, format, prompts=prompts)


def save_figures(
    home: Home,
    folder: str | PathLike[str],
    *,
    batch: str | None = None,
    only: str | None = None,
    at: Moment | None = None,
) -> Saved:
    """Writes each chart of the totals into the folder, as an SVG file that needs nothing else."""
    snapshot, format, scope = _chosen(home, batch, only, at)
    drawn = {
        given_path(folder, "folder").expanduser() / f"{name}-{chart.name}.svg": to_svg(chart)
        for name in ([format] if format else FORMAT_PAGES)
        for chart in FORMAT_PAGES[name].charts(snapshot, snapshot.select(name, scope))
    }
    if not drawn:
        raise Refused("There is nothing to draw: no debate that counts has finished.")
    return Saved([save(file, data) for file, data in drawn.items()])


def save(file: Path, data: bytes) -> str:
    file.parent.mkdir(parents=True, exist_ok=True)
    with naming_file(file):
        file.write_bytes(data)
    return str(file)


def _known(name: TableName) -> TableName:
    if name not in TABLES:
        raise Refused(f"There is no table {name!r}. Choose {listed(TABLES, 'or')}.")
    return name


def _chosen(
    home: Home, batch: str | None, only: str | None, at: Moment | None
) -> tuple[Snapshot, str | None, str | None]:
    """With the format, and the batch's id."""
    position, format = as_of(home.log, at), None if only is None else format_named(only).name
    found = None if batch is None else find_batch(home.log, batch, position)
    if found and format not in (None, found.format):
        raise Refused(f"{found.id} holds {found.format} debates, and no {format} ones.")
    snapshot = Snapshot(home.log, home.read_models.at(position), FORMAT_PAGES)
    return (snapshot, found.format, found.id) if found else (snapshot, format, None)
