from numba.core.caching import _CacheLocator

from cutline.jit import kernel


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    def refuse(locator):
        raise PermissionError

    def double(number):
        return 2 * number

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", refuse)
    assert kernel(double)(21) == 42
