"""A limit on partners for two files, where nobody has said whether either holds duplicates.

The files are first linked with no limit. If a file holds duplicates, a record's second partner in
it weighs about as much as a match. Near misses are lighter, except where text leads: one product in
two colours is as heavy, but it does not have the very name that the first partner has.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.estimation.fit import Fitted
from cutline.engine.estimation.lead import find_lead
from cutline.engine.model.doubts import ModelDoubt
from cutline.engine.scoring.matchkeys import own_weights
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.scorer import Scorer
from cutline.runs.failures import FEW, STRONG
from cutline.spec.cardinality import Cardinality
from cutline.spec.spec import Spec

AT_STAKE = 0.03
"""A limit is tried only if it could bar or add this share of the accepted pairs."""
REPEATED = 0.15
"""A file holds duplicates if this share of its second partners are plainly so."""
KEPT = 0.6
"""The limit stands if at least this share as many records have a partner under it."""


def fit_with_partners(spec: Spec, fit: Callable[[Spec], Fitted]) -> tuple[Spec, Fitted]:
    """The fit, and the spec with its limit on partners settled."""
    is_open = spec.cardinality.automatic and spec.rivals and not spec.within_sources
    spec = spec.model_copy(update={"choose_partners": False})
    free = fit(spec)
    if not is_open or len(free.scorer.records.sources) != 2:
        return spec, free
    before = _accepted(free)
    limit, barred = _likely_limit(free.scorer, before)
    at_stake = barred + (_left_out(free, before) if limit.one_to_one else 0)
    if at_stake < max(AT_STAKE * len(before), FEW):
        return spec, free
    chosen = spec.model_copy(update=limit.keys)
    limited = fit(chosen)
    if _partnered(_accepted(limited)) < KEPT * _partnered(before):
        return spec, free
    note = ModelDoubt(
        code="one_to_one_chosen" if limit.one_to_one else "many_to_one_chosen",
        comparison=limit.many_to_one,
        numbers={"pairs": barred, "accepted": len(before)},
    )
    model = limited.scorer.model
    model = model.model_copy(update={"notes": (note, *model.notes)})
    return chosen, replace(limited, scorer=limited.scorer.with_model(model))


def _accepted(fitted: Fitted) -> Pairs:
    """By the model alone, the heaviest first, in bits over the suggested threshold."""
    pairs = fitted.scored.pairs
    bits = own_weights(pairs) - fitted.scorer.model.suggested
    rows = np.flatnonzero(bits >= 0)
    if (lots := fitted.scorer.values.lots) is not None:
        rows = rows[lots.pair_order(pairs.left[rows], pairs.right[rows])]
    rows = rows[np.argsort(-bits[rows], kind="stable")]
    return Pairs(pairs.left[rows], pairs.right[rows], bits[rows])


def _left_out(fitted: Fitted, accepted: Pairs) -> int:
    """The records that narrowly miss a partner. Having no rival would speak for them."""
    pairs, taken = fitted.scored.pairs, np.zeros(len(fitted.scorer.records), np.bool_)
    taken[accepted.left] = taken[accepted.right] = True
    near = pairs.take(slice(pairs.first_at(fitted.scorer.model.suggested - STRONG), None))
    return _partnered(near.take(np.flatnonzero(~taken[near.left] & ~taken[near.right])))


def _partnered(pairs: Pairs) -> int:
    return min(len(np.unique(pairs.left)), len(np.unique(pairs.right)))


def _likely_limit(scorer: Scorer, pairs: Pairs) -> tuple[Cardinality, int]:
    """And the number of these pairs that it would bar."""
    repeating, barred = [], np.zeros(len(pairs), np.bool_)
    rivalled = scorer.model.spec.model_copy(update={"one_to_one": True})
    by_text = find_lead(rivalled, scorer.census) is not None
    sides = np.sort([pairs.left, pairs.right], axis=0)
    for source, partners, choosers in zip(scorer.records.sources, sides, sides[::-1], strict=True):
        _, firsts, places = np.unique(choosers, return_index=True, return_inverse=True)
        further = np.flatnonzero(firsts[places] != np.arange(len(pairs)))
        if not len(further):
            continue
        seconds = further[np.unique(choosers[further], return_index=True)[1]]
        plain = pairs.weight[seconds] >= np.quantile(pairs.weight[firsts], 0.25)
        if by_text:
            plain &= _same_name(scorer, partners[firsts[places[seconds]]], partners[seconds])
        else:
            plain &= pairs.weight[seconds] >= STRONG
        if plain.mean() >= REPEATED:
            repeating.append(source.name)
        else:
            barred[further] = True
    return Cardinality(not repeating, next(iter(repeating), None)), int(barred.sum())


def _same_name(scorer: Scorer, left: Ints, right: Ints) -> Bools:
    """Exact agreement on the comparison that tells most, but for prose, which a range shares."""
    model, comparer = scorer.model, scorer.census.comparer
    spec = model.spec
    telling = max(
        spec.comparisons,
        key=lambda c: (
            spec.field(c.subject).kind != "prose",
            sum(fit.m.value * fit.weight for fit in model.levels[c.name]),
        ),
    )
    exact = [level.metric == "exact" for level in reversed(telling.levels)]
    gammas = comparer.by_name(comparer.gammas(left, right))[telling.name]
    return np.asarray(np.array([*exact, False])[gammas])
