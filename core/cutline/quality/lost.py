"""Matches that blocking or the floor left out. No sample of kept pairs can see them.

The model says how many were lost for each match that was kept, and the evidence says how many were
kept. Matches that surprise the model just above the floor are taken to have as many fellows below.

That is a guess, and has no interval: only the truth or a clerical search measures them.
"""

import numpy as np

from cutline.arrays import Floats
from cutline.quality.evidence import MatchCounter
from cutline.quality.tally import Tally
from cutline.quality.truth import pairs_sharing
from cutline.runs.run import Run

_NEAR_FLOOR = 3.0


def lost_share(run: Run) -> float:
    """Lost matches for each kept one. For imported pairs, from the pairs that entities imply."""
    if run.scored.lost is not None:
        return run.scored.lost / max(float(run.probability.sum()), 1)
    entities = run.entities(run.suggested)
    kept = int(entities.together(run.pairs.left, run.pairs.right).sum())
    implied = pairs_sharing(entities.labels, run.records, run.links_within)
    return max(implied - kept, 0) / max(kept, 1)


def kept_matches(evidence: MatchCounter, pairs: int) -> Floats:
    return evidence.between(np.array([0]), np.array([pairs])).matches


def lost_matches(run: Run, share: float, evidence: MatchCounter) -> Tally:
    floor = run.model.spec.floor
    kept = kept_matches(evidence, run.scored.kept)
    lost = share * kept
    if not run.scored.imported:
        lost = lost + max(_surprise(run, evidence, floor, floor + _NEAR_FLOOR), 0)
    return Tally.exact(lost, lost)


def _surprise(run: Run, evidence: MatchCounter, low: float, high: float) -> float:
    """How many more matches than the model expects the evidence finds between two weights."""
    start, stop = run.pairs.first_at(low), run.pairs.first_at(high)
    found = evidence.between(np.array([start]), np.array([stop])).matches[0]
    return float(found - run.probability[start:stop].sum(dtype=np.float64))
