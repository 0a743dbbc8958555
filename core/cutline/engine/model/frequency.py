"""Value-frequency adjustment: agreeing on a rare value is stronger evidence.

- Full: log2(u / f), where f is the value's share of the records. On a fuzzy level f is the share
  of records at that level from the value, and the two sides' bits are averaged.
- Square root: log2 sqrt(T / (Q·I)), for T records, Q distinct values and I records of this one.
- As in Splink, for a level with `frequency_field`: log2(u / f) of the commoner side.

An estimated u leaves matches out while f cannot, so the full form takes the u of all pairs.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.model.census import Census, is_plain_exact, own_levels
from cutline.engine.model.model import LevelFit, Model
from cutline.records.fields import Key
from cutline.spec.levels import Comparison

if TYPE_CHECKING:
    from cutline.engine.model.frequency_tables import FrequencyTables


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The bits that each value of a field adds to one level of one comparison."""

    comparison: str
    field: str
    gamma: int
    codes: Ints
    bits: Floats
    """By value code."""
    averaged: bool = False
    """The mean of the two sides, not the lesser."""


def square_root_bits(counts: Ints) -> Floats:
    return np.asarray(np.log2(counts.sum() / (len(counts) * counts)) / 2)


def find_adjustments(
    model: Model, census: Census, stored: FrequencyTables | None = None
) -> list[Adjustment]:
    """From the records' own frequencies, or from the `stored` tables of an earlier run."""
    found, values = [], census.comparer.values
    known = None if stored is None else stored.bits(values)
    for c, comparison in enumerate(model.spec.comparisons):
        for gamma in range(1, len(comparison.levels)):
            level = comparison.level(gamma)
            if comparison.frequency == "none" or not level.frequency_weight:
                continue
            key = Key(field=level.frequency_field or comparison.subject)
            if known is not None:
                bits = known.get((comparison.name, gamma))
            elif (bits := _bits(c, gamma, key, model.levels[comparison.name], census)) is not None:
                bits = bits * level.frequency_weight
            if bits is not None:
                codes = values.column(key).codes
                averaged = not (level.frequency_field or is_plain_exact(level))
                found.append(Adjustment(comparison.name, key.field, gamma, codes, bits, averaged))
    return found


def _bits(
    c: int, gamma: int, key: Key, fits: tuple[LevelFit, ...], census: Census
) -> Floats | None:
    comparison = census.comparer.comparisons[c]
    level, counts = comparison.level(gamma), census.comparer.values.counts(key)
    size, own = counts.sum(), gamma >= len(fits) - own_levels(comparison)
    if size < 2 or not (own or level.frequency_field):
        return None
    if comparison.frequency == "sqrt":
        return square_root_bits(counts)
    if level.frequency_field:
        u = level.frequency_u or fits[_exact_gamma(comparison, key.field, gamma)].u.value
        shares = counts / size
    elif is_plain_exact(level):
        u, shares = max((counts * (counts - 1.0)).sum(), 1.0) / (size * (size - 1.0)), counts / size
    elif (level_counts := census.of(c)).near is not None:
        u, shares = (
            (2 * level_counts.pairs[gamma] / size + 0.5) / size,
            (level_counts.near[:, gamma] + 0.5) / size,
        )
    else:
        return None
    if fits[gamma].u.origin == "fixed" and not level.frequency_field:
        u = fits[gamma].u.value
    return np.asarray(np.log2(u / np.maximum(shares, level.frequency_floor)))


def _exact_gamma(comparison: Comparison, field: str, otherwise: int) -> int:
    """The level that tests nothing but exact agreement on `field`."""
    for gamma in range(len(comparison.levels) - 1, 0, -1):
        level = comparison.level(gamma)
        if is_plain_exact(level) and (level.field or comparison.subject) == field:
            return gamma
    return otherwise
