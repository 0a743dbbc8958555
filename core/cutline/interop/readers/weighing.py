"""The weights and the model of imported pairs, from whichever of them the user has."""

from dataclasses import dataclass, replace

from cutline.arrays import Floats, Ints
from cutline.engine.model.fixed import fixed_model, is_fixed
from cutline.engine.model.model import Model
from cutline.engine.scoring.weigh import weigh_gammas
from cutline.errors import InputError, Setting
from cutline.interop.readers.columns import PairColumns
from cutline.interop.readers.levels import (
    Levels,
    levels_as_found,
    levels_of_features,
    levels_of_spec,
)
from cutline.interop.readers.scores import read_scores
from cutline.records import text
from cutline.records.headers import listed
from cutline.records.numbers import number_share
from cutline.records.reading import Mark, Reading
from cutline.records.records import Records
from cutline.spec.spec import Spec


@dataclass(frozen=True, eq=False)
class Weighed:
    """Each row's weight and gammas, the model behind them, and that model's origin in words."""

    weight: Floats
    gammas: dict[str, Ints]
    model: Model
    method: str
    notes: tuple[str, ...] = ()


def weigh_by_model(
    reading: Reading, columns: PairColumns, model: Model, prefix: str, decimal: Mark | None
) -> Weighed:
    """Splink's predictions keep their own weights, which include its term frequencies."""
    if columns.score is None:
        return _from_levels(levels_of_spec(reading, model.spec, prefix), model, "Splink model")
    has_levels = any(name.startswith(prefix) for name in reading.table.column_names)
    gammas = levels_of_spec(reading, model.spec, prefix).gammas if has_levels else {}
    scores = read_scores(reading, columns.score, columns.scale, decimal)
    return Weighed(scores.weight, gammas, model, "Splink model", scores.notes)


def with_levels_compared(weighed: Weighed, records: Records, left: Ints, right: Ints) -> Weighed:
    """Splink leaves out the gammas along with the fields, so they come from the records."""
    spec = weighed.model.spec
    if not set(spec.columns) <= set(records.columns):
        note = (
            "The model is left out, because the pairs have no levels and the records lack its "
            "columns. Give the records, or predict with retain_matching_columns."
        )
        bare = Model(spec=Spec(within_sources=spec.within_sources))
        return replace(weighed, model=bare, method="scored elsewhere", notes=(*weighed.notes, note))
    from cutline.engine.compare.comparer import Comparer
    from cutline.records.values import Values

    gammas = Comparer(Values(records, spec.fields), spec.comparisons).gammas(left, right)
    return replace(weighed, gammas=dict(zip(weighed.model.levels, gammas.T, strict=True)))


def weigh_by_spec(
    reading: Reading, columns: PairColumns, spec: Spec, decimal: Mark | None
) -> Weighed:
    """A spec weighs the gammas afresh. One with no comparisons only sets options."""
    if not spec.comparisons:
        weighed = weigh_as_found(reading, columns, decimal)
        found = weighed.model.spec
        kept = {"comparisons": found.comparisons} | found.model_dump(
            include={"weight_includes_prior"}, exclude_defaults=True
        )
        model = weighed.model.model_copy(update={"spec": spec.model_copy(update=kept)})
        return replace(weighed, model=model)
    levels = levels_of_spec(reading, spec)
    if columns.score is not None:
        note = f"The weights come from the spec. To keep “{columns.score}”, give no spec."
        levels = replace(levels, notes=(note,))
    if is_fixed(spec):
        return _from_levels(levels, fixed_model(spec), "fixed in the spec")
    return _estimated(levels)


def weigh_as_found(reading: Reading, columns: PairColumns, decimal: Mark | None) -> Weighed:
    levels = levels_as_found(reading)
    if columns.score is None and not levels.gammas:
        features = _features(reading, columns)
        if len(features) == 1:
            columns = replace(columns, score=features[0], scale="score")
        else:
            levels = levels_of_features(reading, features, decimal)
    if columns.score is None:
        return _estimated(levels)
    scores = read_scores(reading, columns.score, columns.scale, decimal)
    return Weighed(scores.weight, levels.gammas, scores.model, "scored elsewhere", scores.notes)


def _features(reading: Reading, columns: PairColumns) -> list[str]:
    """The columns of numbers that are about a pair, and not about one of its records."""
    names = reading.table.column_names
    own = {field + side for field in columns.fields(names) for side in ("_l", "_r")}
    features = [
        name
        for name in columns.others(names)
        if name not in own and number_share(text.spread(reading.table[name])) > 0.5
    ]
    if not features:
        raise InputError(
            f"{reading.name} has no “match_weight”, probability, score or “gamma_” columns. It has "
            f"{listed(names, 30)}. Map the score to one of those names.",
            Setting("mapping", "OLD=match_weight"),
        )
    return features


def _estimated(levels: Levels) -> Weighed:
    from cutline.engine.estimation.patterns import fit_patterns

    note = "Estimated m and u from these pairs alone, so u is among compared pairs, not all pairs."
    model = fit_patterns(levels.spec, levels.gammas)
    return _from_levels(replace(levels, notes=(*levels.notes, note)), model, "EM on imported pairs")


def _from_levels(levels: Levels, model: Model, method: str) -> Weighed:
    notes = levels.notes
    if adjusted := [each.name for each in model.spec.comparisons if each.frequency != "none"]:
        notes += (f"Levels alone give no value frequencies, so {listed(adjusted)} go without.",)
    return Weighed(weigh_gammas(model, levels.gammas), levels.gammas, model, method, notes)
