"""Starting the window, and readying the heavy parts behind it."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from cutline_app.cli.output import note
from cutline_app.compiling import FirstRun
from cutline_app.screens.registry import SCREENS
from cutline_app.theme import apply_theme
from cutline_app.window.identity import ask_name
from cutline_app.window.main_window import MainWindow
from cutline_app.window.preferences import Preferences
from cutline_app.window.task_bar import TaskBar

if TYPE_CHECKING:
    from cutline.project import Project


def start(project: Project | None = None) -> MainWindow:
    """Show the window. A `QApplication` must exist."""
    apply_theme(Preferences().shade)
    window = MainWindow()
    sys.excepthook = lambda kind, error, trace: window.show_failure(error)
    # Python's collector runs on whichever thread allocates, and Qt crashes if a widget is
    # deleted off its own. So collect on a timer instead.
    gc.disable()
    collector = QTimer(window, interval=500)
    collector.timeout.connect(_collect)
    collector.start()
    if project is not None:
        window.session.set_project(project)
        window.show_screen("overview")
    window.show()
    warming = threading.Thread(target=_warm, args=[window.task_bar], name="warm", daemon=True)
    # Qt would not keep the thread alive for the sake of its method.
    QTimer.singleShot(200, window, lambda: warming.start())
    return window


def launch(project: Project | None = None) -> None:
    """Run the window until it is closed."""
    qInstallMessageHandler(_explain_failure_to_start)
    application = QApplication(["cutline"])
    qInstallMessageHandler(None)
    application.setApplicationName("Cutline")
    application.setDesktopFileName("cutline")
    window = start(project)
    if window.height() >= window.screen().availableSize().height():
        window.showMaximized()  # The title bar would push the window's foot off the display.

    def ask() -> None:
        with window.session.guard():
            ask_name(window, window.session, window.preferences)

    ask()
    window.session.project_changed.connect(lambda: ask() if window.session.has_project else None)
    signal.signal(signal.SIGINT, lambda number, frame: QTimer.singleShot(0, window.close_now))
    window.closed.connect(application.quit)
    application.exec()
    sys.excepthook = sys.__excepthook__
    window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if any(thread.name == "warm" for thread in threading.enumerate()):
        # The project is closed. Compiling cannot be interrupted, and is not worth waiting for.
        os._exit(0)


def _explain_failure_to_start(kind: QtMsgType, context: object, message: str) -> None:
    """Qt aborts the process as soon as a fatal message has been handled."""
    if kind == QtMsgType.QtFatalMsg:
        note(
            "The window cannot open. Check that the display can be reached, and that the system "
            "libraries in the manual's page on installing are there."
        )
        os._exit(2)
    note(message)


def _collect() -> None:
    young, middle, old = gc.get_count()
    if young > 700:
        gc.collect(2 if old > 30 else 1 if middle > 10 else 0)


def _warm(bar: TaskBar) -> None:
    first_run = FirstRun()
    for entry in SCREENS:
        entry.screen_class()
    for dialogs in ("answers_dialogs", "pairs_dialog", "model_dialog"):
        import_module(f"cutline_app.screens.imports.{dialogs}")
    from cutline.runs.warm import warm

    first_run.compile(lambda step, share: setattr(bar, "compiled", share))
    bar.compiled = None
    warm()
    # Modules and kernels stay for good; looking them over again would stall the window.
    gc.freeze()
