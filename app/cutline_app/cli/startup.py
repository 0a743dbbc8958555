"""Keeping start-up short. All of this changes the whole process, so only the command does it."""

import atexit
import gc
import importlib
import sys
from importlib.abc import MetaPathFinder
from typing import Any, cast

_modules = cast(dict[str, Any], sys.modules)


class _WithoutPandas(MetaPathFinder):
    """Arrow imports pandas to ask whether a value is one of its frames, which here none can be."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The command does not load pandas.", name=name)


def trim() -> None:
    # Importing makes many objects that live to the end. Looking them over, as they are made and
    # again at exit, would cost a quick command a third of its time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.meta_path.insert(0, _WithoutPandas())


def import_numba() -> None:
    """Without letting it import SciPy's linear algebra, which no kernel uses."""
    blas = "scipy.linalg.cython_blas"
    if _modules.setdefault(blas, None) is None:
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del _modules[blas]
