import numpy as np
import pytest

from cutline.spec.draft import draft_spec
from tests.support.engine import records_of


@pytest.mark.parametrize("renumbered", [True, False])
def test_a_code_that_was_renumbered_between_waves_gets_a_level(renumbered):
    rng, size = np.random.default_rng(0), 1500
    first = {name: rng.integers(1, 9, size) for name in ("role", "job", "sector", "school", "area")}
    second = first | {"job": np.where(rng.random(size) < 0.2, first["job"][::-1], first["job"])}
    if renumbered:
        second["role"] = np.where(first["role"] == 8, 9, first["role"])
    columns = {name: np.append(first[name], second[name]).astype(str) for name in first}
    spec = draft_spec(records_of([size, size], **columns), one_to_one=True)
    found = {field.name: field.synonyms for field in spec.fields if field.synonyms}
    assert found == ({"role": (("8", "9"),)} if renumbered else {})
