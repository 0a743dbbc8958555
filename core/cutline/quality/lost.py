"""Matches that blocking or the floor left out. No sample of kept pairs can see them."""

import numpy as np

from cutline.quality.tally import Tally
from cutline.runs.run import Run


def lost_matches(run: Run) -> Tally:
    """The model's estimate, which may be out by a factor of three. Unknown without one."""
    if run.scored.lost is None:
        lost, low, high = 0.0, 0.0, float(len(run.records)) ** 2
    else:
        lost, low, high = run.scored.lost, 0.0, 3 * run.scored.lost
    return Tally(*np.array([[high], [lost], [lost], [lost], [low], [high]]))
