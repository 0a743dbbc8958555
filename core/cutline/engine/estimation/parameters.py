"""From counts of pairs to m, u and the prior, with every doubtful value named."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.model.fixed import fixed_shares
from cutline.engine.model.model import LevelFit, Model, Origin, Parameter
from cutline.engine.model.revise import TINY, with_fixed
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec

PRIOR_PAIRS = 5.0
"""The default m counts for as much as this many matches."""
SEEN = 0.5
FEW_MATCHES = 20
DISSENT = 0.03


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """A class of pairs: how many there are, and how many at each gamma of each comparison."""

    pairs: float
    levels: Mapping[str, Floats]

    @classmethod
    def of(cls, spec: Spec, gammas: Mapping[str, Ints], weights: Floats) -> "ClassCounts":
        levels = {
            c.name: np.bincount(gammas[c.name] + 1, weights, len(c.levels) + 1)[1:].astype(float)
            for c in spec.comparisons
        }
        return cls(float(weights.sum()), levels)


def default_m(depth: int) -> Floats:
    """Most matches agree fully, and a tenth not at all."""
    if depth <= 2:
        return np.array([0.1, 0.9] if depth == 2 else [1.0])
    return np.array([0.1, *[0.2 / (depth - 2)] * (depth - 2), 0.7])


def with_dissent(matches: ClassCounts) -> ClassCounts:
    """With some matches disagreeing on every comparison, since EM never finds what it rules out."""
    levels = {
        name: np.append(max(counts[0], DISSENT * counts.sum()), counts[1:])
        for name, counts in matches.levels.items()
    }
    return ClassCounts(matches.pairs, levels)


def build_model(spec: Spec, matches: ClassCounts, others: ClassCounts) -> Model:
    """m from the matches and u from the other pairs, wherever the spec fixes neither."""
    levels = {
        c.name: _fit_levels(c, matches.levels[c.name], others.levels[c.name])
        for c in spec.comparisons
    }
    if spec.prior is not None:
        prior = Parameter(value=spec.prior, origin="fixed")
    else:
        share = (matches.pairs + 0.5) / (matches.pairs + others.pairs + 1)
        origin: Origin = "estimated" if matches.pairs >= 0.5 else "default"
        prior = Parameter(value=share, origin=origin, count=round(matches.pairs, 3))
    return Model(spec=spec, prior=prior, levels=levels)


def _fit_levels(comparison: Comparison, matches: Floats, others: Floats) -> tuple[LevelFit, ...]:
    u = (others + 0.5) / (others + 0.5).sum()
    counts = matches + PRIOR_PAIRS * default_m(len(matches))
    # A level with too few matches to tell weighs from disagreement up to the next level.
    counts = np.where(matches < 3, np.maximum(counts, counts[0] * u / max(u[0], 0.5)), counts)
    for gamma in np.flatnonzero(matches[1:-1] < 3)[::-1] + 1:
        counts[gamma] = min(counts[gamma], counts[gamma + 1] * u[gamma] / u[gamma + 1])
    ms = _parameters(counts / counts.sum(), matches, fixed_shares(comparison, "m"))
    us = _parameters(u, others, fixed_shares(comparison, "u"))
    return tuple(LevelFit(m=m, u=u) for m, u in zip(ms, us, strict=True))


def _parameters(shares: Floats, counts: Floats, fixed: Sequence[float | None]) -> list[Parameter]:
    origin: Origin = "estimated" if counts.sum() >= 0.5 else "default"
    found = [
        Parameter(value=max(share, TINY), origin=origin, count=round(count, 3))
        for share, count in zip(shares.tolist(), counts.tolist(), strict=True)
    ]
    return with_fixed(found, fixed)


def largest_change(before: Model, after: Model) -> float:
    """How far the weight of a typical match moved: each level's change counts by its m."""
    changes = [abs(after.prior_bits - before.prior_bits)]
    for name, fits in after.levels.items():
        moves = zip(before.levels[name], fits, strict=True)
        changes.append(sum(new.m.value * abs(new.weight - old.weight) for old, new in moves))
    return max(changes)


def without_unseen(spec: Spec, matches: ClassCounts) -> tuple[Comparison, ...]:
    """The comparisons less any middle level that no match reached, given enough matches to tell."""
    comparisons = []
    for comparison in spec.comparisons:
        counts = matches.levels[comparison.name][::-1]
        keep = (counts >= SEEN) | (counts.sum() < FEW_MATCHES)
        keep[[0, -1]] = True
        levels = (
            level for level, kept in zip(comparison.levels, keep, strict=True) if kept or level.m
        )
        comparisons.append(comparison.model_copy(update={"levels": tuple(levels)}))
    return tuple(comparisons)


def find_doubts(model: Model) -> tuple[str, ...]:
    """The values of a model that rest on too little, or that make no sense."""
    doubts = []
    fits = [fit for levels in model.levels.values() for fit in levels]
    found = None if model.prior is None else model.prior.count
    few = found is not None and found < FEW_MATCHES and any(f.m.origin != "fixed" for f in fits)
    if few:
        doubts.append(f"Only {found:.0f} likely matches were found, so m is close to its default.")
    for comparison in model.spec.comparisons:
        levels = model.levels[comparison.name]
        unseen = [
            f"“{comparison.level(gamma).title}”"
            for gamma, fit in reversed(list(enumerate(levels)))
            if fit.m.origin != "fixed" and (fit.m.count or 0) < SEEN
        ]
        if unseen and not few:
            doubts.append(
                f"{comparison.name}: no match was seen at {', '.join(unseen)}, so m there is "
                "only a small default."
            )
        if levels[-1].weight < levels[0].weight - 1:
            doubts.append(f"{comparison.name}: agreeing weighs less than disagreeing.")
    return tuple(doubts)
