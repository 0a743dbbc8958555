"""Marking functions as kernels. Numba is imported only when one of them is first called.

Kernels release the GIL and run on chunks in a thread pool, which gives progress and cancellation.
They allocate nothing: callers pass every buffer, so no reference counts are kept in hot loops.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import update_wrapper
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class Jitted:
    """A function that Numba will compile."""

    def __init__(self, function: Callable[..., Any], inlined: bool) -> None:
        self.function, self.inlined = function, inlined
        self.dispatcher: Any = None
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        if self.inlined:
            return self.function(*arguments)
        if (calls := _rehearsed.get()) is not None:
            calls.append(Call(self, arguments))
            return self.function(*arguments)
        if self.dispatcher is None:
            from cutline.compiler.dispatchers import dispatcher_of

            dispatcher_of(self)
        return self.dispatcher(*arguments)


class Call(NamedTuple):
    kernel: Jitted
    arguments: tuple[Any, ...]


_rehearsed: ContextVar[list[Call] | None] = ContextVar("rehearsed", default=None)


@contextmanager
def rehearsal() -> Iterator[list[Call]]:
    """Run kernels as plain Python and list their calls, which show what to compile."""
    calls: list[Call] = []
    before = _rehearsed.set(calls)
    try:
        yield calls
    finally:
        _rehearsed.reset(before)


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("cutline", False))


def kernel(function: F) -> F:
    """Compile on first call, and keep the machine code in the user's cache folder."""
    return cast(F, Jitted(function, inlined=False))


def helper(function: F) -> F:
    """A part of a kernel, inlined into its callers."""
    return cast(F, Jitted(function, inlined=True))


watchers: list[Callable[[], object]] = []
"""Each is called when a kernel turns out not to be in the cache."""


def bit_count(word: int) -> int:
    """The number of set bits. In a kernel it is one instruction."""
    return (int(word) % 2**64).bit_count()


def prefetch(table: Any, row: Any) -> None:
    """In a kernel, start fetching a row of a table into the cache. Records are visited in no
    order, and waiting for memory would otherwise cost more than comparing them."""
