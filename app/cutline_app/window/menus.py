"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from cutline import __version__
from cutline_app.screens.registry import SCREENS, ScreenEntry
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.window.preferences import THEMES
from cutline_app.window.projects import Projects


def _add(menu: QMenu, text: str, handler: Callable[[], object], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: handler())
    return action


class Menus(QMenuBar):
    theme_chosen = Signal(str)

    def __init__(self, projects: Projects) -> None:
        super().__init__()
        self._projects, self._session = projects, projects.session
        self._need_project: list[QAction] = []
        self._screens: dict[ScreenEntry, QAction] = {}
        self._fill_file(self.addMenu("&File"))
        self._fill_view(self.addMenu("&View"))
        self._fill_help(self.addMenu("&Help"))
        self._session.project_changed.connect(self._enable)
        self._session.changed.connect(self._enable)
        self._enable()

    def _fill_file(self, menu: QMenu) -> None:
        projects = self._projects
        _add(menu, "&New project", projects.new, "Ctrl+N")
        _add(menu, "&Open project…", projects.choose, "Ctrl+O")
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        demos = menu.addMenu("&Demos")
        _add(demos, "&Guided demo", projects.guided_demo)
        _add(demos, "&Pilot study", projects.pilot_demo)
        menu.addSeparator()
        imports = menu.addMenu("&Import")
        _add(imports, "Scored &pairs…", projects.import_pairs)
        _add(imports, "&Splink model…", projects.import_splink_model)
        self._need_project += [
            _add(imports, "&Truth…", projects.import_truth),
            _add(imports, "&Decisions…", projects.import_decisions),
            _add(imports, "&Undo an import…", projects.undo_import),
            _add(menu, "&Share with a team…", projects.share),
            _add(menu, "&Back up…", projects.back_up),
        ]
        _add(menu, "R&estore a backup…", projects.restore)
        _add(menu, "&Verify a copy…", projects.verify_copy)
        menu.addSeparator()
        _add(menu, "&Your name and public key…", projects.show_identity)
        menu.addSeparator()
        _add(menu, "&Close project", projects.close, "Ctrl+W")
        _add(menu, "&Quit", lambda: self.window().close(), "Ctrl+Q")

    def _fill_view(self, menu: QMenu) -> None:
        for number, entry in enumerate(SCREENS, 1):
            go = partial(self._session.go_to, entry.name)
            self._screens[entry] = _add(menu, entry.title, go, f"Ctrl+{number % 10}")
            self._need_project.append(self._screens[entry])
        menu.addSeparator()
        self._themes = QActionGroup(self)
        themes = menu.addMenu("&Theme")
        themes.aboutToShow.connect(self._tick_theme)
        for name, title in THEMES.items():
            action = _add(themes, title, partial(self.theme_chosen.emit, name))
            action.setCheckable(True)
            self._themes.addAction(action)

    def _fill_help(self, menu: QMenu) -> None:
        _add(menu, "&Help for this screen", self._help_here, "F1")
        _add(menu, "&Manual", partial(self._session.show_help, "index"))
        _add(menu, "&Tutorial", partial(self._session.show_help, "tutorial"))
        _add(menu, "&Glossary", partial(self._session.show_help, "glossary"))
        _add(menu, "&Keyboard shortcuts", partial(self._session.show_help, "window#keys"))
        menu.addSeparator()
        _add(menu, "&About Cutline", self._about)

    def _enable(self) -> None:
        access = self._session.access
        for entry, action in self._screens.items():
            action.setVisible(access.may(entry.scope))
        for action in self._need_project:
            action.setEnabled(self._session.has_project)

    def _list_recent(self) -> None:
        self._recent.clear()
        for folder in self._projects.preferences.recent:
            _add(self._recent, str(folder).replace("&", "&&"), partial(self._projects.open, folder))
        if self._recent.isEmpty():
            self._recent.addAction("None yet").setEnabled(False)

    def _tick_theme(self) -> None:
        chosen = list(THEMES).index(self._projects.preferences.theme)
        self._themes.actions()[chosen].setChecked(True)

    def _help_here(self) -> None:
        screen = self._projects.pages.current
        self._session.show_help("index" if screen is None else screen.help_page)

    def _about(self) -> None:
        text = (
            "Clerical review and threshold governance for Fellegi-Sunter record linkage.\n"
            "MIT licence. Built with Qt for Python, under the LGPL."
        )
        dialog = FormDialog(self, f"Cutline {__version__}", text, "Close")
        dialog.cancel.hide()
        dialog.open()
