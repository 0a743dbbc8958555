"""Which records must be grouped again, when some have changed.

Grouping by lot is local: the entities of a connected component of near pairs and verdicts depend on
nothing outside it. So a component that is as it was has the entities that it had.
"""

from typing import NamedTuple

import numpy as np

from cutline.arrays import Bools, Ints, lowest_connected, marked
from cutline.engine.entities.grouping import TIED, near_pairs
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.records.lots import Lots, draw_lots
from cutline.records.records import Records


class Grounds(NamedTuple):
    """What entities are formed from, besides a model and a threshold."""

    records: Records
    pairs: Pairs
    verdicts: Verdicts


def disturbed(model: Model, accept: float, then: Grounds, now: Grounds, back: Ints) -> Bools:
    """The records of each component that holds a change or a verdict.

    `back` gives each record's number then, or -1. Those that have one must have kept their values,
    their order and their pairs with each other.
    """
    before, near = (near_pairs(model, each.pairs, accept) for each in (then, now))
    if not model.grouping.by_lot:
        return np.ones(len(back), bool)
    # The place after the last stands for the records that are new.
    changed = np.ones(len(then.records) + 1, bool)
    changed[back[back >= 0]] = False
    broken = changed[before.left] | changed[before.right] | _chained(before)
    for ends in (
        before.left[broken],
        before.right[broken],
        then.verdicts.left,
        then.verdicts.right,
    ):
        changed[ends] = True
    seeds = changed[back] | _spare_changed(model, then.records, now.records, back)
    seeds[now.verdicts.left] = seeds[now.verdicts.right] = True
    seeds[near.left[_chained(near)]] = True
    labels = lowest_connected(len(back), near.left, near.right)
    return marked(len(back), labels[seeds])[labels]


def _chained(pairs: Pairs) -> Bools:
    """The pairs of ties that hold only through weights between, which may be anybody's."""
    firsts = np.diff(pairs.weight, prepend=-np.inf) > TIED
    wide = pairs.weight[np.roll(firsts, -1)] - pairs.weight[firsts] > TIED
    return np.asarray(wide[np.cumsum(firsts) - 1])


def _spare_changed(model: Model, then: Records, now: Records, back: Ints) -> Bools:
    """Whether a copy is spare depends on the other copies, which need not be paired with it."""
    columns, kept = model.spec.compared_columns, back >= 0
    lots, hashes = draw_lots(now, columns), np.zeros(len(then), np.uint64)
    gone = np.delete(np.arange(len(then)), back[kept])
    hashes[back[kept]], hashes[gone] = lots.hashes[kept], draw_lots(then.take(gone), columns).hashes
    changed = np.isin(back, Lots(hashes).spares[0])
    changed[lots.spares[0]] ^= True
    return changed
