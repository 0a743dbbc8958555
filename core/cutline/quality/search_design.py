"""Which records a clerical search takes, and which others it shows beside each.

Strata are by source and by the size of a record's entity. A record's candidates come in turn from
two rankings of all records, neither of which uses blocking: by resemblance of text, and by the
model's weight. The reviewer goes down the list until `PATIENCE` in a row are no match. A match
also brings the rest of its entity.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.scoring.pairs import pair_keys
from cutline.progress import Progress, silent
from cutline.quality.design import Wave, allocate, draw
from cutline.quality.entity_errors import partner_counts
from cutline.quality.moves import NO_PAIRS
from cutline.quality.sample import Design
from cutline.quality.strata import Strata
from cutline.review.resemblance import Resemblance
from cutline.review.search import no_partners
from cutline.runs.run import Run

PATIENCE = 10
FEWEST_RECORDS, MOST_RECORDS = 30, 5000
"""Fewer measure nothing, unless they are all that there are."""
DEPTH = 200
"""How far down each ranking the candidates go, and the most that one entity brings."""
UNRANKED = 1 << 20
_PARTNERS = (1, 2, 4, 8, 16)
_RECORDS_PER_STRATUM = 25


def pick_records(
    run: Run, entities: Entities, size: int, random: np.random.Generator
) -> tuple[Strata, Ints]:
    """Strata over all records, and the picks in review order."""
    partners, records = partner_counts(run, entities.labels), run.records
    source = records.source_of(np.arange(len(records)))
    band = np.searchsorted(_PARTNERS, partners, side="right")
    # A record with no link may hide anything, and one with many weighs much.
    needs = np.where(partners == 0, 1.5, np.sqrt(partners))
    for cells in (source * (len(_PARTNERS) + 1) + band, band, band.clip(max=1), 0 * band):
        used, of_row = np.unique(cells, return_inverse=True)
        if len(used) * _RECORDS_PER_STRATUM <= size:
            break
    strata = Strata(of_row, np.zeros(len(used)))
    counts = allocate(strata, needs, np.zeros(len(used), np.int64), size)
    return strata, draw(Wave(Design(strata, NO_PAIRS, NO_PAIRS), counts), random)


def rankings(run: Run, picks: Ints, progress: Progress = silent) -> Iterator[list[int]]:
    """For each pick, the records that are likeliest to match it, the likeliest first."""
    resemblance = Resemblance(run.records)
    texts = resemblance.texts.take(picks)
    nearest = resemblance.nearest(texts, no_partners(run, picks), DEPTH, progress)
    return map(in_turn, nearest, heaviest(run, picks, progress))


def heaviest(run: Run, picks: Ints, progress: Progress = silent) -> list[Ints]:
    """Among all records, or among the kept pairs if they were scored elsewhere."""
    kept = ((pick, run.pairs.take(run.rows_with(pick)[::-1][:DEPTH])) for pick in picks.tolist())
    found: dict[int, Ints] = {}
    for pick, best in run.scorer.rank_each(picks, DEPTH) if run.can_score else kept:
        progress("Ranking the candidates", len(found) / len(picks))
        found[pick] = np.where(best.left == pick, best.right, best.left)
    return [found[pick] for pick in picks.tolist()]


def in_turn(first: Ints, second: Ints) -> list[int]:
    turns = zip_longest(first.tolist(), second.tolist(), fillvalue=-1)
    return [record for record in dict.fromkeys(chain(*turns)) if record >= 0]


@dataclass(frozen=True, eq=False)
class SearchCandidates:
    """One row for each record that a pick may be compared with."""

    owner: Ints
    """The pick's place in review order."""
    other: Ints
    rank: Ints
    """From 0, or `UNRANKED` for a record that only its entity brings."""
    entity: Ints
    """The record's entity at the draw, or -1 for the pick's own."""

    @classmethod
    def of(
        cls, run: Run, entities: Entities, picks: Ints, rankings: Iterable[list[int]]
    ) -> "SearchCandidates":
        labels, skipped = entities.labels, no_partners(run, picks)
        by_entity = np.argsort(labels, kind="stable")
        starts, parts = np.append(0, np.cumsum(entities.sizes)), []
        for place, (pick, ranked) in enumerate(zip(picks.tolist(), rankings, strict=True)):
            near = dict.fromkeys(labels[[pick, *ranked[: 4 * PATIENCE]]].tolist())
            mates = np.concatenate([by_entity[starts[e] : starts[e + 1]][:DEPTH] for e in near])
            mates = mates[(mates < skipped[place, 0]) | (mates >= skipped[place, 1])]
            other = np.append(ranked, np.setdiff1d(mates, ranked)).astype(np.int64)
            rank = np.where(np.arange(len(other)) < len(ranked), np.arange(len(other)), UNRANKED)
            entity = np.where(labels[other] == labels[pick], -1, labels[other])
            parts.append(np.stack([np.full(len(other), place), other, rank, entity]))
        return cls(*np.hstack(parts))

    def keys(self, picks: Ints) -> Ints:
        return pair_keys(picks[self.owner], self.other)

    def due(self, matched: Bools, patience: int = PATIENCE) -> Bools:
        """The rows to be asked about, now that those `matched` are known."""
        due, size = np.zeros(len(matched), bool), int(self.owner.max(initial=0)) + 1
        while True:
            found = matched & due
            reach = np.full(size, patience)
            ranked = found & (self.rank < UNRANKED)
            np.maximum.at(reach, self.owner[ranked], self.rank[ranked] + patience + 1)
            grown = (self.rank < reach[self.owner]) | (self.entity < 0)
            grown |= np.bincount(self._group[found], minlength=len(matched))[self._group] > 0
            if np.array_equal(grown, due):
                return due
            due = grown

    def late(self, matched: Bools) -> Bools:
        """The matches that a reviewer with half the patience would have missed."""
        return matched & ~self.due(matched, PATIENCE // 2)

    @cached_property
    def _group(self) -> Ints:
        return np.unique(self.owner << 32 | (self.entity + 1), return_inverse=True)[1]
