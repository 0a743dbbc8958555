"""A run's model as settings that Splink loads, with a sentence for each term that it cannot take.

Splink adds w·log2(u / f) for a value of share f. On an exact level, both of Cutline's adjustments
are that plus a constant, which goes into m.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pyarrow as pa

from cutline.engine.model.census import is_plain_exact
from cutline.errors import InputError
from cutline.interop.splink.columns import Columns, Form, is_as_typed, literal
from cutline.interop.splink.sql import (
    SECONDS_A_DAY,
    STRING_FUNCTIONS,
    km_sql,
    set_score_sql,
    start_sql,
    token_score_sql,
    unsigned_gap_sql,
)
from cutline.records.fields import Key
from cutline.records.headers import listed
from cutline.records.steps import gives_several
from cutline.runs.as_splink import is_one_sided
from cutline.runs.run import Run
from cutline.spec.blocking import BlockingRule
from cutline.spec.levels import METRICS, TOKEN_READS, Comparison, Condition

Json = dict[str, Any]
_SIDES = ("{}_l", "{}_r")
_RELATIONS = {"≥": ">=", "≤": "<=", "<": "<"}


@dataclass(frozen=True)
class Translation:
    settings: Json
    columns: Columns
    notes: tuple[str, ...]


def to_splink(run: Run) -> Translation:
    if not run.can_score:
        raise InputError(
            "These pairs were scored elsewhere, and their model does not say how to compare "
            "records. Link the records in Cutline to get one that does."
        )
    return _Writer(run).translation()


def prepared_records(run: Run) -> pa.Table:
    """The records as the model compares them, under the names that its SQL uses."""
    records = run.records
    keys = {records.id_column or "unique_id": records.ids}
    if len(records.sources) > 1:
        keys["source_dataset"] = records.source_names(np.arange(len(records)))
    return pa.table(keys | to_splink(run).columns.table(run.scorer.values))


class _Writer:
    def __init__(self, run: Run) -> None:
        self._run, self._model, self._spec = run, run.model, run.model.spec
        self._columns = Columns(self._spec)
        self._unadjusted: dict[str, None] = {}
        self._shifted: dict[str, None] = {}

    def translation(self) -> Translation:
        records, prior = self._run.records, self._model.prior
        linking = "link_and_dedupe" if self._spec.within_sources else "link_only"
        rules = [self._rule(rule) for rule in self._spec.blocking]
        settings = {
            "link_type": linking if len(records.sources) > 1 else "dedupe_only",
            "probability_two_random_records_match": prior.value if prior else 0.5,
            "unique_id_column_name": records.id_column or "unique_id",
            "sql_dialect": "duckdb",
            "blocking_rules_to_generate_predictions": rules,
            "comparisons": [self._comparison(each) for each in self._spec.comparisons],
        }
        return Translation(settings, self._columns, tuple(self._notes()))

    def _notes(self) -> Iterator[str]:
        spec, model, used = self._spec, self._model, self._columns.used
        fields = (spec.field(prepared.key.field) for prepared in used.values())
        if cleaned := [f.name for f in dict.fromkeys(fields) if f.clean or f.missing or f.without]:
            yield (
                f"Splink does not clean values, and Cutline cleans {listed(cleaned)}. Give Splink "
                "the export “splink-records” to get the same levels."
            )
        if derived := [name for name in used if name not in self._run.records.columns]:
            yield f"The model reads {listed(derived)}, which the export “splink-records” supplies."
        if self._shifted:
            yield (
                f"On the exact levels of {listed(self._shifted)}, m includes a constant part of "
                "the frequency adjustment, so it is no probability there and may exceed 1."
            )
        if self._unadjusted:
            yield (
                "Splink cannot express the value-frequency adjustment on the inexact levels of "
                f"{listed(self._unadjusted)}. Those levels go without it."
            )
        if model.corrections:
            names = listed(f"{each.first} × {each.second}" for each in model.corrections)
            yield f"Splink cannot express the two-way corrections {names}. They are left out."
        if model.origins:
            yield (
                f"Splink cannot count frequencies within {model.origins.comparison}. It counts "
                "them over all records, so names that are common in one place weigh more there."
            )
        if model.alike_classes:
            yield (
                "Splink cannot express the term for look-alikes, such as members of one household. "
                "It is left out, so such pairs weigh more there."
            )
        if model.learned:
            yield "Splink cannot express the terms learned from verdicts. They are left out."
        if spec.has_rivals:
            yield "Splink cannot express the evidence from a record's rivals. It is left out."
        if spec.matchkeys:
            yield "A Splink model has no deterministic passes. The matchkeys are left out."
        if not spec.weight_includes_prior and model.prior:
            yield f"Splink's weights include the prior, which adds {model.prior_bits:.2f} bits."
        if is_one_sided(spec):
            yield (
                "Some tests depend on which record is the left one. Splink takes the lower source "
                "name and id, and Cutline the earlier row."
            )
        yield f"To keep the same pairs, predict with threshold_match_weight={spec.floor:g}."

    def _rule(self, rule: BlockingRule) -> Json:
        tests, exploded, read = [], [], self._columns.read
        for ours, theirs in zip(rule.keys, rule.others or rule.keys, strict=True):
            form: Form = "text"
            if gives_several(ours):
                _require_one_field(ours, theirs)
                form = "keys"
                if ours.steps == ("any_word",) and self._spec.field(ours.field).kind == "list":
                    form, ours, theirs = "items", Key(field=ours.field), Key(field=ours.field)
                exploded.append(self._columns.name(ours, form))
            tests.append(f"{read(ours, 'l.{}', form)} = {read(theirs, 'r.{}', form)}")
        settings = {"blocking_rule": " AND ".join(tests) or "1 = 1", "sql_dialect": "duckdb"}
        return settings | {"arrays_to_explode": exploded} if exploded else settings

    def _comparison(self, comparison: Comparison) -> Json:
        groups = comparison.needs or [(Key(field=name),) for name in comparison.fields]
        levels: list[Json] = []
        if all(groups):
            absent = (
                " OR ".join(
                    f"{self._present(key, side)} IS NULL" for key in group for side in _SIDES
                )
                for group in groups
            )
            null = " AND ".join(f"({test})" for test in absent)
            levels.append(
                {"sql_condition": null, "label_for_charts": "missing", "is_null_level": True}
            )
        levels += [self._level(comparison, g) for g in reversed(range(len(comparison.levels)))]
        # Splink puts the name into its SQL without quotes.
        name = re.sub(r"\W+", "_", comparison.name)
        return {"output_column_name": name, "comparison_levels": levels}

    def _present(self, key: Key, side: str) -> str:
        field = self._spec.field(key.field)
        if field.kind == "point":
            return self._columns.read(key, side, "latitude")
        if field.kind == "date" and field.date_format and not field.clean:
            return self._date(key, side)
        return self._columns.read(key, side)

    def _level(self, comparison: Comparison, gamma: int) -> Json:
        level, fit = comparison.level(gamma), self._model.levels[comparison.name][gamma]
        return {
            "sql_condition": self._condition(level, comparison.subject) if gamma else "ELSE",
            "label_for_charts": level.title,
            "m_probability": fit.m.value,
            "u_probability": fit.u.value,
        } | self._frequency(comparison, gamma)

    def _frequency(self, comparison: Comparison, gamma: int) -> Json:
        scorer, level = self._run.scorer, comparison.level(gamma)
        found = [
            each
            for each in scorer.weigher.adjustments
            if (each.comparison, each.gamma) == (comparison.name, gamma)
        ]
        if not found:
            return {}
        if found[0].averaged:
            self._unadjusted[comparison.name] = None
            return {}
        key = Key(field=level.frequency_field or comparison.subject)
        settings = {
            "tf_adjustment_column": self._columns.name(key),
            "tf_adjustment_weight": level.frequency_weight,
            "tf_minimum_u_value": level.frequency_floor,
        }
        exact = (
            other.field or comparison.subject
            for other in comparison.levels
            if is_plain_exact(other)
        )
        as_splink = level.frequency_field in set(exact) and level.frequency_u is None
        if comparison.frequency == "full" and as_splink:
            return settings
        fit, counts = self._model.levels[comparison.name][gamma], scorer.values.column(key).counts
        if comparison.frequency == "sqrt":
            weight, floor = level.frequency_weight / 2, 0.0
        else:
            weight, floor = level.frequency_weight, level.frequency_floor
        theirs = weight * np.log2(fit.u.value / max(counts[0] / counts.sum(), floor))
        if abs(found[0].bits[0] - theirs) > 1e-9:
            self._shifted[comparison.name] = None
        return settings | {
            "tf_adjustment_weight": weight,
            "tf_minimum_u_value": floor,
            "disable_tf_exact_match_detection": True,
            "m_probability": float(fit.m.value * 2 ** (found[0].bits[0] - theirs)),
        }

    def _condition(self, condition: Condition, subject: str) -> str:
        if condition.metric is None:
            parts = (self._condition(part, subject) for part in condition.all or condition.any)
            return (" AND " if condition.all else " OR ").join(f"({part})" for part in parts)
        keys, metric = condition.keys(subject), METRICS[condition.metric]
        cut, relation = condition.cut or 0, _RELATIONS.get(metric.relation)

        def sides(form: Form = "text") -> list[str]:
            return [self._columns.read(k, side, form) for k, side in zip(keys, _SIDES, strict=True)]

        if condition.metric == "exact":
            return " = ".join(sides())
        if condition.metric == "start":
            return start_sql(cut, *sides())
        if metric.reads == "text":
            return f"{STRING_FUNCTIONS[condition.metric]}({', '.join(sides())}) {relation} {cut!r}"
        if condition.metric == "jaccard" and condition.steps[-1:] == ("letters",):
            keys = condition.model_copy(update={"steps": condition.steps[:-1]}).keys(subject)
            return f"jaccard({', '.join(sides())}) >= {cut!r}"
        if metric.reads == "items":
            return f"{set_score_sql(condition.metric, *sides('items'))} >= {cut!r}"
        if metric.reads in TOKEN_READS:
            _require_one_field(*keys)
            a, b = sides(cast(Form, metric.reads))
            return f"{token_score_sql(metric.reads, a, b)} {relation} {cut!r}"
        if metric.reads == "point":
            (lat_l, lat_r), (lon_l, lon_r) = sides("latitude"), sides("longitude")
            return f"{km_sql(lat_l, lon_l, lat_r, lon_r)} <= {cut!r}"
        if self._spec.field(keys[0].field).kind == "date" and condition.metric != "relative_gap":
            a, b = (f"EPOCH({self._date(k, side)})" for k, side in zip(keys, _SIDES, strict=True))
            return _gap(condition.metric, a, b, round(cut * SECONDS_A_DAY, 3))
        a, b = (f"TRY_CAST({side} AS DOUBLE)" for side in sides())
        return _gap(condition.metric, a, b, cut)

    def _date(self, key: Key, side: str) -> str:
        field, value = self._spec.field(key.field), self._columns.read(key, side)
        if is_as_typed(field) and field.date_format:
            return f"try_strptime({value}, {literal(field.date_format)})"
        return f"TRY_CAST({value} AS TIMESTAMP)"


def _require_one_field(ours: Key, theirs: Key) -> None:
    if ours != theirs:
        raise InputError(
            f"Splink cannot set the tokens of {ours} against those of {theirs}. Remove that level "
            "or blocking rule, and export again."
        )


def _gap(metric: str, a: str, b: str, cut: float) -> str:
    if metric == "relative_gap":
        return f"{unsigned_gap_sql(a, b)} < {cut!r}"
    if metric == "gap":
        return f"ABS({a} - {b}) <= {cut!r}"
    return f"{b} - {a} BETWEEN 0 AND {cut!r}" if metric == "rise" else _gap("rise", b, a, cut)
