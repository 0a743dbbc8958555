"""Likely matches that blocking or the floor may have dropped."""

from dataclasses import replace

import numpy as np

from cutline.arrays import Ints, marked
from cutline.engine.scoring.pairs import pair_keys
from cutline.progress import Progress, silent
from cutline.records.lots import draw_lots
from cutline.review.resemblance import Resemblance
from cutline.review.search import no_partners
from cutline.runs.run import Run

SEARCHED, AMONG = 3000, 100_000
"""The most records that are searched for, and among. A fixed number of pairs holds as many matches
however it is shaped, and reading a record costs as much as comparing it with a thousand."""
NEAREST = 6


def resembling_pairs(run: Run, progress: Progress = silent) -> Ints:
    """The keys that join a sample of records to those whose text is most like theirs."""
    spec = run.model.spec
    lots = draw_lots(run.records, spec.compared_columns)
    among = np.sort(lots.sample(AMONG, seed=spec.seed))
    picks = lots.sample(SEARCHED, marked(len(run.records), among), spec.seed)
    records = run.records.take(among)
    compared = records.table.select(spec.compared_columns)
    resemblance = Resemblance(replace(records, table=compared, with_blanks={}))
    texts = resemblance.texts.take(among.searchsorted(picks))
    skipped = among.searchsorted(no_partners(run, picks))
    nearest = resemblance.nearest(texts, skipped, NEAREST, progress).ravel()
    return pair_keys(np.repeat(picks, NEAREST), among[nearest])[nearest >= 0]
