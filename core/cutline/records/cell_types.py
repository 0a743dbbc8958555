"""Dates and numbers for Stata and SPSS, whose users expect a column to have its type.

A column takes a type only if every one of its values survives that. Otherwise all of it is text.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from cutline.records import text
from cutline.records.dates import certain_dates, date_share, order_is_open
from cutline.records.headers import listed
from cutline.records.meanings import hints_at
from cutline.records.numbers import MAJORITY
from cutline.records.records import Records
from cutline.records.typed import as_text

FIRST_DAYS = {".dta": date(100, 1, 1), ".sav": date(1582, 10, 15)}
"""Where each program's calendar starts."""
TIME = pa.timestamp("s")
_ROUNDED_FROM = 10**15
_CODES_FROM = 10**9
"""Longer numbers are mostly ids, and these programs would show them as 1.2E+11."""
_MEASURED = r"\.\d{4}"
"""More digits after the point than the code of a trade or a disease has."""


def holds(suffix: str, column: pa.ChunkedArray) -> bool:
    """Whether the format has a type, other than text, that keeps every value of the column."""
    if column.type in (pa.date32(), TIME):
        first = pc.min(column).cast(pa.date32())
        return not pc.less(first, FIRST_DAYS[suffix]).as_py()
    if pa.types.is_integer(column.type):
        return all(abs(end or 0) < _ROUNDED_FROM for end in pc.min_max(column).as_py().values())
    return bool(pa.types.is_floating(column.type) or pa.types.is_boolean(column.type))


def doubtful_dates(records: Records) -> list[str]:
    """The columns in which a source leaves the order of day and month open.

    The dates of another source, which may be written the other way, cannot settle it.
    """
    table, spans = records.table, records.spans.values()
    return [
        name
        for name in table.column_names
        if date_share(table[name], name)
        and any(order_is_open(table[name][span].unique().drop_null()) for span in spans)
    ]


def with_types(
    table: pa.Table, suffix: str, but: Collection[str], doubtful: Collection[str] = ()
) -> tuple[pa.Table, list[str]]:
    """The table with its text as dates and numbers, and a note on the dates that stay text."""
    untyped = []
    for place, name in enumerate(table.column_names if suffix in FIRST_DAYS else ()):
        column = table[place]
        if name in but or column.type != pa.string() or column.null_count == len(column):
            continue
        typed = None if name in doubtful else _dates(column, name)
        # Under `dob`, 19800230 is an impossible date and 29284 a spreadsheet's day, not numbers.
        if typed is None and not (hints_at(name, "date") and date_share(column, name) >= MAJORITY):
            typed = _numbers(column, name)
        if typed is not None and holds(suffix, typed):
            table = table.set_column(place, name, typed)
        elif date_share(column, name) >= MAJORITY:
            untyped.append(name)
    note = (
        f"The dates in {listed(untyped)} stay text, because some are partial, impossible, open to "
        "two readings or beyond what the format holds."
    )
    return table, [note] if untyped else []


def _dates(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray | None:
    with suppress(pa.ArrowInvalid):
        times = column.cast(TIME)
        days = times.cast(pa.date32())
        return days if days.cast(TIME).equals(times) else times
    if not date_share(column):
        return None
    values = column.unique().drop_null()
    dates = certain_dates(values, name)
    return None if dates is None else dates.take(pc.index_in(column, values))


def _numbers(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray | None:
    """Only if each reads back as it is written, which `007`, `+44` and `1E5` do not.

    An amount or a coordinate may lose its last zeros. The trade `47.10` would become another.
    """
    try:
        numbers = column.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    written = text.flat(column)
    if text.may_hold(written, "."):
        is_amount = hints_at(name, "quantity") or text.matches(written, _MEASURED).any()
        if not is_amount and len(written.unique()) != len(numbers.unique()):
            return None  # As with the diseases 250 and 250.0.
        padding = r"\.0+$|(\.\d*[1-9])0+$" if is_amount else r"()\.0$"
        written = pc.replace_substring_regex(written, padding, r"\1")
    same = as_text(numbers.combine_chunks()).equals(written)
    return numbers if same and pc.max(pc.abs(numbers)).as_py() < _CODES_FROM else None
