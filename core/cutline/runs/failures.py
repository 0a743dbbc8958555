"""Whether a run is unfit to use. Whatever reports a run says this first."""

from collections.abc import Iterator

import numpy as np

from cutline.engine.model.doubts import CHOICES, ModelDoubt
from cutline.engine.model.model import Model
from cutline.engine.scoring.matchkeys import own_weights, pass_numbers
from cutline.engine.scoring.pairs import Pairs
from cutline.records.records import Records

MUCH_LOST = 0.15
"""The share of the matches."""
MUCH_BARRED = 0.25
"""Strong pairs that rivals reject, for each accepted pair."""
MANY_SHARED = 0.1
"""The share of the accepted pairs that give a record a further partner."""
STRONG = 4.0
"""Bits from even odds, either way."""
FEW = 20
"""Fewer pairs than this show nothing about a job."""


def find_failures(model: Model, pairs: Pairs, lost: float | None) -> tuple[ModelDoubt, ...]:
    """Each with its remedy. `lost` is None for pairs that were chosen elsewhere."""
    if lost is None:
        return ()
    failures = [each for each in model.doubts if isinstance(each, ModelDoubt) and each.is_failure]
    if any(each.code == "indistinct" for each in failures):
        return (*_loose_keys(model, pairs), *failures)
    accepted = len(pairs) - pairs.first_at(model.suggested)
    barred = list(_barred(model, pairs))
    if accepted:
        share = lost / (lost + accepted)
    else:
        found = model.rounds[-1].matches if model.rounds else 0.0
        share = (model.missed or 0.0) * (found >= 1)
    if share >= MUCH_LOST:
        failures.append(ModelDoubt(code="matches_lost", numbers={"share": round(share, 2)}))
    elif not accepted and not barred:
        failures.append(ModelDoubt(code="no_matches"))
    return (*_loose_keys(model, pairs), *barred, *failures)


def advice_on_partners(records: Records, model: Model, pairs: Pairs) -> list[str]:
    """The limit that estimation chose. Or, for two files with none, that one would change much."""
    if chosen := [str(note) for note in model.notes if note.code in CHOICES]:
        return chosen
    if len(records.sources) != 2 or model.spec.cardinality.limited or model.spec.within_sources:
        return []
    first = pairs.first_at(model.suggested)
    accepted = len(pairs) - first
    heaviest_first = (side[first:][::-1] for side in (pairs.left, pairs.right))
    best_left, best_right = (np.unique(side, return_index=True)[1] for side in heaviest_first)
    shared = accepted - len(np.intersect1d(best_left, best_right))
    if shared < max(MANY_SHARED * accepted, FEW):
        return []
    return [
        f"{shared:,} of the {accepted:,} accepted pairs give a record a further partner. There is "
        "no limit on partners, which is right if both files hold duplicates. If either holds each "
        "entity once, make the job one to one or many to one: that can remove most false links."
    ]


def _barred(model: Model, pairs: Pairs) -> Iterator[ModelDoubt]:
    if (rivals := pairs.terms.get("rivals")) is None:
        return
    first = pairs.first_at(model.suggested)
    alone = pairs.weight[:first] - rivals[:first] - model.even_odds
    barred, accepted = int((alone >= STRONG).sum()), len(pairs) - first
    if barred >= max(MUCH_BARRED * accepted, FEW):
        yield ModelDoubt(code="matches_barred", numbers={"pairs": barred, "accepted": accepted})


def _loose_keys(model: Model, pairs: Pairs) -> Iterator[ModelDoubt]:
    if not model.spec.matchkeys:
        return
    passes = pass_numbers(model, pairs.weight)
    against = own_weights(pairs) - model.even_odds < -2 * STRONG
    for number, key in enumerate(model.spec.matchkeys, 1):
        doubted = against[passes == number]
        if doubted.sum() >= max(len(doubted) / 2, FEW):
            numbers = {"pairs": len(doubted), "share": round(float(doubted.mean()), 2)}
            yield ModelDoubt(code="loose_matchkey", comparison=str(key), numbers=numbers)
