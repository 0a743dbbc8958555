"""Value-frequency adjustment: agreeing on a rare value is stronger evidence.

- Full: log2(u / f), where f is the value's share of the records. On a fuzzy level f is the share
  of records at that level from the value, and the two sides' bits are averaged.
- Square root: log2 sqrt(T / (Q·I)), for T records, Q distinct values and I records of this one.
- Within origins: f is the value's share of the records of its own nationality or region.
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
from cutline.records.values import Values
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
    within: str = ""
    """A field that divides the values further: each code is then a value and an origin."""


def square_root_bits(counts: Ints) -> Floats:
    return np.asarray(np.log2(counts.sum() / (len(counts) * counts)) / 2)


def find_adjustments(
    model: Model, census: Census, stored: FrequencyTables | None = None
) -> list[Adjustment]:
    """From the records' own frequencies, or from the `stored` tables of an earlier run."""
    found, values = [], census.comparer.values
    known = None if stored is None else stored.bits(values)
    for c, comparison in enumerate(model.spec.comparisons):
        within, explained = _origin(model, comparison)
        for gamma in range(1, len(comparison.levels)):
            level = comparison.level(gamma)
            if comparison.frequency == "none" or not level.frequency_weight:
                continue
            key = Key(field=level.frequency_field or comparison.subject)
            inside = "" if level.frequency_field else within
            if known is not None:
                bits = known.get((comparison.name, gamma))
            elif (bits := _bits(c, gamma, key, model.levels[comparison.name], census)) is not None:
                if inside:
                    bits = _within(values, key, inside, explained, bits)
                bits = bits * level.frequency_weight
            if bits is not None:
                codes = values.within(key.field, inside).codes
                averaged = bool(inside) or not (level.frequency_field or is_plain_exact(level))
                found.append(
                    Adjustment(comparison.name, key.field, gamma, codes, bits, averaged, inside)
                )
    return found


def _origin(model: Model, comparison: Comparison) -> tuple[str, float]:
    if model.origins is None or comparison.name not in model.origins.explained:
        return "", 0.0
    origin = next(c for c in model.spec.comparisons if c.name == model.origins.comparison)
    return origin.subject, model.origins.explained[comparison.name]


def _within(values: Values, key: Key, field: str, explained: float, bits: Floats) -> Floats:
    """For each value and origin, the value's bits less log2 of how much commoner it is there.

    A value's shares of the origins have a Dirichlet prior, as strong as `explained` implies. One
    of its records is left out, since that may be the match.
    """
    joint = values.within(key.field, field)
    holder = np.zeros(len(joint.text) + 1, np.int64)
    holder[joint.codes] = np.arange(len(joint.codes))
    value, origin = (values.column(k).codes[holder[:-1]] for k in (key, Key(field=field)))
    here = np.bincount(values.counted(joint.codes) + 1, minlength=len(holder))[1:] * (origin >= 0)
    anywhere, sizes = np.bincount(value, here)[value], np.append(values.counts(Key(field=field)), 1)
    usual, strength = sizes[origin] / sizes.sum(), 1 / explained - 1
    share = (np.maximum(here - 1, 1) + strength * usual) / (np.maximum(anywhere - 1, 1) + strength)
    return np.asarray(bits[value] - np.log2(share / usual) * (origin >= 0))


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
