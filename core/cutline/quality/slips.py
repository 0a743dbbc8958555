"""Reviewers' slips: which verdicts get a second opinion, and what error is left afterwards.

In a clean stratum nearly every exception is a slip. So the second phase of the sample takes the
exceptions, the rarest first, and a random share of the rest. If any verdict is wrong with the
chance e, two differ with the chance 2·e·(1 − e), which gives e. A final label is then wrong when
a slip goes unchecked, or when two of the three reviewers slip:

    P(wrong) = e·(1 − c) + e²·(2 − e)·c + e²·(1 − e)·c′

where c is the share checked of the stratum's first opinions that say the wrong thing, and c′ that
of those that say the right thing. Counts are corrected for it as Rogan and Gladen correct a
prevalence for an imperfect test. A mistake that reviewers share is no slip, and is not covered.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.quality.opinions import Opinions, sure
from cutline.review.log import MATCH

SECOND_SHARE = 0.3
"""Second opinions for each first opinion in a sample."""
_MOST_EXCEPTIONS = 0.8
"""The rest of the second opinions go to usual verdicts, so that being asked tells nothing."""
_HIGHEST_RATE = 0.2


def to_check(exception: Bools, group: Ints, luck: Floats, budget: int) -> Bools:
    """Which first opinions get a second. `luck` is a uniform random number for each."""
    rarity = (np.bincount(group, exception) / np.maximum(np.bincount(group), 1))[group]
    order = np.lexsort((luck, rarity))
    chosen = np.zeros(len(luck), bool)
    chosen[order[exception[order]][: int(np.ceil(_MOST_EXCEPTIONS * budget))]] = True
    order = np.argsort(luck)
    chosen[order[~exception[order]][: budget - chosen.sum()]] = True
    return chosen


@dataclass(frozen=True, eq=False)
class Slips:
    """The chance of a slip, and how much of each stratum was checked."""

    rate: float
    high: float
    """As high as the rate may well be."""
    checked: Floats
    """A row for first opinions of non-match and one for match, with a column for each stratum."""

    @classmethod
    def of(cls, opinions: Opinions, stratum: Ints, usually_match: Bools) -> "Slips | None":
        """None unless two opinions have differed."""
        if not opinions.differ.any():
            return None
        cell = (opinions.first == MATCH) * len(usually_match) + stratum
        given, checked, differ = (
            np.bincount(cell[some], minlength=2 * len(usually_match)).reshape(2, -1)
            for some in (sure(opinions.first), opinions.compared, opinions.differ)
        )
        exception = np.stack([usually_match, ~usually_match])

        def share(part: Ints, whole: Ints, counted: Bools) -> Floats:
            """Where a cell is empty, that of the `counted` cells of its kind."""
            kinds = [counted & (exception == kind) for kind in (False, True)]
            pooled = np.array([part[kind].sum() / max(whole[kind].sum(), 1) for kind in kinds])
            return np.where(whole > 0, part / np.maximum(whole, 1), pooled[exception * 1])

        apart = float((given * share(differ, checked, given > 0)).sum() / given.sum())
        rate = min((1 - np.sqrt(max(1 - 2 * apart, 0))) / 2, _HIGHEST_RATE)
        high = min(rate * (1 + 1.5 / np.sqrt(differ.sum())), _HIGHEST_RATE)
        # A stratum with no exception would have had its first one checked as rare ones are.
        return cls(rate, high, share(checked, given, ~exception | (given <= 2)))

    def wrong(self, rate: float) -> Floats:
        """The chance of a wrong final label: a row for true matches, and one for non-matches."""
        slipped, right = self.checked, self.checked[::-1]
        return np.asarray(
            rate * (1 - slipped) + rate**2 * ((2 - rate) * slipped + (1 - rate) * right)
        )

    def flipped(self, pairs: Floats, matches: Floats, rate: float) -> tuple[Floats, Floats, Floats]:
        """How far slips raise the `matches` that labels show, and the pairs flipped each way."""
        lost, gained = self.wrong(rate)
        true = (matches - gained * pairs) / (1 - lost - gained)
        held = np.clip(true, 0, pairs)
        return (matches - true).sum(axis=1), (pairs - held) @ gained, held @ lost
