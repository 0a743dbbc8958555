import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtCore import QMimeData, QPoint, QSize, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.store.store import Disconnected, Store
from cutline.synthetic.people import people
from cutline_app.screens.registry import SCREENS, ScreenEntry
from cutline_app.theme import colours
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.window.bug_dialog import BugDialog
from cutline_app.window.manual import read_pages
from cutline_app.window.preferences import Preferences

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def folder(tmp_path):
    Project.create(tmp_path / "census & co").close()
    return tmp_path / "census & co"


def drop(ui, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    buttons = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    ui.window.dropEvent(QDropEvent(QPoint(), Qt.DropAction.CopyAction, data, *buttons))
    ui.wait()


def test_an_opened_project_lands_on_overview_and_is_offered_again(ui, folder):
    ui.will_choose(folder)
    ui.click("Open project…")
    ui.wait_until(lambda: ui.window.pages.current)
    assert ui.window.pages.current.title == "Overview"
    ui.press(Qt.Key.Key_W, CTRL)
    assert not ui.session.has_project
    ui.wait()
    listed = ui.window.welcome.portfolio.table
    assert listed.cell(0, "Project") == folder.name
    listed.setFocus()
    listed.select_row(0)
    ui.press(Qt.Key.Key_Return)
    assert ui.session.project.folder == folder


def test_a_folder_that_is_no_project_is_refused_in_words(ui, tmp_path):
    ui.will_choose(tmp_path)
    ui.press(Qt.Key.Key_O, CTRL)
    assert str(tmp_path) in ui.window.message.text()
    assert ui.window.welcome.isVisible()
    assert Preferences().recent == []


@pytest.mark.parametrize("full", [False, True])
def test_every_screen_opens_by_key_and_fits_1280_by_720(ui, request, folder, full):
    ui.open(request.getfixturevalue("linked") if full else Project.open(folder))
    for number, entry in enumerate(SCREENS, 1):
        ui.press(str(number % 10), CTRL)
        assert ui.window.pages.current.title == entry.title
        assert ui.window.size() == QSize(1280, 720)
        room = ui.window.pages.parent().parent()
        assert ui.window.pages.size() == room.size(), f"{entry.title} has to scroll"
    assert not ui.session.last_error


def test_a_dropped_file_goes_to_the_data_screen(ui, tmp_path):
    drop(ui, *people(30).write(tmp_path))
    assert ui.window.pages.current.title == "Data"
    assert "register" in ui.text()


def test_a_dropped_project_is_opened(ui, folder):
    drop(ui, folder)
    assert ui.session.project.folder == folder


def test_a_colleagues_event_appears_without_a_restart(ui, folder):
    newcomer = Identity.generate("Newcomer")
    ui.open(Project.open(folder, newcomer), "overview")
    assert ui.window.sidebar.roles.text() == "no role here"
    with Project.open(folder) as owners:
        owners.governance.grant(newcomer.public_key, "Newcomer", "analyst")
    with ui.polling():
        ui.wait_until(lambda: ui.window.sidebar.roles.text() == "analyst")
    assert ui.window.sidebar.user.text() == "Newcomer"


def test_a_dropped_connection_is_shown_until_it_returns(ui, folder, monkeypatch):
    def refuse():
        raise Disconnected("The database does not answer.")

    ui.open(Project.open(folder), "overview")
    with monkeypatch.context() as patch:
        patch.setattr(ui.session.project.store, "refresh", refuse)
        ui.window.watcher.poll()
        ui.wait()
        assert "The database does not answer." in ui.text()
    ui.window.watcher.poll()
    ui.wait()
    assert not ui.window.watcher.isVisible()


def test_a_read_only_project_says_so(ui, folder, monkeypatch):
    monkeypatch.setattr(Store, "read_only", "Ann has it open on another computer.")
    ui.open(Project.open(folder), "overview")
    assert ui.window.watcher.text() == "Read-only. Ann has it open on another computer."


def test_the_real_program_opens_a_project_and_exits_cleanly(folder, home):
    script = """
from threading import Event
from PySide6.QtCore import QTimer
from cutline_app.cli.main import main
from cutline_app.window import launch

warming = Event()

def start_and_close(project, start=launch.start):
    window = start(project)
    print(window.pages.current.title, flush=True)
    QTimer.singleShot(1000, lambda: warming.wait(60) and window.close())
    return window

def warm_aloud(bar, warm=launch._warm):
    print("Warming", flush=True)
    warming.set()
    warm(bar)

launch.start, launch._warm = start_and_close, warm_aloud
main()
"""
    command = [sys.executable, "-c", script, "open", folder]
    assert subprocess.check_output(command, text=True, timeout=180) == "Overview\nWarming\n"
    assert not (home / "errors.log").exists()
    assert Preferences().recent == [folder]
    assert not Preferences().geometry.isEmpty()


def test_every_import_in_the_file_menu_asks_for_a_file(ui, linked):
    ui.open(linked, "overview")
    (imports,) = (m for m in ui.window.menus.findChildren(QMenu) if m.title() == "&Import")
    for action in imports.actions():
        ui.will_choose()
        action.trigger()
        ui.wait()
        assert ui.dialog is not None or not ui.files, action.text()
        ui.files.clear()
        if ui.dialog is not None:
            ui.press(Qt.Key.Key_Escape)


def test_the_theme_changes_at_once_and_is_remembered(ui, folder):
    ui.open(Project.open(folder), "audit")
    light = colours()
    ui.window.menus.theme_chosen.emit("dark")
    ui.wait()
    assert colours() != light
    assert Preferences().shade == "dark"
    assert ui.window.pages.current.title == "Audit log"


def test_f1_opens_the_page_for_the_screen_and_the_manual_can_be_searched(ui, folder):
    screen = ui.open(Project.open(folder), "signoff")
    ui.press(Qt.Key.Key_F1)
    manual = ui.dialog
    assert manual.contents.currentItem().text() in read_pages()[screen.help_page].split("\n")[0]
    ui.type("Search the manual", "libxcb")
    assert manual.page.toPlainText().startswith("Installing")


def endless(progress):
    while True:
        progress("Scoring", 0.5)
        time.sleep(0.005)


def test_discarding_running_work_to_open_a_project_stops_it(ui, folder):
    ui.session.run_task(endless, title="Linking")
    ui.window.projects.open(folder)
    ui.click("Discard")
    assert ui.session.project.folder == folder


def test_closing_asks_before_it_stops_running_work(ui):
    ui.session.run_task(endless, title="Linking")
    ui.window.close()
    assert ui.window.isVisible()
    assert "Linking" in ui.text()
    ui.dialog.activateWindow()
    QTest.keyClick(ui.dialog.focusWidget(), Qt.Key.Key_Return)
    assert ui.dialog is None and not ui.session.tasks.current.cancelled
    ui.window.close()
    ui.click("Discard")
    assert not ui.window.isVisible()


def test_a_bug_opens_one_dialog_and_logs_no_values(ui, home):
    surname = "Oka" + "for"
    for _ in range(2):
        try:
            int(surname)
        except ValueError as error:
            ui.window.show_failure(error)
    assert len(ui.window.findChildren(BugDialog)) == 1
    log = (home / "errors.log").read_text()
    assert "ValueError" in log
    assert surname not in log + ui.text() + ui.field("Details").toPlainText()


def test_a_screen_is_imported_off_the_windows_thread(ui, folder, monkeypatch):
    ui.open(Project.open(folder), "overview")
    threads, real = [], ScreenEntry.screen_class

    def screen_class(entry):
        threads.append(threading.current_thread())
        return real(entry)

    monkeypatch.setattr(ScreenEntry, "is_imported", False)
    monkeypatch.setattr(ScreenEntry, "screen_class", screen_class)
    ui.session.go_to("model")
    ui.session.go_to("audit")
    assert ui.window.pages.current.title == "Overview"
    ui.wait()
    assert ui.window.pages.current.title == "Audit log"
    assert threads[0] is not threading.main_thread()


def test_the_focus_follows_a_change_of_screen_but_stays_in_the_sidebar(ui, linked):
    ui.open(linked, "overview")
    for number in range(len(SCREENS), 0, -1):
        ui.press(str(number % 10), CTRL)
        assert ui.window.pages.current.isAncestorOf(ui.window.focusWidget())
    ui.window.sidebar.screens.setFocus()
    for entry in SCREENS[1:]:
        ui.press(Qt.Key.Key_Down)
        assert ui.window.pages.current.title == entry.title


def test_a_link_in_the_manual_goes_to_its_heading(ui):
    ui.session.show_help("index")
    page = ui.dialog.page
    page.anchorClicked.emit(QUrl("install.md#the-desktop-bundle"))
    assert page.toPlainText().startswith("Installing")
    assert page.verticalScrollBar().value() > 0


def test_work_started_in_a_dialog_leaves_the_focus_on_the_screen(ui, linked):
    screen = ui.open(linked, "overview")
    form = FormDialog(screen, "Work", ok="Start")
    form.ask(lambda: form.run_task(ui.session, lambda progress: None))
    form.activateWindow()
    ui.wait()
    ui.click("Start")
    assert screen.isAncestorOf(ui.window.focusWidget())


def test_the_welcome_page_offers_to_verify_a_copy(ui):
    ui.click("Verify a copy…")
    ui.click("Verify")
    assert "Choose an exported log" in ui.text()
