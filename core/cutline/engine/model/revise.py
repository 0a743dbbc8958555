"""A model with some values newly fixed by hand, and every other estimate left as it was."""

from collections.abc import Sequence

from cutline.engine.model.fixed import fixed_shares
from cutline.engine.model.model import LevelFit, Model, Parameter
from cutline.spec.levels import Level
from cutline.spec.spec import Spec

TINY = 1e-15


def revise(model: Model, before: Spec, after: Spec) -> Model | None:
    """The model of `after`, given that of `before`; None if more than fixing values has changed."""
    if after == before or _bare(after) != _bare(before) or _frees(before, after):
        return None
    comparisons, levels = [], {}
    for chosen, used in zip(after.comparisons, model.spec.comparisons, strict=True):
        # A format-1 model may lack levels, and a value fixed on one of those must bring it back.
        kept = [_bare_level(level) for level in used.levels]
        if any(_bare_level(level) not in kept and (level.m or level.u) for level in chosen.levels):
            return None
        still = tuple(level for level in chosen.levels if _bare_level(level) in kept)
        comparison, fits = used.model_copy(update={"levels": still}), model.levels[used.name]
        if comparison != used:
            ms = with_fixed([fit.m for fit in fits], fixed_shares(comparison, "m"))
            us = with_fixed([fit.u for fit in fits], fixed_shares(comparison, "u"))
            fits = tuple(LevelFit(m=m, u=u) for m, u in zip(ms, us, strict=True))
        comparisons.append(comparison)
        levels[used.name] = fits
    spec = model.spec.model_copy(update={"comparisons": tuple(comparisons), "prior": after.prior})
    prior = model.prior if after.prior is None else Parameter(value=after.prior, origin="fixed")
    return model.model_copy(update={"spec": spec, "levels": levels, "prior": prior, "rounds": ()})


def with_fixed(shares: Sequence[Parameter], fixed: Sequence[float | None]) -> list[Parameter]:
    """The fixed values, and the other shares scaled to divide what those leave."""
    if not any(fixed):
        return list(shares)
    free = sum(share.value for share, value in zip(shares, fixed, strict=True) if value is None)
    scale = (1 - sum(value or 0 for value in fixed)) / max(free, TINY)
    return [
        share.model_copy(update={"value": min(max(share.value * scale, TINY), 1.0)})
        if value is None
        else Parameter(value=value, origin="fixed")
        for share, value in zip(shares, fixed, strict=True)
    ]


def _bare_level(level: Level) -> Level:
    return level.model_copy(update={"m": None, "u": None})


def _bare(spec: Spec) -> dict[str, object]:
    levels = {"levels": {"__all__": {"m", "u"}}}
    return spec.model_dump(exclude={"prior": True, "comparisons": {"__all__": levels}})


def _frees(before: Spec, after: Spec) -> bool:
    """Whether a value that was fixed is now left to estimation."""

    def values(spec: Spec) -> list[float | None]:
        levels = (level for comparison in spec.comparisons for level in comparison.levels)
        return [spec.prior, *(value for level in levels for value in (level.m, level.u))]

    return any(old and not new for old, new in zip(values(before), values(after), strict=True))
