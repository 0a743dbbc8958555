"""Likely matches that blocking or the floor may have dropped."""

from dataclasses import replace

import numpy as np

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.progress import Progress, silent
from cutline.records.lots import draw_lots
from cutline.review.resemblance import Resemblance
from cutline.review.search import no_partners
from cutline.runs.run import Run

SEARCHED = 3000
EFFORT = 300_000_000
"""The most records searched for, times those searched among."""
NEAREST = 6


def resembling_pairs(run: Run, progress: Progress = silent) -> Ints:
    """The keys that join a sample of records to those whose text is most like theirs."""
    records, spec = run.records, run.model.spec
    size = int(np.clip(EFFORT // len(records), 100, SEARCHED))
    picks = draw_lots(records, spec.compared_columns).sample(size, seed=spec.seed)
    compared = records.table.select(spec.compared_columns)
    resemblance = Resemblance(replace(records, table=compared, with_blanks={}))
    texts = resemblance.texts.take(picks)
    nearest = resemblance.nearest(texts, no_partners(run, picks), NEAREST, progress)
    return pair_keys(np.repeat(picks, NEAREST), nearest.ravel())[nearest.ravel() >= 0]
