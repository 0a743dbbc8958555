"""Opening the window from the command line."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from cutline.errors import InputError

if TYPE_CHECKING:
    from cutline.project import Project


def has_display() -> bool:
    """Qt aborts the process when it finds none, so ask first."""
    names = ("DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, names))


def open_window(project: Project | None = None) -> None:
    """Run the window until the user closes it."""
    if not (has_display() or os.environ.get("QT_QPA_PLATFORM")):
        raise InputError(
            "There is no display to open the window on. Run this on a desktop, "
            "or see `cutline --help` for the commands."
        )
    try:
        from cutline_app.window.launch import launch
    except ImportError as error:
        raise InputError(
            f"Qt cannot start: {error}. The manual's page on installing lists the system "
            "libraries that it needs."
        ) from error
    print(end="", flush=True)  # A log should not wait for the window to close.
    launch(project)
