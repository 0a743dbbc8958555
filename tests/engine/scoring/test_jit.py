import numpy as np
import pytest
from numba.core.caching import _CacheLocator

from cutline.jit import kernel


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    def refuse(locator):
        raise PermissionError

    def double(number):
        return 2 * number

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", refuse)
    assert kernel(double)(21) == 42


@kernel
def extremes(first, second):
    return min(first, second), max(first, second)


@pytest.mark.parametrize(
    "two", [(np.int8(-3), 2), (7, 0.5), (np.uint8(200), np.int32(-1)), (1.5, np.nan), (np.nan, 1.5)]
)
def test_min_and_max_in_a_kernel_are_pythons(two):
    np.testing.assert_equal(extremes(*two), (min(two), max(two)))
