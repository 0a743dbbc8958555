"""Where EM starts, which decides what it takes a match to be where the records cannot.

Most jobs start low, from pairs that agree on nearly everything. A job that rests on one column of
text starts from the share of matches that each of its levels states.
"""

import numpy as np

from cutline.arrays import Floats
from cutline.engine.estimation.parameters import default_m, smoothed
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.estimation.tallies import ClassCounts
from cutline.engine.model.census import Census
from cutline.records.fields import Key
from cutline.records.meanings import meaning
from cutline.records.records import Records
from cutline.spec.spec import Spec

IDENTIFYING = {"address", "postcode", "date", "email"}
"""With a field of one of these kinds, no column of text leads."""
TITLES = {"title", "name", "product", "item"}
"""The terms in the header of a text that says what each record is."""
FILLED = 0.8
"""The share of the records that must have the leading column."""


def starting_matches(
    spec: Spec, census: Census, sample: TrainingPairs, lead: int | None
) -> ClassCounts:
    """The matches that the first model is built from."""
    priors = spec.priors_used
    counts = {c.name: census.of(k).compared for k, c in enumerate(spec.comparisons)}
    if lead is not None:
        stated = stated_matches(spec, census, lead)
        # The other comparisons say nothing until the first round has counted them.
        levels = {name: stated.sum() * smoothed(pairs) for name, pairs in counts.items()}
        return ClassCounts(float(stated.sum()), levels | {spec.comparisons[lead].name: stated})
    guess, levels = priors.matches * min(sample.records, sample.total), {}
    for name, pairs in counts.items():
        # Two files may write a field so differently that it never agrees exactly.
        rare = np.where(pairs <= sample.records, np.minimum(pairs, guess) / 2, 0.0)
        levels[name] = np.maximum(guess * default_m(smoothed(pairs), priors), rare)
    return ClassCounts(guess, levels)


def stands_alone(spec: Spec) -> bool:
    """Whether there is nothing, not even rivals, to tell EM more than the levels state."""
    return len(spec.comparisons) == 1 and not spec.has_rivals


def stated_matches(spec: Spec, census: Census, c: int) -> Floats:
    """The matches at each gamma of one comparison, by its levels' `match_share`."""
    levels, pairs = spec.comparisons[c].levels[::-1], census.of(c).compared
    matches = pairs * [level.match_share or 0.0 for level in levels]
    if len(levels) > 1 and not levels[-1].match_share:
        matches[-1] = pairs[-1] * (1 - spec.priors_used.slips)
    if stands_alone(spec):
        # Chance pairs multiply at each weaker level, and matches do not.
        for gamma in range(len(levels) - 2, 0, -1):
            if levels[gamma + 1].metric != "exact":
                matches[gamma] = min(matches[gamma], 1.05 * matches[gamma + 1] + 1)
    return np.asarray(matches)


def least_matches(spec: Spec, census: Census, c: int) -> Floats:
    """With rivals: the stated matches at each gamma, among records that no stronger level took.

    Rivals share out a record's odds, so EM left to itself can count fewer matches in each round.
    """
    levels, pairs = spec.comparisons[c].levels[::-1], census.of(c).compared
    room = free = float(min(choosers(spec, census.comparer.values.records)))
    least = np.zeros(len(levels))
    for gamma in range(len(levels) - 1, 0, -1):
        open_pairs = pairs[gamma] * (free / max(room, 1.0)) ** 2
        unstated = (1 - spec.priors_used.slips) * (gamma == len(levels) - 1)
        least[gamma] = (levels[gamma].match_share or unstated) * min(open_pairs, free)
        free -= least[gamma]
    return least


def choosers(spec: Spec, records: Records) -> list[int]:
    """For each side that has one partner at most, the number of partners that it could have."""
    sizes = {source.name: source.size for source in records.sources}
    if spec.many_to_one is not None:
        return [sizes[spec.many_to_one] * (len(sizes) - 1)]
    if len(sizes) == 2:
        return list(sizes.values())
    return [len(records) * max(len(sizes) - 1, 1) // 2] * 2


def find_lead(spec: Spec, census: Census) -> int | None:
    """A lone comparison, a firm's name, or any text when rivals can set a false start right."""
    if len(spec.comparisons) == 1:
        return 0
    kinds = [spec.field(comparison.subject).kind for comparison in spec.comparisons]
    if IDENTIFYING.intersection(kinds) or spec.classic_em:
        return None
    values, ranks = census.comparer.values, {}
    for c, comparison in enumerate(spec.comparisons):
        if any(level.match_share for level in comparison.levels):
            column = values.column(Key(field=comparison.fields[0]))
            if column.present >= FILLED * len(values.records):
                header = spec.field(comparison.subject).inputs[0]
                titled = kinds[c] == "text" and meaning(header) <= TITLES
                ranks[c] = kinds[c] != "prose", titled, len(column.text)
    if not spec.has_rivals:
        # Beside a title, a firm is only its maker or its publisher.
        has_title = any(titled for _, titled, _ in ranks.values())
        ranks = {c: rank for c, rank in ranks.items() if kinds[c] == "firm" and not has_title}
    return max(ranks, key=ranks.__getitem__, default=None)
