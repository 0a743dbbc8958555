"""How many matches never became kept pairs.

Two estimates, each blind to some losses, so the greater is taken. One counts the pairs inside
entities that were not kept. The other deals the fields of the matches found into new, made-up
matches, and sees what share of those would escape every blocking rule or fall under the floor.
"""

import numpy as np

from cutline.entities.entities import Entities
from cutline.scoring.pairs import Pairs
from cutline.scoring.scorer import Scorer
from cutline.scoring.weigh import base_bits

SAMPLE = 20_000


def estimate_lost(scorer: Scorer, pairs: Pairs, entities: Entities) -> float:
    spec, rng = scorer.model.spec, np.random.default_rng(scorer.model.spec.seed)
    inside = entities.pairs(scorer.records, spec.within_sources)
    if not inside.size:
        return 0.0
    kept = int(entities.together(pairs.left, pairs.right).sum())
    left, right = inside.sample(SAMPLE, rng)
    dealt: dict[str, np.ndarray] = {}

    def deal(field: str) -> np.ndarray:
        if field not in dealt:
            dealt[field] = rng.integers(len(left), size=SAMPLE)
        return dealt[field]

    found = np.zeros(SAMPLE, bool)
    for r, rule in enumerate(scorer.candidates.rules):
        agrees = np.ones(SAMPLE, bool)
        for key in () if rule.others else rule.keys:
            codes = scorer.values.column(key).codes
            agrees &= ((codes[left] == codes[right]) & (codes[left] >= 0))[deal(key.field)]
        if rule.others:
            agrees = scorer.candidates.found_by(left, right)[deal(str(rule)), r]
        found |= agrees
    subjects = {comparison.name: comparison.subject for comparison in spec.comparisons}
    weight = np.full(SAMPLE, base_bits(scorer.model))
    gammas = scorer.score_pairs(left, right).gammas
    for name, bits in scorer.weigher.evidence(left, right, gammas):
        if name in subjects:
            weight += bits[deal(subjects[name])]
    share = float((found & (weight >= spec.floor)).mean())
    return round(max(inside.size - kept, kept * (1 - share) / max(share, 0.01)), 1)
