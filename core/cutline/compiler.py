"""How Numba compiles kernels and keeps them. Only this module knows Numba's insides."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite import ir
from numba.core import caching, cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import lower_builtin, type_callable, typeof_impl

from cutline import jit

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def dispatcher_of(jitted: jit.Jitted) -> Any:
    with global_compiler_lock:
        if jitted.dispatcher is None:
            jitted.dispatcher = (_helper if jitted.inlined else _kernel)(jitted.function)
        return jitted.dispatcher


def _helper(function: Any) -> Any:
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def _kernel(function: Any) -> Any:
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("cutline", False)
    folder = Path(root, _stamp(function.__module__))
    # Numba picks the folder now, so other libraries keep their own setting.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    with suppress(RuntimeError):  # No folder can be written, so every run compiles.
        dispatcher._cache = _Cache(function)
    numba.config.CACHE_DIR = theirs
    return dispatcher


@cache
def _stamp(module: str) -> str:
    """A hash of a module, of the modules whose helpers it imports, and of this one.

    Numba's cache watches only a kernel's own file, so it would miss a change to a helper.
    """
    names = vars(sys.modules[module])
    used = {each.__module__ for each in names.values() if isinstance(each, jit.Jitted)}
    stamps = "".join(map(_stamp, sorted((used | {__name__}) - {module})))
    return hashlib.sha256(Path(names["__file__"]).read_bytes() + stamps.encode()).hexdigest()[:16]


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own would first ready its whole compiler, and import SciPy to do so."""
        found = None
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(signature, context)
        for watcher in jit.watchers if found is None else ():
            watcher()
        return found


@typeof_impl.register(jit.Jitted)  # type: ignore[untyped-decorator]
def _type_of(jitted: jit.Jitted, context: Any) -> Any:
    return typeof_impl(dispatcher_of(jitted), context)


type_callable(jit.bit_count)(lambda context: lambda word: word)
type_callable(jit.prefetch)(lambda context: lambda table, row: numba.void)


def _bit_count(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.ctpop(args[0])


def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table, row = signature.args
    array = context.make_array(table)(context, builder, args[0])
    index = context.cast(builder, args[1], row, numba.intp)
    start = builder.bitcast(array.data, cgutils.voidptr_t)
    address = builder.gep(start, [builder.mul(index, builder.extract_value(array.strides, 0))])
    hints = [ir.IntType(32)(hint) for hint in (0, 3, 1)]  # for reading, to keep, data
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, *hints])
    return context.get_dummy_value()


lower_builtin(jit.bit_count, numba.types.Integer)(_bit_count)
lower_builtin(jit.prefetch, numba.types.Array, numba.types.Integer)(_prefetch)
