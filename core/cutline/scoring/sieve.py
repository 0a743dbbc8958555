"""The kernel that finds, among a chunk of candidates, the few that could reach the floor.

Every candidate gets an upper bound from the probes. Only where that reaches the floor are metrics
run, one comparison at a time, each replacing its share of the bound until the pair drops out.
"""

from typing import NamedTuple

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.compare.probes import TILE, Probes, Tile, bound, gather
from cutline.compare.program import Program, decide
from cutline.compare.strings import Scratch
from cutline.jit import helper, kernel
from cutline.scoring.weigh import Weigher, level_bits

SLACK = 1e-3
"""Covers the rounding of bounds, which are summed in single precision."""


class Ceilings(NamedTuple):
    """The most that each level can weigh, by comparison and gamma."""

    bits: Floats
    """The weight without frequency adjustment, plus the most that corrections can add."""
    slots: Ints
    """Which row of `adjusted` a level uses, or -1."""
    adjusted: Ints
    """A column of `codes`, where the level's table starts in `gains`, and whether it averages."""
    codes: Ints
    gains: Floats
    """A table holds its largest gain, which a missing value reads, and then each value's."""


def find_ceilings(weigher: Weigher, size: int) -> Ceilings:
    model = weigher.model
    names = [comparison.name for comparison in model.spec.comparisons]
    depth = max((len(fits) for fits in model.levels.values()), default=1)
    bits = np.full((len(names), depth), -np.inf, np.float32)
    for c, name in enumerate(names):
        bits[c, : len(model.levels[name])] = level_bits(model, name)[:-1]
    for correction in model.corrections:
        lowest = np.zeros(len(model.levels[correction.second]))
        for adjustment in weigher.adjustments:
            if adjustment.comparison == correction.second:
                lowest[adjustment.gamma] = min(adjustment.bits.min(), 0)
        table = correction.bits - lowest * np.array(correction.absorbed or 0.0)
        bits[names.index(correction.first), : len(table)] += table.max(axis=1).clip(0)

    slots = np.full(bits.shape, -1, np.int32)
    columns = {id(adjustment.codes): adjustment.codes for adjustment in weigher.adjustments}
    rows, gains = [], [np.zeros(0, np.float32)]
    for slot, adjustment in enumerate(weigher.adjustments):
        slots[names.index(adjustment.comparison), adjustment.gamma] = slot
        column = list(columns).index(id(adjustment.codes))
        rows.append((column, sum(map(len, gains)) + 1, adjustment.averaged))
        values = adjustment.bits[:-1]
        gains.append(np.append(values.max(initial=0), values).astype(np.float32))
    codes = np.empty((size, len(columns)), np.int32)
    for column, each in enumerate(columns.values()):
        codes[:, column] = each
    adjusted = np.array(rows, np.int64).reshape(-1, 3)
    return Ceilings(bits, slots, adjusted, codes, np.concatenate(gains))


class Space(NamedTuple):
    """One thread's working arrays."""

    keys: Ints
    totals: Floats
    reach: Floats

    @classmethod
    def of(cls, ceilings: Ceilings, rules: int) -> "Space":
        reach = np.empty_like(ceilings.bits)
        return cls(np.empty((rules, TILE), np.int32), np.empty(TILE, np.float32), reach)


class Chunk(NamedTuple):
    """Some of one rule's blocks, and the keys that tell what earlier rules found."""

    members: Ints
    lefts: Ints
    starts: Ints
    stops: Ints
    rule: int
    left_keys: Ints
    right_keys: Ints


@helper
def _ceiling(ceilings: Ceilings, c: int, gamma: int, left: int, right: int) -> np.float32:
    """The most that a level can weigh for these records; `right` is -1 for any record."""
    slot = ceilings.slots[c, gamma]
    if slot < 0:
        return np.float32(ceilings.bits[c, gamma])
    column, table = ceilings.adjusted[slot, 0], ceilings.adjusted[slot, 1]
    ours = ceilings.gains[table + ceilings.codes[left, column]]
    theirs = ceilings.gains[table + (ceilings.codes[right, column] if right >= 0 else -1)]
    gain = (ours + theirs) * np.float32(0.5) if ceilings.adjusted[slot, 2] else min(ours, theirs)
    return np.float32(ceilings.bits[c, gamma] + gain)


@kernel
def sieve(
    program: Program,
    probes: Probes,
    ceilings: Ceilings,
    needed: float,
    chunk: Chunk,
    tile: Tile,
    space: Space,
    scratch: Scratch,
    pairs: Ints,
    gammas: Ints,
) -> tuple[int, int]:
    """Fill `pairs` and `gammas` with those whose comparisons may add up to `needed`.

    Gives their number, and that of the chunk's candidates that no earlier rule found.
    """
    needed -= SLACK
    comparisons = gammas.shape[1]
    found = candidates = first = 0
    for start in range(0, len(chunk.members), TILE):
        members = chunk.members[start : start + TILE]
        gather(program, probes, members, tile)
        for j in range(len(members)):
            for rule in range(chunk.rule):
                space.keys[rule, j] = chunk.right_keys[members[j], rule]
        while first < len(chunk.lefts) and chunk.stops[first] <= start:
            first += 1
        for i in range(first, len(chunk.lefts)):
            lo, hi = max(chunk.starts[i] - start, 0), min(chunk.stops[i] - start, len(members))
            if lo >= len(members):
                break
            left, totals = chunk.lefts[i], space.totals[lo:hi]
            new = _skip_found(chunk, left, space, lo, hi)
            if new == 0:
                continue
            candidates += new
            for c in range(comparisons):
                if program.present[left, c]:
                    bound(program, probes, c, left, tile, lo, hi)
                    _add_reach(ceilings, c, left, program.present[left, c], tile, space, lo, hi)
            for j in range(len(totals)):
                total = totals[j]
                if total < needed:
                    continue
                right = members[lo + j]
                for c in range(comparisons):
                    gamma = -1
                    if program.present[left, c] & tile.present[c, lo + j]:
                        gamma = tile.bounds[c, lo + j]
                        if gamma > 0:
                            total -= space.reach[c, gamma]
                            gamma = decide(program, program.entries[c, gamma], left, right, scratch)
                            total += _ceiling(ceilings, c, gamma, left, right)
                            if total < needed:
                                break
                    gammas[found, c] = gamma
                if total >= needed:
                    pairs[found, 0], pairs[found, 1] = left, right
                    found += 1
    return found, candidates


@helper
def _skip_found(chunk: Chunk, left: int, space: Space, lo: int, hi: int) -> int:
    """Start each total at 0, or at -inf if an earlier rule found the pair. Counts the others."""
    totals = space.totals[lo:hi]
    for j in range(len(totals)):
        totals[j] = 0.0
    for rule in range(chunk.rule):
        key, keys = chunk.left_keys[left, rule], space.keys[rule, lo:hi]
        if key >= 0:
            for j in range(len(totals)):
                totals[j] = np.float32(-np.inf) if keys[j] == key else totals[j]
    new = 0
    for j in range(len(totals)):
        new += totals[j] == 0.0
    return new


@helper
def _add_reach(
    ceilings: Ceilings, c: int, left: int, has: int, tile: Tile, space: Space, lo: int, hi: int
) -> None:
    """Add to each total the most that comparison c can weigh, at its bound or any weaker level."""
    reach, most = space.reach[c], np.float32(-np.inf)
    for gamma in range(len(reach)):
        most = max(most, _ceiling(ceilings, c, gamma, left, -1))
        reach[gamma] = most
    totals, bounds, present = space.totals[lo:hi], tile.bounds[c, lo:hi], tile.present[c, lo:hi]
    for j in range(len(totals)):
        bits = reach[np.uint8(bounds[j])]
        totals[j] += bits if present[j] & has else np.float32(0.0)
