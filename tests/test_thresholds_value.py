import pytest

from cutline.errors import InputError
from cutline.thresholds import Thresholds


def test_accept_is_inclusive_and_reject_is_exclusive():
    band = Thresholds.of(3, -2)
    assert [band.outcome(w) for w in (3, 2.9, -2, -2.1)] == ["accept", "review", "review", "reject"]
    assert not Thresholds.of(0).has_band


def test_moving_one_threshold_past_the_other_takes_it_along():
    band = Thresholds.of(3, -2)
    assert (band.with_accept(-5), band.with_reject(4)) == (Thresholds.of(-5), Thresholds.of(4))


@pytest.mark.parametrize("given", [(1, 2), (float("nan"), None), (1, float("-inf"))])
def test_impossible_thresholds_are_refused(given):
    with pytest.raises(InputError):
        Thresholds.of(*given)
