"""Whether the compared fields can tell records apart at all.

A large entity and a common value look alike, so only a field's kind can say that the records which
share a town are not one thing. A firm's name, an address or a code is taken to name something.
"""

from math import prod

from cutline.engine.model.census import Census
from cutline.engine.model.doubts import ModelDoubt
from cutline.spec.leads import describes, is_area
from cutline.spec.spec import Spec

SHARING = 3.0
"""The other records that agree with a typical one on everything, by chance alone."""
LEAST_RECORDS = 50


def indistinct(spec: Spec, census: Census, pairs: int, records: int) -> ModelDoubt | None:
    """The failure, if the fields only describe, and chance makes several records agree on all."""
    fields = [spec.field(comparison.subject) for comparison in spec.comparisons]
    if records < LEAST_RECORDS or {"given", "family"} <= {field.part for field in fields}:
        return None
    areas, others = [1.0], [1.0]
    for c, field in enumerate(fields):
        if not describes(field):
            return None
        compared = census.of(c).compared
        (areas if is_area(field) else others).append(float(compared[-1] / max(compared.sum(), 1)))
    # Areas lie inside one another, so together they say no more than the smallest.
    chance = min(areas) * prod(others)
    sharing = 2 * pairs * chance / records
    # Rows that are all the same are one entity.
    if sharing < SHARING or chance == 1:
        return None
    with_spares = sharing * len(census.comparer.values.records) / records
    return ModelDoubt(code="indistinct", numbers={"records": round(with_spares)})
