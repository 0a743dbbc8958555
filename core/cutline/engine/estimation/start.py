"""Where EM starts, which decides what it takes a match to be where the records cannot.

Most jobs start low, from pairs that agree on nearly everything. A job that rests on one column of
text starts from the share of matches that each of its levels states.
"""

import numpy as np

from cutline.engine.estimation.lead import Lead
from cutline.engine.estimation.parameters import default_m, smoothed
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.estimation.tallies import ClassCounts
from cutline.engine.model.census import Census
from cutline.spec.spec import Spec


def starting_matches(
    spec: Spec, census: Census, sample: TrainingPairs, lead: Lead | None
) -> ClassCounts:
    """The matches that the first model is built from."""
    priors = spec.priors_used
    counts = {c.name: census.of(k).compared for k, c in enumerate(spec.comparisons)}
    if lead is not None:
        stated = lead.stated
        # The other comparisons say nothing until the first round has counted them.
        levels = {name: stated.sum() * smoothed(pairs) for name, pairs in counts.items()}
        return ClassCounts(float(stated.sum()), levels | {lead.name: stated})
    guess, levels = priors.matches * min(sample.records, sample.total), {}
    for name, pairs in counts.items():
        # Two files may write a field so differently that it never agrees exactly.
        rare = np.where(pairs <= sample.records, np.minimum(pairs, guess) / 2, 0.0)
        levels[name] = np.maximum(guess * default_m(smoothed(pairs), priors), rare)
    return ClassCounts(guess, levels)
