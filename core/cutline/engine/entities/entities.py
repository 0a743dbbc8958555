"""Entities, and the pairs that they imply."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.blocking.blocks import Blocks, entry_blocks
from cutline.engine.blocking.keys import Entries
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import Pairs, pair_keys
from cutline.records.codes import count_codes
from cutline.records.records import Records


@dataclass(frozen=True, eq=False)
class Entities:
    """An entity number for each record, counted from 0 in order of each entity's first record."""

    labels: Ints

    @cached_property
    def sizes(self) -> Ints:
        return count_codes(self.labels, int(self.labels.max(initial=-1)) + 1)

    def together(self, left: Ints, right: Ints) -> Bools:
        return np.asarray(self.labels[left] == self.labels[right])

    def pairs(
        self, records: Records, within_sources: bool = False, among: Bools | None = None
    ) -> Blocks:
        """Every pair inside an entity, as ranges; only of the records `among`, if given."""
        owners = np.flatnonzero((self.sizes > 1)[self.labels] if among is None else among)
        entries = Entries(self.labels[owners], owners)
        return entry_blocks(records, entries, entries, within_sources)


@dataclass(frozen=True, eq=False)
class Links:
    """The released pairs. `rows` is each one's row among the kept pairs, or -1."""

    left: Ints
    right: Ints
    rows: Ints
    decided: Bools
    """True where the basis is a reviewer's decision, not the threshold."""


def links(
    pairs: Pairs, accept: float, entities: Entities, verdicts: Verdicts | None = None
) -> Links:
    """The accepted pairs and decided matches that lie inside one entity, the heaviest first."""
    verdicts = verdicts or Verdicts.none()
    keys = np.unique(verdicts.keys[verdicts.is_match])
    kept = pair_keys(pairs.left, pairs.right)
    decided = np.isin(kept, keys)
    rows = np.flatnonzero(decided | (pairs.weight >= accept))[::-1]
    unkept = np.setdiff1d(keys, kept[decided])
    left = np.append(pairs.left[rows], unkept >> 32)
    right = np.append(pairs.right[rows], unkept & 0xFFFFFFFF)
    inside = entities.together(left, right)
    decided = np.append(decided[rows], np.ones(len(unkept), bool))
    rows = np.append(rows, np.full(len(unkept), -1))
    return Links(left[inside], right[inside], rows[inside], decided[inside])
