"""Splink's SQL as conditions, missing-value tests and blocking rules.

The SQL is parsed and matched against known forms. It is never executed, and any other form raises
`Unsupported`, so that nothing is approximated.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import product

import sqlglot
from sqlglot import exp

from cutline.interop.splink.measures import read_cut, read_difference, read_measure, require_form
from cutline.interop.splink.operands import (
    Operand,
    Unsupported,
    number,
    read_as,
    read_operand,
    sql_of,
    text_field,
)
from cutline.interop.splink.sql import SECONDS_A_DAY, start_sql
from cutline.records.fields import Field, Key
from cutline.spec.blocking import BlockingRule
from cutline.spec.levels import Condition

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

    def rules(self, sql: str, exploded: Collection[str] = ()) -> list[BlockingRule]:
        """One rule for each side of an OR. Any item of an `exploded` column may agree."""
        rules = []
        for tests in _alternatives(self._parse(sql), exp.Or, exp.And):
            tests = [test for test in tests if not _is_true(test)]
            sides = list(map(_equated, tests))
            for test, both in zip(tests, sides, strict=True):
                lists = [o for o in both if o.field.inputs[0] in exploded]
                if lists and not (len(lists) == 2 and all(o.is_column for o in lists)):
                    raise Unsupported(test)
            keys = tuple(self._blocking_key(left, exploded) for left, _ in sides)
            others = tuple(self._blocking_key(right, exploded) for _, right in sides)
            rules.append(BlockingRule(keys=keys, others=() if others == keys else others))
        return rules

    def _blocking_key(self, operand: Operand, exploded: Collection[str]) -> Key:
        if operand.field.name not in exploded:
            return self._key(operand)
        items = read_as(exp.column(operand.field.name, operand.side), "list")
        return self._key(replace(items, steps=("any_word",)))

    def _parse(self, sql: str) -> exp.Expr:
        try:
            tree = sqlglot.parse_one(sql, read=self._dialect).unnest()
            sql_of(tree)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # Some calls with too few arguments trip sqlglot itself, as it reads or writes them.
            raise sqlglot.ParseError(sql) from error
        return tree

    def _key(self, operand: Operand) -> Key:
        self.use(operand.field)
        return operand.key

    def _condition(self, node: exp.Expr) -> Condition:
        node = node.unnest()
        if isinstance(node, exp.Or) and isinstance(first := node.this, exp.StartsWith):
            require_form(node, start_sql(1, sql_of(first.this), sql_of(first.expression)))
            return self._test(node, "start", 1, *map(read_operand, first.iter_expressions()))
        if isinstance(node, exp.Or):
            return Condition(any=tuple(self._condition(part) for part in node.flatten()))
        if isinstance(node, exp.And):
            return self._all(node)
        if isinstance(node, exp.EQ):
            left, right = read_operand(node.this), read_operand(node.expression)
            if left.field.kind == "date" and not left.is_day:
                return self._test(node, "gap", 0.0, left, right)
            return self._test(node, "exact", None, left, right)
        if isinstance(node, exp.Between) and number(node.args["low"]) == 0:
            later, earlier = read_difference(node.this)
            cut = _in_units(later, number(node.args["high"]), "≤")
            return self._test(node, "rise" if later.side == "r" else "fall", cut, later, earlier)
        if type(node) not in _RELATIONS:
            raise Unsupported(node)
        measure, bound, relation = node.this.unnest(), node.expression, _RELATIONS[type(node)]
        if measure.is_number:
            measure, bound, relation = bound.unnest(), measure, _MIRRORED[relation]
        metric, left, right = read_measure(measure)
        cut = _in_units(left, read_cut(node, metric, relation, number(bound)), relation)
        return self._test(node, metric, cut, left, right)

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
        return Condition(
            metric=metric,
            cut=cut,
            field=field,
            other=None if other == field else other,
            steps=left.steps,
        )


def _in_units(operand: Operand, cut: float, relation: str) -> float:
    """Splink measures time in seconds, and Cutline in days."""
    if operand.field.kind != "date" or operand.is_day:
        return cut
    return cut / SECONDS_A_DAY + (_DAY_ROUNDING if relation == "≤" else -_DAY_ROUNDING)


def _left_and_right(node: exp.Expr, a: Operand, b: Operand) -> tuple[Operand, Operand]:
    if a.side == b.side:
        raise Unsupported(node)
    return (a, b) if a.side == "l" else (b, a)


def _equated(node: exp.Expr) -> tuple[Operand, Operand]:
    if not isinstance(node, exp.EQ):
        raise Unsupported(node)
    sides = _left_and_right(node, read_operand(node.this), read_operand(node.expression))
    if not all(each.is_day or each.field == text_field(each.field.name) for each in sides):
        raise Unsupported(node)
    return sides


def _is_true(node: exp.Expr) -> bool:
    return sql_of(node) in ("TRUE", "1 = 1")


def _absent(node: exp.Expr) -> Operand:
    """The value that `x IS NULL` or `x = ''` tests."""
    match node:
        case exp.Is(expression=exp.Null()) if not node.args.get("negate"):
            return read_operand(node.this)
        case exp.EQ(this=exp.Column()) if sql_of(node.expression) == "''":
            return replace(read_operand(node.this), steps=("not_empty",))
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
