"""Comparison levels that were worked out elsewhere: `gamma_*` columns, or a table of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.errors import InputError
from cutline.interop.elsewhere import MOST_LEVELS, compared_elsewhere
from cutline.interop.readers.cells import is_blank, numbers_in, refuse_rows
from cutline.records.headers import find_column, listed
from cutline.records.reading import Mark, Reading
from cutline.spec.spec import Spec

BANDS = (0.7, 0.9, 1.0)
"""Where a similarity between 0 and 1 is cut into levels."""


@dataclass(frozen=True, eq=False)
class Levels:
    """Each row's gammas by comparison, and a spec with those comparisons."""

    spec: Spec
    gammas: dict[str, Ints]
    notes: tuple[str, ...] = ()


def levels_of_spec(reading: Reading, spec: Spec, prefix: str = "gamma_") -> Levels:
    """The gammas of a spec's comparisons, every one of which must be there."""
    names, gammas, used = reading.table.column_names, {}, set()
    for comparison in spec.comparisons:
        column = find_column(names, prefix + comparison.name) or find_column(names, comparison.name)
        if column is None:
            raise InputError(
                f"{reading.name} has no column “{prefix}{comparison.name}” for the comparison of "
                f"that name. It has {listed(names, 30)}. Use the spec or model that made the pairs."
            )
        gammas[comparison.name] = _gammas(reading, column, len(comparison.levels))
        used.add(column)
    if unused := [name for name in names if name.startswith(prefix) and name not in used]:
        raise InputError(
            f"{reading.name} has {listed(unused)}, but there is no comparison of that name. "
            "Use the spec or model that made the pairs, or remove the column."
        )
    return Levels(spec, gammas)


def levels_as_found(reading: Reading) -> Levels:
    """The gammas of whatever `gamma_*` columns there are."""
    gammas = {
        name[6:]: _gammas(reading, name, MOST_LEVELS)
        for name in reading.table.column_names
        if name.lower().startswith("gamma_") and name[6:]
    }
    comparisons = tuple(
        compared_elsewhere(name, [f"level {n}" for n in range(max(int(column.max()), 1), -1, -1)])
        for name, column in gammas.items()
    )
    return Levels(Spec(comparisons=comparisons), gammas)


def levels_of_features(reading: Reading, columns: Sequence[str], decimal: Mark | None) -> Levels:
    """Levels from agreements (0 or 1) and similarities (0 to 1), as `recordlinkage` gives them."""
    gammas, comparisons, banded = {}, [], []
    for column in columns:
        values = numbers_in(reading, column, decimal)
        blank = is_blank(reading, column)
        refuse_rows(
            reading,
            column,
            ~blank & ~((values >= 0) & (values <= 1)),
            "A feature is a number from 0 to 1. Correct it, or remove the column.",
        )
        cuts = _cuts(values[~blank])
        gammas[column] = np.where(blank, -1, np.searchsorted(cuts, values, "right")).astype(np.int8)
        labels = ["agree" if cut == 1 else f"at least {cut:g}" for cut in reversed(cuts)]
        comparisons.append(compared_elsewhere(column, [*labels, "anything else"]))
        if cuts != [1.0]:
            banded.append(column)
    cut_at = ", ".join(f"{cut:g}" for cut in BANDS)
    notes = (f"Cut the similarities in {listed(banded)} into levels at {cut_at}.",)
    return Levels(Spec(comparisons=tuple(comparisons)), gammas, notes if banded else ())


def _cuts(values: Floats) -> list[float]:
    """The bands that some pair falls in."""
    counts = np.bincount(np.searchsorted(BANDS, values, "right"), minlength=len(BANDS) + 1)
    return [cut for cut, count in zip(BANDS, counts[1:], strict=True) if count] or [1.0]


def _gammas(reading: Reading, column: str, levels: int) -> Ints:
    cells = reading.table[column]
    if pa.types.is_signed_integer(cells.type):
        values = np.asarray(cells.fill_null(-1))
    else:
        values = np.where(is_blank(reading, column), -1, numbers_in(reading, column))
    refuse_rows(
        reading,
        column,
        ~((values >= -1) & (values < levels) & (values == np.floor(values))),
        f"A level is a whole number from 0 to {levels - 1}, or -1 for a missing value.",
    )
    return values.astype(np.int8)
