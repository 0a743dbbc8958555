"""Drafting for records under a stock name such as `John Doe`.

They often share a stock address and date as well. None of that is agreement.
"""

from collections import Counter

import numpy as np

from cutline.records.fields import Field, Key, StandIns
from cutline.records.stand_ins import stock_named
from cutline.records.values import Values
from cutline.spec.drafting import Drafting

LEAST = 3
"""Fewer records than this may be those of a real John Doe."""
MOST_LISTED = 100


def draft_stand_ins(draft: Drafting) -> None:
    """In such records the name is missing, and so is every value that they repeat."""
    given, family = draft.with_part("given"), draft.with_part("family")
    if not (given and family):
        return
    pairs = zip(given.readings, family.readings, strict=False)
    names = tuple(tuple(dict.fromkeys(first.inputs + last.inputs)) for first, last in pairs)
    rows = np.unique(np.concatenate([stock_named(draft.records, own) for own in names]))
    if len(rows) < LEAST:
        return
    values = Values(draft.records.take(rows), draft.fields.values())
    counts = {name: _counts(values, name) for name in draft.fields}
    for field in draft.fields.values():
        birthdays = [n for date, n in counts[field.name].items() if not _is_default(date)]
        if field.kind == "date" and draft.is_personal(field) and len(rows) in birthdays:
            return
    for field in list(draft.fields.values()):
        stock = _stock_values(field, counts[field.name])
        if field in (given, family) or len(stock) > MOST_LISTED:
            stock = ()
        elif not stock:
            continue
        stand_ins = StandIns(names=names, values=stock)
        draft.put(field.model_copy(update={"stand_ins": stand_ins}), None)


def _counts(values: Values, name: str) -> Counter[str]:
    column = values.column(Key(field=name))
    return Counter(dict(zip(column.text.to_pylist(), column.counts.tolist(), strict=True)))


def _is_default(date: str) -> bool:
    return len(date) < 10 or date.endswith("-01-01")


def _stock_values(field: Field, counts: Counter[str]) -> tuple[str, ...]:
    guessed = _is_default if field.kind == "date" else lambda _: False
    return tuple(sorted(v for v, count in counts.items() if count >= LEAST or guessed(v)))
