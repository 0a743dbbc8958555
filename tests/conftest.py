"""Fixtures for every test: a private home, the command line, and the window."""

import gc
import io
import json
import os
import shutil
import threading
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from tests.support.chance import fix_examples, seeded

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":
    # Off the screen Qt finds no font there, and would draw each letter as a wide box.
    os.environ.setdefault("QT_QPA_FONTDIR", os.environ["WINDIR"] + r"\Fonts")

settings.register_profile(
    "quick",
    max_examples=50,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")
fix_examples()
NEVER = 10**9
"""Milliseconds."""


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef, request):
    """A fixture that tests share is the same whichever of them asks for it first."""
    with seeded(f"{request.node.nodeid} {fixturedef.func.__module__} {fixturedef.argname}"):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    with seeded(item.nodeid):
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Keeps fixtures of wider scope away from the real user's key too."""
    from cutline.store import clock

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTLINE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        patch.delenv("CUTLINE_PASSPHRASE", raising=False)
        # A test that moves the clock means that time has passed, on the drive too.
        patch.setattr(clock, "of_drive", lambda _: clock.now())
        if os.name == "nt":
            patch.setattr("cutline.store.share.require_group", lambda group: group or "Users")
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A new user for each test."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CUTLINE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def _linked_folder(tmp_path_factory):
    from cutline.project import Project
    from cutline.synthetic.people import people

    folder = tmp_path_factory.mktemp("linked")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTLINE_HOME", str(folder / "home"))
        with Project.create(folder / "project") as project:
            project.runs.link(people().records())
    return folder


@pytest.fixture
def linked(_linked_folder, home, tmp_path):
    """A project of the current user's own, in which `synthetic.people.people()` is linked."""
    from cutline.project import Project

    shutil.copytree(_linked_folder / "home", home, dirs_exist_ok=True)
    with Project.open(shutil.copytree(_linked_folder / "project", tmp_path / "linked")) as project:
        yield project


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli():
    """`cli("status", folder, "--json")` runs a command and returns its `Outcome`."""
    from cutline_app.cli.main import run

    def invoke(*arguments):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            code = run([str(argument) for argument in arguments])
        return Outcome(code, out.getvalue(), err.getvalue())

    return invoke


@pytest.fixture
def window(qtbot, qapp, home, monkeypatch):
    """The main window with no project. The test fails if it leaves a thread or window behind.

    Whatever the machine's speed, no message fades, teaching refits after every answer, and the
    ledger is polled only within `ui.polling`.
    """
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QDialog, QMainWindow

    from cutline_app.theme import apply_theme
    from cutline_app.window.main_window import MainWindow

    monkeypatch.setattr("cutline_app.window.toast.LINGER_MILLISECONDS", NEVER)
    monkeypatch.setattr("cutline_app.window.watcher.POLL_MILLISECONDS", NEVER)
    monkeypatch.setattr("cutline_app.screens.review.teach_strip._PAUSE", 0)
    # As in the application: the collector must not delete widgets from a worker thread.
    gc.disable()
    apply_theme("light")
    main = MainWindow()
    main.resize(1280, 720)
    main.show()
    main.activateWindow()
    yield main
    main.close_now()
    qapp.processEvents()
    main.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    threads = [t.name for t in threading.enumerate()]
    assert not [name for name in threads if name.startswith(("cutline-task", "cutline-load"))]
    left = [w for w in qapp.topLevelWidgets() if isinstance(w, QDialog | QMainWindow)]
    assert not [widget for widget in left if widget.isVisible()]


@pytest.fixture
def ui(qtbot, window, monkeypatch):
    """A `tests.support.driver.Driver` for the window, which also answers its file choosers."""
    from PySide6.QtWidgets import QFileDialog

    from tests.support.driver import Driver

    driver = Driver(qtbot, window)

    def one(*_):
        return next(iter(driver.files.pop(0)), "")

    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (driver.files.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (one(), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (one(), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", one)
    return driver
