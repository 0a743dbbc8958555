"""From scored pairs to entities.

Reviewers' matches are joined first, then the matchkeys' pairs, and non-matches never share an
entity. Accepted pairs then join groups, the best supported first, but only while the two groups are
alike on average: one stray link cannot chain two large groups. Each record may then move to the
linked group that it fits best. Every entity stays connected by accepted pairs and decided matches.

Past releases are rebuilt by this code, so whatever changes its result must be a value of the
model's `Grouping`. Updates rely on its being local: see `components`.
"""

from functools import partial

import numpy as np

from cutline.arrays import Bools, Floats, Ints, marked
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.kernels import (
    Graph,
    Groups,
    count_agreeing,
    fill_graph,
    merge,
    move,
)
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.model.model import Model
from cutline.engine.scoring.matchkeys import PROBABILISTIC, pass_numbers
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.records.lots import Lots, draw_lots
from cutline.records.records import Records

TIED = 1e-9
"""Weights that differ by fewer bits differ only in their rounding."""


def find_entities(
    records: Records, model: Model, pairs: Pairs, accept: float, verdicts: Verdicts | None = None
) -> Entities:
    """Group the records. `pairs` must be in rising order of weight."""
    spec, near = model.spec, near_pairs(model, pairs, accept)
    verdicts = verdicts or Verdicts.none()
    # Plain components come out the same in any order.
    by_lot = model.grouping.by_lot and (spec.clustering == "average" or spec.cardinality.limited)
    lots = draw_lots(records, spec.compared_columns) if by_lot else None
    group, heads = partial(_group, records, model, accept, lots), []
    if lots is not None:
        # Most pairs have their two records to themselves, so that no order or move bears on them.
        alone = _are_alone(len(records), near, verdicts)
        heads.append(group(near.take(np.flatnonzero(alone)), Verdicts.none(), tangled=False))
        near = near.take(_ties_by_lot(near, np.flatnonzero(~alone), lots))
    heads.append(group(near, verdicts, tangled=True))
    numbers, firsts = np.hstack(heads)
    return Entities(_in_order(numbers, firsts, len(records)))


def _group(
    records: Records,
    model: Model,
    accept: float,
    lots: Lots | None,
    near: Pairs,
    verdicts: Verdicts,
    *,
    tangled: bool,
) -> Ints:
    """The records of these pairs, over the first record of each one's entity."""
    spec, grouping = model.spec, model.grouping
    average, limited = spec.clustering == "average", spec.cardinality.limited
    left, right = np.append(near.left, verdicts.left), np.append(near.right, verdicts.right)
    linked = np.append(near.weight >= accept, verdicts.is_match)
    affinity = probability(near.weight - _even(model, accept))
    affinity = np.append(affinity, np.where(verdicts.is_match, 1, -np.inf))

    # Most records of a large file have no pair at all, so the rest are numbered afresh.
    numbers = np.append(left, right)
    if tangled:
        places = np.zeros(len(records), np.int32)
        places[numbers] = 1
        numbers = np.flatnonzero(places) if lots is None else lots.in_order(places > 0)
        places[numbers] = np.arange(len(numbers))
        left, right = places[left], places[right]
    else:
        left, right = np.arange(len(numbers), dtype=np.int32).reshape(2, -1)

    sources, most = np.zeros(len(numbers), np.int64), len(numbers)
    if spec.cardinality.binds(records):
        source = records.source_of(numbers)
        sources = spec.cardinality.singles(records)[source].astype(np.int64) << source % 64
    elif spec.one_to_one:
        most = 2
    sides, within = _sides(records, model, numbers, lots)
    rows = np.flatnonzero(linked)
    decided, accepted = rows[rows >= len(near)], rows[rows < len(near)][::-1]
    keyed = pass_numbers(model, near.weight[accepted]) != PROBABILISTIC
    decided, accepted = np.append(decided, accepted[keyed]), accepted[~keyed]
    passes = grouping.passes if tangled and average and not limited else 0
    if passes:
        hashes = _hashes(numbers, grouping.hashes, lots)
        accepted = accepted[_best_supported_first(left[accepted], right[accepted], hashes)]
    graph = _graph(len(numbers), left, right, affinity, linked)
    cohesion = grouping.cohesion * average
    refused = np.empty((1 << (len(accepted) >> 5 | 2048).bit_length(), 2), np.int64)

    def join(groups: Groups, rows: Ints, cohesion: float = 0.0, most: int = 0) -> None:
        refused[:] = -1
        merge(left[rows], right[rows], graph, groups, cohesion, most, refused)

    groups = Groups.apart(sources, sides, within)
    join(groups, decided)
    pinned = groups.size[groups.label] > 1
    join(groups, accepted, cohesion, most)
    for _ in range(passes):
        before, label = groups.label.copy(), groups.label
        move(graph, groups, sides, pinned, cohesion, np.zeros(len(numbers)))
        # Stopping early lets one entity depend on moves in another, which only format 1 does.
        if lots is None and np.array_equal(label, before):
            break
        # Rebuilding from links splits a group that a move has cut in two.
        inside = label[left[accepted]] == label[right[accepted]]
        groups = Groups.apart(sources, sides, within)
        join(groups, np.append(decided, accepted[inside]))
        join(groups, accepted[~inside], cohesion, most)
    heads = np.full(len(numbers), len(records), numbers.dtype)
    np.minimum.at(heads, groups.label, numbers)
    return np.array([numbers, heads[groups.label]])


def near_pairs(model: Model, pairs: Pairs, accept: float) -> Pairs:
    """The sorted pairs that bear on entities."""
    average = model.spec.clustering == "average"
    first = pairs.first_at(_even(model, accept) - model.grouping.faint if average else accept)
    return Pairs(pairs.left, pairs.right, pairs.weight).take(slice(first, None))


def _even(model: Model, accept: float) -> float:
    """A high threshold limits which pairs are links; it does not make the others less alike."""
    return min(accept, model.even_odds)


def _are_alone(size: int, pairs: Pairs, verdicts: Verdicts) -> Bools:
    """Whether neither record of each pair has another pair or a verdict."""
    ends = np.concatenate([pairs.left, pairs.right, verdicts.left, verdicts.right])
    ends.sort()
    shared = marked(size, ends[1:][ends[1:] == ends[:-1]])
    return ~(shared[pairs.left] | shared[pairs.right])


def _ties_by_lot(pairs: Pairs, rows: Ints, lots: Lots) -> Ints:
    """These rows of sorted pairs, with those of equal weight in the order of their lots."""
    rows = rows[lots.pair_order(pairs.left[rows], pairs.right[rows])]
    steps = np.cumsum(np.diff(pairs.weight, prepend=pairs.weight[:1]) > TIED)
    return np.asarray(rows[np.sort(steps[rows] << 32 | np.arange(len(rows))) & 0xFFFFFFFF])


def _sides(records: Records, model: Model, numbers: Ints, lots: Lots | None) -> tuple[Ints, Ints]:
    """What an average is over: no spare copy, and no two records that are never compared.

    One side is the source that an entity is likeliest to repeat, and the other is all the rest.
    """
    spec, side = model.spec, np.zeros(len(numbers), np.int64)
    within = np.ones(2, np.int64)
    if lots is not None and len(records.sources) > 1 and not spec.within_sources:
        apart = int(spec.cardinality.singles(records).argmin())
        side[:], within[:] = records.source_of(numbers) == apart, (len(records.sources) > 2, 0)
    sides = np.eye(2, dtype=np.int32)[side]
    if lots is not None and model.by_lot:
        sides[np.isin(numbers, lots.spares[0])] = 0
    return sides, within


def _hashes(numbers: Ints, each: int, lots: Lots | None) -> Ints:
    """15 random bits, `each` times for each record.

    NumPy promises that PCG64's raw stream never changes, and promises nothing of a `Generator`.
    """
    size, stream = len(numbers), np.random.PCG64(0)
    if lots is not None:
        odd = stream.random_raw(each) | np.uint64(1)
        return np.asarray(np.outer(lots.hashes[numbers], odd) >> np.uint64(49)).astype(np.int16)
    words = stream.random_raw(size * each // 4 + 1).astype("<u8", copy=False)
    return np.asarray(words.view("<u2")[: size * each] >> 1).view(np.int16).reshape(size, each)


def _best_supported_first(left: Ints, right: Ints, hashes: Ints) -> Ints:
    """An order for links: by the share of neighbours that they share, then as they came."""
    agreeing = np.empty(len(left), np.int8)
    count_agreeing(left, right, hashes, hashes.copy(), agreeing)
    return np.argsort(-agreeing, kind="stable")


def _graph(size: int, left: Ints, right: Ints, affinity: Floats, linked: Bools) -> Graph:
    ends = np.cumsum(np.bincount(left, minlength=size + 1) + np.bincount(right, minlength=size + 1))
    edges = 2 * len(left)
    graph = Graph(
        ends, np.empty(edges, np.int32), np.empty(edges, np.float32), np.empty(edges, bool)
    )
    fill_graph(left, right, affinity, linked, graph)
    return graph


def _in_order(numbers: Ints, heads: Ints, size: int) -> Ints:
    """Entity numbers for all records, given the first record of the entities of some."""
    joined = heads != numbers
    numbers, labels = numbers[joined], np.ones(size, np.int32)
    labels[numbers] = labels[:1] = 0
    np.cumsum(labels, out=labels)
    labels[numbers] = labels[heads[joined]]
    return labels
