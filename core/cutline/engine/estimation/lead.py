"""The comparison that a job rests on, and the matches that its levels state.

Beside a firm's name, a town or a trade cannot tell EM what a match is. Left to itself, it finds
none, or takes all the firms of a trade for one. So the lead's stated shares hold it from both
sides, and the other comparisons choose among the pairs of each level.
"""

from dataclasses import replace

import numpy as np

from cutline.arrays import Floats
from cutline.engine.estimation.expectation import Expected
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.estimation.tallies import ClassCounts
from cutline.engine.model.census import Census
from cutline.records.fields import Key
from cutline.records.records import Records
from cutline.spec.leads import Leads, is_title
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec

STRONG = 0.8
"""Levels that state this share of matches, or more, keep some of them whatever EM finds."""


class Lead:
    """`stated` has the matches at each gamma, by the levels' `match_share`."""

    def __init__(self, spec: Spec, census: Census, c: int) -> None:
        self._spec, self._records = spec, census.comparer.values.records
        self.name, self._levels = spec.comparisons[c].name, spec.comparisons[c].levels[::-1]
        self._pairs = census.of(c).compared
        self._shares = np.array([level.match_share or 0.0 for level in self._levels])
        if len(self._levels) > 1 and not self._shares[-1]:
            self._shares[-1] = 1 - spec.priors_used.slips
        self.stated = self._pairs * self._shares
        if not spec.has_rivals:
            # Chance pairs multiply at each weaker level, and matches do not.
            for gamma in range(len(self._levels) - 2, 0, -1):
                if self._levels[gamma + 1].metric != "exact":
                    self.stated[gamma] = min(self.stated[gamma], 1.05 * self.stated[gamma + 1] + 1)

    def capped(self, sample: TrainingPairs, expected: Expected) -> Expected:
        """With no more matches than are stated at each level that states a share."""
        if self._spec.has_rivals or stands_alone(self._spec):
            return expected
        gammas = sample.pairs.gammas[self.name]
        found = np.bincount(gammas + 1, expected.matches, len(self.stated) + 1)[1:]
        room = np.minimum(self.stated / np.maximum(found, 1e-9), 1.0)
        kept = np.where([bool(level.match_share) for level in self._levels], room, 1.0)
        return replace(expected, matches=expected.matches * np.append(kept, 1.0)[gammas])

    def anchored(self, found: ClassCounts) -> ClassCounts:
        """Where the records say little against them, the stated matches go on counting."""
        counts = found.levels[self.name]
        if stands_alone(self._spec):
            return ClassCounts(float(self.stated.sum()), {self.name: self.stated})
        if self._spec.has_rivals:
            more = np.maximum(self._least() - counts, 0.0)
        else:
            more = self._spec.priors_used.stated * (self.stated - counts) * (self._shares >= STRONG)
        levels = {**found.levels, self.name: counts + more}
        return ClassCounts(found.pairs + float(more.sum()), levels)

    def _least(self) -> Floats:
        """With rivals: the stated matches at each gamma, among records that no stronger level took.

        Rivals share out a record's odds, so EM left to itself can count fewer in each round.
        """
        room = free = float(min(choosers(self._spec, self._records)))
        least = np.zeros(len(self._levels))
        for gamma in range(len(least) - 1, 0, -1):
            open_pairs = self._pairs[gamma] * (free / max(room, 1.0)) ** 2
            least[gamma] = self._shares[gamma] * min(open_pairs, free)
            free -= least[gamma]
        return least


def find_lead(spec: Spec, census: Census) -> Lead | None:
    """Of those that could lead, a title before other text, and then the one of most values."""
    if len(spec.comparisons) == 1:
        return Lead(spec, census, 0)
    values = census.comparer.values

    def rank(comparison: Comparison) -> tuple[bool, bool, int]:
        field = spec.field(comparison.subject)
        column = values.column(Key(field=comparison.fields[0]))
        return field.kind != "prose", is_title(field), len(column.text)

    lead = max(Leads(spec, values.records).possible(), key=rank, default=None)
    return None if lead is None else Lead(spec, census, spec.comparisons.index(lead))


def stands_alone(spec: Spec) -> bool:
    """Whether there is nothing, not even rivals, to tell EM more than the levels state."""
    return len(spec.comparisons) == 1 and not spec.has_rivals


def choosers(spec: Spec, records: Records) -> list[int]:
    """For each side that has one partner at most, the number of partners that it could have."""
    sizes = {source.name: source.size for source in records.sources}
    if spec.many_to_one is not None:
        return [sizes[spec.many_to_one] * (len(sizes) - 1)]
    if len(sizes) == 2:
        return list(sizes.values())
    return [len(records) * max(len(sizes) - 1, 1) // 2] * 2
