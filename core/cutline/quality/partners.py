"""What a clerical search has found: the true partners of a stratified sample of records.

A sampled record has t true partners, of which a result links c. Weighted by inclusion, Σc / 2
estimates the matches found and Σ(t − c) / 2 those missed, whether or not any run kept them
(Binette and others' entity-centric estimators). The missed ones are rare events with gamma limits.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.quality.assessment import Estimate
from cutline.quality.estimator import TAIL
from cutline.quality.gamma import lower_limit, upper_limit
from cutline.quality.slips import Slips
from cutline.quality.tally import Tally, band
from cutline.review.log import MATCH, NON_MATCH

_DEEPER, _DEEPEST = 2.0, 7.0
"""The matches beyond the search's reach, for each late one: a guess, and the most allowed for."""
_UNLIKE = 0.01
"""The share of matches allowed to be too unlike their records for any depth of search."""


@dataclass(frozen=True, eq=False)
class Partners:
    """The finished records, and the final verdict on each pair that was asked about them."""

    records: Ints
    stratum: Ints
    """Of each record."""
    sizes: Ints
    """How many records each stratum holds."""
    owner: Ints
    """For each pair, the place in `records` of the record that it was asked for."""
    other: Ints
    verdicts: Ints
    rows: Ints
    """Each pair's row among the kept pairs, or -1."""
    late: Bools
    """The matches that a search of half the depth would have missed."""
    slips: Slips | None = None
    """With the pairs between entities as its first stratum."""

    @cached_property
    def _counts(self) -> Ints:
        return np.bincount(self.stratum, minlength=len(self.sizes))

    @cached_property
    def _weights(self) -> Floats:
        return np.asarray(self.sizes / np.maximum(self._counts, 1))

    def recall(self, linked: Bools, gained: Tally | None = None) -> Estimate:
        """Of the pairs `linked`, after decisions have `gained` so many further matches."""
        gained = gained or Tally.bounded(0, 0, 0, 0)
        found, missed = self._pairs(linked), self._pairs(~linked)
        # No search finds everything. What its second half added shows how much lies deeper.
        late = self._pairs(self.late & ~linked).matches
        more = (late * times for times in (0, _DEEPER, 0, _DEEPEST, 0, _DEEPEST))
        missed += Tally(*more)
        if self.slips is not None:
            missed = self._without_slips(missed, ~linked, self.slips)
        # The matches that decisions are known to have gained were among those missed.
        short, unlike = np.maximum(gained.least - missed.most, 0), _UNLIKE * found.matches
        missed = replace(missed, most=missed.most + short, high=missed.high + short + unlike)
        rate = band(lambda tp, more, fn: (tp + more) / (tp + fn), [found, gained], [missed])
        return rate.at(0, True)

    def shares(self, baseline: Ints, result: Ints) -> tuple[Estimate, Estimate]:
        """The shares of the result's entities that are wrongly merged, and wrongly split."""
        together = baseline[self.records][self.owner] == baseline[self.other]
        part = 1 / np.bincount(baseline)[baseline[self.records]]
        pieces = np.unique(baseline.astype(np.int64) << 32 | result)
        before, after = np.bincount(pieces >> 32), np.bincount(pieces & 0xFFFFFFFF)
        unsearched = ~np.isin(np.arange(len(after)), result[self.records])
        parted, joined = before[pieces >> 32] > 1, after[pieces & 0xFFFFFFFF] > 1

        def share(among: Bools, wrong: int, mended: int, spoilt: int) -> Estimate:
            """Later decisions have mended at most so many entities, and spoilt at most so many."""
            right = MATCH + NON_MATCH - wrong
            cases = (among & (self.verdicts == wrong), among & (self.verdicts != right))
            least, most = (part * (self._each(case) > 0) for case in cases)
            total = self._total(least, most, 0.5 if wrong == NON_MATCH else 1.0)
            total += Tally.bounded(0, 0, spoilt, 0) + -Tally.bounded(0, 0, mended, 1)
            return band(lambda count: count / len(after), [total.clipped(0, np.inf)], []).at(
                0, True
            )

        strays = int((parted & unsearched[pieces & 0xFFFFFFFF]).sum())
        return (
            share(together, NON_MATCH, (before > 1).sum(), ((after > 1) & unsearched).sum()),
            share(~together, MATCH, joined.sum(), strays),
        )

    def _without_slips(self, missed: Tally, among: Bools, slips: Slips) -> Tally:
        """Nearly all candidates are no match, so even rare slips pass for missed matches."""
        asked = self._weights[self.stratum] @ self._each(among & (self.verdicts == NON_MATCH)) / 2
        hidden, spurious = slips.wrong(slips.high)[:, 0]
        fewer = asked * np.array([0, slips.wrong(slips.rate)[1, 0], spurious, 0, spurious, 0])
        found = Tally(*(count - less for count, less in zip(missed, fewer, strict=True)))
        return replace(found, high=found.high / (1 - hidden)).clipped(0, np.inf)

    def _each(self, pairs: Bools) -> Floats:
        return np.bincount(self.owner[pairs], minlength=len(self.records)).astype(float)

    def _pairs(self, among: Bools) -> Tally:
        """The matches among some pairs. Each has two records, and so counts a half for either."""
        verdicts = self.verdicts
        least, most = (
            self._each(among & case) / 2 for case in (verdicts == MATCH, verdicts != NON_MATCH)
        )
        weights = self._weights[self.stratum]
        usual = float(weights @ most**2) / max(float(weights @ most), 1e-9)
        return self._total(least, most, max(usual, 0.5))

    def _total(self, least: Floats, most: Floats, usual: float) -> Tally:
        """The total of a value of each record. One that has any has about `usual`."""
        weights = self._weights
        spare = self.sizes * (weights - 1).clip(0)

        def unseen(values: Floats) -> tuple[Floats, Floats]:
            """The total over the records that were not drawn, and its variance."""
            sums, squares = (
                np.bincount(self.stratum, v, len(weights)) for v in (values, values**2)
            )
            spread = (squares - sums**2 / self._counts.clip(1)) / (self._counts - 1).clip(1)
            return np.array([(weights - 1) @ sums]), np.array([spare @ spread])

        heaviest = np.array([usual * max(weights.max() - 1, 0)])
        (fewer, low_spread), (more, high_spread) = unseen(least), unseen(most)
        low = lower_limit(fewer, low_spread + heaviest**2 / 2, TAIL) + least.sum()
        high = upper_limit(more, high_spread, heaviest, TAIL) + most.sum()
        fewer, more = fewer + least.sum(), more + most.sum()
        return Tally(high, (fewer + more) / 2, fewer, more, np.minimum(low, fewer), high.clip(more))
