"""How many matches never became kept pairs.

Three estimates, each blind to some losses, so the greatest is taken. One counts the pairs inside
entities that were not kept. The other is capture–recapture between fields: it deals the fields of
the kept matches into made-up ones, and sees what share would escape every blocking rule or fall
under the floor. Those go back into the pack, since the kept matches agree more than all do.

Neither sees the loss on a field that every rule reads. The third does: estimation finds matches
by rules of its own, and notes what share of them the spec's rules and floor would miss.
"""

from collections.abc import Mapping

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.blocking.keys import agree
from cutline.engine.entities.entities import Entities
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import base_bits, weigh_gammas
from cutline.spec.blocking import BlockingRule

SAMPLE = 10_000
DEALS = 6


def estimate_lost(scorer: Scorer, pairs: Pairs, entities: Entities) -> float:
    spec, rng = scorer.model.spec, np.random.default_rng(scorer.model.spec.seed)
    # Spare copies are paired once on purpose, so their other pairs are not lost.
    among = (entities.sizes > 1)[entities.labels]
    among[scorer.values.spare] = False
    inside = entities.together(pairs.left, pairs.right) & among[pairs.left] & among[pairs.right]
    kept = np.flatnonzero(inside)
    if not len(kept):
        return 0.0
    if (lots := scorer.values.lots) is not None:
        kept = kept[lots.pair_order(pairs.left[kept], pairs.right[kept])]
    matches = pairs.take(rng.choice(kept, SAMPLE))
    hands = _Hands(scorer, matches)
    dealt = {field: rng.permutation(SAMPLE) for field in hands.fields}
    for _ in range(DEALS):
        lost = ~hands.are_kept(dealt)
        for field, rows in dealt.items():
            dealt[field] = rng.permutation(np.where(lost, rows, rng.permutation(SAMPLE)))
    missed = scorer.model.missed
    if missed is None:
        missed = _missed_by_m(scorer, matches)
    share = min(max(float(lost.mean()), missed), 0.9999)
    implied = entities.pairs(scorer.records, spec.within_sources, among).size - len(kept)
    return round(max(implied, len(kept) * share / (1 - share)), 1)


def share_missed(scorer: Scorer, left: Ints, right: Ints) -> float:
    """The share of these matches that the scorer would not keep."""
    spec = scorer.model.spec
    if not len(left):
        return 0.0
    found = agree(scorer.values, spec.blocking, left, right).any(axis=1)
    weight = scorer.score_pairs(left, right).weight + scorer.model.unrivalled_bits
    return float(np.mean(~found | (weight < spec.floor)))


def could_keep(model: Model, agreement: Mapping[str, Ints]) -> Bools:
    """Whether pairs reach the floor, if a field that partly agrees is at its best middle level."""
    gammas = {}
    for comparison in model.spec.comparisons:
        weights = [fit.weight for fit in model.levels[comparison.name]]
        levels = np.array([0, np.argmax(weights[:-1]), len(weights) - 1, -1])
        gammas[comparison.name] = levels[np.max([agreement[f] for f in comparison.fields], axis=0)]
    return weigh_gammas(model, gammas) + model.unrivalled_bits >= model.spec.floor


def _missed_by_m(scorer: Scorer, kept: Pairs) -> float:
    """A least share, for a model that was not estimated here.

    If the kept matches agree on a field, or have it, twice as often as all matches can, then at
    most half of the matches were kept.
    """
    excess = [1.0]
    for c, comparison in enumerate(scorer.model.spec.comparisons):
        gammas, fits = kept.gammas[comparison.name], scorer.model.levels[comparison.name]
        if (exact := np.mean(gammas == len(fits) - 1)) > 0:
            present = min(np.mean(gammas >= 0), np.mean(scorer.comparer.program.present[:, c] > 0))
            excess.append(float(exact / (present * fits[-1].m.value)))
    return 1 - 1 / max(excess)


class _Hands:
    """What each field of some kept matches does for the blocking rules and for the weight."""

    def __init__(self, scorer: Scorer, matches: Pairs) -> None:
        self._model, left, right = scorer.model, matches.left, matches.right
        terms = scorer.weigher.terms(left, right, matches.gammas)
        self._bits = [(c.subject, terms[c.name]) for c in self._model.spec.comparisons]
        split = [
            [rule] if rule.others else [BlockingRule(keys=(key,)) for key in rule.keys]
            for rule in scorer.candidates.rules
        ]
        tests = list(dict.fromkeys(test for own in split for test in own))
        agrees = dict(zip(tests, agree(scorer.values, tests, left, right).T, strict=True))
        self._rules = [
            [(str(test) if test.others else test.keys[0].field, agrees[test]) for test in own]
            for own in split
        ]
        parts = [*self._bits, *(test for tests in self._rules for test in tests)]
        self.fields = list(dict.fromkeys(field for field, _ in parts))

    def are_kept(self, dealt: Mapping[str, Ints]) -> Bools:
        """For made-up matches that take each field from the match in `dealt[field]`."""
        found = np.zeros(SAMPLE, bool)
        for tests in self._rules:
            found |= np.logical_and.reduce([agrees[dealt[field]] for field, agrees in tests])
        weight = base_bits(self._model) + sum(bits[dealt[field]] for field, bits in self._bits)
        return np.asarray(found & (weight >= self._model.spec.floor))
