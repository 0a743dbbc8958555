"""The m, u and prior of a Splink model, with the values that Splink assumes where it has none.

An untrained comparison gives its top level m = 0.95 and 10 bits. The other levels share the rest
of m equally, with weights evenly spaced from -5 to 3 bits.
"""

from cutline.engine.model.doubts import ModelDoubt
from cutline.engine.model.model import LevelFit, Model, Parameter
from cutline.interop.splink.settings import DEFAULT_PRIOR, SplinkComparison, SplinkSettings
from cutline.spec.spec import Spec


def with_parameters(spec: Spec, settings: SplinkSettings) -> Model:
    """The model that gives the spec's levels Splink's values."""
    levels = {comparison.name: _fits(comparison) for comparison in settings.comparisons}
    doubts = [
        ModelDoubt(code="untrained", comparison=comparison.name, levels=titles)
        for comparison in spec.comparisons
        if (
            titles := tuple(
                comparison.level(gamma).title
                for gamma, fit in enumerate(levels[comparison.name])
                if "default" in (fit.m.origin, fit.u.origin)
            )
        )
    ]
    prior = Parameter(value=settings.probability_two_random_records_match)
    if prior.value == DEFAULT_PRIOR:
        prior = Parameter(value=DEFAULT_PRIOR, origin="default")
        doubts.append(ModelDoubt(code="default_prior", numbers={"prior": DEFAULT_PRIOR}))
    return Model(spec=spec, prior=prior, levels=levels, doubts=tuple(doubts))


def values_in_use(comparison: SplinkComparison) -> list[tuple[float, float]]:
    """Each level's m and u as Splink takes them, from the strongest level down."""
    top, values = len(comparison.levels) - 1, []
    for gamma, level in zip(range(top, -1, -1), comparison.levels, strict=True):
        m, bits = (0.95, 10.0) if gamma == top else (0.05 / top, -5 + 8 * gamma / max(top - 1, 1))
        values.append((level.m_probability or m, level.u_probability or m / 2**bits))
    return values


def _fits(comparison: SplinkComparison) -> tuple[LevelFit, ...]:
    fits = []
    for level, (m, u) in zip(comparison.levels, values_in_use(comparison), strict=True):
        # Splink's default u exceeds 1 on the last of two levels, and so may an m that Cutline
        # exported. Only their ratio counts.
        excess = max(m, u, 1.0)
        fits.append(
            LevelFit(
                m=_parameter(m / excess, level.m_probability, level.fix_m_probability),
                u=_parameter(u / excess, level.u_probability, level.fix_u_probability),
            )
        )
    return tuple(reversed(fits))


def _parameter(value: float, given: float | None, fixed: bool) -> Parameter:
    if given is None:
        return Parameter(value=value, origin="default")
    return Parameter(value=value, origin="fixed" if fixed else "estimated")
