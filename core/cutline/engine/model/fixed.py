"""The model of a spec that leaves nothing to estimate."""

from cutline.engine.model.model import LevelFit, Model, Parameter
from cutline.errors import InputError
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec


def fixed_shares(comparison: Comparison, name: str) -> list[float | None]:
    """The m or u that the spec fixes for each gamma. One that the others imply is fixed too."""
    shares = [level.m if name == "m" else level.u for level in reversed(comparison.levels)]
    rest = 1 - sum(share or 0 for share in shares)
    if None in shares and rest <= 0:
        raise InputError(
            f"The fixed {name} of {comparison.name} add up to {1 - rest:g}, which leaves nothing "
            "for its other levels. Lower one."
        )
    return [share or rest for share in shares] if shares.count(None) == 1 else shares


def is_fixed(spec: Spec) -> bool:
    """Whether the spec gives every m and u, and the prior if the weight needs it."""
    shares = (fixed_shares(comparison, name) for comparison in spec.comparisons for name in "mu")
    has_prior = spec.prior is not None or not spec.weight_includes_prior
    return has_prior and all(None not in share for share in shares)


def fixed_model(spec: Spec) -> Model:
    if not is_fixed(spec):
        raise InputError(
            "The spec must fix m and u for every level, and either give the prior or set "
            "weight_includes_prior = false."
        )
    levels = {
        comparison.name: tuple(
            LevelFit(m=Parameter(value=m, origin="fixed"), u=Parameter(value=u, origin="fixed"))
            for m, u in zip(*(fixed_shares(comparison, name) for name in "mu"), strict=True)
            if m and u
        )
        for comparison in spec.comparisons
    }
    prior = None if spec.prior is None else Parameter(value=spec.prior, origin="fixed")
    return Model(spec=spec, prior=prior, levels=levels)
