"""Several sources in one file, told apart by a column, as in Splink's one-table jobs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from cutline.errors import InputError
from cutline.records.columns import intern
from cutline.records.headers import find_column, listed
from cutline.records.reading import Reading
from cutline.records.text import flat

SOURCE_COLUMN = "source_dataset"
MOST_SOURCES = 50


def unstacked(
    readings: Mapping[str, Reading], column: str | None, id_column: str | None
) -> Mapping[str, Reading]:
    """A lone file as a source for each value of `column`, if it has that column.

    With no `column`, it is divided by `SOURCE_COLUMN` only if its ids need that to tell them apart.
    """
    if len(readings) != 1:
        return readings
    (reading,) = readings.values()
    table = reading.table
    name = find_column(table.column_names, column or SOURCE_COLUMN)
    if name is None or not (column or (id_column and len(table[id_column].unique()) < len(table))):
        return readings
    sources = intern(pc.utf8_trim_whitespace(flat(table[name])))
    if len(sources.text) < 2:
        return readings
    if (sources.codes < 0).any() or len(sources.text) > MOST_SOURCES:
        raise InputError(
            f"The column “{name}” of {reading.name} names the sources, so it needs a value on "
            f"every row, and at most {MOST_SOURCES} different ones. Fill it in, or rename it."
        )
    place, names = table.column_names.index(name), sources.text.to_pylist()
    blanks = {p - (p > place): typed for p, typed in reading.with_blanks.items() if p != place}
    notes = (*reading.notes, f"The column “{name}” divides it into the sources {listed(names)}.")
    parts = {}
    for code, source in enumerate(names):
        rows = np.flatnonzero(sources.codes == code)
        parts[source] = replace(
            reading,
            table=table.remove_column(place).take(rows),
            notes=() if code else notes,
            kept=rows if reading.kept is None else reading.kept[rows],
            with_blanks=blanks,
        )
    return parts
