"""Acceptance sampling: pass or fail a whole band of weights by a rule fixed beforehand.

The rule takes n pairs at random and allows c errors. It is the smallest for which, by the
hypergeometric distribution, a band at the tolerance passes at most 5% of the time and a band with
a quarter of that error rate passes at least 90% of the time. An unsure pair is an error.
"""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError
from cutline.quality.events import AcceptancePlanned
from cutline.quality.opinions import Questions
from cutline.quality.sampling import MOST_LABELS, choose_seed
from cutline.review.log import MATCH, NON_MATCH
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.review.state import UNDECIDED
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.events import Event
from cutline.store.store import Store

BandClaim = Literal["match", "non-match"]

_BAD_PASSES, _GOOD_PASSES, _GOOD_SHARE = 0.05, 0.90, 0.25


@dataclass(frozen=True)
class AcceptanceRule:
    """Review `size` of a band's pairs, and pass it if at most `allowed` are wrong."""

    pairs: int
    size: int
    allowed: int


def rule_for(pairs: int, tolerance: float) -> AcceptanceRule:
    from scipy.special import gammaln

    if not 0.001 <= tolerance <= 0.5:
        raise InputError(f"The tolerance must be from 0.001 to 0.5, not {tolerance:g}.")
    if pairs == 0:
        raise InputError("No kept pair lies in that band. Widen it.")
    sizes = np.arange(1, min(pairs, MOST_LABELS) + 1)

    def ways(n: Ints | int, k: Ints | int) -> np.ndarray:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    def chance(errors: int, seen: int) -> np.ndarray:
        """Of seeing exactly `seen` of the band's errors, for each size."""
        return np.asarray(
            np.exp(ways(errors, seen) + ways(pairs - errors, sizes - seen) - ways(pairs, sizes))
        )

    bad, good = ceil(tolerance * pairs), int(_GOOD_SHARE * tolerance * pairs)
    allowed, bad_passes, good_passes = 0, chance(bad, 0), chance(good, 0)
    while not (fits := (bad_passes <= _BAD_PASSES) & (good_passes >= _GOOD_PASSES)).any():
        allowed += 1
        bad_passes += chance(bad, allowed)
        good_passes += chance(good, allowed)
    return AcceptanceRule(pairs, int(sizes[fits.argmax()]), allowed)


@dataclass(frozen=True, eq=False)
class AcceptanceTrial:
    """A planned rule and where its review stands."""

    event: Event[AcceptancePlanned]
    queue: Queue
    reviewed: int
    errors: int

    @property
    def band(self) -> str:
        plan = self.event.action
        return f"{plan.low:g} to {plan.high:g} bits".replace("-", "−") + f" as {plan.claim}es"

    @property
    def rule(self) -> str:
        plan = self.event.action
        return f"at most {plan.allowed:,} wrong in {plan.size:,} ({100 * plan.tolerance:g}% fails)"

    @property
    def outcome(self) -> Literal["open", "passed", "failed"]:
        plan = self.event.action
        if self.errors > plan.allowed:
            return "failed"
        return "passed" if self.errors + plan.size - self.reviewed <= plan.allowed else "open"


class Acceptance:
    """A run's acceptance tests. All stay listed, so a band cannot be quietly tried again."""

    def __init__(self, store: Store, runs: Runs, review: Review) -> None:
        self._store = store
        self._runs = runs
        self._review = review

    def rule(self, run: Run, low: float, high: float, tolerance: float) -> AcceptanceRule:
        """The rule for the pairs that weigh at least `low` and less than `high`."""
        if not -np.inf < low < high < np.inf:
            raise InputError("A band needs a lower and a higher weight, in that order.")
        return rule_for(run.pairs.first_at(high) - run.pairs.first_at(low), tolerance)

    def plan(
        self,
        run: Run,
        low: float,
        high: float,
        claim: BandClaim,
        tolerance: float,
        seed: int | None = None,
    ) -> AcceptancePlanned:
        """Fix the rule and draw its pairs."""
        rule, seed = self.rule(run, low, high, tolerance), choose_seed(seed)
        picks = np.random.default_rng(seed).choice(rule.pairs, rule.size, replace=False)
        action = AcceptancePlanned(
            run=run.event.sequence,
            low=low,
            high=high,
            claim=claim,
            tolerance=tolerance,
            size=rule.size,
            allowed=rule.allowed,
            seed=seed,
            picks=self._store.artifacts.put_table(
                pa.table({"row": run.pairs.first_at(low) + picks})
            ),
        )
        self._store.record(action)
        return action

    def trials(self, run: Run) -> list[AcceptanceTrial]:
        events = self._store.events(AcceptancePlanned, after=run.event.sequence)
        return [self._trial(run, e) for e in events if e.action.run == run.event.sequence]

    def _trial(self, run: Run, event: Event[AcceptancePlanned]) -> AcceptanceTrial:
        plan = event.action
        picks = run.pairs.take(np.asarray(self._store.artifacts.table(plan.picks)["row"]))
        keys = pair_keys(picks.left, picks.right)
        questions = Questions.of(f"acceptance-{event.sequence}", keys, event.sequence)
        queue = questions.blind(run, f"Acceptance test {event.sequence}")
        verdicts = questions.replies(self._review.state(run)).opinions.final
        reviewed = verdicts[verdicts != UNDECIDED]
        right = MATCH if plan.claim == "match" else NON_MATCH
        return AcceptanceTrial(event, queue, len(reviewed), int((reviewed != right).sum()))
