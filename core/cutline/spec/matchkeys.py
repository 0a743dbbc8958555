"""Matchkeys as a user names them: by their columns."""

from collections.abc import Sequence

from cutline.records.fields import Field, Key
from cutline.records.headers import find_column, require_column
from cutline.records.placeholders import placeholders_in
from cutline.records.records import Records
from cutline.spec.blocking import BlockingRule
from cutline.spec.edits import all_fields, revise, with_field
from cutline.spec.spec import Spec

_PARTIAL = ("suffix", "year", "visible")
"""Fields that keep only a part of their column."""


def with_keys_of(spec: Spec, records: Records, keys: Sequence[str | Sequence[str]]) -> Spec:
    """The spec with these matchkeys in place of its own. Each is `a+b`, or a list of columns."""
    rules = []
    for key in keys:
        if isinstance(key, str):
            key = [key] if find_column(records.columns, key) else _columns(records, key)
        fields = [_field(spec, records, name.strip()) for name in key]
        for field in fields:
            spec = with_field(spec, field)
        rules.append(BlockingRule(keys=tuple(Key(field=field.name) for field in fields)))
    return revise(spec, matchkeys=tuple(rules))


def _columns(records: Records, key: str) -> list[str]:
    """Commas part columns too, as in other lists, unless a column's name holds them."""
    parts = [part.strip() for part in key.split("+")]
    listed = ([part] if find_column(records.columns, part) else part.split(",") for part in parts)
    return [name for names in listed for name in names]


def _field(spec: Spec, records: Records, name: str) -> Field:
    """The spec's field for the whole column, or a new one in which placeholders are missing."""
    known = {field.name: field for field in all_fields(spec)}
    if name in known and find_column(records.columns, name) is None:
        return known[name]
    column = require_column(records.columns, name, "the records")
    field = known.get(column)
    if field is not None and field.inputs == (column,) and field.part not in _PARTIAL:
        return field
    missing = placeholders_in(records.table[column])
    name = column if field is None else f"whole {column}"
    return Field(name=name, columns=() if field is None else (column,), missing=missing)
