"""The graph of a few records: their kept pairs and verdicts, and where to draw each record."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from cutline.arrays import Bools, Floats, Ints, marked, places
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.register.suspicion import Suspicion
from cutline.review.log import MATCH
from cutline.review.result import Result
from cutline.review.review import Review
from cutline.review.state import UNDECIDED

MOST_RECORDS, MOST_TIES = 80, 1_000
_ROUNDS = 60
_ADRIFT = 2.5
"""How far apart records without a path between them are drawn, in links."""


@dataclass(frozen=True, eq=False)
class Ties:
    """A row for each pair, bridges first and then from the lightest."""

    left: Ints
    right: Ints
    weight: Floats
    """NaN for a decided pair that the run did not keep."""
    outcome: Ints
    """A place in `review.state.OUTCOMES`, or `UNDECIDED`, as it is while sealed."""
    sealed: Bools
    linked: Bools
    cuts: Ints
    """How many records hang by this link alone, where that is suspect."""

    def __len__(self) -> int:
        return len(self.left)


def find_ties(result: Result, suspicion: Suspicion, review: Review, records: Ints) -> Ties:
    run, links = result.run, result.links
    state, among = review.visible(run), marked(run.scored.size, records)
    rows = np.concatenate([run.rows_with(record) for record in records.tolist()])
    left = np.append(run.pairs.left[rows], state.outcomes.left)
    right = np.append(run.pairs.right[rows], state.outcomes.right)
    keys = np.unique(pair_keys(left, right)[among[left] & among[right]])
    left, right = sides(keys)
    weight = run.pairs.weights_at(run.rows_of(left, right))
    sealed, outcome = review.sealed(run).on(left, right), state.outcome(left, right)
    linked = result.entities.together(left, right) & (
        (weight >= result.accept) | (outcome == MATCH)
    )
    bridges, cuts = np.flatnonzero(suspicion.cuts), np.zeros(len(keys), np.int64)
    bridges = bridges[among[links.left[bridges]] & among[links.right[bridges]]]
    bridged = pair_keys(links.left[bridges], links.right[bridges])
    cuts[keys.searchsorted(bridged)] = suspicion.cuts[bridges]
    order = np.lexsort((weight, -cuts))
    pairs = left[order], right[order], weight[order]
    return Ties(*pairs, outcome[order], sealed[order], linked[order], cuts[order])


@dataclass(frozen=True, eq=False)
class Drawing:
    """A point for each of `records`. `ties` are rows, and `ends` their two places in `records`."""

    records: Ints
    points: Floats
    ties: Ints
    ends: Ints
    whole: bool


def draw(records: Ints, ties: Ties) -> Drawing:
    """Of a large entity, the records of its first ties and an even sample of the others."""
    step, first = -(-len(records) // MOST_RECORDS), slice(MOST_RECORDS // 10)
    drawn = np.unique(np.concatenate([records[::step], ties.left[first], ties.right[first]]))
    ends = np.array([places(ties.left, drawn), places(ties.right, drawn)])
    rows = np.flatnonzero((ends >= 0).all(axis=0))
    lengths = np.where(ties.linked[rows] & (ties.cuts[rows] == 0), 1.0, 2.0)
    points = _lay_out(len(drawn), ends[0, rows], ends[1, rows], lengths)
    rows = rows[np.argsort(ties.outcome[rows] == UNDECIDED, kind="stable")][:MOST_TIES]
    whole = len(drawn) == len(records) and len(rows) == len(ties)
    return Drawing(drawn, points, rows, ends[:, rows], whole)


def _lay_out(size: int, left: Ints, right: Ints, lengths: Floats) -> Floats:
    """A point for each of `size` nodes, about as far from each other as the path between them.

    Stress majorisation (Gansner, Koren and North, 2004), turned so that the longer axis is x.
    """
    ends = left.astype(np.int32), right.astype(np.int32)  # SciPy 1.13 takes no wider index.
    wanted = shortest_path(csr_array((lengths, ends), (size, size)), directed=False)
    reachable = np.isfinite(wanted)
    wanted[~reachable] = max(wanted[reachable].max(), _ADRIFT)
    squares = wanted**2
    squares = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    scales, axes = np.linalg.eigh(-squares / 2)
    points = np.random.default_rng(0).normal(0, 0.1, (size, 2))
    points += axes[:, -2:] * np.sqrt(scales[-2:].clip(0))
    for _ in range(_ROUNDS):
        gaps = points[:, None] - points
        points = ((wanted / np.linalg.norm(gaps, axis=2).clip(1e-9))[..., None] * gaps).mean(axis=1)
    return np.asarray(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1])
