"""The maximisation step for m, u and the prior: counts of pairs, plus what the priors count for."""

from collections.abc import Sequence

import numpy as np

from cutline.arrays import Floats
from cutline.engine.estimation.tallies import ClassCounts
from cutline.engine.model.fixed import fixed_shares
from cutline.engine.model.model import LevelFit, Model, Origin, Parameter
from cutline.engine.model.revise import TINY, with_fixed
from cutline.spec.levels import Comparison
from cutline.spec.priors import Priors
from cutline.spec.spec import Spec


def smoothed(counts: Floats, disagreeing: float = 0.0) -> Floats:
    """Shares under Jeffreys' prior, with so many more pairs at the last level."""
    counts = counts + 0.5
    counts[0] += disagreeing
    return np.asarray(counts / counts.sum())


def strangers(spec: Spec, comparison: Comparison) -> float:
    """The pairs that the prior adds to those that disagree. A category may well agree by chance."""
    field = spec.field(comparison.subject)
    return 0.0 if field.kind == "category" or field.part == "sex" else spec.priors_used.strangers


def default_m(u: Floats, priors: Priors) -> Floats:
    """Most matches agree, fully or nearly, and the rest only by chance."""
    return (1 - priors.changed) * agreeing_m(u, priors) + priors.changed * u


def agreeing_m(u: Floats, priors: Priors) -> Floats:
    """Near agreement is spread evenly over the middle levels, but none outweighs a stronger one."""
    m = np.full(len(u), priors.mistyped / max(len(u) - 2, 1))
    m[0], m[-1] = 0.0, 1 - priors.mistyped
    m = u * np.minimum.accumulate((m / u)[::-1])[::-1]
    m[-1] += 1 - m.sum()
    return m


def build_model(
    spec: Spec, matches: ClassCounts, others: ClassCounts, counted: bool = False
) -> Model:
    """m from the matches and u from the other pairs, wherever the spec fixes neither.

    Where all pairs were `counted`, the priors allow for matches not yet found, and for a file too
    small to show how rare agreement is.
    """
    priors, levels = spec.priors_used, {}
    for c in spec.comparisons:
        ours, theirs = matches.levels[c.name], others.levels[c.name]
        u = smoothed(theirs, counted * strangers(spec, c))
        m = ours + (priors.pairs + counted * priors.unfound * ours.sum()) * default_m(u, priors)
        levels[c.name] = _fits(c, m / m.sum(), u, ours, theirs)
    if spec.prior is not None:
        prior = Parameter(value=spec.prior, origin="fixed")
    else:
        share = (matches.pairs + 0.5) / (matches.pairs + others.pairs + 1)
        origin: Origin = "estimated" if matches.pairs >= 0.5 else "default"
        prior = Parameter(value=share, origin=origin, count=round(matches.pairs, 3))
    return Model(spec=spec, prior=prior, levels=levels)


def _fits(
    comparison: Comparison, m: Floats, u: Floats, matches: Floats, others: Floats
) -> tuple[LevelFit, ...]:
    ms = _parameters(m, matches, fixed_shares(comparison, "m"))
    us = _parameters(u, others, fixed_shares(comparison, "u"))
    return tuple(LevelFit(m=m, u=u) for m, u in zip(ms, us, strict=True))


def _parameters(shares: Floats, counts: Floats, fixed: Sequence[float | None]) -> list[Parameter]:
    origin: Origin = "estimated" if counts.sum() >= 0.5 else "default"
    found = [
        Parameter(value=max(share, TINY), origin=origin, count=round(count, 3))
        for share, count in zip(shares.tolist(), counts.tolist(), strict=True)
    ]
    return with_fixed(found, fixed)


def shares(model: Model, name: str) -> tuple[Floats, Floats]:
    """The m and the u of a comparison, by gamma."""
    m, u = np.array([(fit.m.value, fit.u.value) for fit in model.levels[name]]).T
    return m, u


def largest_change(before: Model, after: Model) -> float:
    """How far the weight of a typical match moved: each level's change counts by its m."""
    changes = [abs(after.prior_bits - before.prior_bits)]
    for name, fits in after.levels.items():
        moves = zip(before.levels[name], fits, strict=True)
        changes.append(sum(new.m.value * abs(new.weight - old.weight) for old, new in moves))
    return max(changes)
