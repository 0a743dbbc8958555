import numpy as np
import pyarrow as pa
import pytest

from cutline.records.record_map import map_records
from cutline.records.records import Records, Source
from cutline.synthetic.people import linked_people, people

DATA = people(2000)
OLD = DATA.records()
STRANGERS = people(2000, seed=9).records()


def extract(rows, ids=None, id_column="id", **changed):
    """Rows of the old records, where those past the end are strangers."""
    table = pa.concat_tables([OLD.table, STRANGERS.table]).take(rows)
    for name, chosen in changed.items():
        values = np.array(table[name].to_pylist(), object)
        values[chosen] = [f"new {name} {row}" for row in rows[chosen]]
        table = table.set_column(
            table.column_names.index(name), name, pa.array(values, pa.string())
        )
    own = pa.concat_arrays([OLD.ids, pa.array([f"new{n}" for n in range(len(STRANGERS))])])
    ids = own.take(rows if ids is None else ids)
    return Records((Source("renamed", len(rows)),), ids, table, id_column)


def followed(rows, new):
    """The share of surviving records found. None may be taken for another person."""
    found = map_records(OLD, new)
    there = np.flatnonzero(found.forward >= 0)
    became = rows[found.forward[there]]
    assert (became < len(OLD)).all()
    assert (DATA.entities[became] == DATA.entities[there]).all()
    assert (found.backward[found.forward[there]] == there).all()
    return len(there) / (rows < len(OLD)).sum()


def churned(shuffle):
    random = np.random.default_rng(1)
    rows = np.flatnonzero(random.random(len(OLD)) > 0.05)
    rows = np.insert(rows, random.integers(len(rows), size=100), len(OLD) + np.arange(100))
    return random.permutation(rows) if shuffle else rows


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("renumber", [False, True])
@pytest.mark.parametrize("emails", [slice(0), slice(None, None, 10), slice(None)])
def test_records_are_followed_through_a_month(shuffle, renumber, emails):
    rows = churned(shuffle)
    new = extract(rows, np.arange(len(rows)) if renumber else None, email=emails)
    assert followed(rows, new) >= (0.995 if renumber else 1)


def test_a_record_that_keeps_its_id_may_change_much():
    rows, some = np.arange(len(OLD)), slice(None, None, 20)
    new = extract(rows, email=some, surname=some)
    assert followed(rows, new) == 1
    found = map_records(OLD, new)
    assert np.flatnonzero(~found.unchanged(rows)).tolist() == rows[some].tolist()
    assert found.unchanged(rows, ["first_name", "not a column"]).all()


def test_a_changed_record_is_known_by_its_neighbours_when_row_numbers_shift():
    rows, some = np.arange(1, len(OLD)), slice(5, None, 20)
    new = extract(rows, np.arange(len(rows)), None, email=some, surname=some)
    assert followed(rows, new) >= 0.998


@pytest.mark.parametrize("step", [1, 25])
def test_an_id_that_went_to_a_stranger_is_not_followed(step):
    rows = np.arange(len(OLD))
    rows[::step] += len(OLD)
    forward = map_records(OLD, extract(rows, np.arange(len(OLD)))).forward
    assert (forward == np.where(rows < len(OLD), rows, -1)).all()


@pytest.mark.parametrize("names", [("x", "y"), "same", "swapped"])
def test_files_are_known_by_their_contents_in_any_order(names):
    old = linked_people(300).records()
    first, second = old.sources
    names = {"same": (second.name, first.name), "swapped": (first.name, second.name)}.get(
        names, names
    )
    order = np.roll(np.arange(len(old)), second.size)
    new = old.rearranged(order, (Source(names[0], second.size), Source(names[1], first.size)))
    found = map_records(old, new)
    assert found.sources == (1, 0)
    assert (found.backward == order).all()


@pytest.mark.parametrize(("id_column", "forward"), [("id", [1, 0]), (None, [-1, -1])])
def test_records_with_no_values_go_by_their_ids_unless_those_are_row_numbers(id_column, forward):
    def bare(ids):
        return Records(
            (Source("a", 2),), pa.array(ids), pa.table([ids], [""]).drop([""]), id_column
        )

    assert map_records(bare(["1", "2"]), bare(["2", "1"])).forward.tolist() == forward
