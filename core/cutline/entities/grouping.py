"""From scored pairs to entities.

Reviewers' matches are joined first, and their non-matches never share an entity. Accepted pairs
then join groups, the best supported first, but only while the two groups are alike on average: one
stray link cannot chain two large groups. Each record may then move to the linked group that it
fits best. Every entity stays connected by accepted pairs and decided matches.
"""

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.entities.entities import Entities
from cutline.entities.kernels import HASHES, Graph, Groups, count_agreeing, fill_graph, merge, move
from cutline.entities.verdicts import Verdicts
from cutline.model.model import Model
from cutline.records.records import Records
from cutline.scoring.pairs import Pairs, probability

COHESION = 0.15
"""The mean match probability that two groups need."""
FAINT = 6.0
"""Pairs this many bits below even odds add too little to be worth visiting."""
PASSES = 2


def find_entities(
    records: Records, model: Model, pairs: Pairs, accept: float, verdicts: Verdicts | None = None
) -> Entities:
    """Group the records. `pairs` must be in rising order of weight."""
    spec, size, verdicts = model.spec, len(records), verdicts or Verdicts.none()
    average = spec.clustering == "average"
    # A high threshold limits which pairs are links; it does not make the others less alike.
    even = min(accept, model.even_odds)
    near = pairs.take(slice(pairs.first_at(even - FAINT) if average else len(pairs), None))
    graph = _graph(
        size,
        np.append(near.left, verdicts.left),
        np.append(near.right, verdicts.right),
        np.append(probability(near.weight - even), np.where(verdicts.is_match, 1.0, -np.inf)),
        np.append(near.weight >= accept, verdicts.is_match),
    )
    matches = verdicts.left[verdicts.is_match], verdicts.right[verdicts.is_match]
    first = pairs.first_at(accept)
    accepted = pairs.left[first:][::-1], pairs.right[first:][::-1]
    moving = average and not spec.one_to_one
    if moving:
        accepted = _best_supported_first(*accepted, size)

    sources, most = np.zeros(size, np.int64), size
    if spec.one_to_one and len(records.sources) > 1:
        sources = np.int64(1) << records.source_of(np.arange(size)) % 64
    elif spec.one_to_one:
        most = 2
    cohesion = COHESION if average else 0.0
    groups = Groups.apart(sources)
    _merge(matches, graph, groups, 0.0, 0)
    pinned = groups.size[groups.label] > 1
    _merge(accepted, graph, groups, cohesion, most)
    for _ in range(PASSES if moving else 0):
        label = groups.label.copy()
        move(graph, label, groups.size, pinned, cohesion, np.zeros(size))
        # Rebuilding from links splits a group that a move has cut in two.
        inside, groups = label[accepted[0]] == label[accepted[1]], Groups.apart(sources)
        _merge(matches, graph, groups, 0.0, 0)
        _merge((accepted[0][inside], accepted[1][inside]), graph, groups, 0.0, 0)
        _merge((accepted[0][~inside], accepted[1][~inside]), graph, groups, cohesion, most)
    return Entities(_in_order(groups.label))


def _best_supported_first(left: Ints, right: Ints, size: int) -> tuple[Ints, Ints]:
    """Links by the share of neighbours that their records have in common, then as they came."""
    left, right, agreeing = (
        np.array(left, np.int32),
        np.array(right, np.int32),
        np.empty(len(left), np.int8),
    )
    hashes = np.random.default_rng(0).integers(1 << 15, size=(size, HASHES), dtype=np.int16)
    count_agreeing(left, right, hashes, hashes.copy(), agreeing)
    order = np.argsort(-agreeing, kind="stable")
    return left[order], right[order]


def _graph(size: int, left: Ints, right: Ints, affinity: Floats, linked: Bools) -> Graph:
    ends = np.cumsum(np.bincount(left, minlength=size + 1) + np.bincount(right, minlength=size + 1))
    edges = 2 * len(left)
    graph = Graph(
        ends, np.empty(edges, np.int32), np.empty(edges, np.float32), np.empty(edges, bool)
    )
    fill_graph(left.astype(np.int32), right.astype(np.int32), affinity, linked, graph)
    return graph


def _merge(
    links: tuple[Ints, Ints], graph: Graph, groups: Groups, cohesion: float, most: int
) -> None:
    left, right = (np.array(side, np.int32) for side in links)
    merge(left, right, graph, groups, cohesion, most, np.full((1 << 14, 2), -1, np.int64))


def _in_order(labels: Ints) -> Ints:
    first = np.full(len(labels), len(labels), np.int32)
    np.minimum.at(first, labels, np.arange(len(labels), dtype=np.int32))
    opens = first[labels] == np.arange(len(labels))
    return np.asarray(np.cumsum(opens, dtype=np.int32)[first[labels]] - 1)
