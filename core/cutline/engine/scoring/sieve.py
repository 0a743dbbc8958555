"""The kernel that finds, among a chunk of candidates, those that could reach the floor.

Every candidate gets an upper bound from the probes, which run no string metric.
"""

from typing import NamedTuple

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.blocking.membership import FLAGS, Membership, earlier_blocks, flag, is_in_any
from cutline.engine.compare.probes import (
    TILE,
    Probes,
    Tile,
    bound,
    gather,
)
from cutline.engine.compare.program import AHEAD, Program, look_ahead
from cutline.engine.scoring.ceilings import Ceilings
from cutline.engine.scoring.terms import Rarity
from cutline.jit import helper, kernel, prefetch

SLACK = 1e-2
"""Covers the rounding of bounds, which are summed in single precision."""


class Chunk(NamedTuple):
    """Some of one rule's blocks, and what tells the pairs that earlier blocks hold."""

    members: Ints
    lefts: Ints
    starts: Ints
    stops: Ints
    first: int
    rule: int
    membership: Membership


class Space(NamedTuple):
    """One thread's working arrays."""

    keys: Ints
    totals: Floats
    flags: Bools

    @classmethod
    def of(cls, rules: int, tile: Tile) -> "Space":
        return cls(np.empty((rules, TILE), np.int32), tile.totals, np.zeros(FLAGS, bool))


class Survivors(NamedTuple):
    """Room for pairs, with bounds on their levels and bits until they have been measured."""

    left: Ints
    right: Ints
    gammas: Ints
    weights: Floats


@kernel
def sieve(
    program: Program,
    probes: Probes,
    rarity: Rarity,
    ceilings: Ceilings,
    needed: float,
    chunk: Chunk,
    tile: Tile,
    space: Space,
    out: Survivors,
) -> tuple[int, int]:
    """Gives the number found, and that of the chunk's candidates that no earlier rule has."""
    found = candidates = first = 0
    right_keys = chunk.membership.right_keys
    for start in range(0, len(chunk.members), TILE):
        members = chunk.members[start : start + TILE]
        gather(program, probes, members, tile)
        for rule in range(chunk.rule):
            for j in range(len(members) if chunk.membership.entered[rule] else 0):
                space.keys[rule, j] = right_keys[rule, np.uint32(members[j])]
        while first < len(chunk.lefts) and chunk.stops[first] <= start:
            first += 1
        for i in range(first, len(chunk.lefts)):
            lo, hi = max(chunk.starts[i] - start, 0), min(chunk.stops[i] - start, len(members))
            if lo >= len(members):
                break
            left = chunk.lefts[i]
            _look_ahead(program, rarity, ceilings, chunk, i)
            new = _skip_found(chunk, i, members, space, lo, hi)
            if new == 0:
                continue
            candidates += new
            for c in range(len(ceilings.rows)):
                if program.present[left, c]:
                    bound(program, probes, c, left, tile, lo, hi)
                    reach = ceilings.reach[reach_row(ceilings, rarity, c, left)]
                    _add_reach(reach, c, program.present[left, c], tile, space, lo, hi)
            for j in range(np.uint64(lo), np.uint64(hi)):
                if space.totals[j] >= needed:
                    out.left[found], out.right[found] = left, members[j]
                    out.weights[found] = space.totals[j]
                    for c in range(out.gammas.shape[1]):
                        has = program.present[left, c] & tile.present[c, j]
                        out.gammas[found, c] = tile.bounds[c, j] if has else -1
                    found += 1
    return found, candidates


@helper
def reach_row(ceilings: Ceilings, rarity: Rarity, c: int, left: int) -> int:
    column = ceilings.rows[c, 0]
    return int(ceilings.rows[c, 1] + (rarity.codes[left, column] if column >= 0 else 0))


@helper
def _look_ahead(program: Program, rarity: Rarity, ceilings: Ceilings, chunk: Chunk, i: int) -> None:
    """Prefetch the rows of a later left record, and what those of a nearer one point to."""
    last = len(chunk.lefts) - 1
    later, nearer = chunk.lefts[min(i + 2 * AHEAD, last)], chunk.lefts[min(i + AHEAD, last)]
    look_ahead(program, chunk.lefts, i)
    prefetch(rarity.codes, later)
    for rule in range(chunk.rule):
        if chunk.membership.entered[rule]:
            prefetch(chunk.membership.left_keys[rule], later)
    prefetch(chunk.membership.spans, later)
    for c in range(len(ceilings.rows)):
        prefetch(ceilings.reach, reach_row(ceilings, rarity, c, nearer))


@helper
def _skip_found(chunk: Chunk, i: int, members: Ints, space: Space, lo: int, hi: int) -> int:
    """Start each total at 0, or at -inf if an earlier block holds the pair. Counts the others."""
    left, totals = chunk.lefts[i], space.totals[lo:hi]
    for j in range(len(totals)):
        totals[j] = 0.0
    for rule in range(chunk.rule):
        if chunk.membership.entered[rule]:
            key, keys = chunk.membership.left_keys[rule, left], space.keys[rule, lo:hi]
            for j in range(len(totals) if key else 0):
                totals[j] += np.float32(-np.inf) if keys[j] == key else np.float32(0.0)
    earlier = earlier_blocks(chunk.membership, chunk.rule, chunk.first + chunk.stops[i], left)
    if earlier[0] < earlier[1]:
        flag(chunk.membership, earlier, space.flags, True)
        for j in range(len(totals)):
            right = members[lo + j]
            if totals[j] == 0.0 and is_in_any(chunk.membership, earlier, space.flags, right):
                totals[j] = -np.inf
        flag(chunk.membership, earlier, space.flags, False)
    new = 0
    for j in range(len(totals)):
        new += totals[j] == 0.0
    return new


@helper
def _add_reach(reach: Floats, c: int, has: int, tile: Tile, space: Space, lo: int, hi: int) -> None:
    """Add to each total the most that comparison c can weigh, unless it is missing."""
    totals, bounds, present = space.totals[lo:hi], tile.bounds[c, lo:hi], tile.present[c, lo:hi]
    for j in range(len(totals)):
        totals[j] += reach[np.uint8(bounds[j])] * np.float32(present[j] & has != 0)
