"""Mapping a pure function over parts of some work, on threads or on a cluster's workers.

Cleaning, counting and scoring all go through `share`, and none of them knows where it runs.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Protocol, TypeVar

from cutline.threads import in_order

C = TypeVar("C")
T = TypeVar("T")
R = TypeVar("R")


class Workers(Protocol):
    """Other processes, which have only what they are sent."""

    threads: int

    def call(self, work: Callable[[], R]) -> R:
        """The result of `work` on one of them. Several threads may call at once."""


_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)


@contextmanager
def working_on(scheduler: str | None) -> Iterator[None]:
    """Inside the block, shared work goes to the Dask cluster at this address, if there is one."""
    if scheduler is None:
        yield
        return
    from cutline.cluster import Cluster

    with closing(Cluster(scheduler)) as cluster, working_with(cluster):
        yield


@contextmanager
def working_with(workers: Workers) -> Iterator[None]:
    before = _workers.set(workers)
    try:
        yield
    finally:
        _workers.reset(before)


def portions() -> int:
    """Into how many parts to cut work that this process would rather do whole."""
    return workers.threads if (workers := _workers.get()) else 1


def share(
    work: Callable[[C, T], R],
    common: C,
    parts: Iterable[T],
    threads: int | None,
    *,
    excerpt: Callable[[C, Sequence[T]], tuple[C, Sequence[T]]],
    load: Callable[[T], float],
) -> Iterator[R]:
    """`work(common, part)` for each part, in order.

    Threads see all of `common`. A worker gets a parcel of neighbouring parts, with the `excerpt`
    of `common` that they need. `load` is a part's share of the whole, and a parcel holds no more
    than one worker's share, so the more workers there are, the less each holds.
    """
    if (workers := _workers.get()) is None:
        yield from in_order(partial(work, common), parts, threads)
        return

    def send(parcel: list[T]) -> list[R]:
        return workers.call(partial(_work_through, work, *excerpt(common, parcel)))

    # While a worker is busy with one parcel, its next is being made.
    parcels, at_once = _parcels(parts, load, 1 / workers.threads), workers.threads + 1
    for results in in_order(send, parcels, at_once, at_once):
        yield from results


def _work_through(work: Callable[[C, T], R], common: C, parts: Sequence[T]) -> list[R]:
    return [work(common, part) for part in parts]


def _parcels(parts: Iterable[T], load: Callable[[T], float], most: float) -> Iterator[list[T]]:
    parcel, total = list[T](), 0.0
    for part in parts:
        if parcel and total + load(part) > most:
            yield parcel
            parcel, total = [], 0.0
        parcel.append(part)
        total += load(part)
    if parcel:
        yield parcel
