"""Propose each ladder's cuts from the data: those that maximise Σ m·log2(m/u).

u at each cut comes from the self-join of the distinct values. m comes from the pairs that are
matches on the evidence of the other fields, and that blocking finds without this one, so that the
present cuts have no say in the new ones.
"""

from dataclasses import dataclass
from functools import partial
from math import sqrt

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.document import Document
from cutline.engine.blocking.blocks import rule_blocks
from cutline.engine.blocking.keys import agree
from cutline.engine.compare.comparer import Comparer
from cutline.engine.model.census import JOIN_SIDE, Census, LevelCounts
from cutline.engine.scoring.pairs import probability
from cutline.engine.scoring.weigh import weigh_gammas
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.fields import Key
from cutline.records.values import Values
from cutline.runs.run import Run
from cutline.spec.blocking import BlockingRule
from cutline.spec.edits import comparison_named, revise, rule_fields, with_comparison
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec
from cutline.threads import in_order
from cutline.workshop.cuts import best_cuts, ladder_evidence
from cutline.workshop.ladders import Ladder, find_ladders
from cutline.workshop.sampling import some_rows

KEPT_SAMPLE = 100_000
RANDOM_SAMPLE = 30_000
NEAR_PAIRS = 400_000
"""A self-join that would find more pairs of near values than this is sampled down to it."""
FEWEST_MATCHES = 30
LEAST_GAIN = 0.01
"""Bits. A smaller gain is not worth a change of model."""


class Placement(Document):
    """One ladder's cuts before and after, and the curves behind them."""

    comparison: str
    metric: str
    before: tuple[float, ...]
    after: tuple[float, ...]
    gain: float
    """The rise in the comparison's expected evidence, in bits."""
    matches: int
    grid: tuple[float, ...]
    m: tuple[float, ...]
    """The share of matches that pass each cut of the grid or an earlier level."""
    u: tuple[float, ...]
    note: str = ""


@dataclass(frozen=True)
class PlacedLevels:
    """The proposed spec, which needs re-estimation."""

    spec: Spec
    placements: tuple[Placement, ...]

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(f"{p.comparison}: {p.note}" for p in self.placements if p.note))


def place_levels(
    run: Run, cuts: int | None = None, only: tuple[str, ...] = (), progress: Progress = silent
) -> PlacedLevels:
    """Give each ladder `cuts` cuts, or as many as it has. `only` names the comparisons to study."""
    if cuts is not None and cuts < 1:
        raise InputError(f"Ask for at least one cut, not {cuts}.")
    spec, used = run.spec, run.model.spec
    chosen = [comparison_named(used, name) for name in dict.fromkeys(only)] or used.comparisons
    progress("Finding matches", 0.0)
    study, placements = _Study(run), list[Placement]()
    for done, (comparison, found) in enumerate(in_order(partial(study.recut, cuts=cuts), chosen)):
        progress("Placing cuts", (done + 1) / len(chosen))
        placements += found
        if comparison != chosen[done]:
            spec = with_comparison(spec, comparison)
    return PlacedLevels(spec, tuple(placements))


class _Study:
    """A sample of kept pairs with the terms of their weights, and a sample of all pairs."""

    def __init__(self, run: Run) -> None:
        self.model, self.values = run.model, Values(run.records, run.model.spec.fields)
        spec, rng = run.model.spec, np.random.default_rng(run.model.spec.seed)
        kept = run.pairs.take(some_rows(len(run.pairs), KEPT_SAMPLE, rng))
        self.kept = run.scorer.score_pairs(kept.left, kept.right) if run.scored.imported else kept
        rules = () if run.scored.imported else spec.blocking
        found = agree(run.scorer.values, rules, self.kept.left, self.kept.right)
        self.found_by = dict(zip(rules, found.T, strict=True))
        self.random = rule_blocks(self.values, BlockingRule(), spec.within_sources).sample(
            RANDOM_SAMPLE, rng
        )

    def recut(self, comparison: Comparison, cuts: int | None) -> tuple[Comparison, list[Placement]]:
        """Place the ladders from the strongest down, each below the new cuts of those above."""
        placements = []
        for position in range(len(find_ladders(comparison))):
            ladder = find_ladders(comparison)[position]
            placements.append(placement := self._place(ladder, cuts or len(ladder.cuts)))
            if placement.after != placement.before:
                comparison = ladder.with_cuts(placement.after)
        return comparison, placements

    def _place(self, ladder: Ladder, count: int) -> Placement:
        grid = ladder.grid(self.values.field(ladder.field), count)
        fine = revise(
            ladder.comparison, levels=(*ladder.earlier, *map(ladder.at, grid)), frequency="none"
        )
        later = [revise(fine, levels=ladder.later)] if len(ladder.later) > 1 else []
        comparer = Comparer(self.values, [fine, *later])
        rows, chances, note = self._matches_without(ladder.field)
        m = _joint(comparer, self.kept.left[rows], self.kept.right[rows], chances)
        matches = round(m.sum())
        m /= max(m.sum(), 1.0)

        sampled = _joint(comparer, *self.random)
        level_counts = self._count(
            comparer, ladder.field, sampled[:-1].sum() / max(sampled.sum(), 1)
        )
        # Half a pair keeps a bin that no two records happen to reach from weighing infinitely.
        totals = level_counts.pairs[::-1] + level_counts.resolution / 2
        # Which later level takes a pair is known only from a sample; the matches fill its gaps.
        split = sampled + m + 1e-9
        u = split / split.sum(axis=1, keepdims=True) * totals[:, None] / totals.sum()

        mine = slice(ladder.start, None)
        now = tuple(sorted({grid.index(cut) + 1 for cut in ladder.cuts}))
        best = best_cuts(m[mine], u[mine], min(count, len(grid)))
        gain = ladder_evidence(m[mine], u[mine], best) - ladder_evidence(m[mine], u[mine], now)
        after = tuple(grid[end - 1] for end in best)
        if matches < FEWEST_MATCHES:
            after, gain = ladder.cuts, 0.0
            note = f"Too few matches ({matches}) are found without this field to place cuts."
        # The best of many cuts gains a few bits over the whole sample by chance alone.
        elif len(best) == len(now) and gain < max(LEAST_GAIN, 5 / matches):
            after, gain = ladder.cuts, 0.0
        return Placement(
            comparison=ladder.comparison.name,
            metric=ladder.metric,
            before=ladder.cuts,
            after=after,
            gain=gain,
            matches=matches,
            grid=grid,
            m=tuple(m.sum(axis=1).cumsum()[ladder.start : -1]),
            u=tuple(u.sum(axis=1).cumsum()[ladder.start : -1]),
            note=note,
        )

    def _count(self, comparer: Comparer, field: str, near: float) -> LevelCounts:
        """The self-join, or that of a sample where so many values are `near` that it is slow."""
        side = min(len(self.values.column(Key(field=field)).text), JOIN_SIDE)
        spec = self.model.spec
        if near * side**2 > NEAR_PAIRS:
            records, rng = self.values.records, np.random.default_rng(spec.seed)
            rows = some_rows(len(records), int(sqrt(NEAR_PAIRS / near)), rng)
            comparer = Comparer(Values(records.take(rows), spec.fields), comparer.comparisons[:1])
        return Census(comparer, spec.seed).of(0)

    def _matches_without(self, field: str) -> tuple[Ints, Floats, str]:
        """The rows that are likelier than not to match, their chances, and any caveat."""
        # A missing value weighs nothing, in its own comparison and in any correction.
        blank = np.full(len(self.kept), -1, np.int8)
        hidden = {each.name: blank for each in self.model.spec.comparisons if field in each.fields}
        bits = weigh_gammas(self.model, self.kept.gammas | hidden) - self.model.even_odds
        others = [found for rule, found in self.found_by.items() if field not in rule_fields(rule)]
        note = ""
        if others:
            bits[~np.any(others, axis=0)] = -np.inf
        elif self.found_by:
            note = (
                f"Every blocking rule reads {field}, so its matches look more alike than they are."
            )
        rows = np.flatnonzero(bits >= 0)
        return rows, probability(bits[rows]), note


def _joint(comparer: Comparer, left: Ints, right: Ints, weights: Floats | None = None) -> Floats:
    """Pairs by the first comparison's level, strongest first, and by any second's."""
    gammas = comparer.gammas(left, right).astype(np.intp)
    comparisons: tuple[Comparison, ...] = comparer.comparisons
    depth, width = len(comparisons[0].levels), 1
    cells, present = depth - 1 - gammas[:, 0], gammas[:, 0] >= 0
    if len(comparisons) > 1:
        width = len(comparisons[1].levels)
        cells = cells * width + gammas[:, 1].clip(0)
    counts = np.bincount(
        cells[present], None if weights is None else weights[present], depth * width
    )
    return counts.reshape(depth, width).astype(float)
