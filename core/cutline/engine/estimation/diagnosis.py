"""Which of a fitted model's values rest on too little, or make no sense."""

from collections.abc import Iterator

import numpy as np

from cutline.arrays import Floats
from cutline.engine.model.doubts import ModelDoubt
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import probability

FEW_MATCHES = 20
UNSETTLED = 0.2
"""Bits."""
MOST_MATCHED = 0.2
"""The share of all pairs."""


def diagnosed(model: Model, records: int | None = None) -> Model:
    """With its doubts and notes. `records` is None if only compared pairs were given."""
    doubts = tuple(_doubts(model, records))
    few = any(doubt.code in ("no_matches", "few_matches") for doubt in doubts)
    return model.model_copy(
        update={"doubts": doubts, "notes": () if few else tuple(_unseen(model))}
    )


def leniency(bits: Floats) -> float:
    """How far below even odds to accept, in whole half bits, among pairs with these odds.

    The expected F1 is highest where a pair's probability is half that F1 (Lipton and others,
    2014). That is even odds when matches are plain, and lower when many are in doubt.
    """
    chances = probability(-np.sort(-bits))
    if chances.sum() < FEW_MATCHES:
        return 0.0
    best = (2 * np.cumsum(chances) / (np.arange(len(bits)) + 1 + chances.sum())).max()
    return float(np.floor(2 * np.log2(2 / min(best, 1.0) - 1)) / 2)


def _doubts(model: Model, records: int | None) -> Iterator[ModelDoubt]:
    last, comparisons = model.rounds[-1], model.spec.comparisons
    free = any(fit.m.origin != "fixed" for fits in model.levels.values() for fit in fits)
    share = model.prior.value if model.prior and model.prior.origin != "fixed" else 0.0
    if records is not None and share > MOST_MATCHED and last.matches > max(records, FEW_MATCHES):
        yield ModelDoubt(code="too_many_matches", numbers={"share": round(share, 3)})
    if free and last.matches < FEW_MATCHES:
        yield ModelDoubt(code="few_matches", numbers={"matches": round(last.matches)})
    elif last.change > UNSETTLED:
        numbers = {"bits": round(last.change, 2), "round": len(model.rounds)}
        yield ModelDoubt(code="unsettled", numbers=numbers)
    if records is None and len(comparisons) < 3:
        yield ModelDoubt(code="too_few_comparisons")
    elif free and len(comparisons) == 1:
        yield ModelDoubt(code="one_comparison", comparison=comparisons[0].name)
    for name, fits in model.levels.items():
        if fits[-1].weight < fits[0].weight - 1 and (fits[-1].u.count or 0) >= FEW_MATCHES:
            yield ModelDoubt(code="inverted", comparison=name)


def _unseen(model: Model) -> Iterator[ModelDoubt]:
    for comparison in model.spec.comparisons:
        fits = zip(comparison.levels, model.levels[comparison.name][::-1], strict=True)
        levels = tuple(
            level.title for level, f in fits if f.m.origin != "fixed" and (f.m.count or 0) < 0.5
        )
        if levels:
            yield ModelDoubt(code="unseen", comparison=comparison.name, levels=levels)
