"""How many matches never became kept pairs.

Two estimates, each blind to some losses, so the greater is taken. One counts the pairs inside
entities that were not kept. The other is capture–recapture between fields: it deals the fields of
the kept matches into made-up ones, and sees what share would escape every blocking rule or fall
under the floor. Those go back into the pack, since the kept matches agree more than all do.
"""

from collections.abc import Mapping

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.entities.entities import Entities
from cutline.scoring.pairs import Pairs
from cutline.scoring.scorer import Scorer
from cutline.scoring.weigh import base_bits

SAMPLE = 10_000
DEALS = 6


def estimate_lost(scorer: Scorer, pairs: Pairs, entities: Entities) -> float:
    spec, rng = scorer.model.spec, np.random.default_rng(scorer.model.spec.seed)
    kept = np.flatnonzero(entities.together(pairs.left, pairs.right))
    if not len(kept):
        return 0.0
    hands = _Hands(scorer, pairs.take(rng.choice(kept, SAMPLE)))
    dealt = {field: rng.permutation(SAMPLE) for field in hands.fields}
    for _ in range(DEALS):
        lost = ~hands.are_kept(dealt)
        for field, rows in dealt.items():
            dealt[field] = rng.permutation(np.where(lost, rows, rng.permutation(SAMPLE)))
    share = min(float(lost.mean()), 0.99)
    implied = entities.pairs(scorer.records, spec.within_sources).size - len(kept)
    return round(max(implied, len(kept) * share / (1 - share)), 1)


class _Hands:
    """What each field of some kept matches does for the blocking rules and for the weight."""

    def __init__(self, scorer: Scorer, matches: Pairs) -> None:
        self._model, left, right = scorer.model, matches.left, matches.right
        terms = scorer.weigher.terms(left, right, matches.gammas)
        self._bits = [(c.subject, terms[c.name]) for c in self._model.spec.comparisons]
        self._rules: list[list[tuple[str, Bools]]] = []
        found_by = scorer.candidates.found_by(left, right)
        for r, rule in enumerate(scorer.candidates.rules):
            codes = [(key.field, scorer.values.column(key).codes) for key in rule.keys]
            tests = [(field, (c[left] == c[right]) & (c[left] >= 0)) for field, c in codes]
            self._rules.append([(str(rule), found_by[:, r])] if rule.others else tests)
        parts = [*self._bits, *(test for tests in self._rules for test in tests)]
        self.fields = list(dict.fromkeys(field for field, _ in parts))

    def are_kept(self, dealt: Mapping[str, Ints]) -> Bools:
        """For made-up matches that take each field from the match in `dealt[field]`."""
        found = np.zeros(SAMPLE, bool)
        for tests in self._rules:
            found |= np.logical_and.reduce([agrees[dealt[field]] for field, agrees in tests])
        weight = base_bits(self._model) + sum(bits[dealt[field]] for field, bits in self._bits)
        return np.asarray(found & (weight >= self._model.spec.floor))
