"""The weight of a pair, term by term. Every score and every waterfall comes from here.

weight = prior + Σ (log2(m/u) + frequency adjustment) + Σ two-way corrections

Where the model has look-alikes, the pair must also be likelier a match than one of those. The odds
against it are the sum over the classes, which adds one last term that is never positive.
"""

import math
from typing import NamedTuple

from cutline.arrays import Floats, Ints, Words
from cutline.jit import helper, kernel


class Rarity(NamedTuple):
    """The frequency adjustments of one snapshot."""

    slots: Ints
    """`slots[comparison, gamma]` is a column of `codes` or -1, a place in `gains`, whether the two
    sides are averaged (otherwise the lesser counts), and the number of codes."""
    codes: Words
    gains: Floats
    """By place plus code. Code 0 is a missing value, and reads infinity."""


class Tables(NamedTuple):
    """A model as arrays by comparison and gamma."""

    base: float
    bits: Floats
    corrected: Ints
    """The first and second comparison of each correction."""
    corrections: Floats
    """`corrections[correction, gamma_first, gamma_second]` is its bits, its absorbed share, and
    its bits among matches."""
    alike_base: Floats
    """With `alike`, log2 of λₕ·Πh / λ·Πm for each class of look-alikes."""
    alike: Floats


@helper
def rarity_bits(rarity: Rarity, c: int, gamma: int, left: int, right: int) -> float:
    column, place = rarity.slots[c, gamma, 0], rarity.slots[c, gamma, 1]
    if column < 0:
        return 0.0
    ours = float(rarity.gains[place + rarity.codes[left, column]])
    theirs = float(rarity.gains[place + rarity.codes[right, column]])
    bits = (ours + theirs) / 2 if rarity.slots[c, gamma, 2] else min(ours, theirs)
    return bits if bits < math.inf else 0.0


@helper
def weigh_pair(
    tables: Tables, rarity: Rarity, left: int, right: int, gammas: Ints, terms: Floats
) -> float:
    """Fill `terms` with each comparison's bits, each correction's and the look-alikes'."""
    total, among_matches = tables.base, 0.0
    for c in range(len(gammas)):
        terms[c] = 0.0
        if gammas[c] >= 0:
            terms[c] = tables.bits[c, gammas[c]] + rarity_bits(rarity, c, gammas[c], left, right)
        total += terms[c]
    for k in range(len(tables.corrected)):
        second = tables.corrected[k, 1]
        row, column, bits = gammas[tables.corrected[k, 0]], gammas[second], 0.0
        if row >= 0 and column >= 0:
            adjustment = terms[second] - tables.bits[second, column]
            cell = tables.corrections[k, row, column]
            bits = cell[0] - cell[1] * adjustment
            among_matches += cell[2]
        terms[len(gammas) + k] = bits
        total += bits
    against = 0.0
    for k in range(len(tables.alike)):
        odds = total - among_matches + tables.alike_base[k]
        for c in range(len(gammas)):
            if gammas[c] >= 0:
                odds += tables.alike[k, c, gammas[c]]
        gap = abs(odds - against)
        against = max(odds, against) + (0.0 if gap > 60 else math.log2(1 + math.exp2(-gap)))
    terms[-1] = 0.0 - against
    return float(total + terms[-1])


@kernel
def weigh_pairs(
    tables: Tables,
    rarity: Rarity,
    left: Ints,
    right: Ints,
    gammas: Ints,
    terms: Floats,
    weights: Floats,
) -> None:
    """`terms` has a row for each pair, or one row if they are not wanted."""
    for p in range(len(left)):
        row = terms[min(p, len(terms) - 1)]
        weights[p] = weigh_pair(tables, rarity, left[p], right[p], gammas[p], row)
