"""The main window."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from cutline_app.screens.base import Screen
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, BannerTone
from cutline_app.widgets.layouts import column, holder, row
from cutline_app.window.pages import Pages
from cutline_app.window.sidebar import Sidebar
from cutline_app.window.task_bar import TaskBar


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.sidebar = Sidebar(self.session)
        self.pages = Pages(self.session)
        self.message = Banner()
        self.task_bar = TaskBar(self.session.tasks)
        work = column((self.pages, 1), self.message, self.task_bar, gap=0)
        self.setCentralWidget(holder(row(self.sidebar, (work, 1), gap=0)))
        self.resize(1440, 900)
        self._had_project = False
        self._fade = QTimer(self, singleShot=True, interval=6000)
        self._fade.timeout.connect(self.message.clear)
        self.session.navigated.connect(self.show_screen)
        self.session.notified.connect(self._notify)
        self.session.project_changed.connect(self._follow_project)

    def show_screen(self, name: str, request: object = None) -> Screen:
        """Show a screen by its package's name, and return it."""
        self.sidebar.mark(name)
        screen = self.pages.show_screen(name)
        if request is not None:
            with self.session.guard():
                screen.receive(request)
        return screen

    def closeEvent(self, event: QCloseEvent) -> None:
        self.pages.discard()
        self.session.close()
        event.accept()

    def _follow_project(self) -> None:
        if self._had_project:
            self.pages.discard()
        self._had_project = self.session.has_project

    def _notify(self, text: str, tone: BannerTone) -> None:
        self.message.set(text, tone, action="Dismiss", on_click=self.message.clear)
        if tone == "error":
            self._fade.stop()
        else:
            self._fade.start()
