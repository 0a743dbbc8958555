"""The sidebar: the screens in working order, and who is using them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QListWidgetItem

from cutline_app.screens.registry import SCREENS
from cutline_app.widgets.layouts import add, clear, column
from cutline_app.widgets.text import ElidedLabel, Label
from cutline_app.window.projects import Projects

if TYPE_CHECKING:
    from cutline_app.window.guide import Guide

_ROWS = {entry.name: position for position, entry in enumerate(SCREENS)}


class Sidebar(QFrame):
    def __init__(self, projects: Projects) -> None:
        super().__init__()
        self._projects = projects
        self.session = session = projects.session
        self.guide: Guide | None = None
        self.setFixedWidth(180)
        brand = Label("Cutline")
        brand.setObjectName("brand")
        self.project_name = ElidedLabel("", "muted")
        self.screens = QListWidget()
        self.screens.setAccessibleName("Screens")
        self.screens.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.screens.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for number, entry in enumerate(SCREENS, 1):
            item = QListWidgetItem(entry.title, self.screens)
            item.setToolTip(f"{entry.purpose} (Ctrl+{number % 10})")
        self.user = ElidedLabel()
        self.roles = Label("", "muted", wrap=True)
        top = column(brand, self.project_name, gap=0)
        top.setContentsMargins(19, 14, 12, 10)
        self._demo = column(gap=8)
        self._demo.setContentsMargins(8, 0, 8, 5)
        footer = column(self.user, self.roles, gap=3)
        footer.setContentsMargins(19, 0, 12, 14)
        column(top, (self.screens, 1), self._demo, footer, gap=0, parent=self)

        self.screens.itemSelectionChanged.connect(self._go)
        session.badge_changed.connect(self._set_badge)
        session.project_changed.connect(self._reset)
        session.changed.connect(self._show_user)
        session.changed.connect(self._show_usable)
        self._reset()

    @property
    def is_steering(self) -> bool:
        """Whether the arrow keys are moving through the list of screens."""
        return self.screens.hasFocus() and QApplication.mouseButtons() == Qt.MouseButton.NoButton

    def mark(self, name: str) -> None:
        """Highlight the screen that is shown."""
        with QSignalBlocker(self.screens):
            self.screens.setCurrentRow(_ROWS[name])

    def _go(self) -> None:
        for index in self.screens.selectedIndexes():
            self.session.go_to(SCREENS[index.row()].name)

    def _set_badge(self, name: str, text: str) -> None:
        title = SCREENS[_ROWS[name]].title
        self.screens.item(_ROWS[name]).setText(f"{title} · {text}" if text else title)

    def _reset(self) -> None:
        has_project = self.session.has_project
        self.project_name.setText(
            self.session.project.folder.name if has_project else "New project"
        )
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        with QSignalBlocker(self.screens):
            for position, entry in enumerate(SCREENS):
                item = self.screens.item(position)
                item.setText(entry.title)
                is_open = has_project or entry.name == "data"
                item.setFlags(usable if is_open else Qt.ItemFlag.NoItemFlags)
        clear(self._demo)
        self.guide = None
        if has_project and self.session.project.governance.is_demo:
            from cutline_app.window.guide import Guide

            self.guide = Guide(self._projects)
            add(self._demo, self.guide, self.guide.role)
        self.user.setVisible(self.guide is None)

    def _show_usable(self) -> None:
        access = self.session.access
        for position, entry in enumerate(SCREENS):
            self.screens.setRowHidden(position, not access.may(entry.scope))

    def _show_user(self) -> None:
        if self.guide is not None:
            self.guide.refresh()
        if not self.session.has_project:
            self.user.clear()
            self.roles.clear()
            return
        project = self.session.project
        me = project.governance.identity
        self.user.setText((project.governance.state.people.get(me.public_key) or me).name)
        self.roles.setText(", ".join(project.governance.roles) or "no role here")
