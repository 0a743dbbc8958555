"""Any table as a register that lives on: a first extract, and then an update each month."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.records.text import flat
from cutline.synthetic import noise


@dataclass(frozen=True, eq=False)
class Month:
    rows: pa.Table
    """The new and changed ones."""
    removed: pa.Table
    whole: pa.Table
    """The register afterwards."""


def months(table: pa.Table, count: int, share: float = 0.01, seed: int = 0) -> Iterator[Month]:
    """The first extract, and `count` updates that each touch a share of the rows.

    Half of those are rows that were held back, three tenths get a slip, and a fifth leave.
    The first column is the id.
    """
    rng, touched = np.random.default_rng(seed), len(table) * share
    added, changed, removed = (max(round(touched * part), 1) for part in (0.5, 0.3, 0.2))
    first = len(table) - count * added
    whole, ids = table[:first], table.select([0])
    yield Month(whole, ids[:0], whole)
    for start in range(first, len(table), added):
        leaving, slipping = np.split(rng.choice(len(whole), removed + changed, False), [removed])
        edited = whole.take(slipping)
        filled = np.array([np.asarray(values.is_valid()) for values in edited.columns[1:]])
        column = 1 + (filled * rng.random(filled.shape)).argmax(axis=0)
        for place, name in enumerate(table.column_names[1:], 1):
            values = flat(edited[name])
            typed = np.where(column == place, noise.mistype(rng, values, 1.0), values)
            edited = edited.set_column(place, name, pa.array(typed, values.type))
        rows = pa.concat_tables([edited, table[start : start + added]])
        places = np.append(np.arange(len(whole)), len(whole) + changed + np.arange(added))
        places[slipping] = len(whole) + np.arange(changed)
        gone = whole.select([0]).take(leaving)
        whole = pa.concat_tables([whole, rows]).take(np.delete(places, leaving))
        yield Month(rows, gone, whole)
