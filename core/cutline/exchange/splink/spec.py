"""The comparisons and blocking rules of a Splink model as a spec."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlglot.errors import SqlglotError

from cutline.blocking.rules import Rule
from cutline.compare.levels import Comparison, Condition, Level
from cutline.errors import InputError
from cutline.exchange.splink.conditions import Translator
from cutline.exchange.splink.operands import Unsupported, text_field
from cutline.exchange.splink.settings import Settings, SplinkComparison, SplinkLevel, SplinkRule
from cutline.model.spec import Spec
from cutline.records.fields import Field, Key

_REMEDY = (
    "Work it out as a column of the records and compare that, or score in Splink and import its "
    "predictions."
)


def translate(settings: Settings) -> Spec:
    translator = Translator(settings.sql_dialect)
    comparisons = tuple(_comparison(translator, each) for each in settings.comparisons)
    rules = settings.blocking_rules_to_generate_predictions
    blocking = tuple(rule for each in rules for rule in _rules(translator, each))
    return Spec(
        fields=tuple(translator.fields.values()),
        comparisons=comparisons,
        blocking=blocking or (Rule(),),
        rivals=False,
        within_sources=settings.link_type != "link_only",
    )


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        raise InputError(
            f"Cutline has no exact equivalent of {error} in {place}. {_REMEDY}"
        ) from error
    except (SqlglotError, RecursionError) as error:
        raise InputError(f"The SQL of {place} cannot be parsed. Check it in Splink.") from error


def _rules(translator: Translator, rule: SplinkRule) -> list[Rule]:
    place = f"the Splink blocking rule {' '.join(rule.blocking_rule.split())[:160]}"
    if rule.arrays_to_explode:
        raise InputError(f"Cutline has no equivalent of arrays_to_explode in {place}. {_REMEDY}")
    with _reading(place):
        return translator.rules(rule.blocking_rule)


def _comparison(translator: Translator, comparison: SplinkComparison) -> Comparison:
    place = f"the Splink comparison “{comparison.output_column_name}”"
    first, *rest = comparison.comparison_levels or (None,)
    if first is None or len(comparison.levels) < 2 or not comparison.levels[-1].is_else:
        raise InputError(f"The levels of {place} must be at least one test, followed by ELSE.")
    if any(level.is_null_level for level in rest):
        raise InputError(f"Make the null level of {place} its first level, and its only one.")
    with _reading(place):
        # An empty group is always present: with no null level, missing values fall to ELSE.
        needs: tuple[tuple[Key, ...], ...] = ((),)
        if first.is_null_level:
            needs = translator.needs(first.sql_condition)
        conditions = [translator.condition(each.sql_condition) for each in comparison.levels[:-1]]
    subject = next(conditions[0].tests()).field
    levels = [
        _level(translator, _about(condition, subject), level)
        for condition, level in zip(conditions, comparison.levels, strict=False)
    ]
    last = comparison.levels[-1].model_copy(update={"tf_adjustment_column": None})
    levels.append(_level(translator, Condition(), last))
    adjusted = any(level.frequency_field for level in levels)
    return Comparison(
        name=comparison.name,
        field=None if subject == comparison.name else subject,
        levels=tuple(
            level.model_copy(update={"frequency_weight": 0.0})
            if adjusted and level.frequency_field is None
            else level
            for level in levels
        ),
        frequency="full" if adjusted else "none",
        needs=needs,
    )


def _about(condition: Condition, subject: str | None) -> Condition:
    """A single test of the comparison's own field need not name it."""
    if condition.field == subject and condition.other is None:
        return condition.model_copy(update={"field": None})
    return condition


def _level(translator: Translator, condition: Condition, level: SplinkLevel) -> Level:
    plain = Level(
        **condition.model_dump(),
        label=level.label_for_charts,
        m=level.m_probability if level.fix_m_probability else None,
        u=level.u_probability if level.fix_u_probability else None,
    )
    if level.tf_adjustment_column is None:
        return plain
    column = level.tf_adjustment_column.strip('"`')
    field = text_field(column)
    if level.disable_tf_exact_match_detection:
        # No level is an exact test of this second name, so the level's own u is the reference.
        field = Field(name=f"{column} (frequency)", columns=(column,), clean=False)
    return plain.model_copy(
        update={
            "frequency_field": translator.use(field),
            "frequency_weight": level.tf_adjustment_weight or 1.0,  # Splink reads 0 as 1.
            "frequency_floor": level.tf_minimum_u_value,
        }
    )
