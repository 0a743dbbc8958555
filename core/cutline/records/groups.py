"""Records in groups: by the values of a column, or by bands of its numbers or dates.

`age` gives a group for each value, `age:5` bands of five, and `age:bands` about ten round bands.
Dates are banded by their years.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.errors import InputError
from cutline.records.columns import intern
from cutline.records.dates import date_order, date_share, read_dates
from cutline.records.fields import Field
from cutline.records.numbers import MAJORITY, number_share, to_numbers
from cutline.records.records import Records
from cutline.records.text import flat

BANDS = "bands"
FEW_VALUES = 20
_ROUND_BANDS, _MOST_BANDS = 12, 150


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Each record's place in `names`, or -1 if it has no value."""

    column: str
    codes: Ints
    names: pa.Array
    banded: bool = False
    """Bands are in rising order."""


def split_grouping(records: Records, by: str) -> tuple[str, str]:
    """The column, and the width of its bands if it has any."""
    column, _, width = (by, "", "") if by in records.columns else by.rpartition(":")
    if column not in records.columns:
        raise InputError(f"There is no column {by!r}. Use one of {', '.join(records.columns)}.")
    return column, width


def group_by(records: Records, by: str) -> Breakdown:
    column, width = split_grouping(records, by)
    values = intern(flat(records.table[column]))
    if not width:
        return Breakdown(column, values.codes, values.text)
    numbers = np.append(_measures(values.text, column), np.nan)[values.codes]
    if (known := ~np.isnan(numbers)).sum() <= (values.codes >= 0).sum() / 2:
        raise InputError(f"The column {column!r} holds no numbers or dates to put in bands.")
    edges, codes = _edges(numbers[known], width), np.full(len(numbers), -1)
    codes[known] = np.searchsorted(edges, numbers[known], side="right")
    whole = bool((numbers[known] % 1 == 0).all() and (edges % 1 == 0).all())
    return Breakdown(column, codes, pa.array(_band_names(edges, whole)), banded=True)


def suits_bands(records: Records, column: str) -> bool:
    """Whether a column holds dates, or more than a few different numbers."""
    values = records.table[column]
    if date_share(values, column) >= MAJORITY:
        return True
    return (
        number_share(values) >= MAJORITY and len(values[:100_000].drop_null().unique()) > FEW_VALUES
    )


def _measures(values: pa.Array, column: str) -> Floats:
    """Each value's number, or its year."""
    if date_share(values, column) < MAJORITY:
        return to_numbers(values, Field(name=column, kind="number"))
    # Either order of day and month gives the same year.
    days = read_dates(values, Field(name=column, day_first=date_order(values) is not False))[1]
    years = np.nan_to_num(days).astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64)
    return np.where(np.isnan(days), np.nan, years + 1970)


def _edges(numbers: Floats, width: str) -> Floats:
    """The bands at the two ends are open, so that no extreme value has one to itself."""
    low, high = np.percentile(numbers, (1, 99), method="nearest")
    if width == BANDS:
        least = max((high - low) / _ROUND_BANDS, 1.0 if (numbers % 1 == 0).all() else 1e-6)
        unit = 10 ** np.floor(np.log10(least))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
    else:
        step = to_numbers(pa.array([width]), Field(name="width", decimal="."))[0]
    if not step > 0 or (high - low) / step > _MOST_BANDS:
        raise InputError(
            f"Bands cannot be {width!r} wide. Give a width that makes at most {_MOST_BANDS} of "
            f"them, or the word {BANDS}."
        )
    first = low // step + 1
    edges = np.arange(first, max(high // step, first) + 1) * step
    # Three times 0.1 is a little over 0.3, which must open its band and not close the one below.
    return np.array([float(f"{edge:.12g}") for edge in edges])


def _band_names(edges: Floats, whole: bool) -> list[str]:
    def band(start: float, end: float) -> str:
        if not whole:
            return f"{start:.12g} to under {end:.12g}"
        return f"{start:.12g}" + (f" to {end - 1:.12g}" if end - start > 1 else "")

    return [f"under {edges[0]:.12g}", *map(band, edges, edges[1:]), f"{edges[-1]:.12g} and over"]
