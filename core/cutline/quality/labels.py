"""Which verdicts on a sample count.

A wave is reviewed in a random order, so the part that reviewers have reached is a random sample.
A pair that they passed over may have been passed over for being hard, so it counts as unsure. A
stray answer further on waits until the review gets there.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.quality.opinions import Opinions
from cutline.review.log import MATCH, UNSURE
from cutline.review.state import UNDECIDED

_PASSED_OVER_PER_ANSWER = 4
"""An answer with more open pairs than this before it is a stray, not the front of the review."""


@dataclass(frozen=True, eq=False)
class Labels:
    """Sampled rows that count, each with `MATCH`, `NON_MATCH` or `UNSURE`."""

    rows: Ints
    verdicts: Ints
    opinions: Opinions | None = None
    """What the verdicts came from."""

    @property
    def sure(self) -> Ints:
        return self.rows.compress(self.verdicts != UNSURE)

    @property
    def matches(self) -> Ints:
        return self.rows.compress(self.verdicts == MATCH)


def reached_labels(rows: Ints, waves: Ints, opinions: Opinions) -> Labels:
    """The labels of picks in review order."""
    open_pairs = opinions.first == UNDECIDED
    steps = np.where(open_pairs, -1, _PASSED_OVER_PER_ANSWER)
    reached = np.zeros(len(rows), bool)
    for wave in np.unique(waves):
        places = np.flatnonzero(waves == wave)
        score = np.append(0, np.cumsum(steps[places]))
        reached[places[: np.flatnonzero(score == score.max())[-1]]] = True
    verdicts = np.where(open_pairs, UNSURE, opinions.final)
    return Labels(rows[reached], verdicts[reached], opinions.take(reached))
