"""Tidy tables: a row for each debate, turn, ballot or attempt, with the columns of its format.

A row's type declares its columns. A field that is a dict gives a column for each of its keys.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, cast, get_args

import msgspec
from msgspec import Meta, Struct, inspect
from msgspec.structs import asdict

from ...domain.engine.debate import Debate
from ...domain.events.attempts import AttemptEnded
from ...domain.formats.registry import fold
from ..read_models.history import History
from ..read_models.rows import Row
from .fields import Attempt, Participant, Record

TableName = Literal["debates", "turns", "ballots", "attempts"]
TABLES: tuple[TableName, ...] = get_args(TableName)
Kind = Literal["text", "integer", "number", "boolean"]
Value = str | int | float | bool | None
PROMPT = "prompt"
C = TypeVar("C", bound=Struct)
_KINDS: dict[type, Kind] = {
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
}


def about(meaning: str) -> Meta:
    return Meta(description=meaning)


NamesItself = Annotated[bool, about("Others could read its own model's or maker's name in it")]
WasVoided = Annotated[bool, about("An operator voided it")]


def cells_from(kind: type[C], shown: Struct, /, **own: object) -> C:
    """Each cell that is not given is the field of that name in a record, or in a part of one."""
    names = (name for name in kind.__struct_fields__ if name not in own)
    return kind(**{name: getattr(shown, name) for name in names}, **own)


class Column(Struct, frozen=True):
    name: str  # one that ends in * stands for several
    kind: Kind
    meaning: str


class Table(Struct, frozen=True):
    columns: list[Column]
    rows: list[dict[str, Value]]


class DebateCells(Struct, frozen=True, kw_only=True):
    """What a format adds to a debate's row."""


class TurnCells(Struct, frozen=True, kw_only=True):
    position: Annotated[int | None, about("Of its answer in the log, as in `attempts`")]
    model: Annotated[str, about("The speaker's roster key")]
    step: Annotated[str | None, about("The kind of turn")]
    words: Annotated[int | None, about("Its length")]
    text: Annotated[str | None, about("What was said")]


class BallotCells(Struct, frozen=True, kw_only=True):
    position: Annotated[int | None, about("Of its answer in the log, as in `attempts`")]
    judge: Annotated[str, about("The judge's roster key")]
    choice: Annotated[str | None, about("The model that it chose; empty if no vote stands")]
    counted: Annotated[bool, about("Whether the totals count it")]
    reasoning: Annotated[str | None, about("Why, in the judge's words")]


class FormatTables:
    """A format's part of the tables. Its records are bare ones, and their texts passed the gate."""

    debate_cells: type[DebateCells] = DebateCells
    turn_cells: type[TurnCells] = TurnCells
    ballot_cells: type[BallotCells] = BallotCells

    def debate(self, debate: Debate, record: Any, row: Row) -> DebateCells:
        return DebateCells()

    def turns(self, debate: Debate, record: Any, row: Row) -> Iterable[TurnCells]:
        return ()

    def ballots(self, debate: Debate, record: Any, row: Row) -> Iterable[BallotCells]:
        return ()


class _Place(Struct, frozen=True):
    debate: Annotated[str, about("The debate's id, which joins the tables")]
    format: Annotated[str, about("Its format")]
    batch: Annotated[str | None, about("Its batch's id")]
    method: Annotated[str, about("Its method, as NAME@VERSION")]


class _Debate(Struct, frozen=True, kw_only=True):
    title: Annotated[str | None, about("What was debated")]
    status: Annotated[str, about("How it stands, such as finished, failed or stopped")]
    language: Annotated[str, about("Its language's code")]
    started_at: Annotated[str, about("When it began, in ISO 8601 and UTC")]
    made_on: Annotated[str | None, about("The day on which an imported debate was run")]
    as_of: Annotated[int, about("The position of its last event")]
    hidden: Annotated[bool, about("An operator hid it, so no total counts it")]
    left_out: Annotated[bool, about("The totals leave out its batch")]
    attempts: Annotated[int, about("Requests that ended")]
    corrections: Annotated[int, about("Readings that an operator corrected or voided")]
    interventions: Annotated[int, about("Ways in which the operator could have shaped it")]
    cost_usd: Annotated[float, about("What it cost")]


class _Speaker(Struct, frozen=True):
    model_id: Annotated[str | None, about("The provider's id of that model")]
    lab: Annotated[str | None, about("Its lab")]


class _Attempt(Struct, frozen=True, kw_only=True):
    position: Annotated[int, about("Of its outcome in the log")]
    model: Annotated[str, about("The roster key of the model that was asked")]
    step: Annotated[str, about("The kind of step")]
    turn: Annotated[int, about("Tells apart one model's steps of the same kind")]
    second_question: Annotated[bool, about("Put once more, since an answer broke a rule")]
    attempt: Annotated[int, about("Its number among the attempts at this step")]
    asked_at: Annotated[str, about("When, in ISO 8601 and UTC")]
    outcome: Annotated[str, about("answer, site, counted, out_of_room, refusal or config")]
    cause: Annotated[str | None, about("Why it failed")]
    unreadable: Annotated[str | None, about("Why its answer could not be read")]
    corrected: Annotated[bool, about("An operator corrected it")]
    route: Annotated[str | None, about("How the model was reached")]
    served_host: Annotated[str | None, about("The host that the provider named")]
    served_model: Annotated[str | None, about("The model that the provider named")]
    finish_reason: Annotated[str | None, about("Why the provider says that it ended")]
    input_tokens: Annotated[int | None, about("As the provider counted them")]
    output_tokens: Annotated[int | None, about("As the provider counted them")]
    reasoning_tokens: Annotated[int | None, about("As the provider counted them")]
    cost_usd: Annotated[float | None, about("What it cost")]
    cost_is_at_most: Annotated[bool, about("The cost is what was reserved, as no figure came")]
    seconds: Annotated[float | None, about("How long it took")]
    answer: Annotated[str | None, about("The raw answer")]
    reasoning: Annotated[str | None, about("The model's reasoning, where the provider gave it")]
    error: Annotated[str | None, about("The provider's error")]
    prompt: Annotated[str | None, about("What was sent; only with --prompts")]


def columns_of(name: TableName, formats: Iterable[FormatTables]) -> list[Column]:
    """Those that all formats share, then each format's own. The first meaning of a name stands."""
    shared: dict[TableName, Sequence[type[Struct]]] = {
        "debates": [_Debate],
        "turns": [TurnCells, _Speaker],
        "ballots": [BallotCells, _Speaker],
        "attempts": [_Attempt, _Speaker],
    }
    own = (
        {"debates": e.debate_cells, "turns": e.turn_cells, "ballots": e.ballot_cells}.get(name)
        for e in formats
    )
    found: dict[str, Column] = {}
    for cells in (_Place, *shared[name], *filter(None, own)):
        for each in _declared(cells):
            if (first := found.setdefault(each.name, each)).kind != each.kind:
                found[each.name] = Column(each.name, "text", first.meaning)
    return list(found.values())


@cache
def _declared(cells: type[Struct]) -> list[Column]:
    info = inspect.type_info(cells)
    assert isinstance(info, inspect.StructType)
    return [_column(each.name, each.type) for each in info.fields]


def _column(name: str, declared: inspect.Type) -> Column:
    assert isinstance(declared, inspect.Metadata), f"the column {name} does not say what it is"
    meaning, kind = cast(Any, declared).extra_json_schema["description"], declared.type
    if isinstance(kind, inspect.DictType):
        name, kind = f"{name}_*", kind.value_type
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    return Column(name, _KINDS.get(type(kind), "text"), meaning)


def rows_of(
    name: TableName, history: History, record: Record, row: Row, own: FormatTables
) -> Iterator[dict[str, Value]]:
    """For `attempts` the record must be a whole one."""
    debate, place = history.debate, _Place(row.id, row.format, row.batch, row.method_label)
    seated = {each.model: each for each in record.models}
    if record.embargo and record.embargo.holds_result:
        debate = fold(history.entries[:1])  # as its record has it
    match name:
        case "debates":
            yield _cells(place, _debate(history, record, row), own.debate(debate, record, row))
        case "turns":
            for turn in own.turns(debate, record, row):
                yield _cells(place, turn, _speaker(seated.get(turn.model)))
        case "ballots":
            for ballot in own.ballots(debate, record, row):
                yield _cells(place, ballot, _speaker(seated.get(ballot.judge)))
        case "attempts":
            for each in record.attempts:
                lab = _speaker(seated.get(each.model)).lab
                yield _cells(place, _attempt(each), _Speaker(each.model_id, lab))


def _debate(history: History, record: Record, row: Row) -> _Debate:
    return _Debate(
        title=record.title,
        status=record.status,
        language=record.language,
        started_at=record.started_at,
        made_on=record.made_on,
        as_of=record.as_of,
        hidden=row.hidden,
        left_out=row.is_left_out,
        attempts=sum(isinstance(each.event, AttemptEnded) for each in history.entries),
        corrections=history.debate.corrections,
        interventions=len(row.interventions),
        cost_usd=record.cost_usd,
    )


def _speaker(seated: Participant | None) -> _Speaker:
    return _Speaker(seated and seated.model_id, seated and seated.lab)


def _attempt(attempt: Attempt) -> _Attempt:
    return cells_from(_Attempt, attempt, corrected=bool(attempt.corrected_by))


def _cells(*parts: Struct) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for name, value in (each for part in parts for each in asdict(part).items()):
        if isinstance(value, dict):
            several: Mapping[str, Value] = msgspec.to_builtins(value)
            found |= {f"{name}_{key}": each for key, each in several.items()}
        else:
            found[name] = value.value if isinstance(value, Enum) else value
    return found


def table_of(declared: Sequence[Column], rows: Sequence[Mapping[str, Value]]) -> Table:
    """Every row gets every column, with a value of the column's kind or none."""
    plain = {each.name for each in declared}
    given = [name for name in dict.fromkeys(n for row in rows for n in row) if name not in plain]
    columns = [
        Column(name, each.kind, each.meaning)
        for each in declared
        for name in (
            [name for name in given if name.startswith(each.name[:-1])]
            if each.name.endswith("*")
            else [each.name]
        )
    ]
    as_kind = {"text": str, "integer": int, "number": float, "boolean": bool}
    kinds = [(each.name, as_kind[each.kind]) for each in columns]
    return Table(
        columns,
        [
            {
                name: None if (value := row.get(name)) is None else kind(value)
                for name, kind in kinds
            }
            for row in rows
        ],
    )
