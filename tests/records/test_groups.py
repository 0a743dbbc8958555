"""Records in bands of a column's numbers."""

import pyarrow as pa

from cutline.records.groups import group_by
from cutline.records.read import read_records


def test_a_value_on_a_decimal_edge_opens_its_band() -> None:
    shares = [f"0.{tenths}" for tenths in range(1, 10)]
    bands = group_by(read_records(pa.table({"share": shares}), ""), "share:0.1")
    names = bands.names.take(bands.codes).to_pylist()
    assert [name.split()[0] for name in names[1:-1]] == shares[1:-1]
