"""The dependence between each two comparisons, among matches and among non-matches.

Non-matches are pairs drawn at random, each counting as its chance of being one. Candidates would
not do, since blocking makes their fields depend on each other.

Matches are counted in two ways, and the lesser dependence stands. Weighting each kept pair by its
probability lets in non-matches that disagree on everything else, and taking only the likely pairs
leaves out matches that disagree twice: each invents a dependence that the other does not.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cutline.document import Document
from cutline.engine.blocking.blocks import rule_blocks
from cutline.engine.scoring.pairs import probability
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.runs.run import Run
from cutline.spec.blocking import BlockingRule
from cutline.workshop.dependence import Dependence, measure_dependence
from cutline.workshop.sampling import some_rows

SAMPLE = 500_000


class Couple(Document):
    """Two comparisons, and their dependence in each class."""

    first: str
    second: str
    matches: Dependence
    non_matches: Dependence
    corrected: bool
    """Whether the model already has a two-way correction for them."""

    @property
    def flagged(self) -> bool:
        return self.matches.flagged or self.non_matches.flagged

    @property
    def finding(self) -> str:
        classes = {"matches": self.matches, "non-matches": self.non_matches}
        among = " and ".join(name for name, found in classes.items() if found.flagged)
        verdict = f"dependent among {among}" if among else "no material dependence"
        return f"{verdict}; corrected" if self.corrected else verdict


@dataclass(frozen=True)
class Independence:
    """Every couple of the comparisons, the most dependent first."""

    comparisons: tuple[str, ...]
    couples: tuple[Couple, ...]


def check_independence(run: Run, progress: Progress = silent) -> Independence:
    model, rng = run.model, np.random.default_rng(run.model.spec.seed)
    names = tuple(name for name in model.levels if name in run.pairs.gammas)
    if len(names) < 2:
        raise InputError("Dependence is between two comparisons, and this model has fewer.")
    progress("Comparing random pairs", 0.0)
    rows = some_rows(len(run.pairs), SAMPLE, rng)
    others = kept = run.pairs.take(rows)
    if run.can_score:
        blocks = rule_blocks(run.scorer.values, BlockingRule(), model.spec.within_sources)
        others = run.scorer.score_pairs(*blocks.sample(SAMPLE, rng))
    chances = run.probability[rows]
    unlikeness = probability(model.even_odds - others.weight)
    classes = (kept, chances), (kept, (chances >= 0.5) * 1.0), (others, unlikeness)
    corrected = [{correction.first, correction.second} for correction in model.corrections]
    named = list(combinations(names, 2))
    couples: list[Couple] = []
    for first, second in named:
        progress("Measuring dependence", len(couples) / len(named))
        *matches, non_matches = (
            measure_dependence(pairs.gammas[first], pairs.gammas[second], weights, len(named))
            for pairs, weights in classes
        )
        couples.append(
            Couple(
                first=first,
                second=second,
                matches=min(matches, key=lambda found: found.bits),
                non_matches=non_matches,
                corrected={first, second} in corrected,
            )
        )
    couples.sort(key=lambda c: (c.flagged, max(c.matches.share, c.non_matches.share)), reverse=True)
    return Independence(names, tuple(couples))
