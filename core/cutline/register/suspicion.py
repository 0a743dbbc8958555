"""What makes an entity worth a look: its size, a single bridge, and values that conflict.

suspicion = conflicts + 2·log2(records that hang by one link) + log2(size − 1)

An entity whose records reviewers have all joined is not suspect.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.arrays import Bools, Floats, Ints, best_in_group, components
from cutline.register.bridges import cut_off
from cutline.review.result import Result

CONFLICT = -1.0
"""A difference that weighs more than these bits is too usual among matches to be a conflict."""


@dataclass(frozen=True, eq=False)
class Suspicion:
    """Each array goes by the entity's label, but for `cuts`."""

    sizes: Ints
    fullest: Ints
    """The record with most compared values."""
    cuts: Ints
    """By link: how many records hang by it alone, if no reviewer has confirmed it."""
    bridge: Ints
    """The most of those in the entity. One record that hangs by one link is usual, and counts 0."""
    disagrees: Bools
    """By comparison: some record is at its lowest level against the fullest record."""
    weakest: Floats
    """The lightest link that no reviewer has confirmed. Infinite where there is none."""
    confirmed: Bools

    @cached_property
    def conflicts(self) -> Ints:
        return np.asarray(self.disagrees.sum(axis=1))

    @cached_property
    def score(self) -> Floats:
        shape = 2 * np.log2(self.bridge.clip(1)) + np.log2((self.sizes - 1).clip(1))
        return np.where(self.confirmed | (self.sizes == 1), -1.0, self.conflicts + shape)


def measure(result: Result) -> Suspicion:
    run, links, labels = result.run, result.links, result.entities.labels
    sizes, owners, decided = result.entities.sizes, labels[links.left], links.decided
    cuts = cut_off(links.left, links.right, len(labels))
    cuts[decided | (cuts < 2)] = 0
    bridge, weakest = np.zeros(len(sizes), np.int64), np.full(len(sizes), np.inf)
    np.maximum.at(bridge, owners, cuts)
    np.fmin.at(weakest, owners[~decided], result.weights[~decided])
    joined, lowest = components(links.left[decided], links.right[decided])
    confirmed = np.bincount(labels[joined[joined != lowest]], minlength=len(sizes)) == sizes - 1

    comparer = run.scorer.comparer if run.can_score else None
    gaps = (comparer.program.present == 0).sum(axis=1) if comparer else np.zeros_like(labels)
    leads, fullest = best_in_group(labels, gaps), np.zeros(len(sizes), np.int64)
    fullest[labels[leads]] = np.flatnonzero(leads)
    disagrees = np.zeros((len(sizes), len(comparer.comparisons) if comparer else 0), bool)
    if comparer:
        others = np.flatnonzero(~leads)
        sides = np.sort([others, fullest[labels[others]]], axis=0)
        rows, columns = np.nonzero(comparer.gammas(*sides) == 0)
        disagrees[labels[others[rows]], columns] = True
        fits = (run.model.levels.get(each.name) for each in comparer.comparisons)
        disagrees &= [fit is not None and fit[0].weight <= CONFLICT for fit in fits]
    return Suspicion(sizes, fullest, cuts, bridge, disagrees, weakest, confirmed & (sizes > 1))
