"""Matches in any set of kept pairs, estimated from a stratified clerical sample.

Each stratum has a usual verdict, and the estimator counts the exceptions to it. With N pairs and
n labels in a stratum, an exception stands for w = N / n pairs. x exceptions have the variance
w·(w − 1)·x·(n − x + 1) / n, which holds the finite-population correction. The exceptions among
usual matches and those among usual non-matches are two totals, each with gamma limits.
"""

from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.quality.assessment import Basis
from cutline.quality.gamma import lower_limit, upper_limit
from cutline.quality.labels import Labels
from cutline.quality.slips import Slips
from cutline.quality.strata import Strata
from cutline.quality.tally import Tally, combined
from cutline.review.log import MATCH, UNSURE

TAIL = 0.015
"""The limits are approximate. Aiming inside 2.5% keeps their real coverage above 95%."""

_ROUNDING = 1e-6
_CLUSTERED = 1.4
"""A verdict mends all of an entity's errors or none, which about doubles the variance (Esty)."""


@dataclass(frozen=True, eq=False)
class _Cells:
    """Counts with a row for each set of pairs and a column for each stratum."""

    pairs: Floats
    labels: Floats
    matches: Floats
    unsure: Floats
    usually_match: Bools
    """For each stratum, the verdict whose exceptions are counted."""


class SampleEvidence:
    """A stratum with no label is unknown, and an unsure label counts both ways."""

    basis: Basis = "sample"

    def __init__(self, strata: Strata, labels: Labels) -> None:
        order = np.argsort(labels.rows)
        self._strata = strata
        self._order, self._rows = order, labels.rows[order]
        verdicts = labels.verdicts[order]
        self.labels = int((verdicts != UNSURE).sum())
        member = strata.of_row[self._rows][:, None] == np.arange(len(strata))
        kinds = np.stack([np.ones(len(order), bool), verdicts == MATCH, verdicts == UNSURE])
        self._running = np.zeros((3, len(order) + 1, len(strata)), np.float32)
        np.cumsum(kinds[:, :, None] & member, axis=1, out=self._running[:, 1:])
        self._labels, matches, unsure = self._running[:, -1].astype(float)
        self._sampled = self._labels > 0
        self._weight = strata.sizes / np.maximum(self._labels, 1)
        sure = self._labels - unsure
        self._share = np.where(sure > 0, matches / np.maximum(sure, 1), strata.claimed)
        self._usually_match = strata.usually_match(matches, sure)
        said, stratum = labels.opinions, strata.of_row[labels.rows]
        self.slips = None if said is None else Slips.of(said, stratum, self._usually_match)

    def between(self, starts: Ints, stops: Ints) -> Tally:
        first, last = np.searchsorted(self._rows, [starts, stops])
        labels, matches, unsure = (self._running[:, last] - self._running[:, first]).astype(float)
        pairs = self._strata.before(stops) - self._strata.before(starts)
        return self._tally(
            _Cells(pairs.astype(float), labels, matches, unsure, self._usually_match)
        )

    def within(self, mask: Bools) -> Tally:
        return self._tally(self._cells(mask))

    def left_by(self, mask: Bools, held_out: Bools, *, linked: bool) -> Tally:
        """The matches among the links, or the rest, of a result that obeys the labels.

        Such a result is right on the very pairs that test it. `held_out` says which labels would
        be in `mask` without their own verdicts, and those stand for the unlabelled pairs.
        """
        cells = self._cells(mask)
        labels, matches, unsure = self._count(held_out[self._order])
        usual = np.full(len(self._strata), linked)
        found = self._tally(
            _Cells(cells.pairs - cells.labels + labels, labels, matches, unsure, usual)
        )

        def labelled(labels: Floats, matches: Floats, unsure: Floats) -> list[Floats]:
            least, most = matches.sum(axis=1), (matches + unsure).sum(axis=1)
            return [labels.sum(axis=1), least + unsure @ self._share, least, most, least, most]

        actual = labelled(cells.labels, cells.matches, cells.unsure)
        found += Tally(*np.subtract(actual, labelled(labels, matches, unsure)))
        low = found.least - _CLUSTERED * (found.least - found.low)
        high = found.most + _CLUSTERED * (found.high - found.most)
        return replace(found, low=low, high=high).clipped(0, found.pairs)

    def mislabelled(self, mask: Bools, *, matches: bool) -> Floats:
        """At most how many of the labelled matches in `mask`, or non-matches, slipped."""
        if self.slips is None:
            return np.zeros(1)
        return _at_most(self.slips_among(mask, matches=matches))

    def slips_among(self, mask: Bools, *, matches: bool) -> Floats:
        """The expected number of those slips."""
        if self.slips is None:
            return np.zeros(1)
        cells, (lost, gained) = self._cells(mask), self.slips.wrong(self.slips.rate)
        return np.asarray(
            cells.matches @ lost if matches else (cells.labels - cells.matches) @ gained
        )

    def _count(self, labels: Bools) -> Floats:
        counts = np.diff(self._running, axis=1)[:, labels].sum(axis=1, dtype=float)
        return np.asarray(counts[:, None])

    def _cells(self, mask: Bools) -> _Cells:
        mask = np.pad(mask, (0, len(self._strata.of_row) - len(mask)))
        pairs = np.bincount(self._strata.of_row[mask], minlength=len(self._strata))
        labels, matches, unsure = self._count(mask[self._rows])
        return _Cells(pairs[None].astype(float), labels, matches, unsure, self._usually_match)

    def _tally(self, cells: _Cells) -> Tally:
        unknown = cells.pairs * ~self._sampled
        least, low = self._limit(cells, cells.matches, -1)
        most, high = self._limit(cells, cells.matches + cells.unsure, +1)
        likely, _ = self._expand(cells, cells.matches + cells.unsure * self._share)
        matches, labelled = likely.sum(axis=1), cells.pairs * self._sampled
        if slips := self.slips:
            excess = slips.flipped(labelled, likely, slips.rate)[0]
            # Disagreements may be over hard pairs and no slips, so the limits allow for both.
            shift, up, down = slips.flipped(labelled, likely, slips.high)
            fewer, more, total = np.maximum(shift, 0), np.maximum(-shift, 0), labelled.sum(axis=1)
            noise, stretch = _at_most(up + down) - up - down, 1 / (1 - 2 * slips.rate)
            fall = combined([stretch * (least - low), (_at_most(up) - fewer).clip(0, noise)])
            rise = combined([stretch * (high - most), (_at_most(down) - more).clip(0, noise)])
            least, most = least - fewer, most + more
            least, most, low, high = np.clip([least, most, least - fall, most + rise], 0, total)
            matches = np.clip(matches - excess, least, most)
        return Tally(
            pairs=cells.pairs.sum(axis=1),
            matches=matches + unknown @ self._strata.claimed,
            least=least,
            most=most + unknown.sum(axis=1),
            low=low,
            high=high + unknown.sum(axis=1),
        )

    def _expand(self, cells: _Cells, matches: Floats) -> tuple[Floats, Floats]:
        """The matches in each sampled cell, and the exceptions among its unlabelled pairs."""
        seen = np.where(cells.usually_match, cells.labels - matches, matches)
        unlabelled = (cells.pairs - cells.labels) * self._sampled
        unseen = np.minimum(seen * (self._weight - 1), unlabelled)
        return matches + np.where(cells.usually_match, unlabelled - unseen, unseen), unseen

    def _limit(self, cells: _Cells, matches: Floats, side: int) -> tuple[Floats, Floats]:
        """The estimate over the sampled strata, and its lower (−1) or upper (+1) limit."""
        expanded, unseen = self._expand(cells, matches)
        seen = np.where(cells.usually_match, cells.labels - matches, matches)
        unlabelled = (cells.pairs - cells.labels) * self._sampled
        variance = unseen * self._weight * (1 - (seen - 1) / np.maximum(self._labels, 1))
        heaviest = np.minimum(self._weight - 1, unlabelled)
        # One group must hold more exceptions than it seems to, and the other fewer.
        more = cells.usually_match == (side < 0)
        most = upper_limit(unseen @ more, variance @ more, (heaviest * more).max(axis=1), TAIL)
        fewest = lower_limit(unseen @ ~more, variance @ ~more, TAIL)
        # Counts are whole: rounding outwards keeps the coverage where pairs are few.
        rise = np.minimum(np.ceil(most), unlabelled @ more) - unseen @ more
        fall = unseen @ ~more - np.floor(fewest)
        estimate, certain = expanded.sum(axis=1), matches.sum(axis=1)
        limit = side * np.ceil(side * estimate + combined([rise, fall]) - _ROUNDING)
        return estimate, np.clip(limit, certain, certain + unlabelled.sum(axis=1))


def _at_most(expected: Floats) -> Floats:
    """The upper limit of a Poisson count of slips."""
    from scipy.special import pdtrik

    return np.asarray(np.maximum(np.ceil(pdtrik(1 - TAIL, expected.clip(1e-9))), expected))
