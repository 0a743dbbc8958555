import numpy as np

from cutline.records.lots import COPIES, draw_lots
from cutline.synthetic.people import linked_people
from tests.support.engine import records_of


def test_a_sample_holds_the_same_rows_in_any_order_of_the_file():
    records = linked_people(300).records()
    backwards = records.rearranged(np.r_[299:-1:-1, 599:299:-1], records.sources)
    one, other = (each.table.take(draw_lots(each).sample(50)) for each in (records, backwards))
    assert one.equals(other)
    assert 10 < (draw_lots(records).sample(50) < 300).sum() < 40


def test_only_identical_rows_of_one_source_share_a_lot():
    records = records_of([4, 1], a=["ab", "a", "ab", None, "ab"], b=[None, "b", None, "ab", None])
    assert np.unique(draw_lots(records).hashes, return_counts=True)[1].max() == 2
    assert draw_lots(records).hashes[0] == draw_lots(records).hashes[2]


def test_copies_past_the_limit_are_spare_and_never_sampled():
    lots = draw_lots(records_of(a=["x", *["y"] * 100, "z"], b=list(map(str, range(102)))), ["a"])
    spare, first = lots.spares
    assert (len(spare), len(set(first))) == (100 - COPIES, 1)
    assert sorted({*lots.sample(500), *spare}) == list(range(102))
    assert len(lots.sample(500)) == COPIES + 2
