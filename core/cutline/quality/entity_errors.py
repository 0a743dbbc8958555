"""The shares of a result's entities that are wrongly merged, or wrongly split.

An entity is wrongly merged for a record that it links to a non-match, and wrongly split for a
record that has a match outside it. Each entity counts by the share of its records so affected.
"""

import numpy as np

from cutline.arrays import Floats, Ints, copies
from cutline.engine.entities.entities import Entities
from cutline.engine.scoring.pairs import sides
from cutline.quality.assessment import UNDEFINED, Assessment, Estimate
from cutline.quality.truth import EntityTruth
from cutline.runs.run import Run

_DOUBT = 0.01
"""Even a link that the model is sure of takes its part of the errors that were measured."""


def partner_counts(run: Run, labels: Ints) -> Ints:
    """For each record, how many others have its label and could be paired with it."""
    if run.links_within:
        return copies(labels) - 1
    own = [copies(part) for part in np.split(labels, run.records.starts[1:-1])]
    return np.asarray(copies(labels) - np.concatenate(own))


def true_shares(run: Run, result: Entities, truth: EntityTruth) -> tuple[Estimate, Estimate]:
    """A record whose entity is not known is taken to be rightly placed."""
    size, known = len(result.labels), truth.entities >= 0
    apart = -1 - np.arange(size)
    true = np.unique(truth.entities, return_inverse=True)[1]
    both = result.labels.astype(np.int64) * size + true
    right, *claimed = (
        partner_counts(run, np.where(known, labels, apart))
        for labels in (both, result.labels, true)
    )
    part = 1 / (result.sizes[result.labels] * len(result.sizes))
    merged, split = (float(part @ (count > right)) for count in claimed)
    return Estimate.exact(merged), Estimate.exact(split)


def merged_share(run: Run, result: Entities, unscored: Ints, precision: Estimate) -> Estimate:
    """From the false links. They spoil fewest entities in the largest, and most in the smallest."""
    labels, sizes, pairs = result.labels, result.sizes, run.pairs
    links = np.bincount(labels, partner_counts(run, labels)) / 2
    if not precision.defined:
        return UNDEFINED
    inside = result.together(pairs.left, pairs.right)
    doubt = np.bincount(labels[pairs.left[inside]], 1 - run.probability[inside], len(sizes))
    doubt = doubt + np.bincount(labels[sides(unscored)[0]], minlength=len(sizes)) + _DOUBT * links
    fewest = (sizes - 1.0 if run.links_within else np.ones(len(sizes)))[links > 0]
    false = (1 - precision.estimate) * links.sum()
    spoilt = np.minimum(false * doubt[links > 0] / doubt.sum() / fewest, 1).sum()
    if precision.low is None or precision.high is None:
        return Estimate(estimate=float(spoilt) / len(sizes))

    def holding(share: float, each: Floats) -> float:
        places = np.arange(len(each) + 1)
        return float(np.interp(share * links.sum(), np.append(0, each).cumsum(), places))

    low = holding(1 - precision.high, np.sort(links[links > 0])[::-1])
    high = holding(1 - precision.low, np.sort(fewest))
    shares = np.array([np.clip(spoilt, low, high), low, high]) / len(sizes)
    return Estimate(estimate=shares[0], low=shares[1], high=shares[2])


def split_share(run: Run, result: Entities, found: Assessment) -> Estimate:
    """A guess, which spreads the missed matches over the kept pairs between entities."""
    recall = found.recall_overall
    if not recall.defined or recall.estimate == 0:
        return UNDEFINED
    missed = found.accepted * found.precision.estimate * (1 / recall.estimate - 1)
    outside = ~result.together(run.pairs.left, run.pairs.right)
    ends = result.labels[np.stack([run.pairs.left[outside], run.pairs.right[outside]])]
    chance = run.probability[outside].astype(float)
    each = (chance / result.sizes[ends].prod(axis=0)).sum() / chance.sum() if chance.any() else 1
    return Estimate(estimate=min(2 * missed * float(each) / len(result.sizes), 1.0))
