"""Splink's SQL as conditions, missing-value tests and blocking rules.

The SQL is parsed and matched against known forms. It is never executed, and any other form raises
`Unsupported`, so that nothing is approximated.
"""

import math
from collections.abc import Iterable
from itertools import product

import sqlglot
from sqlglot import exp

from cutline.blocking.rules import Rule
from cutline.compare.levels import METRICS, Condition
from cutline.exchange.splink.operands import (
    Operand,
    Unsupported,
    name_of,
    number,
    read_as,
    read_operand,
    text_field,
)
from cutline.exchange.splink.sql import SECONDS_A_DAY, STRING_FUNCTIONS, km_sql, relative_gap_sql, unsigned_gap_sql
from cutline.records.fields import Field, Key

_METRIC_OF = {function: metric for metric, function in STRING_FUNCTIONS.items()}
_COUNTS = ("levenshtein", "damerau", "shared")
_RELATIONS: dict[type, str] = {exp.GTE: "≥", exp.GT: ">", exp.LTE: "≤", exp.LT: "<"}
_MIRRORED = {"≥": "≤", ">": "<", "≤": "≥", "<": ">"}
_MOST_ALTERNATIVES = 256
_DAY_ROUNDING = 1e-10
"""Times are fractions of a day here, so a gap of exactly the cut may round to just above it."""


class Translator:
    """Reads the SQL of one model, and collects the fields that it uses."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self.fields: dict[str, Field] = {}

    def use(self, field: Field) -> str:
        return self.fields.setdefault(field.name, field).name

    def condition(self, sql: str) -> Condition:
        return self._condition(self._parse(sql))

    def needs(self, sql: str) -> tuple[tuple[Key, ...], ...]:
        """The groups of keys of which one must be present for a null level not to hold."""
        groups = []
        for tests in _alternatives(self._parse(sql), exp.And, exp.Or):
            operands = [_absent(test) for test in tests]
            left, right = ({o.key for o in operands if o.side == side} for side in "lr")
            if left != right:
                raise Unsupported(self._parse(sql))
            groups.append(tuple(dict.fromkeys(self._key(operand) for operand in operands)))
        return tuple(groups)

    def rules(self, sql: str) -> list[Rule]:
        """One rule for each side of an OR."""
        rules = []
        for tests in _alternatives(self._parse(sql), exp.Or, exp.And):
            sides = [_equated(test) for test in tests if not _is_true(test)]
            keys = tuple(self._key(left) for left, _ in sides)
            others = tuple(self._key(right) for _, right in sides)
            rules.append(Rule(keys=keys, others=() if others == keys else others))
        return rules

    def _parse(self, sql: str) -> exp.Expr:
        return sqlglot.parse_one(sql, read=self._dialect).unnest()

    def _key(self, operand: Operand) -> Key:
        self.use(operand.field)
        return operand.key

    def _condition(self, node: exp.Expr) -> Condition:
        node = node.unnest()
        if isinstance(node, exp.Or):
            return Condition(any=tuple(self._condition(part) for part in node.flatten()))
        if isinstance(node, exp.And):
            return self._all(node)
        if isinstance(node, exp.EQ):
            left, right = read_operand(node.this), read_operand(node.expression)
            if left.field.kind == "date":
                return self._test(node, "gap", 0.0, left, right)
            return self._test(node, "exact", None, left, right)
        if type(node) not in _RELATIONS:
            raise Unsupported(node)
        measure, cut, relation = node.this.unnest(), node.expression, _RELATIONS[type(node)]
        if measure.is_number:
            measure, cut, relation = cut.unnest(), measure, _MIRRORED[relation]
        metric, left, right = _measure(measure)
        value = _cut(node, metric, relation, number(cut))
        if left.field.kind == "date":
            value = value / SECONDS_A_DAY + (_DAY_ROUNDING if relation == "≤" else -_DAY_ROUNDING)
        return self._test(node, metric, value, left, right)

    def _all(self, node: exp.And) -> Condition:
        """A test fails on a missing value anyway, so a NOT NULL beside it adds nothing."""
        parts = list(_leaves(node, exp.And))
        guards = [part for part in parts if _guarded(part)]
        tests = [part for part in parts if not _guarded(part)]
        strict = [test for test in tests if not isinstance(test, exp.Or)]
        tested = {column for test in strict for column in test.find_all(exp.Column)}
        for guard in guards:
            if _guarded(guard) not in tested:
                raise Unsupported(guard)
        conditions = tuple(self._condition(test) for test in tests)
        return conditions[0] if len(conditions) == 1 else Condition(all=conditions)

    def _test(
        self, node: exp.Expr, metric: str, cut: float | None, first: Operand, second: Operand
    ) -> Condition:
        left, right = _left_and_right(node, first, second)
        if left.steps != right.steps or left.field.kind != right.field.kind:
            raise Unsupported(node)
        field, other = self.use(left.field), self.use(right.field)
        steps = (*left.steps, "letters") if metric == "jaccard" else left.steps
        return Condition(
            metric=metric,
            cut=cut,
            field=field,
            other=None if other == field else other,
            steps=steps,
        )


def _measure(node: exp.Expr) -> tuple[str, Operand, Operand]:
    """The metric that a number in SQL stands for, and the two values that it measures."""
    match node:
        case exp.ArraySize(this=exp.ArrayIntersect(expressions=[a, b])):
            return "shared", read_as(a, "list"), read_as(b, "list")
        case exp.Abs() if isinstance(gap := node.this.unnest(), exp.Sub):
            a, b = gap.this.unnest(), gap.expression.unnest()
            if isinstance(a, exp.TimeToUnix) and isinstance(b, exp.TimeToUnix):
                return "gap", read_as(a.this, "date"), read_as(b.this, "date")
            return "gap", read_as(a, "number"), read_as(b, "number")
        case exp.Div(this=exp.Abs(this=exp.Sub(this=a, expression=b))):
            forms = (form(_sql(a), _sql(b)) for form in (relative_gap_sql, unsigned_gap_sql))
            _require_form(node, *forms)
            return "relative_gap", read_as(a, "number"), read_as(b, "number")
        case exp.Cast() if node.find(exp.Sub):
            return "km", *_points(node)
        case exp.Func() if name_of(node) in _METRIC_OF:
            values = [read_operand(value) for value in node.iter_expressions()]
            if len(values) == 2 and values[0].field.kind == "text":
                return _METRIC_OF[name_of(node)], values[0], values[1]
    raise Unsupported(node)


def _points(node: exp.Expr) -> tuple[Operand, Operand]:
    columns = list(dict.fromkeys(node.find_all(exp.Column, bfs=False)))
    if len(columns) != 4:
        raise Unsupported(node)
    lat_l, lat_r, lon_r, lon_l = columns
    _require_form(node, km_sql(_sql(lat_l), _sql(lon_l), _sql(lat_r), _sql(lon_r)))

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


def _cut(node: exp.Expr, metric: str, relation: str, cut: float) -> float:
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


def _sql(node: exp.Expr) -> str:
    return node.sql(dialect="duckdb")


def _require_form(node: exp.Expr, *forms: str) -> None:
    if all(_sql(node) != _sql(sqlglot.parse_one(sql, read="duckdb").unnest()) for sql in forms):
        raise Unsupported(node)


def _left_and_right(node: exp.Expr, a: Operand, b: Operand) -> tuple[Operand, Operand]:
    if a.side == b.side:
        raise Unsupported(node)
    return (a, b) if a.side == "l" else (b, a)


def _equated(node: exp.Expr) -> tuple[Operand, Operand]:
    if not isinstance(node, exp.EQ):
        raise Unsupported(node)
    sides = _left_and_right(node, read_operand(node.this), read_operand(node.expression))
    if any(operand.field != text_field(operand.field.name) for operand in sides):
        raise Unsupported(node)
    return sides


def _is_true(node: exp.Expr) -> bool:
    return _sql(node) in ("TRUE", "1 = 1")


def _absent(node: exp.Expr) -> Operand:
    """The value that `x IS NULL` or `x = ''` tests."""
    match node:
        case exp.Is(expression=exp.Null()) if not node.args.get("negate"):
            return read_operand(node.this)
        case exp.EQ(this=exp.Column()) if _sql(node.expression) == "''":
            return read_operand(node.this)
    raise Unsupported(node)


def _guarded(node: exp.Expr) -> exp.Expr | None:
    """The column in `column IS NOT NULL`."""
    match node:
        case exp.Not(this=exp.Is(this=exp.Column() as column, expression=exp.Null())):
            return column
    return None


def _leaves(node: exp.Expr, joint: type[exp.Connector]) -> Iterable[exp.Expr]:
    node = node.unnest()
    if not isinstance(node, joint):
        return [node]
    return [leaf for part in node.flatten() for leaf in _leaves(part, joint)]


def _alternatives(
    node: exp.Expr, outer: type[exp.Connector], inner: type[exp.Connector]
) -> list[list[exp.Expr]]:
    """The normal form: groups joined by `outer`, whose tests are joined by `inner`."""
    node = node.unnest()
    if not isinstance(node, (outer, inner)):
        return [[node]]
    parts = [_alternatives(part, outer, inner) for part in node.flatten()]
    if isinstance(node, outer):
        return [group for part in parts for group in part]
    if math.prod(map(len, parts)) > _MOST_ALTERNATIVES:
        raise Unsupported(node)
    return [[test for group in choice for test in group] for choice in product(*parts)]
