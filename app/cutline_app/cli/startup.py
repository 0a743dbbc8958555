"""Setting up the process. Only the command does it, never the library."""

import atexit
import ctypes
import gc
import os
import sys
from functools import cache
from importlib import import_module
from threading import Thread

from cutline import jit
from cutline_app.cli.output import note

_HEAP = {-8: 1, -3: 32 << 20, -1: 256 << 20}
"""glibc's `M_ARENA_MAX`, `M_MMAP_THRESHOLD` and `M_TRIM_THRESHOLD`. All threads then reuse one
heap, where each would keep fetching fresh pages for its own."""


def trim() -> None:
    # Importing and compiling make many objects that live to the end. Looking them over, as they
    # are made and again at exit, would cost a quick command a third of its time.
    gc.set_threshold(1_500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would search every package.
    # With one allocator, what Arrow frees serves NumPy, and large blocks go straight back.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in _HEAP.items():
            mallopt(option, value)
    # Numba colours thousands of errors that it raises and catches while it compiles.
    os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")
    # A thread that comes back from a kernel, or from Qt, would wait 5 ms for one in Python.
    sys.setswitchinterval(0.0002)
    sys.meta_path.insert(0, _NoPandas())
    jit.watchers.append(_explain_wait)


class _NoPandas:
    """Arrow imports pandas to ask whether a list is a Series, which costs a quarter of a second.

    No command holds a frame, except inside these libraries.
    """

    users = frozenset({"pyreadstat", "dask"})

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas" and self.users.isdisjoint(sys.modules):
            raise ModuleNotFoundError("The command does without pandas.", name=name)


@cache
def _explain_wait() -> None:
    note("Compiling the scoring code. Each part is compiled only once.")


def import_ahead(*modules: str) -> None:
    """Import these while the files are being read, which leaves the interpreter idle."""
    Thread(target=lambda: list(map(import_module, modules)), name="imports").start()
