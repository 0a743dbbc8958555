"""The values that Splink's SQL compares: a column of one record, after some functions."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp

from cutline.records.fields import Field, Key
from cutline.records.reading import MAX_CELL

Side = Literal["l", "r"]

_PLAIN_STEPS: dict[type, str] = {exp.Lower: "lower", exp.Upper: "upper", exp.Trim: "trim"}
_DATE_STEPS = {"year": "year", "month": "slice:6:2", "day": "slice:9:2"}
_CASTS = {"number": ("double",), "date": ("timestamp", "timestampntz"), "list": ()}
"""Casts that say no more than the kind does."""


class Unsupported(Exception):
    """A piece of SQL that Cutline cannot follow exactly."""

    def __init__(self, node: exp.Expr) -> None:
        sql = " ".join(sql_of(node).split())
        super().__init__(sql if len(sql) <= 160 else f"{sql[:160]}…")


@dataclass(frozen=True)
class Operand:
    """One record's value of a field."""

    side: Side
    field: Field
    steps: tuple[str, ...] = ()

    @property
    def key(self) -> Key:
        return Key(field=self.field.name, steps=self.steps)

    @property
    def is_column(self) -> bool:
        return self.field.kind == "text" and not self.steps

    @property
    def is_day(self) -> bool:
        """A date in whole days, and not a moment in seconds."""
        return self.field.kind == "date" and self.field.clean


def text_field(column: str) -> Field:
    """Splink compares values as they are."""
    return Field(name=column, clean=False, keep_blanks=True)


def read_operand(node: exp.Expr) -> Operand:
    node = node.unnest()
    match node:
        case exp.Column():
            return _column(node)
        case exp.Cast() if node.to.is_type(*exp.DataType.TEXT_TYPES):
            return _text(node.this)
        case exp.Cast() if node.to.is_type("date"):
            return read_day(node.this)
        case exp.Year() | exp.Month() | exp.Day():
            return _date_part(node, node.key, node.this)
        case exp.Extract():
            return _date_part(node, node.name, node.expression)
        case exp.Anonymous(expressions=[part, value]) if name_of(node) in ("date_part", "datepart"):
            return _date_part(node, string(part), value)
        case exp.Anonymous(expressions=[value, pattern]) if name_of(node) == "try_strptime":
            return read_as(value, "date", date_format=string(pattern))
        case exp.Nullif(this=exp.RegexpExtract() as found) if string(node.expression) == "":
            group = whole(found.args["group"]) if found.args.get("group") else 0
            if found.args.get("parameters"):
                raise Unsupported(node)
            return _step(found.this, f"regex:{string(found.expression)}[{group}]")
        case exp.Nullif() if string(node.expression) == "":
            return _step(node.this, "not_empty")
        case exp.Lower() | exp.Upper() | exp.Trim() if not any(
            value for name, value in node.args.items() if name != "this"
        ):
            return _step(node.this, _PLAIN_STEPS[type(node)])
        case exp.Left():
            return _step(node.this, f"prefix:{whole(node.expression, least=1)}")
        case exp.Right():
            return _step(node.this, f"suffix:{whole(node.expression, least=1)}")
        case exp.Substring():
            return _step(node.this, _substring(node))
    raise Unsupported(node)


def read_as(
    node: exp.Expr, kind: Literal["date", "number", "list"], date_format: str | None = None
) -> Operand:
    """A column read as another kind than text. One column may so feed several fields."""
    if isinstance(node, exp.Cast) and date_format is None and node.to.is_type(*_CASTS[kind]):
        node = node.this
    operand = read_operand(node)
    if operand.field.kind == kind and not (operand.steps or operand.is_day or date_format):
        return operand
    if not operand.is_column:
        raise Unsupported(node)
    column = operand.field.name
    field = Field(
        name=f"{column} ({date_format or kind})",
        kind=kind,
        columns=(column,),
        clean=False,
        date_format=date_format,
        decimal="." if kind == "number" else None,
    )
    return Operand(operand.side, field)


def read_day(node: exp.Expr) -> Operand:
    """A column, or a date parsed from one, as a day of the calendar."""
    operand = read_operand(node)
    if operand.steps or operand.field.kind not in ("text", "date"):
        raise Unsupported(node)
    (column,), spelling = operand.field.inputs, operand.field.date_format
    name = f"{column} (day{f', {spelling}' if spelling else ''})"
    field = Field(name=name, kind="date", columns=(column,), date_format=spelling)
    return Operand(operand.side, field)


def _date_part(node: exp.Expr, part: str, date: exp.Expr) -> Operand:
    if part.lower() not in _DATE_STEPS:
        raise Unsupported(node)
    return replace(read_day(date), steps=(_DATE_STEPS[part.lower()],))


def sql_of(node: exp.Expr) -> str:
    return node.sql(dialect="duckdb")


def name_of(node: exp.Expr) -> str:
    """A function's name as DuckDB spells it."""
    return sql_of(node).partition("(")[0].lower()


def string(node: exp.Expr) -> str:
    if not node.is_string:
        raise Unsupported(node.parent or node)
    return node.name


def number(node: exp.Expr) -> float:
    node = node.unnest()
    if not node.is_number or not math.isfinite(node.to_py()):
        raise Unsupported(node.parent or node)
    return float(node.to_py())


def whole(node: exp.Expr, least: int = 0) -> int:
    value = number(node)
    if not value.is_integer() or not least <= value <= MAX_CELL:
        raise Unsupported(node.parent or node)
    return int(value)


def _column(node: exp.Column) -> Operand:
    """Blocking rules say `l.name`, and levels say `name_l`."""
    column, side = node.name, node.table
    if not side:
        column, _, side = column.rpartition("_")
    if not column or side.lower() not in ("l", "r"):
        raise Unsupported(node)
    return Operand("l" if side.lower() == "l" else "r", text_field(column))


def _text(node: exp.Expr) -> Operand:
    operand = read_operand(node)
    if operand.field.kind != "text":
        raise Unsupported(node.parent or node)
    return operand


def _step(node: exp.Expr, step: str) -> Operand:
    operand = _text(node)
    return replace(operand, steps=(*operand.steps, step))


def _substring(node: exp.Substring) -> str:
    start, length = node.args.get("start"), node.args.get("length")
    if start is None:
        raise Unsupported(node)
    first = whole(start, least=-MAX_CELL)
    size = None if length is None else whole(length, least=1)
    if first < 0 and size in (None, -first):
        return f"suffix:{-first}"
    if first < 1 or size is None:
        raise Unsupported(node)
    return f"prefix:{size}" if first == 1 else f"slice:{first}:{size}"
