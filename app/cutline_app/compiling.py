"""The first run after installing: two processes compile the kernels, and share them by the cache.

One works from the front of the list and the other from the back, so neither waits for the other.
"""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from zlib import crc32

from cutline import __version__, jit
from cutline.progress import Progress
from cutline.threads import cores

SECOND = "CUTLINE_COMPILING"
"""Set in the second process."""


class FirstRun:
    """Starts the second process at once. On any later run it does nothing."""

    def __init__(self, threads: int | None = None) -> None:
        installation = f"{__version__} {sys.version} {jit.__file__}".encode(errors="replace")
        self._mark = jit.cache_folder() / f"compiled-{crc32(installation):08x}"
        self._due, self._second = not os.access(self._mark, os.F_OK), None
        if self._due and cores(threads) > 1:
            with suppress(OSError):  # With no cache to share, this process is on its own.
                self._mark.parent.mkdir(parents=True, exist_ok=True)
                self._second = _start_second()
                atexit.register(self._stop_second)

    def compile(self, progress: Progress) -> None:
        if not self._due:
            return
        from cutline.runs.warm import to_compile

        self._due = False
        progress("Compiling", 0.0)
        for done, (dispatcher, types) in enumerate(wanted := to_compile()):
            # The first kernel is most of what falls to this process.
            progress("Compiling", 0.7 + 0.3 * done / len(wanted) if done else 0.2)
            dispatcher.compile(types)
        self._stop_second()
        with suppress(OSError):
            self._mark.touch()

    def after_reading(self, progress: Progress) -> Progress:
        """For a job, which then compiles once its files are read, so a fault in them is told
        without a wait."""

        def report(step: str, share: float) -> None:
            if step != "Reading":
                self.compile(progress)
            progress(step, share)

        return report

    def _stop_second(self) -> None:
        if self._second is not None:
            self._second.kill()
            self._second.wait()


def _start_second() -> "subprocess.Popen[bytes]":
    module = () if getattr(sys, "frozen", False) else ("-P", "-m", "cutline_app")
    return subprocess.Popen(
        [sys.executable, *module],
        env=os.environ | {SECOND: "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def compile_from_the_back() -> None:
    from cutline.runs.warm import to_compile

    for dispatcher, types in reversed(to_compile()):
        dispatcher.compile(types)
