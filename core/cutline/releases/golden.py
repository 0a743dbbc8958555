"""One best record for each entity. Every value is taken, as typed, from one of its records.

A real value always beats a placeholder, and a placeholder a blank. Then the column's rule decides,
then the commonest value whatever its letter case and spacing, its commonest spelling, the longest,
and the first.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints, best_in_group
from cutline.errors import InputError
from cutline.records import text
from cutline.records.columns import Column, intern
from cutline.records.dates import date_share, read_dates
from cutline.records.fields import Field
from cutline.records.headers import find_column, listed, stored_column
from cutline.records.placeholders import drop_placeholders, find_placeholders
from cutline.records.records import Records
from cutline.review.result import input_names
from cutline.spec.golden import GoldenRule
from cutline.spec.spec import Spec
from cutline.threads import in_order

ORIGIN = "_from"
_PERIOD = r"^\s*(19|20)\d\d(-\d\d)?\s*$"
"""A year or a month."""


def golden_table(
    records: Records,
    spec: Spec,
    ids: Ints,
    columns: Sequence[str],
    origins: bool = False,
    among: Bools | None = None,
) -> pa.Table:
    """With `origins`, each column is followed by the record that its value came from."""
    numbers = np.arange(len(records)) if among is None else np.flatnonzero(among)
    entities, groups, sizes = np.unique(ids[numbers], return_inverse=True, return_counts=True)
    rules = {find_column(records.columns, rule.column): rule for rule in spec.golden}

    def choose(name: str) -> Ints:
        rule = rules.get(name, GoldenRule(column=name)).model_copy(update={"column": name})
        return _chosen(records, spec, rule, numbers, groups)

    reserved = {"entity", "records", "draft"}
    reserved |= {f"{column}{ORIGIN}".casefold() for column in columns if origins}
    names, table = input_names(list(columns), reserved), {"entity": entities, "records": sizes}
    for column, rows in zip(columns, in_order(choose, columns), strict=True):
        table[names[column]] = values = records.table[column].take(rows)
        if origins:
            ids_there = records.ids.take(rows).cast(pa.string())
            origin = pc.binary_join_element_wise(records.source_names(rows), ids_there, ":")
            table[names[column] + ORIGIN] = pc.if_else(values.is_valid(), origin, None)
    return pa.table(table)


def origin_of(row: Mapping[str, Any], columns: Sequence[str]) -> dict[str, tuple[Any, Any]]:
    """For one row of a table with origins, each column's value and where it came from."""
    cells = list(row.values())[2:]
    return dict(zip(columns, zip(cells[::2], cells[1::2], strict=True), strict=True))


def preference(records: Records, spec: Spec, rule: GoldenRule) -> Ints | Floats | Bools:
    """A rank for each record. The rule prefers the least."""
    if rule.prefer == "longest":
        column = intern(records.table[rule.column])
        return _shortness(text.squeeze(column.text))[column.codes]
    if rule.by is None:
        return np.zeros(len(records), bool)
    if rule.prefer == "latest":
        return -_dates(records, spec, stored_column(records.columns, rule.by))
    return np.asarray(records.source_of(np.arange(len(records))) != _source(records, rule.by))


def _chosen(records: Records, spec: Spec, rule: GoldenRule, numbers: Ints, groups: Ints) -> Ints:
    """The record that gives each entity its value in one column."""
    column = intern(records.table[rule.column])
    codes, squeezed = column.codes[numbers], text.squeeze(column.text)
    alike = column.recoded(pc.utf8_lower(squeezed)).codes[numbers]
    best = best_in_group(
        groups,
        np.append(_placeholders(column, spec, rule.column), 2)[codes],
        preference(records, spec, rule)[numbers],
        -_tally(groups, alike),
        -_tally(groups, codes),
        _shortness(squeezed)[codes],
    )
    return numbers[best][np.argsort(groups[best])]


def _shortness(values: pa.Array) -> Ints:
    """By value code, with one more entry for a blank."""
    return -np.append(np.asarray(pc.utf8_length(values), np.int64), 0)


def _tally(groups: Ints, codes: Ints) -> Ints:
    """For each record, how many in its entity have its code."""
    keys = intern(pa.array(groups.astype(np.int64) << 32 | (codes + 1)))
    return keys.counts[keys.codes]


def _field(spec: Spec, column: str) -> Field:
    return next((field for field in spec.fields if field.inputs == (column,)), Field(name=column))


def _placeholders(column: Column, spec: Spec, name: str) -> Ints:
    """1 for each distinct value that stands for none."""
    known = (*_field(spec, name).missing, *find_placeholders(column.text, column.counts))
    return np.asarray(drop_placeholders(column.text, known).is_null(), np.int64)


def holds_dates(records: Records, name: str) -> bool:
    values = text.spread(records.table[name])
    return len(values) > 0 and (
        text.matches(values, _PERIOD).mean() >= 0.5 or date_share(values, name) >= 0.5
    )


def _dates(records: Records, spec: Spec, name: str) -> Floats:
    """When each record is from, with its time of day. One with no date is the oldest."""
    column = intern(records.table[name])
    if not holds_dates(records, name):
        raise InputError(f"The column “{name}” holds no dates, so it cannot say what is latest.")
    if (periods := text.matches(column.text, _PERIOD)).mean() >= 0.5:
        order = pc.rank(pc.utf8_trim_whitespace(column.text), tiebreaker="dense")
        days = np.where(periods, order, np.nan)
    else:
        days = read_dates(column.text, _field(spec, name).model_copy(update={"clean": False}))[1]
    days = np.where(np.isnan(days) | (_placeholders(column, spec, name) > 0), -np.inf, days)
    return np.asarray(np.append(days, -np.inf)[column.codes])


def _source(records: Records, name: str) -> int:
    names = list(records.spans)
    if name not in names:
        raise InputError(
            f"A rule prefers the source “{name}”, but the sources are {listed(names)}. "
            "Change the rule, or give the file its earlier name."
        )
    return names.index(name)
