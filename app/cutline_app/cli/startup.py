"""Setting up the process. Only the command does it, never the library."""

import atexit
import gc
import os

from cutline_app.cli.output import note


def trim() -> None:
    # Importing makes many objects that live to the end. Looking them over, as they are made and
    # again at exit, would cost a quick command a third of its time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would search every package.


def import_numba() -> None:
    """Load Numba, and have it explain the wait if it must compile."""
    from cutline.jit import when_compiling

    when_compiling(lambda: note("Compiling the scoring code. Only the first run waits for this."))
