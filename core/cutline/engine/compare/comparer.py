"""Comparisons made ready to run on a snapshot of records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.compare.excerpt import program_for, renumber_each
from cutline.engine.compare.operands import pack_operands
from cutline.engine.compare.probes import TILE, Probes, Tile, bound, compile_probes, gather
from cutline.engine.compare.program import Program, compile_program, decide_pairs
from cutline.jit import kernel
from cutline.records.values import Values
from cutline.spec.levels import Comparison
from cutline.threads import in_order, slices
from cutline.workers import share


class Comparer:
    """Finds the level of every comparison for any two records."""

    def __init__(
        self,
        values: Values,
        comparisons: Sequence[Comparison],
        threads: int | None = None,
    ) -> None:
        self.values, self.comparisons, self.threads = values, tuple(comparisons), threads
        self._operands = pack_operands(values, comparisons, threads)
        self.program = compile_program(values, comparisons, self._operands)
        self.longest = max((shelf.longest for shelf in self._operands.shelves), default=0)

    @cached_property
    def probes(self) -> Probes:
        return compile_probes(self.comparisons, self._operands)

    def gammas(self, left: Ints, right: Ints) -> Ints:
        """A row of gammas for each pair."""
        left, right = left.astype(np.int32), right.astype(np.int32)
        out = np.empty((len(left), len(self.comparisons)), np.int8)

        program, tops = self.program, [len(each.levels) - 1 for each in self.comparisons]

        def work(part: slice) -> None:
            ours, theirs, scratch = left[part], right[part], program.scratch(self.longest)
            present = program.present.take(ours, axis=0) & program.present.take(theirs, axis=0)
            for c, top in enumerate(tops):
                gammas = np.where(present[:, c], np.int8(top), np.int8(-1))
                decide_pairs(program, c, ours, theirs, gammas, scratch)
                out[part, c] = gammas

        list(in_order(work, slices(len(left), 1 << 14), self.threads))
        return out

    def by_name(self, gammas: Ints) -> dict[str, Ints]:
        columns = np.ascontiguousarray(gammas.T)
        return {comparison.name: columns[c] for c, comparison in enumerate(self.comparisons)}

    def tally(self, c: int, lefts: Ints, others: Ints, weights: Floats, weakest: int = 1) -> Floats:
        """For each left record, the `weights` of the `others` at each gamma from `weakest` up.

        Each other record has a row of weights. A record is never compared with itself.
        """
        lefts, others = lefts.astype(np.int32), others.astype(np.int32)
        # Probes of other comparisons would only be gathered for nothing.
        probes = self.probes.only(np.arange(len(self.comparisons)) == c)
        levels, weights = len(self.comparisons[c].levels), weights.astype(np.float64)
        join = _Join(self.program, probes, self.longest, c, levels, weakest, others, weights)
        step = max(256, (1 << 20) // max(len(others), 1))
        counted = share(
            _Join.count,
            join,
            [lefts[part] for part in slices(len(lefts), step)],
            self.threads,
            excerpt=_Join.excerpt,
            load=lambda part: len(part) / len(lefts),
        )
        return np.concatenate([np.zeros((0, levels, weights.shape[1])), *counted])


@dataclass(frozen=True, eq=False)
class _Join:
    """One comparison of any left records with the same `others`."""

    program: Program
    probes: Probes
    longest: int
    c: int
    levels: int
    weakest: int
    others: Ints
    weights: Floats

    def count(self, lefts: Ints) -> Floats:
        out = np.zeros((len(lefts), self.levels, self.weights.shape[1]))
        program, room = self.program, len(lefts) * len(self.others)
        near = _Near._make([*np.empty((4, room), np.int32), np.empty(room, np.int8)])
        asked = self.c, self.weakest, lefts, self.others
        found = _find_near(program, self.probes, *asked, Tile.of(program), near)
        gammas, scratch = near.gammas[:found], program.scratch(self.longest)
        decide_pairs(program, self.c, near.left, near.right, gammas, scratch)
        _add_up(near.rows, near.columns, gammas, self.weights, out)
        return out

    def excerpt(self, parts: Sequence[Ints]) -> tuple["_Join", list[Ints]]:
        records, (others, *lefts) = renumber_each([self.others, *parts])
        return replace(self, program=program_for(self.program, records), others=others), lefts


class _Near(NamedTuple):
    """Room for pairs: their places in the two lists, their records, and bounds on their levels."""

    rows: Ints
    columns: Ints
    left: Ints
    right: Ints
    gammas: Ints


@kernel
def _find_near(
    program: Program,
    probes: Probes,
    c: int,
    weakest: int,
    lefts: Ints,
    others: Ints,
    tile: Tile,
    out: _Near,
) -> int:
    found = 0
    for start in range(0, len(others), TILE):
        members = others[start : start + TILE]
        gather(program, probes, members, tile)
        for i in range(len(lefts)):
            left = lefts[i]
            bound(program, probes, c, left, tile, 0, len(members))
            bounds = tile.bounds[c]
            for j in range(len(members)):
                if bounds[j] >= weakest:
                    right = members[j]
                    if right != left and program.present[left, c] & tile.present[c, j]:
                        out.rows[found], out.columns[found] = i, start + j
                        out.left[found], out.right[found] = left, right
                        out.gammas[found] = bounds[j]
                        found += 1
    return found


@kernel
def _add_up(rows: Ints, columns: Ints, gammas: Ints, weights: Floats, out: Floats) -> None:
    for p in range(len(gammas)):
        for k in range(weights.shape[1]):
            out[rows[p], gammas[p], k] += weights[columns[p], k]
