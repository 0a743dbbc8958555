"""What single verdicts stand to put right, in pairs that are expected to be wrong.

Records that are surely alike form a core. A verdict on one of them speaks for its core: that it
belongs with the other record's entity, or does not. So the pairs between a core and an entity are
one question, which is put by the most typical of them.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning.lesson import Lesson
from cutline.engine.learning.pool import Pool
from cutline.engine.scoring.pairs import pair_keys, probability

CORE_BITS, CORE_COHESION = 2.0, 0.7
"""Cores are the entities at a threshold that is so much higher, and at this cohesion."""
COOLEST = 1.0
"""The least temperature to doubt at."""
CONFLICT = 0.25
"""The most doubt that a weight can cast on the entities."""
UNHEEDED = 0.6
"""The doubt about a core's pairs that the entities still have otherwise than its verdicts."""
ANSWERED, PARTED = 0.1, 0.2
"""What is left of the doubt after a verdict on the core, or a non-match between the entities."""
REPEAT = 0.3
"""Each further question about the same entities is worth this share of the one before."""


@dataclass(frozen=True, eq=False)
class Stakes:
    """For each question, its row of the pool and the doubt about that pair."""

    rows: Ints
    stake: Floats
    doubt: Floats


def find_stakes(
    pool: Pool, lesson: Lesson, entities: Entities, verdicts: Verdicts, askable: Bools
) -> Stakes:
    """`entities` follow from the lesson and the verdicts."""
    (left, right), size, weights = pool.sides, len(pool.records), pool.weights(lesson.learned)
    chance = probability(weights / max(lesson.posterior.temperature, COOLEST))
    cores = pool.entities(weights - CORE_BITS, CORE_COHESION)
    together, one_core = entities.together(left, right), cores.together(left, right)
    members = cores.sizes[cores.labels]
    typical = (1 + sum(np.bincount(side, chance * one_core, size) for side in pool.sides)) / members

    rank = np.lexsort((typical, cores.labels, members)).argsort()
    lesser, greater = np.where(rank[left] < rank[right], (left, right), (right, left))
    # Inside a core, a record speaks only for itself.
    unit = np.where(one_core, size + lesser, cores.labels[lesser]).astype(np.int64)
    found, question = np.unique(unit << 32 | entities.labels[greater], return_inverse=True)
    between = pair_keys(entities.labels[left], entities.labels[right])

    judged = pool.rows_of(verdicts)
    votes = np.bincount(question[judged], 2.0 * verdicts.is_match - 1, len(found))[question]
    doubt = np.minimum(np.where(together, 1 - chance, chance), CONFLICT)
    doubt = np.select(
        [(votes != 0) & (together != (votes > 0)), votes != 0],
        [UNHEEDED, ANSWERED * doubt],
        np.where(np.isin(between, between[judged[~verdicts.is_match]]), PARTED, 1) * doubt,
    )

    rows = np.flatnonzero(askable)
    rows = rows[np.argsort(-(doubt * typical[left] * typical[right])[rows], kind="stable")]
    rows = rows[np.unique(question[rows], return_index=True)[1]]
    stake = np.bincount(question, doubt * askable)[question[rows]]
    order = np.lexsort((-stake, between[rows]))
    rows, stake = rows[order], stake[order]
    earlier = np.arange(len(rows)) - np.searchsorted(between[rows], between[rows])
    return Stakes(rows, stake * REPEAT ** earlier.clip(0, 3), doubt[rows])


def recheck_stakes(
    lesson: Lesson, entities: Entities, unaided: Entities, verdicts: Verdicts
) -> Floats:
    """For each verdict, the chance that it is a slip times the pairs that hang on it."""
    ours, theirs = (entities.sizes[entities.labels[s]] for s in (verdicts.left, verdicts.right))
    apart = np.minimum(*(unaided.sizes[unaided.labels[s]] for s in (verdicts.left, verdicts.right)))
    return np.asarray(lesson.wrong * np.where(verdicts.is_match, ours + apart - 2, ours * theirs))
