import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from cutline.runs.differences import Difference, Renumbering, restore

STRETCHES = st.lists(st.tuples(st.integers(-3, 40), st.integers(1, 20)), max_size=8)


def numbers_of(stretches):
    parts = [[-1] * size if first < 0 else range(first, first + size) for first, size in stretches]
    return np.array([number for part in parts for number in part], np.int64)


@given(STRETCHES)
def test_a_renumbering_is_its_numbers(stretches):
    numbers = numbers_of(stretches)
    stored = Renumbering.from_table(Renumbering.of(numbers).to_table())
    assert stored.whole().tolist() == numbers.tolist()
    assert stored.gaps().tolist() == np.flatnonzero(numbers < 0).tolist()
    assert [stored[np.array([place])][0] for place in range(-1, len(numbers))] == [-1, *numbers]


@given(st.lists(STRETCHES, max_size=4))
def test_differences_restore_any_table_and_any_of_its_rows(changes):
    rows, name = list(range(60)), "0"
    stored = {name: pa.table({"row": rows})}
    for number, stretches in enumerate(changes, 1):
        kept = numbers_of([*stretches, (0, 60)])
        rows = [rows[k] if k >= 0 else 1000 * number + at for at, k in enumerate(kept.tolist())]
        own = pa.table({"row": pa.array(rows).filter(kept < 0)})
        stored[str(number)] = Difference(name, Renumbering.of(kept), own).to_table()
        name = str(number)
    assert restore(stored.get, name)["row"].to_pylist() == rows
    assert restore(stored.get, name, np.array([7, 0]))["row"].to_pylist() == [rows[7], rows[0]]
