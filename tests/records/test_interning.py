from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.project import Project
from cutline.records.interning import hash_text, intern_cells
from cutline.records.lots import Lots, draw_lots
from cutline.store.artifacts import Artifacts
from cutline.synthetic.cases import CASES
from tests.support.engine import records_of

CELLS = st.lists(st.none() | st.text("a\0é", max_size=3) | st.text("ab", min_size=7, max_size=18))


@given(CELLS, st.integers(0, 3))
def test_codes_are_those_of_arrow(cells, skipped):
    column = pa.array(cells * 2, pa.string())[skipped:]
    codes, text = intern_cells(column)
    expected = column.dictionary_encode()
    assert text.equals(expected.dictionary)
    assert codes.tolist() == expected.indices.fill_null(-1).to_pylist()


@given(CELLS)
def test_a_hash_depends_on_its_own_cell_alone(cells):
    hashes = hash_text(pa.array(cells, pa.string())).tolist()
    assert hashes == [hash_text(pa.array([cell], pa.string()))[0] for cell in cells]
    assert len(set(hashes)) == len(set(cells))


@given(st.lists(st.integers(0, 40) | st.integers(0, 2**64 - 1)))
def test_lots_are_in_the_order_of_a_stable_sort(hashes):
    hashes = np.array(hashes, np.uint64)
    assert Lots(hashes).order.tolist() == np.argsort(hashes, kind="stable").tolist()


def test_packing_changes_nothing_that_is_read_or_stored(tmp_path):
    plain = records_of(a=["x", None, "y", "x"], b=["1", "2", "3", "4"], c=[None] * 4)
    packed = replace(plain)
    packed.pack()
    (tmp_path / "artifacts").mkdir()
    store = Artifacts(tmp_path).put_table
    assert store(packed.to_table(packed=True)) == store(plain.to_table())
    assert (draw_lots(packed).hashes == draw_lots(plain).hashes).all()
    assert packed.row(1) == plain.row(1)
    assert packed.take(np.array([1, 2])).table.equals(plain.table[1:3])
    assert packed.is_packed
    assert packed.table.equals(plain.table)


def test_a_column_too_large_for_one_array_is_left_unpacked_and_can_still_be_interned(monkeypatch):
    records = records_of(short=["x", "y", "x"], long=["z" * 200, None, "z" * 200])
    before = draw_lots(replace(records)).hashes
    monkeypatch.setattr("cutline.records.text.MAX_BYTES", 100)
    records.pack()
    assert [pa.types.is_dictionary(kind) for kind in records.cells.schema.types] == [True, False]
    assert records.interned("long").codes.tolist() == [0, -1, 0]
    assert (draw_lots(records).hashes == before).all()


@pytest.mark.parametrize("case", ["people", "two files", "businesses"])
def test_nothing_in_a_link_spells_the_records_out_again(case, tmp_path):
    with Project.create(tmp_path / "p") as project:
        tables = CASES[case](300, 1).tables
        records = project.runs.link(tables).run.records
        assert records.is_packed
        stored = project.runs.extracts.records(project.runs.current.scored.records)
        assert stored.table.equals(records.table)
