"""Columns that repeat others, say nothing, or have their values swapped."""

import numpy as np
import pyarrow.compute as pc

from cutline.records.meanings import hints_at
from cutline.records.records import Records
from cutline.spec.kinds import ColumnSample

GLANCE = 40


def is_serial(records: Records, name: str) -> bool:
    """Whether a column only numbers the rows of each source, so that agreeing on it is chance."""
    for span in records.spans.values():
        column = records.table[name][span]
        serial = r"^\D{0,12}(?P<number>\d{1,15})$"
        for part in (column.slice(0, 1000), column):
            digits = pc.struct_field(pc.extract_regex(part, serial), "number")
            if digits.null_count or len(part) < 10:
                return False
            numbers = np.sort(np.asarray(digits.cast("int64")))
            if not np.diff(numbers).all() or np.ptp(numbers) > 1.5 * len(column):
                return False
    return True


def built_from(whole: ColumnSample, others: list[ColumnSample]) -> list[ColumnSample]:
    """The columns whose words this one contains, row after row."""

    def is_part(other: ColumnSample, rows: list[int], least: float) -> bool:
        rows = [row for row in rows if other.cells.get(row)]
        return sum(other.words(row) <= whole.words(row) for row in rows) >= least * len(rows)

    # A glance at a few rows rules out nearly every column.
    glance = whole.rows[:: len(whole.rows) // GLANCE + 1]
    return [
        other
        for other in others
        if is_part(other, glance, 0.6)
        and len(set(whole.rows).intersection(other.rows)) >= max(5, 0.5 * len(whole.rows))
        # Columns that are nearly always the same word coincide without being related.
        and other.counts.most_common(1)[0][1] < 0.8 * len(other.values)
        and is_part(other, whole.rows, 0.9)
    ]


def remainder_share(whole: ColumnSample, parts: list[ColumnSample]) -> float:
    """The share of a column's cells that have words beyond those of its parts."""
    rests = (whole.words(row).difference(*(p.words(row) for p in parts)) for row in whole.rows)
    return sum(map(bool, rests)) / len(whole.rows)


def swap_score(first: ColumnSample, second: ColumnSample) -> float:
    """Above 0 if two name columns hold each other's values, or are called given and family name."""
    crossed = sum((first.counts & second.counts).values()) / min(
        len(first.values), len(second.values)
    )
    a, b = first.name, second.name
    named = any(hints_at(x, "given") and hints_at(y, "family") for x, y in ((a, b), (b, a)))
    return named + (crossed if 0.01 <= crossed <= 0.5 else 0.0)
