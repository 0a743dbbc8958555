"""Sources that write one column in different ways: day or month first, decimal point or comma.

A field is cleaned across all sources at once, where `04/03/1980` can mean only one thing. So when
each source settles the question differently, their values are first rewritten in the one form that
needs no settling.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.records import text
from cutline.records.dates import date_order, date_share, read_dates
from cutline.records.fields import Field
from cutline.records.numbers import decimal_mark, number_share, read_numbers

_MOSTLY = 0.8


def reconcile(names: list[str], tables: list[pa.Table]) -> tuple[list[pa.Table], list[str]]:
    """The tables with such columns rewritten, and a note for each."""
    tables, notes = list(tables), list[str]()
    for column in dict.fromkeys(name for table in tables for name in table.column_names):
        holders = [number for number, table in enumerate(tables) if column in table.column_names]
        if len(holders) < 2:
            continue
        fields = {n: _convention(column, text.spread(tables[n][column], 500)) for n in holders}
        if len({field for field in fields.values() if field}) < 2:
            continue
        for number, field in fields.items():
            if field is None or field.decimal == ".":
                continue
            read, form = (
                (read_dates, "YYYY-MM-DD") if field.kind == "date" else (read_numbers, "1234.5")
            )
            table = tables[number]
            values = text.flat(table[column])
            spelled, numbers = read(values, field)
            values = pc.if_else(pa.array(np.isnan(numbers)), values, spelled)
            tables[number] = table.set_column(table.column_names.index(column), column, values)
            notes.append(
                f"{names[number]}: Rewrote “{column}” in the form {form}, because the files "
                "write it in conflicting ways."
            )
    return tables, notes


def _convention(column: str, sample: pa.Array) -> Field | None:
    """How one source writes the column, if its values tell."""
    if text.matches(sample, r"^\s*\d\d?[-/.]\d\d?[-/.]\d\d").any():
        day_first = date_order(sample)
        if day_first is not None and date_share(sample) >= _MOSTLY:
            return Field(name=column, kind="date", day_first=day_first)
    elif text.matches(sample, r"\d[.,]\d").any() and number_share(sample) >= _MOSTLY:
        mark = decimal_mark(sample)
        if mark is not None:
            return Field(name=column, kind="number", decimal=mark)
    return None
