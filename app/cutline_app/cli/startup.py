"""Keeping start-up short. All of this changes the whole process, so only the command does it."""

import atexit
import gc
import importlib
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, cast

from cutline_app.cli.output import note


class _WithoutPandas(PathFinder):
    """Python's own finder of modules, as it would be if pandas were not installed.

    Arrow imports pandas, if it can, only to ask whether a value is a data frame. No command makes
    one, and every library that a command loads works without pandas.
    """

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return None if fullname == "pandas" else super().find_spec(fullname, path, target)


def trim() -> None:
    # Importing makes many objects that live to the end. Looking them over, as they are made and
    # again at exit, would cost a quick command a third of its time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would search every package.
    sys.meta_path[:] = [_WithoutPandas if each is PathFinder else each for each in sys.meta_path]


def import_numba() -> None:
    """Load Numba quickly, and have it explain the wait if it must compile.

    Numba would import SciPy's linear algebra just to learn that it exists. No kernel uses it, and
    it is hidden only during this import.
    """
    blas, modules = "scipy.linalg.cython_blas", cast(dict[str, Any], sys.modules)
    if modules.setdefault(blas, None) is None:
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del modules[blas]
    from cutline.jit import when_compiling

    when_compiling(lambda: note("Compiling the scoring code. Only the first run waits for this."))
