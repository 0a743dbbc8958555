"""The m, u and prior of a Splink model, with the values that Splink assumes where it has none.

An untrained comparison gives its top level m = 0.95 and 10 bits. The other levels share the rest
of m equally, with weights evenly spaced from -5 to 3 bits.
"""

from cutline.exchange.splink.settings import DEFAULT_PRIOR, Settings, SplinkComparison
from cutline.model.model import LevelFit, Model, Parameter
from cutline.model.spec import Spec


def with_parameters(spec: Spec, settings: Settings) -> Model:
    """The model that gives the spec's levels Splink's values."""
    levels = {comparison.name: _fits(comparison) for comparison in settings.comparisons}
    doubts = [
        f"Splink has no trained {' or '.join(names)} for {comparison.name}, level "
        f"“{comparison.level(gamma).title}”, so its default is used."
        for comparison in spec.comparisons
        for gamma, fit in enumerate(levels[comparison.name])
        if (names := [n for n, p in (("m", fit.m), ("u", fit.u)) if p.origin == "default"])
    ]
    prior = Parameter(value=settings.probability_two_random_records_match)
    if prior.value == DEFAULT_PRIOR:
        prior = Parameter(value=DEFAULT_PRIOR, origin="default")
        doubts.append(f"The prior is Splink's default, {DEFAULT_PRIOR}.")
    return Model(spec=spec, prior=prior, levels=levels, doubts=tuple(doubts))


def _fits(comparison: SplinkComparison) -> tuple[LevelFit, ...]:
    top = len(comparison.levels) - 1
    fits = []
    for gamma, level in enumerate(reversed(comparison.levels)):
        m, bits = (0.95, 10.0) if gamma == top else (0.05 / top, -5 + 8 * gamma / max(top - 1, 1))
        # Splink's default u exceeds 1 for the last of two levels. Only the ratio counts.
        u = m / 2**bits
        excess = max(u, 1.0) if level.u_probability is None else 1.0
        fits.append(
            LevelFit(
                m=_parameter(level.m_probability, level.fix_m_probability, m, excess),
                u=_parameter(level.u_probability, level.fix_u_probability, u, excess),
            )
        )
    return tuple(fits)


def _parameter(value: float | None, fixed: bool, default: float, excess: float) -> Parameter:
    if value is None:
        return Parameter(value=default / excess, origin="default")
    return Parameter(value=value / excess, origin="fixed" if fixed else "estimated")
