"""The quality of entities, counted over every pair of records that they put together."""

from dataclasses import replace

import numpy as np

from cutline.arrays import Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import pair_keys
from cutline.quality.assessment import Assessment
from cutline.quality.figures import Figures
from cutline.quality.rates import rates
from cutline.quality.tally import Tally
from cutline.quality.truth import EntityTruth, Truth, links_within, pairs_sharing
from cutline.runs.run import Run


def without(verdicts: Verdicts, run: Run, rows: Ints) -> Verdicts:
    """Entities that obeyed the sample would be right on exactly the pairs that test them."""
    sampled = pair_keys(run.pairs.left[rows], run.pairs.right[rows])
    keep = ~np.isin(pair_keys(verdicts.left, verdicts.right), sampled)
    return Verdicts(verdicts.left[keep], verdicts.right[keep], verdicts.is_match[keep])


def assess_entities(run: Run, entity: Ints, figures: Figures, truth: Truth | None) -> Assessment:
    """Precision and overall recall also count the pairs that entities imply and no run kept."""
    inside = entity[run.pairs.left] == entity[run.pairs.right]
    kept, rest = figures.evidence.within(inside), figures.evidence.within(~inside)
    links = pairs_sharing(entity, run.records, links_within(run))
    if isinstance(truth, EntityTruth) and figures.basis == "truth":
        joined = _exact(run, entity, truth)
    else:
        joined = _with_unkept(kept, max(links - int(inside.sum()), 0))
    found, lost = joined.matches - kept.matches, figures.lost
    matches, low = np.maximum([lost.matches - found, lost.low - found], 0)
    still_lost = replace(Tally.exact(lost.pairs, matches), low=low, high=lost.high)
    whole = rates(joined, rest, still_lost)
    result = replace(
        rates(kept, rest, lost), precision=whole.precision, recall_overall=whole.recall_overall
    )
    return figures.assessment(result, links)


def _exact(run: Run, entity: Ints, truth: EntityTruth) -> Tally:
    known = truth.entities >= 0
    true = np.unique(truth.entities, return_inverse=True)[1]
    both = entity.astype(np.int64) * len(entity) + true
    pairs, matches = (
        np.array(
            [pairs_sharing(np.where(known, labels, -1), run.records, links_within(run))], float
        )
        for labels in (entity, both)
    )
    return Tally.exact(pairs, matches)


def _with_unkept(kept: Tally, unkept: int) -> Tally:
    """No label reaches the unkept pairs: likely as good as the rest, they may be anything."""
    likely = unkept * kept.matches / np.maximum(kept.pairs, 1)
    return replace(
        kept,
        pairs=kept.pairs + unkept,
        matches=kept.matches + likely,
        most=kept.most + unkept,
        high=kept.high + unkept,
    )
