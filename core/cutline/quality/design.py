"""Where a sample's labels go.

A pair's guess g is its match probability, moved towards the verdict of the entities, which know
more than one pair does: an unlikely pair between two entities takes the mean probability of all
pairs between them. Its need is sqrt(g·(1 − g)), with a floor for a model that is wrong. Strata
are ranges of g with equal total need, made apart for pairs inside and between entities, and labels
follow Neyman's allocation. Each matchkey's pairs, pairs that decisions have moved, and links that
were never scored, have strata of their own. A poor guess widens an interval; it cannot bias it.
"""

import heapq
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import product

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.quality.labels import Labels
from cutline.quality.moves import Unplaced
from cutline.quality.sample import Design, Sample
from cutline.quality.strata import Strata

_PRECISION_PRIORITY = 1.5
"""A false link usually costs more than a missed one, so precision gets the tighter interval."""
_LIKELY_FLOOR, _UNLIKELY_FLOOR = 0.02, 0.003
_LABELS_PER_STRATUM = 30
_MOST_STRATA = 40
_TINY, _FARTHEST = 1e-30, 1000
_TRUST = 0.6
"""How far a decision moves the guess from even odds."""
_GUESS_LABELS = 30
"""How many labels the guess is worth when a further wave is allocated."""


@dataclass(frozen=True, eq=False)
class Frame:
    """What the model says of each kept pair, in rising order of weight."""

    weight: Floats
    probability: Floats
    together: Bools
    """Whether the pair lies inside one entity."""
    pooled: Floats
    """The mean probability of all pairs between the pair's two entities."""
    decided: Bools
    """Whether decisions have put the pair inside an entity, or outside one, against the model."""
    passes: Ints
    """The matchkey that linked the pair, or 0."""

    def take(self, rows: Ints) -> "Frame":
        return Frame(*(getattr(self, part.name)[rows] for part in fields(self)))

    @cached_property
    def likely(self) -> Bools:
        return self.probability >= 0.5

    @cached_property
    def apart(self) -> Bools:
        """Whether neither the model nor the entities take the pair for a match."""
        return ~(self.likely | self.together)

    @cached_property
    def rank(self) -> Ints:
        """Rises with the guess, in steps of a sixteenth of a bit."""
        bits = np.where(self.apart, np.log2(np.maximum(self.pooled, _TINY)), self.weight)
        return np.asarray((bits.clip(-_FARTHEST, _FARTHEST) + _FARTHEST) * 16, np.int16)

    @cached_property
    def guess(self) -> Floats:
        # Fields that agree together make a model too sure of its matches, so their bits are halved.
        match, other = np.sqrt(self.probability), np.sqrt(1 - self.probability)
        tempered = np.minimum(self.probability, match / (match + other))
        moved = (tempered + 2 * self.together) / 3
        guess = np.where(self.apart, self.pooled, moved)
        return np.asarray(np.where(self.decided, _TRUST * self.together + (1 - _TRUST) / 2, guess))

    def need(self, share: Floats) -> Floats:
        """How much each pair calls for a label, if it is a match with the chance `share`."""
        need = _need(share, np.where(self.decided, self.together, self.likely))
        if not self.passes.any():
            return need
        # Each pass's precision is reported by itself, so a small pass gets more than its share.
        totals = np.bincount(self.passes, need)
        return np.asarray(need * np.sqrt(totals.max() / totals[self.passes]))


def _need(share: Floats, likely: Bools) -> Floats:
    floor = np.where(likely, _LIKELY_FLOOR, _UNLIKELY_FLOOR)
    spread = np.sqrt(np.maximum(share * (1 - share), floor))
    return np.where(likely, _PRECISION_PRIORITY * spread, spread)


@dataclass(frozen=True, eq=False)
class Wave:
    """How many more pairs to pick from each stratum."""

    design: Design
    """With the picks of earlier waves."""
    counts: Ints

    def drawn(self, number: int, random: np.random.Generator) -> Design:
        new, design = draw(self, random), self.design
        waves = np.append(design.waves, np.full(len(new), number))
        return replace(design, rows=np.append(design.rows, new), waves=waves)


def stratify(frame: Frame, size: int) -> Strata:
    """Strata for `size` labels."""
    guess = frame.guess
    mass = frame.need(guess)
    step = mass.sum() / np.clip(size // _LABELS_PER_STRATUM, 1, _MOST_STRATA)
    claimed: Floats = np.zeros(0)
    of_row = np.zeros(len(guess), np.int16)
    sides = frame.likely & ~frame.decided, ~frame.likely & ~frame.decided, frame.decided
    for number in range(frame.passes.max(initial=0) + 1):
        for together, side in product((frame.together, ~frame.together), sides):
            rows = np.flatnonzero(together & side & (frame.passes == number))
            if len(rows):
                parts = _divide(frame.rank[rows], mass[rows], step)
                of_row[rows] = len(claimed) + parts
                claimed = np.append(claimed, np.bincount(parts, guess[rows]) / np.bincount(parts))
    return Strata(of_row, claimed)


def _divide(rank: Ints, mass: Floats, step: float) -> Ints:
    """Number the ranges that each hold about `step` of mass. Equal ranks stay together."""
    running = np.cumsum(np.bincount(rank, mass))
    count = max(round(running[-1] / step), 1)
    cuts = np.unique(np.searchsorted(running, running[-1] * np.arange(1, count) / count))
    return np.searchsorted(cuts[cuts > rank.min()], np.arange(len(running)), side="right")[rank]


def plan_wave(frame: Frame, unplaced: Unplaced, size: int, earlier: Sample | None = None) -> Wave:
    """Labels go where the earlier ones leave most doubt, and to pairs that no pick stands for."""
    none = np.zeros(0, np.int64)
    labels = Labels(none, none) if earlier is None else earlier.labels
    kept = len(frame.weight)
    old = (
        earlier.design if earlier else Design(Strata(np.zeros(kept, int), np.zeros(1)), none, none)
    )
    of_row, claimed = old.strata.of_row.copy(), old.strata.claimed
    new = np.flatnonzero(old.picked[of_row[:kept]] == 0)
    if len(new):
        added = stratify(frame.take(new), size if earlier is None else size // 2)
        of_row[new], claimed = len(claimed) + added.of_row, np.append(claimed, added.claimed)
    used, dense = np.unique(np.append(of_row, len(claimed) + unplaced.kinds), return_inverse=True)
    strata = Strata(dense, np.append(claimed, unplaced.CLAIMS)[used])
    design = replace(old, strata=strata, listed=np.append(old.listed, unplaced.keys))
    shares = likely_shares(strata, labels)[dense]
    own = frame.guess if earlier is None else shares[:kept]
    needs = np.append(frame.need(own), _need(shares[kept:], np.ones(len(design.listed), bool)))
    return Wave(design, allocate(strata, needs, design.picked, size))


def likely_shares(strata: Strata, labels: Labels) -> Floats:
    """Each stratum's share of matches, from its guess and its labels so far."""
    matches, sure = strata.count(labels.matches), strata.count(labels.sure)
    return np.asarray((matches + _GUESS_LABELS * strata.claimed) / (sure + _GUESS_LABELS))


def allocate(strata: Strata, needs: Floats, taken: Ints, size: int) -> Ints:
    """Give out up to `size` more labels, each where it most lowers the variance of the total."""
    need, picks = np.bincount(strata.of_row, needs).tolist(), taken.tolist()

    def turn(stratum: int) -> tuple[int, float, int]:
        count = picks[stratum]
        return min(count, 2), -(need[stratum] ** 2) / max(count * (count + 1), 1), stratum

    waiting = sorted(turn(stratum) for stratum in np.flatnonzero(taken < strata.sizes).tolist())
    for _ in range(min(size, int((strata.sizes - taken).sum()))):
        stratum = heapq.heappop(waiting)[2]
        picks[stratum] += 1
        if picks[stratum] < strata.sizes[stratum]:
            heapq.heappush(waiting, turn(stratum))
    return np.asarray(np.array(picks) - taken)


def draw(wave: Wave, random: np.random.Generator) -> Ints:
    """Rows not picked before, in a random order that takes the strata evenly.

    So the first part of the order is itself a stratified random sample.
    """
    strata, earlier, counts = wave.design.strata, wave.design.rows, wave.counts
    rows, places = [np.zeros(0, np.int64)], [np.zeros(0)]
    for stratum in np.flatnonzero(counts).tolist():
        count, members = int(counts[stratum]), strata.rows(stratum)
        used = earlier[strata.of_row[earlier] == stratum]
        drawn = members[random.choice(len(members), count + len(used), replace=False)]
        rows.append(drawn[~np.isin(drawn, used)][:count])
        places.append((np.arange(count) + random.random(count)) / count)
    return np.concatenate(rows)[np.argsort(np.concatenate(places))]
