"""The queue of links that would merge two entities of the last release."""

import numpy as np

from cutline.arrays import firsts
from cutline.engine.scoring.pairs import pair_keys
from cutline.register.ids import closed_up
from cutline.register.numbering import Numbering
from cutline.review.queue import Queue


def merges(numbering: Numbering) -> Queue:
    """The heaviest link between each two such entities, the weakest of those first."""
    run, links, earlier = numbering.result.run, numbering.result.links, numbering.earlier
    previous = earlier.previous if earlier else np.zeros(run.scored.size, np.int64)
    (left, right), _ = closed_up(previous[links.left], previous[links.right])
    rows = np.flatnonzero((left != right) & (left > 0) & (right > 0))
    rows = rows[firsts(pair_keys(left[rows], right[rows]))][::-1]
    return Queue(run, "merges", "Merges of released entities", links.left[rows], links.right[rows])
