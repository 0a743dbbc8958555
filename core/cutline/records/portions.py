"""Cleaning a column's distinct values in portions, one for each of a cluster's workers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cutline.records.clean import Cleaned, clean
from cutline.records.fields import Field
from cutline.threads import slices
from cutline.workers import portions, share

FEWEST = 2_000
"""Fewer values are cleaned sooner than they are sent."""


def clean_in_portions(values: pa.Array, field: Field) -> Cleaned:
    """As `clean`. Dates and numbers stay whole, since how one is read depends on the others."""
    if len(values) < FEWEST:
        return clean(values, field)
    size = len(values) if field.kind in ("date", "number") else -(-len(values) // portions())
    parts = [values[part] for part in slices(len(values), size)]
    cleaned = list(share(_clean, field, parts, 1, excerpt=_copied, load=lambda part: 1.0))
    if len(cleaned) == 1:
        return cleaned[0]
    numbers = [each.numbers for each in cleaned if each.numbers is not None]
    text = pa.concat_arrays([each.text.cast(cleaned[0].text.type) for each in cleaned])
    return Cleaned(text, np.concatenate(numbers) if numbers else None)


def _clean(field: Field, values: pa.Array) -> Cleaned:
    return clean(values, field)


def _copied(field: Field, parts: Sequence[pa.Array]) -> tuple[Field, list[pa.Array]]:
    """A slice would take its whole column along."""
    return field, [pa.concat_arrays([part]) for part in parts]
