"""The main window: the welcome page, or the sidebar and a project's screens."""

from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QSize, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from cutline.access.access import Access
from cutline.store.settings import is_project
from cutline_app import failures
from cutline_app.screens.base import Screen
from cutline_app.screens.registry import SCREENS, entry_of
from cutline_app.session import Session
from cutline_app.tasks import Task
from cutline_app.theme import apply_theme, style_sheet
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import column, holder, row, scrolling
from cutline_app.window.bug_dialog import BugDialog
from cutline_app.window.manual import Manual
from cutline_app.window.menus import Menus
from cutline_app.window.pages import Pages
from cutline_app.window.preferences import Preferences
from cutline_app.window.projects import Projects
from cutline_app.window.review_count import ReviewCount
from cutline_app.window.sidebar import Sidebar
from cutline_app.window.task_bar import TaskBar
from cutline_app.window.toast import Toast
from cutline_app.window.watcher import Watcher
from cutline_app.window.welcome import Welcome


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.session = Session(self)
        self.pages = Pages(self.session)
        self.projects = Projects(self.pages, self.preferences)
        self.sidebar = Sidebar(self.projects)
        self.welcome = Welcome(self.projects)
        self.watcher = Watcher(self.session)
        self.task_bar = TaskBar(self.session.tasks)
        self.review_count = ReviewCount(self.pages)
        self.menus = Menus(self.projects)
        # On a display too small for a screen, it scrolls and the window keeps its size.
        self._frame = scrolling(self.pages)
        stage = holder(column(self.watcher, (self.welcome, 1), (self._frame, 1), gap=0))
        self.message = Toast(stage)
        work = column((stage, 1), self.task_bar, gap=0)
        self.setCentralWidget(holder(row(self.sidebar, (work, 1), gap=0)))
        self.setMenuBar(self.menus)
        self.setStyleSheet(style_sheet())
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self.preferences.geometry):
            self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))

        self._folder: Path | None = None
        self._may_close = False
        self._access = Access()
        self._importing: Task | None = None
        self._landing = QTimer(self, singleShot=True, interval=0)
        self._landing.timeout.connect(self._land)
        self.session.navigated.connect(self._navigate)
        self.session.notified.connect(self.message.announce)
        self.session.tasks.busy_changed.connect(self._clear_old_failure)
        self.session.help_requested.connect(self._show_help)
        self.session.project_changed.connect(self._follow_project)
        self.session.changed.connect(self._follow_access)
        self.projects.recent_changed.connect(self.welcome.portfolio.refresh)
        self.projects.left.connect(self._show_welcome)
        self.menus.theme_chosen.connect(self._choose_theme)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self._show_welcome()

    def show_screen(self, name: str, request: object = None) -> Screen:
        """Show a screen by its package's name, and return it.

        One that this user may not see gives way to the screen that they start on.
        """
        if not self._may_show(name):
            name, request = self._start(), None
        self._landing.stop()
        if self._importing is not None:
            self._importing.abandon()
        if name != self.pages.name:
            self.message.clear_failure()
        self.welcome.hide()
        self.sidebar.show()
        self._frame.show()
        self.sidebar.mark(name)
        # Somebody moving down the sidebar by key keeps the focus there.
        screen = self.pages.show_screen(name, take_focus=not self.sidebar.is_steering)
        if request is not None:
            with self.session.guard():
                screen.receive(request)
        return screen

    def show_failure(self, error: BaseException) -> None:
        """Show an exception that nothing else caught."""
        if isinstance(error, failures.EXPECTED):
            self.session.show_error(error)
            return
        where_logged = failures.log(error)
        # A fault while painting repeats, and must not bury the window in dialogs.
        if self.findChild(BugDialog) is None:
            BugDialog(self, error, where_logged).open()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and self.projects.at_stake():
            event.ignore()
            self.projects.when_safe(self.close_now)
            return
        self.preferences.geometry = self.saveGeometry()
        self._landing.stop()
        self.watcher.stop()
        self.hide()
        self.pages.discard()
        self.session.close()
        self.closed.emit()

    def close_now(self) -> None:
        """Close, whatever is unfinished."""
        self._may_close = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if is_project(paths[0]):
            self.projects.open(paths[0])
        else:
            self._navigate("data", paths)

    def _navigate(self, name: str, request: object = None) -> None:
        """Just after launch a screen may be a second from being imported. Wait off this thread."""
        entry = entry_of(name)
        if not self._may_show(name):
            self.session.notified.emit(f"Your role has no {entry.title} screen.", "info")
            return
        if entry.is_imported:
            self.show_screen(name, request)
            return
        self._landing.stop()
        self.sidebar.mark(name)
        self._importing = self.session.load(
            self, lambda _: entry.screen_class(), lambda _: self.show_screen(name, request)
        )

    def _clear_old_failure(self) -> None:
        """Left up, it would seem to be the outcome of the work that is starting."""
        if self.session.tasks.current is not None:
            self.message.clear_failure()

    def _show_welcome(self) -> None:
        self.setWindowTitle("Cutline")
        self.sidebar.hide()
        self._frame.hide()
        self.welcome.portfolio.refresh()
        self.welcome.show()
        self.welcome.new.setFocus()

    def _follow_project(self) -> None:
        folder = self.session.project.folder if self.session.has_project else None
        # The Data screen lives on when it has just made the first project.
        if self._folder is not None:
            self.pages.discard()
        if folder != self._folder and self.pages.current is None:
            self.pages.name = self._start()
        if self._folder not in (None, folder):
            self.message.clear()
        self._folder, self._access = folder, self.session.access
        if folder is None:
            self._show_welcome()
            return
        self.preferences.remember(folder)
        self.setWindowTitle(f"{folder.name} – Cutline")
        if self.pages.current is None:
            # Whoever opened the project may be about to choose a screen.
            self._landing.start()

    def _land(self) -> None:
        if self.session.has_project:
            self._navigate(self.pages.name if self._may_show(self.pages.name) else self._start())

    def _may_show(self, name: str) -> bool:
        return self.session.access.may(entry_of(name).scope)

    def _start(self) -> str:
        """An analyst's window opens on their work."""
        return "review" if self.session.access.roles == {"analyst"} else "overview"

    def _follow_access(self) -> None:
        """Screens hold what they have shown, so they go when the user may see less or more."""
        before, self._access = self._access, self.session.access
        is_same = before.hidden == self._access.hidden and all(
            before.may(entry.scope) == self._access.may(entry.scope) for entry in SCREENS
        )
        if not is_same and self.pages.current is not None:
            for form in self._forms():
                form.reject()
            self.pages.discard()
            self.show_screen(self.pages.name if before.roles else self._start())

    def _forms(self) -> list[FormDialog]:
        """The open ones, which depend on the screens that opened them."""
        return [form for form in self.findChildren(FormDialog) if form.isVisible()]

    def _follow_system(self) -> None:
        if self.preferences.theme == "system" and not (self.projects.at_stake() or self._forms()):
            self._choose_theme("system")

    def _choose_theme(self, name: str) -> None:
        def change() -> None:
            self.preferences.theme = name
            was_shown = self.pages.current is not None
            self.session.tasks.abandon_all()
            self.pages.discard()
            # Or the discarded screens would be restyled first.
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            apply_theme(self.preferences.shade)
            self.setStyleSheet(style_sheet())
            if manual := self.findChild(Manual):
                manual.redraw()
            if was_shown:
                self.show_screen(self.pages.name)

        self.projects.when_safe(change)

    def _show_help(self, page: str) -> None:
        manual = self.findChild(Manual) or Manual(self)
        manual.show()
        manual.show_page(page)
        manual.raise_()
        manual.activateWindow()
