"""Whether a run is unfit to use. Whatever reports a run says this first."""

from cutline.engine.model.doubts import ModelDoubt
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs

MUCH_LOST = 0.15
"""The share of the matches."""


def find_failures(model: Model, pairs: Pairs, lost: float | None) -> tuple[ModelDoubt, ...]:
    """Each with its remedy. `lost` is None for pairs that were chosen elsewhere."""
    if lost is None:
        return ()
    failures = [each for each in model.doubts if isinstance(each, ModelDoubt) and each.is_failure]
    accepted = len(pairs) - pairs.first_at(model.suggested)
    if accepted:
        share = lost / (lost + accepted)
    else:
        found = model.rounds[-1].matches if model.rounds else 0.0
        share = (model.missed or 0.0) * (found >= 1)
    if share >= MUCH_LOST:
        failures.append(ModelDoubt(code="matches_lost", numbers={"share": round(share, 2)}))
    elif not accepted:
        failures.append(ModelDoubt(code="no_matches"))
    return tuple(failures)
