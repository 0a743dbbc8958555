"""Starting, opening and leaving projects: what the File menu and the welcome page do.

Each action imports what it needs when it is used, so that the window opens at once.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from cutline.progress import Progress
from cutline.store.settings import is_project
from cutline_app.widgets.dialogs import FormDialog, choose_folder
from cutline_app.window.identity import IdentityDialog
from cutline_app.window.pages import Pages
from cutline_app.window.preferences import Preferences

if TYPE_CHECKING:
    from cutline.project import Project


class Projects(QObject):
    recent_changed = Signal()
    left = Signal()
    """The user closed the project, or gave up on starting one."""

    def __init__(self, pages: Pages, preferences: Preferences) -> None:
        super().__init__(pages)
        self.pages, self.session, self.preferences = pages, pages.session, preferences

    def at_stake(self) -> list[str]:
        """What leaving now would lose."""
        task = self.session.tasks.current
        return self.pages.unsaved() + ([f"{task.title} (still running)"] if task else [])

    def when_safe(self, action: Callable[[], object]) -> None:
        """Do something that discards the screens, asking first if that would lose work."""

        def discard() -> None:
            if (task := self.session.tasks.current) is not None:
                task.abandon()
            action()

        if work := self.at_stake():
            text = "This would be lost:\n" + "\n".join(f"•  {each}" for each in work)
            question = FormDialog(self.pages, "Discard unfinished work?", text, "Discard")
            question.cancel.setText("Keep working")
            question.cancel.setFocus()
            question.warn().ask(discard)
        else:
            action()

    def new(self) -> None:
        def start() -> None:
            self._leave()
            self.session.go_to("data")

        self.when_safe(start)

    def close(self) -> None:
        self.when_safe(self._leave)

    def choose(self) -> None:
        if folder := choose_folder(self.pages, "Open a project's folder"):
            self.open(folder)

    def open(self, folder: Path) -> None:
        def load(progress: Progress) -> Project:
            from cutline.project import Project

            return Project.open(folder)

        def failed(error: BaseException) -> None:
            from cutline_app.screens.audit.actions import open_failed

            if not is_project(folder):
                self.preferences.forget(folder)
                self.recent_changed.emit()
            if not open_failed(self.session, self.pages, folder, error):
                self.session.show_error(error)

        self.when_safe(lambda: self.session.run_task(load, self._adopt, "Opening", failed))

    def guided_demo(self) -> None:
        self._build_demo(pilot=False)

    def pilot_demo(self) -> None:
        self._build_demo(pilot=True)

    def import_pairs(self) -> None:
        from cutline_app.screens.imports.actions import import_pairs

        import_pairs(self.session, self.pages)

    def import_splink_model(self) -> None:
        from cutline_app.screens.imports.actions import import_splink_model

        import_splink_model(self.session, self.pages)

    def import_truth(self) -> None:
        from cutline_app.screens.imports.actions import import_truth

        import_truth(self.session, self.pages)

    def import_decisions(self) -> None:
        from cutline_app.screens.imports.actions import import_decisions

        import_decisions(self.session, self.pages)

    def undo_import(self) -> None:
        from cutline_app.screens.imports.actions import undo_import

        undo_import(self.session, self.pages)

    def share(self) -> None:
        from cutline_app.screens.audit.actions import share

        share(self.session, self.pages)

    def back_up(self) -> None:
        from cutline_app.screens.audit.actions import back_up

        back_up(self.session, self.pages)

    def restore(self) -> None:
        from cutline_app.screens.audit.actions import restore_backup

        self.when_safe(lambda: restore_backup(self.session, self.pages))

    def verify_copy(self) -> None:
        from cutline_app.screens.audit.verify_dialog import VerifyDialog

        VerifyDialog(self.pages, self.session).open()

    def show_identity(self) -> None:
        with self.session.guard():
            IdentityDialog(self.pages).open()

    def _build_demo(self, pilot: bool) -> None:
        def build(progress: Progress) -> Project:
            from cutline.demo.build import build_demo

            return build_demo(pilot=pilot, progress=progress)

        self.when_safe(lambda: self.session.run_task(build, self._adopt, "Building the demo"))

    def _adopt(self, project: Project) -> None:
        self.pages.discard()
        self.session.set_project(project)

    def _leave(self) -> None:
        self.session.tasks.abandon_all()
        self.pages.discard()
        self.session.set_project(None)
        self.left.emit()
