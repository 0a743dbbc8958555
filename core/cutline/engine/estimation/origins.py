"""Finding the field, such as a nationality or a region, within which names are common or rare.

It is the one on which namesakes agree most beyond chance. Only pairs that differ wholly on another
name are counted, which leaves the matches out.
"""

from itertools import permutations

from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.model.census import Census
from cutline.engine.model.model import Origins
from cutline.records.fields import Key
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec

MOST_ORIGINS = 2_000
LEAST_PAIRS = 200
LEAST_EXPLAINED = 0.2
"""Of the namesakes whom chance would put in different origins, the share that are in one."""


def find_origins(spec: Spec, census: Census, sample: TrainingPairs) -> Origins | None:
    named = [c for c in spec.comparisons if spec.field(c.subject).kind == "name"]
    named = [c for c in named if c.frequency == "full" and c.subject in c.fields]
    best, found = 0.0, None
    for k, origin in enumerate(spec.comparisons):
        if origin.subject not in origin.fields or spec.field(origin.subject).part is not None:
            continue
        if (
            not 2
            < len(census.comparer.values.column(Key(field=origin.subject)).text)
            <= MOST_ORIGINS
        ):
            continue
        pairs, explained = census.of(k).compared, dict[str, float]()
        for name, other in permutations([c for c in named if c is not origin], 2):
            share = _explained(sample, name, other, origin, pairs[-1] / (pairs.sum() + 1))
            if share >= max(explained.get(name.name, 0.0), LEAST_EXPLAINED):
                explained[name.name] = round(share, 4)
        # Relatives share a surname and a place, so only a personal name can show an origin.
        shown = max((explained.get(c.name, 0.0) for c in named if c.personal), default=0.0)
        if shown > best and len(explained) > 1:
            best, found = shown, Origins(comparison=origin.name, explained=explained)
    return found


def _explained(
    sample: TrainingPairs, name: Comparison, other: Comparison, origin: Comparison, chance: float
) -> float:
    gammas = sample.pairs.gammas
    namesakes = (gammas[name.name] == len(name.levels) - 1) & (gammas[other.name] == 0)
    namesakes &= gammas[origin.name] >= 0
    if namesakes.sum() < LEAST_PAIRS:
        return 0.0
    weights = sample.pairs.weight[namesakes]
    together = weights @ (gammas[origin.name][namesakes] == len(origin.levels) - 1)
    return float((together / (weights.sum() + 1) - chance) / (1 - chance))
