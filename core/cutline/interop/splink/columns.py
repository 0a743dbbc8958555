"""A spec's keys as DuckDB SQL, and the table of records that this SQL reads.

A step that SQL can take is written out. Any other key is a column of the prepared records.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot.dialects import DuckDB

from cutline.interop.splink.sql import WEIGHT_BITS
from cutline.records.fields import Field, Key
from cutline.records.numbers import to_numbers
from cutline.records.text import flat
from cutline.records.tokens import Unit
from cutline.records.values import Values
from cutline.spec.levels import TOKEN_READS
from cutline.spec.spec import Spec

Form = Literal["text", "items", "words", "grams", "numerals", "keys", "latitude", "longitude"]

_LIST = pa.list_(pa.string())


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _regex(value: str, argument: str) -> str:
    numbered = re.fullmatch(r"(.*)\[(\d)\]", argument, re.DOTALL)
    pattern, group = numbered.groups() if numbered else (argument, "0")
    return f"NULLIF(regexp_extract({value}, {literal(pattern)}, {group}), '')"


_STEPS: dict[str, Callable[[str, str], str]] = {
    "prefix": lambda value, n: f"substr({value}, 1, {int(n)})",
    "suffix": lambda value, n: f"right({value}, {int(n)})",
    "slice": lambda value, at: "substr({}, {}, {})".format(value, *map(int, at.split(":"))),
    "regex": _regex,
    "lower": lambda value, _: f"lower({value})",
    "upper": lambda value, _: f"upper({value})",
    "trim": lambda value, _: f"trim({value})",
    "not_empty": lambda value, _: f"NULLIF({value}, '')",
    "user": lambda value, _: _regex(value, "^[^@]+"),
    "year": lambda value, _: f"substr({value}, 1, 4)",
}


@dataclass(frozen=True)
class Prepared:
    """One column of the prepared records."""

    key: Key
    form: Form


class Columns:
    """Names the columns that a model's SQL reads. A place is `{}_l` or `l.{}`, and so on."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self.used: dict[str, Prepared] = {}

    def name(self, key: Key, form: Form = "text") -> str:
        """A field that is one column as typed keeps that column's name."""
        field = self._spec.field(key.field)
        words = [field.inputs[0] if is_as_typed(field) else field.name, *key.steps]
        if form in ("latitude", "longitude"):
            words = [field.inputs[form == "longitude"]] if field.inputs[1:] else [*words, form]
        elif form in TOKEN_READS:
            # The values go too, so that Cutline can read the model back.
            listed = field.kind == "list" and not key.steps
            words = [self.name(key, "items" if listed else "text"), *["items"] * listed, form]
        elif form != "text" and (form != "items" or field.kind != "list" or key.steps):
            words.append(form)
        name = re.sub(r"[^\w ]+", "_", "_".join(words))
        # Splink's own SQL fails on a column whose name needs quotes.
        if name[0].isdigit() or name.lower() in DuckDB.generator_class.RESERVED_KEYWORDS:
            name = f"field_{name}"
        if form != "text" or name not in self.used:
            self.used[name] = Prepared(key, form)
        return name

    def read(self, key: Key, place: str, form: Form = "text") -> str:
        steps = [step.partition(":") for step in key.steps]
        if form != "text" or any(name not in _STEPS for name, _, _ in steps):
            return _quoted(self.name(key, form), place)
        value = _quoted(self.name(Key(field=key.field)), place)
        if steps and self._spec.field(key.field).kind in ("date", "number"):
            value = f"CAST({value} AS TEXT)"
        for name, _, argument in steps:
            value = _STEPS[name](value, argument)
        return value

    def table(self, values: Values) -> dict[str, pa.Array]:
        """Every column that has been named, with a row for each record."""
        return {name: _column(values, prepared) for name, prepared in self.used.items()}


def is_as_typed(field: Field) -> bool:
    return not (field.clean or field.missing or field.rounded or field.needed[1:])


def _quoted(name: str, place: str) -> str:
    return place.format(f'"{name}"') if "." in place else f'"{place.format(name)}"'


def _column(values: Values, prepared: Prepared) -> pa.Array:
    key, form = prepared.key, prepared.form
    field, raw = values.field(key.field), values.records.table
    name = field.inputs[0]
    # Several fields may read such a column, and the SQL does for each what that field does.
    if form == "text" and is_as_typed(field) and not key.steps:
        return flat(values.records.as_typed(name) if field.keep_blanks else raw[name])
    if form in ("latitude", "longitude") and not field.clean and field.inputs[1:]:
        numbers = to_numbers(raw[field.inputs[form == "longitude"]], field)
        return pa.array(numbers, mask=np.isnan(numbers))
    column = values.column(key)
    distinct = column.text.cast(pa.string())
    if form == "items":
        distinct = pc.if_else(
            pc.equal(distinct, ""), pa.scalar([], _LIST), column.items.cast(_LIST)
        )
    elif form == "keys":
        lists = values.key_lists(key, key)[0]
        distinct = pa.ListArray.from_arrays(lists.starts.astype(np.int32), lists.keys)
    elif form in TOKEN_READS:
        tokens, weights = values.tokens([key], column, cast(Unit, form))
        packed = tokens.ids.astype(np.int64) << WEIGHT_BITS | weights[tokens.ids]
        distinct = pa.ListArray.from_arrays(tokens.starts.astype(np.int32), packed)
    elif form != "text" and column.numbers is not None:
        distinct = pa.array(column.numbers[:, int(form == "longitude")], from_pandas=True)
    return distinct.take(pa.array(column.codes, mask=column.codes < 0))
