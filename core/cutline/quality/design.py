"""Where a sample's labels go.

A pair's guess is its match probability, moved towards the verdict of the entities, which know
more than one pair does. Its spread is sqrt(g·(1 − g)), with a floor for a model that is wrong.
Strata are ranges of weight with equal total spread, made apart for pairs inside and between
entities, and labels follow Neyman's allocation. A poor guess widens an interval; it cannot bias it.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.quality.labels import Labels
from cutline.quality.sample import Sample
from cutline.quality.strata import Strata

VARIANCE_FLOOR = 0.002
_LABELS_PER_STRATUM = 30
_MOST_STRATA = 40
_GUESS_LABELS = 30
"""How many labels the guess is worth when a further wave is allocated."""


@dataclass(frozen=True, eq=False)
class Frame:
    """What the model says of each kept pair, in rising order of weight."""

    weight: Floats
    probability: Floats
    together: Bools
    """Whether the pair lies inside one entity."""

    @property
    def guess(self) -> Floats:
        return np.asarray((self.probability + self.together) / 2)


@dataclass(frozen=True, eq=False)
class Wave:
    """How many more pairs to pick from each stratum."""

    strata: Strata
    counts: Ints


def spread(share: Floats) -> Floats:
    return np.sqrt(np.maximum(share * (1 - share), VARIANCE_FLOOR))


def stratify(frame: Frame, size: int, carried: Strata | None = None) -> Strata:
    """Strata for `size` labels. With `carried`, only its last stratum is divided, and replaced."""
    guess = frame.guess
    mass = spread(guess)
    step = mass.sum() / np.clip(size // _LABELS_PER_STRATUM, 1, _MOST_STRATA)
    if carried is None:
        of_row, claimed = np.zeros(len(guess), np.int16), np.zeros(0)
    else:
        of_row, claimed = carried.of_row.copy(), carried.claimed[:-1]
    open_rows, likely = of_row == len(claimed), frame.probability >= 0.5
    for together in (frame.together, ~frame.together):
        for side in (likely, ~likely):
            rows = np.flatnonzero(open_rows & together & side)
            if len(rows):
                parts = _divide(frame.weight[rows], mass[rows], step)
                of_row[rows] = len(claimed) + parts
                claimed = np.append(claimed, np.bincount(parts, guess[rows]) / np.bincount(parts))
    return Strata(of_row, claimed)


def _divide(weight: Floats, mass: Floats, step: float) -> Ints:
    """Number the ranges that each hold about `step` of mass. Equal weights stay together."""
    running = np.cumsum(mass)
    count = max(round(running[-1] / step), 1)
    cuts = np.unique(weight[np.searchsorted(running, running[-1] * np.arange(1, count) / count)])
    return np.searchsorted(cuts[cuts > weight[0]], weight, side="right")


def first_wave(frame: Frame, size: int) -> Wave:
    strata = stratify(frame, size)
    spreads = np.bincount(strata.of_row, spread(frame.guess)) / strata.sizes
    return Wave(strata, allocate(strata, spreads, np.zeros(len(strata), np.int64), size))


def further_wave(frame: Frame, earlier: Sample, size: int) -> Wave:
    """Labels go where the earlier ones leave most doubt, and to any newly kept pairs."""
    design = earlier.design
    strata = design.strata
    if design.carried:
        strata = stratify(frame, earlier.size + size, strata)
    spreads = spread(likely_shares(strata, earlier.labels))
    return Wave(strata, allocate(strata, spreads, strata.count(design.rows), size))


def likely_shares(strata: Strata, labels: Labels) -> Floats:
    """Each stratum's share of matches, from its guess and its labels so far."""
    matches, sure = strata.count(labels.matches), strata.count(labels.sure)
    return np.asarray((matches + _GUESS_LABELS * strata.claimed) / (sure + _GUESS_LABELS))


def allocate(strata: Strata, spreads: Floats, taken: Ints, size: int) -> Ints:
    """Give out up to `size` more labels, each where it most lowers the variance of the total."""
    need, picks = (strata.sizes * spreads).tolist(), taken.tolist()

    def turn(stratum: int) -> tuple[int, float, int]:
        count = picks[stratum]
        return min(count, 2), -(need[stratum] ** 2) / max(count * (count + 1), 1), stratum

    waiting = sorted(turn(stratum) for stratum in np.flatnonzero(taken < strata.sizes).tolist())
    for _ in range(min(size, int((strata.sizes - taken).sum()))):
        stratum = heapq.heappop(waiting)[2]
        picks[stratum] += 1
        if picks[stratum] < strata.sizes[stratum]:
            heapq.heappush(waiting, turn(stratum))
    return np.array(picks) - taken


def draw(wave: Wave, earlier: Ints, random: np.random.Generator) -> Ints:
    """Rows not among `earlier`, in a random order that takes the strata evenly.

    So the first part of the order is itself a stratified random sample.
    """
    strata, counts = wave.strata, wave.counts
    rows, places = [np.zeros(0, np.int64)], [np.zeros(0)]
    for stratum in np.flatnonzero(counts).tolist():
        count, members = int(counts[stratum]), strata.rows(stratum)
        used = earlier[strata.of_row[earlier] == stratum]
        drawn = members[random.choice(len(members), count + len(used), replace=False)]
        rows.append(drawn[~np.isin(drawn, used)][:count])
        places.append((np.arange(count) + random.random(count)) / count)
    return np.concatenate(rows)[np.argsort(np.concatenate(places))]
