"""Giving kernels and helpers to Numba, and keeping their machine code."""

import hashlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock
from numba.core.types import signed_domain, unliteral
from numba.extending import typeof_impl

from cutline import jit
from cutline.compiler import instructions, pipeline


def dispatcher_of(jitted: jit.Jitted) -> Any:
    with global_compiler_lock:
        if jitted.dispatcher is None:
            function = instructions.within(jitted.function)
            jitted.dispatcher = (_helper if jitted.inlined else _kernel)(function)
        return jitted.dispatcher


def signatures(calls: Iterable[jit.Call]) -> list[tuple[Any, Any]]:
    """The dispatcher and the types of each call, without repeats."""
    typed = ((dispatcher_of(each), tuple(map(numba.typeof, given))) for each, given in calls)
    return list(dict.fromkeys(typed))


def _helper(function: Any) -> Any:
    dispatcher = numba.njit(forceinline=True, no_cpython_wrapper=True, **pipeline.OPTIONS)(function)
    # Numba would compile it anew for each constant, and each width of integer, that it is given.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, named: template([*map(_widened, args)], named)
    return dispatcher


def _widened(given: Any) -> Any:
    return numba.int64 if unliteral(given) in signed_domain else unliteral(given)


def _kernel(function: Any) -> Any:
    dispatcher = numba.njit(nogil=True, **pipeline.OPTIONS)(function)
    folder = jit.cache_folder() / _stamp(function.__module__)
    # Numba picks the folder now, so other libraries keep their own setting.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    with suppress(RuntimeError):  # No folder can be written, so every run compiles.
        dispatcher._cache = _Cache(function)
    numba.config.CACHE_DIR = theirs
    return dispatcher


@cache
def _stamp(module: str) -> str:
    """A hash of a module, of the modules whose helpers it imports, and of how it is compiled.

    Numba's cache watches only a kernel's own file, so it would miss a change to a helper.
    """
    names = vars(sys.modules[module])
    used = {each.__module__ for each in names.values() if isinstance(each, jit.Jitted)}
    stamps = "".join(map(_stamp, sorted(used - {module})))
    files = names["__file__"], pipeline.__file__, instructions.__file__
    source = b"".join(Path(file).read_bytes() for file in files)
    return hashlib.sha256(source + stamps.encode()).hexdigest()[:16]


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
