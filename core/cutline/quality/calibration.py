"""Whether pairs that the model gives a probability are matches that often."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.quality.evidence import MatchCounter
from cutline.quality.tally import Band, band

_EDGES = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)


@dataclass(frozen=True, eq=False)
class Calibration:
    """One entry for each range of probability that holds pairs."""

    pairs: Floats
    claimed: Floats
    observed: Band


def calibration(probability: Floats, claim: MatchCounter, evidence: MatchCounter) -> Calibration:
    inner = np.searchsorted(probability, np.array(_EDGES, probability.dtype))
    edges = np.unique([0, *inner, len(probability)])
    claimed, seen = (source.between(edges[:-1], edges[1:]) for source in (claim, evidence))
    observed = band(lambda matches: matches / seen.pairs, [seen], [])
    return Calibration(claimed.pairs, claimed.matches / claimed.pairs, observed)
