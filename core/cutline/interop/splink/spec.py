"""The comparisons and blocking rules of a Splink model as a spec."""

from collections.abc import Iterator
from contextlib import contextmanager

import pydantic
from sqlglot.errors import SqlglotError

from cutline.errors import InputError
from cutline.interop.elsewhere import compared_elsewhere
from cutline.interop.splink.conditions import Translator
from cutline.interop.splink.operands import Unsupported, text_field
from cutline.interop.splink.parameters import values_in_use
from cutline.interop.splink.settings import (
    SplinkComparison,
    SplinkLevel,
    SplinkRule,
    SplinkSettings,
)
from cutline.records.fields import Key
from cutline.spec.blocking import BlockingRule
from cutline.spec.levels import Comparison, Condition, Level
from cutline.spec.spec import Spec, explain

_REMEDY = (
    "Work it out as a column of the records and compare that, or score in Splink and import its "
    "predictions."
)


def translate(settings: SplinkSettings) -> Spec:
    translator = Translator(settings.sql_dialect)
    comparisons = tuple(_comparison(translator, each) for each in settings.comparisons)
    rules = settings.blocking_rules_to_generate_predictions
    blocking = tuple(rule for each in rules for rule in _rules(translator, each))
    return Spec(
        fields=tuple(translator.fields.values()),
        comparisons=comparisons,
        blocking=blocking or (BlockingRule(),),
        rivals=False,
        as_splink=True,
        within_sources=settings.link_type != "link_only",
    )


def described(settings: SplinkSettings) -> Spec:
    """The levels by their labels alone, with none of their SQL."""
    comparisons = tuple(
        compared_elsewhere(each.name, [v.label_for_charts or v.sql_condition for v in each.levels])
        for each in settings.comparisons
    )
    return Spec(comparisons=comparisons, within_sources=settings.link_type != "link_only")


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except Unsupported as error:
        raise InputError(
            f"Cutline has no exact equivalent of {error} in {place}. {_REMEDY}"
        ) from error
    except pydantic.ValidationError as error:
        raise InputError(f"Cutline cannot use {place}: {explain(error)}.") from error
    except (SqlglotError, RecursionError) as error:
        raise InputError(f"The SQL of {place} cannot be parsed. Check it in Splink.") from error


def _rules(translator: Translator, rule: SplinkRule) -> list[BlockingRule]:
    place = f"the Splink blocking rule {' '.join(rule.blocking_rule.split())[:160]}"
    with _reading(place):
        return translator.rules(rule.blocking_rule, rule.arrays_to_explode)


def _comparison(translator: Translator, comparison: SplinkComparison) -> Comparison:
    place = f"the Splink comparison “{comparison.output_column_name}”"
    first, *rest = comparison.comparison_levels
    if any(level.is_null_level for level in rest) or not comparison.levels[-1].is_else:
        raise InputError(f"Put the only null level of {place} first, and end it with ELSE.")
    # An empty group is always present: with no null level, missing values fall to ELSE.
    needs: tuple[tuple[Key, ...], ...] = ((),)
    if first.is_null_level:
        with _reading(f"the null level of {place}"):
            needs = translator.needs(first.sql_condition)
    conditions = []
    for level in comparison.levels[:-1]:
        with _reading(f"the level “{level.label_for_charts or level.sql_condition}” of {place}"):
            conditions.append(translator.condition(level.sql_condition))
    with _reading(place):
        return _assembled(translator, comparison, conditions, needs)


def _assembled(
    translator: Translator,
    comparison: SplinkComparison,
    conditions: list[Condition],
    needs: tuple[tuple[Key, ...], ...],
) -> Comparison:
    subject = next(conditions[0].tests()).field
    conditions = [_never_on_empty(test, conditions[:n]) for n, test in enumerate(conditions)]
    parts = zip(
        [*conditions, Condition()], comparison.levels, values_in_use(comparison), strict=True
    )
    levels = [_level(translator, _about(test, subject), level, u) for test, level, (_, u) in parts]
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


def _never_on_empty(condition: Condition, earlier: list[Condition]) -> Condition:
    """DuckDB gives two empty strings a Jaro similarity of 0, where Cutline's is 1."""
    if condition.metric is None:
        parts = {
            joint: tuple(_never_on_empty(part, earlier) for part in tests)
            for joint, tests in (("all", condition.all), ("any", condition.any))
        }
        return condition.model_copy(update=parts)
    is_caught = condition.model_copy(update={"metric": "exact", "cut": None}) in earlier
    if not condition.metric.startswith("jaro") or is_caught or "not_empty" in condition.steps[-1:]:
        return condition
    return condition.model_copy(update={"steps": (*condition.steps, "not_empty")})


def _about(condition: Condition, subject: str | None) -> Condition:
    """A single test of the comparison's own field need not name it."""
    if condition.field == subject and condition.other is None:
        return condition.model_copy(update={"field": None})
    return condition


def _level(translator: Translator, condition: Condition, level: SplinkLevel, u: float) -> Level:
    plain = Level(
        **condition.model_dump(),
        label=level.label_for_charts,
        m=level.m_probability if level.fix_m_probability else None,
        u=level.u_probability if level.fix_u_probability else None,
    )
    if level.tf_adjustment_column is None or level.is_else:
        return plain
    field = text_field(level.tf_adjustment_column.strip('"`'))
    return plain.model_copy(
        update={
            "frequency_field": translator.use(field),
            "frequency_weight": level.tf_adjustment_weight or 1.0,  # Splink reads 0 as 1.
            "frequency_u": u if level.disable_tf_exact_match_detection else None,
            "frequency_floor": level.tf_minimum_u_value,
        }
    )
