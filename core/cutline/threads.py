"""Running chunks of work on all cores, with results that do not depend on how many there are."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def cores(threads: int | None) -> int:
    return threads or os.cpu_count() or 1


def in_order(
    work: Callable[[T], R], items: Iterable[T], threads: int | None = None, ahead: int | None = None
) -> Iterator[R]:
    """The results of `work`, in the order of `items`, which are drawn only a little `ahead`."""
    threads = cores(threads)
    if threads == 1:
        yield from map(work, items)
        return
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > (ahead or 4 * threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def beside(work: Callable[[], R], other: Callable[[], object], threads: int | None = None) -> R:
    """The result of `work`, while another thread does `other`."""
    if threads == 1:
        result = work()
        other()
        return result
    with ThreadPoolExecutor(1) as pool:
        pending, result = pool.submit(copy_context().run, other), work()
        pending.result()
    return result


class Once(Generic[T, R]):
    """Things that are made when first asked for, once, however many threads ask."""

    def __init__(self) -> None:
        self.made: dict[T, R] = {}
        self._locks: dict[T, threading.Lock] = {}

    def get(self, key: T, make: Callable[[], R]) -> R:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self.made:
                self.made[key] = make()
            return self.made[key]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Once, ()  # Locks cannot be sent to another process.


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]
