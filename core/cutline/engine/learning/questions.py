"""The pairs whose verdicts would improve the result most.

Candidates are drawn by what they stand to put right. Then each question is the one that would most
reduce the doubt about all the candidates, given the questions before it, times its own stake.
That keeps a batch varied.
"""

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.learning.basis import Basis
from cutline.engine.learning.lesson import FEWEST, Lesson, features_of
from cutline.engine.learning.pool import Pool
from cutline.engine.learning.stakes import Stakes

CANDIDATES = 4
"""For each question."""
SHARP = 2.0
"""The power of its stake by which a candidate is drawn."""
DIRECT = 3
"""One question in so many is simply the one with most at stake."""
BATCH = 200
"""More questions than this are chosen a batch at a time."""
DOUBTED = 0.25
"""A verdict is doubted from this chance of being a slip."""
RECHECKED = 0.4
"""At most this share of the questions have been asked before."""
WORTH = 1.5
"""A second look teaches nothing new, so it needs so many times the stake of a new question."""


def choose_rechecks(lesson: Lesson, own: Floats, stakes: Stakes, open_: Bools, size: int) -> Ints:
    """Among the `open_` verdicts, the doubted ones and those with more at stake than others."""
    displaced = np.sort(np.append(stakes.stake, np.zeros(size)))[-size]
    doubted = lesson.wrong >= DOUBTED
    order = np.lexsort((-own, ~doubted))
    wanted = open_ & (doubted | (own > WORTH * displaced)) & (len(own) >= FEWEST)
    return np.extract(wanted[order], order)[: int(RECHECKED * size)]


def choose_questions(
    pool: Pool, basis: Basis, lesson: Lesson, stakes: Stakes, size: int, rng: np.random.Generator
) -> Ints:
    """Rows of the pool, the most useful first."""
    drawn = _draw(stakes.stake**SHARP + 1e-100, CANDIDATES * size, rng)
    rows, stake, doubt = stakes.rows[drawn], stakes.stake[drawn], stakes.doubt[drawn]
    features = features_of(pool, basis, pool.weights(lesson.learned), rows)
    posterior, order = lesson.posterior, np.arange(len(rows))
    chosen = [rows[:0]]
    for start in range(0, size, BATCH):
        count = min(BATCH, size - start)
        some, order = np.split(order, [CANDIDATES * count])
        spread = features[some] @ posterior.covariance @ features[some].T
        information = (doubt * (1 - doubt))[some] * 4 * posterior.information(np.zeros(1))
        picks = _most_telling(spread, information, min(count, len(some)), stake[some])
        chosen.append(rows[some[picks]])
        order = np.append(np.delete(some, picks), order)
    return np.concatenate(chosen)


def _draw(odds: Floats, size: int, rng: np.random.Generator) -> Ints:
    """Rows without replacement, each in proportion to its odds, in the order drawn."""
    waits = rng.exponential(size=len(odds)) / odds
    first = np.argpartition(waits, size)[:size] if size < len(odds) else np.arange(len(odds))
    return np.asarray(first[np.argsort(waits[first])])


def _most_telling(covariance: Floats, information: Floats, size: int, stake: Floats) -> Ints:
    """Greedy design: each pick lowers the candidates' variance most, weighed by their doubt."""
    picks = np.zeros(size, np.int64)
    for place in range(size):
        learns = information / (1 + information * covariance.diagonal())
        gain = stake * learns * (np.square(covariance) @ information)
        if place % DIRECT == DIRECT - 1:
            gain[:] = stake
        gain[picks[:place]] = -1
        picks[place] = pick = gain.argmax()
        covariance = covariance - learns[pick] * np.outer(covariance[pick], covariance[pick])
    return picks
