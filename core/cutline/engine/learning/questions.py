"""The pairs whose verdicts would improve the result most.

Candidates are drawn by the chance that the entities have them wrong, one for each two entities,
so that a doubt about many pairs is likelier to be raised, and is raised once. Then each question
is the one that would most reduce the doubt about all the candidates, given the questions before
it, times the doubt that it settles by itself. That keeps a batch varied.
"""

from dataclasses import replace

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.learning.basis import Basis
from cutline.engine.learning.lesson import Lesson, features_of
from cutline.engine.learning.pool import Pool
from cutline.engine.scoring.pairs import pair_keys, probability

LOOKED_AT = 4000
CANDIDATES = 4
"""For each question."""
SHARP = 2.0
"""The power of its doubt by which a pair is drawn."""
CONFLICT = 0.25
"""The doubt about a pair whose weight says one thing, and its entities the other."""
INSIDE = 0.3
"""How much of the doubt inside an entity one verdict settles. Between two, it settles all."""
COOLEST = 2.0
"""The least temperature to doubt at. Confident mistakes come to light only if they are asked."""
DIRECT = 3
"""One question in so many is simply the one that settles most by itself."""
BATCH = 200
"""More questions than this are chosen a batch at a time."""


def choose_questions(
    pool: Pool,
    basis: Basis,
    lesson: Lesson,
    entities: Entities,
    askable: Bools,
    size: int,
    rng: np.random.Generator,
) -> Ints:
    """Rows of the pool, the most useful first. `entities` follow from the lesson and verdicts."""
    weights, temperature = pool.weights(lesson.learned), max(lesson.posterior.temperature, COOLEST)
    posterior = replace(lesson.posterior, temperature=temperature)
    together = entities.together(*pool.sides)
    against = np.where(together, -weights, weights)
    rough = (
        np.where(against > 0, CONFLICT, probability(against / (2 * posterior.temperature)))
        * askable
    )
    rows = _draw(rough**SHARP, max(LOOKED_AT, CANDIDATES * size), rng)
    features = features_of(pool, basis, weights, rows)
    doubt = posterior.chance(-np.abs(weights[rows]), posterior.variance(features))
    doubt = np.where(against[rows] > 0, CONFLICT, doubt)
    # A pair that was unlikely to be looked at stands for others like it.
    looked = np.minimum(rough[rows] ** SHARP * len(rows) / max((rough**SHARP).sum(), 1e-300), 1)
    order = _draw(doubt**SHARP / np.maximum(looked, 0.05), len(rows), rng)
    left, right = (entities.labels[side[rows[order]]] for side in pool.sides)
    _, first, cell = np.unique(pair_keys(left, right), return_index=True, return_inverse=True)
    stake = np.zeros(len(rows))
    stake[order] = doubt[order]
    stake[order[first]] = np.bincount(cell, doubt[order]) * np.where(
        left[first] == right[first], INSIDE, 1
    )
    order = np.append(order[np.sort(first)], np.delete(order, first))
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
    rows = np.flatnonzero(odds > 1e-200)
    waits = rng.exponential(size=len(rows)) / odds[rows]
    first = np.argpartition(waits, size)[:size] if size < len(rows) else np.arange(len(rows))
    return np.asarray(rows[first[np.argsort(waits[first])]])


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
