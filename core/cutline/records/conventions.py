"""Columns whose convention, day or month first and decimal point or comma, no spec can carry.

A field is cleaned across all sources at once, so `04/03/1980` can mean only one thing in it. And a
new extract must be scored without changing the model. So when sources disagree, or the user states
an extract's convention, the values are rewritten in a form that needs no settling. So are
codes whose leading zeros a spreadsheet has dropped from one source only.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.records import text
from cutline.records.dates import date_order, date_share, read_dates
from cutline.records.fields import Field
from cutline.records.numbers import MAJORITY, decimal_mark, number_share, read_numbers
from cutline.records.reading import ReadOptions


def reconcile(
    names: list[str], tables: list[pa.Table], stated: ReadOptions
) -> tuple[list[pa.Table], list[str]]:
    """The tables with such columns rewritten, and a note for each."""
    tables, notes = list(tables), list[str]()
    is_stated = {"date": stated.day_first is not None, "number": stated.decimal is not None}
    if len(tables) == 1 and not any(is_stated.values()):
        return tables, notes
    for column in dict.fromkeys(name for table in tables for name in table.column_names):
        notes += _restore_zeros(names, tables, column)
        fields = {
            number: field
            for number, table in enumerate(tables)
            if column in table.column_names
            and (field := _convention(column, text.spread(table[column], 500), stated))
        }
        for number, field in fields.items():
            if is_stated[field.kind] or len(set(fields.values())) > 1:
                table = tables[number]
                values = _rewritten(text.flat(table[column]), field)
                tables[number] = table.set_column(table.column_names.index(column), column, values)
                form = "YYYY-MM-DD" if field.kind == "date" else "1234.5"
                notes.append(f"{names[number]}: Rewrote “{column}” in the form {form}.")
    return tables, notes


def _restore_zeros(names: list[str], tables: list[pa.Table], column: str) -> list[str]:
    """Pad a source's `1067`, in `tables`, where another has codes of one width such as `01067`."""
    samples = {
        n: text.spread(table[column])
        for n, table in enumerate(tables)
        if column in table.column_names
    }
    padded = [sample for sample in samples.values() if text.matches(sample, r"^0\d+$").any()]
    if not padded:
        return []
    width, notes = pc.mode(pc.binary_length(padded[0]))[0]["mode"].as_py(), []
    if width < 3 or text.matches(padded[0], rf"^\d{{{width}}}$").mean() < 0.9:
        return []
    for number, sample in samples.items():
        fits = text.matches(sample, rf"^[1-9]\d{{0,{width - 1}}}$")
        if any(sample is other for other in padded) or not len(sample) or fits.mean() < 0.9:
            continue
        table, values = tables[number], text.flat(tables[number][column])
        short = text.matches(values, rf"^[1-9]\d{{0,{width - 2}}}$")
        if short.any():
            values = text.change(values, short, lambda some: pc.utf8_lpad(some, width, "0"))
            tables[number] = table.set_column(table.column_names.index(column), column, values)
            notes.append(f"{names[number]}: Put back the leading zeros in “{column}”.")
    return notes


def _convention(column: str, sample: pa.Array, stated: ReadOptions) -> Field | None:
    """How one source writes the column: as its values tell, or else as the user says."""
    if text.matches(sample, r"^\s*\d\d?[-/.]\d\d?[-/.]\d\d").any():
        shown = date_order(sample)
        day_first = stated.day_first if shown is None else shown
        if day_first is not None and date_share(sample) >= MAJORITY:
            return Field(name=column, kind="date", day_first=day_first)
    elif text.matches(sample, r"\d[.,]\d").any() and number_share(sample) >= MAJORITY:
        mark = decimal_mark(sample) or stated.decimal
        if mark is not None:
            return Field(name=column, kind="number", decimal=mark)
    return None


def _rewritten(values: pa.Array, field: Field) -> pa.Array:
    if field.kind == "date":
        spelled, numbers = read_dates(values, field)
    else:
        spelled, numbers = read_numbers(values, field)
        # A fourth decimal keeps 1.234 from being read as a thousand and more.
        spelled = pc.replace_substring_regex(spelled, r"(\.\d{3})$", r"\10")
    return pc.if_else(pa.array(np.isnan(numbers)), values, spelled)
