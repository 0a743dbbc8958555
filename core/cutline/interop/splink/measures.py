"""The numbers that Splink's SQL holds against a cut, as Cutline's metrics."""

import math
from dataclasses import replace

import sqlglot
from sqlglot import exp

from cutline.interop.splink.operands import (
    Operand,
    Unsupported,
    name_of,
    read_as,
    read_day,
    read_operand,
    sql_of,
    text_field,
)
from cutline.interop.splink.sql import (
    STRING_FUNCTIONS,
    km_sql,
    relative_gap_sql,
    set_score_sql,
    token_score_sql,
    unsigned_gap_sql,
)
from cutline.records.fields import Field
from cutline.spec.levels import METRICS, TOKEN_READS

_METRIC_OF = {function: metric for metric, function in STRING_FUNCTIONS.items()}
_COUNTS = ("levenshtein", "damerau", "shared")


def read_measure(node: exp.Expr) -> tuple[str, Operand, Operand]:
    """The metric that a number in SQL stands for, and the two values that it measures."""
    match node:
        case exp.ArraySize(this=exp.ArrayIntersect(expressions=[a, b])):
            return "shared", read_as(a, "list"), read_as(b, "list")
        case exp.Div(this=exp.ArraySize(this=exp.ArrayIntersect(expressions=[a, b]))):
            metric = "overlap" if node.find(exp.Least) else "jaccard"
            require_form(node, set_score_sql(metric, sql_of(a), sql_of(b)))
            return metric, read_as(a, "list"), read_as(b, "list")
        case exp.Case() if found := node.find(exp.ArrayIntersect):
            return _tokens(node, *found.expressions)
        case exp.Abs():
            return "gap", *read_difference(node.this)
        case exp.Div(this=exp.Abs(this=exp.Sub(this=a, expression=b))):
            forms = (form(sql_of(a), sql_of(b)) for form in (relative_gap_sql, unsigned_gap_sql))
            require_form(node, *forms)
            return "relative_gap", read_as(a, "number"), read_as(b, "number")
        case exp.Cast() if node.find(exp.Sub):
            return "km", *_points(node)
        case exp.Func() if name_of(node) in _METRIC_OF:
            metric = _METRIC_OF[name_of(node)]
            steps = ("letters",) if metric == "jaccard" else ()
            values = [read_operand(value) for value in node.iter_expressions()]
            if len(values) == 2 and values[0].field.kind == "text":
                first, second = (replace(value, steps=value.steps + steps) for value in values)
                return metric, first, second
    raise Unsupported(node)


def read_difference(node: exp.Expr) -> tuple[Operand, Operand]:
    """The numbers or dates in `a - b`."""
    node = node.unnest()
    if isinstance(node, exp.DateDiff) and node.text("unit").lower() in ("day", "days"):
        return read_day(node.this), read_day(node.expression)
    if not isinstance(node, exp.Sub):
        raise Unsupported(node)
    a, b = node.this.unnest(), node.expression.unnest()
    if isinstance(a, exp.TimeToUnix) and isinstance(b, exp.TimeToUnix):
        return read_as(a.this, "date"), read_as(b.this, "date")
    if all(isinstance(side, exp.Cast) and side.to.is_type("date") for side in (a, b)):
        return read_day(a), read_day(b)
    return read_as(a, "number"), read_as(b, "number")


def _tokens(node: exp.Expr, a: exp.Expr, b: exp.Expr) -> tuple[str, Operand, Operand]:
    """Cutline's own export, in which the column `name_grams` holds the tokens of `name`."""
    left, right = read_operand(a), read_operand(b)
    column, _, metric = left.field.name.rpartition("_")
    if metric not in TOKEN_READS or not left.is_column or left.key != right.key:
        raise Unsupported(node)
    require_form(node, token_score_sql(metric, sql_of(a), sql_of(b)))
    field = text_field(column)
    if column.endswith("_items"):
        field = read_as(exp.column(column.removesuffix("_items"), "l"), "list").field
    return metric, replace(left, field=field), replace(right, field=field)


def _points(node: exp.Expr) -> tuple[Operand, Operand]:
    columns = list(dict.fromkeys(node.find_all(exp.Column, bfs=False)))
    if len(columns) != 4:
        raise Unsupported(node)
    lat_l, lat_r, lon_r, lon_l = columns
    require_form(node, km_sql(sql_of(lat_l), sql_of(lon_l), sql_of(lat_r), sql_of(lon_r)))

    def point(latitude: Operand, longitude: Operand) -> Operand:
        if latitude.side != longitude.side:
            raise Unsupported(node)
        names = (latitude.field.name, longitude.field.name)
        field = Field(name=", ".join(names), kind="point", columns=names, clean=False, decimal=".")
        return Operand(latitude.side, field)

    return (
        point(read_operand(lat_l), read_operand(lon_l)),
        point(read_operand(lat_r), read_operand(lon_r)),
    )


def read_cut(node: exp.Expr, metric: str, relation: str, cut: float) -> float:
    """The cut that gives the same test under the metric's own relation."""
    counts = metric in _COUNTS
    match METRICS[metric].relation + relation:
        case "≥≥" | "≤≤" | "<<":
            return cut
        case "≥>":
            return math.floor(cut) + 1 if counts else math.nextafter(cut, math.inf)
        case "≤<":
            return math.ceil(cut) - 1 if counts else math.nextafter(cut, -math.inf)
        case "<≤":
            return math.nextafter(cut, math.inf)
    raise Unsupported(node)


def require_form(node: exp.Expr, *forms: str) -> None:
    if all(sql_of(node) != sql_of(sqlglot.parse_one(sql, read="duckdb").unnest()) for sql in forms):
        raise Unsupported(node)
