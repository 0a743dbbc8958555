"""Rows that are about the same thing: harmless when they agree, and refused when they do not."""

from collections.abc import Iterable

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.errors import InputError
from cutline.records.reading import Reading


def without_repeats(
    reading: Reading, keys: Ints, keep: Bools, values: Iterable[Floats | Ints], what: str
) -> Bools:
    """Of the rows in `keep`, the first with each key. `what` completes `Rows 2 and 5 give…`."""
    ordered = np.sort(keys[keep])
    if (ordered[1:] != ordered[:-1]).all():
        return keep
    rows = np.flatnonzero(keep)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    again = np.flatnonzero(ordered[1:] == ordered[:-1])
    earlier, later = rows[again], rows[again + 1]
    for column in values:
        differ = np.abs(column[earlier] - column[later]) > 1e-6
        if differ.any():
            first, second = (reading.row(side[differ.argmax()]) for side in (earlier, later))
            raise InputError(
                f"Rows {first} and {second} of {reading.name} give {what}. Keep one of them."
            )
    keep = keep.copy()
    keep[later] = False
    return keep
