"""How kernels are compiled and cached.

Kernels release the GIL and run on chunks in a thread pool, which gives progress and cancellation.
They allocate nothing: callers pass every buffer, so no reference counts are kept in hot loops.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic, is_jitted

F = TypeVar("F", bound=Callable[..., Any])

_stamps: dict[str, str] = {}


def kernel(function: F) -> F:
    """Compile on first call, and keep the machine code in the user's cache folder."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("cutline", False)
    # Numba picks the folder now, so other libraries keep their own setting.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(Path(root, _stamp(function)))
    with suppress(RuntimeError):  # No folder can be written, so every run compiles.
        compiled.enable_caching()
    numba.config.CACHE_DIR = theirs
    return cast(F, compiled)


def helper(function: F) -> F:
    """A part of a kernel, inlined into its callers."""
    _stamp(function)
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _stamp(function: Callable[..., Any]) -> str:
    """A hash of the function's module and of the modules whose helpers that one imports.

    Numba's cache watches only a kernel's own file, so it would miss a change to a helper.
    """
    if function.__module__ not in _stamps:
        names = function.__globals__
        used = sorted({_stamps[v.py_func.__module__] for v in names.values() if is_jitted(v)})
        source = Path(names["__file__"]).read_bytes() + "".join(used).encode()
        _stamps[function.__module__] = hashlib.sha256(source).hexdigest()[:16]
    return _stamps[function.__module__]


def when_compiling(tell: Callable[[], object]) -> None:
    """Call `tell` once, if a kernel turns out not to be in the cache."""

    class Once(event.Listener):  # type: ignore[misc]
        told = False

        def on_start(self, _: object) -> None:
            if not self.told:
                self.told = True
                tell()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Once())


def _bit_count(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


bit_count: Callable[[Any], int] = intrinsic(_bit_count)
"""The number of set bits, as one instruction."""


def _prefetch(context: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(table)(context, builder, args[0])
        index = context.cast(builder, args[1], row, numba.intp)
        start = builder.bitcast(array.data, cgutils.voidptr_t)
        address = builder.gep(start, [builder.mul(index, builder.extract_value(array.strides, 0))])
        hints = [ir.IntType(32)(hint) for hint in (0, 3, 1)]  # for reading, to keep, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])
        return context.get_dummy_value()

    return numba.void(table, row), emit


prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
"""Start fetching a row of a table into the cache. Records are visited in no order, and waiting
for memory would otherwise cost more than comparing them."""
