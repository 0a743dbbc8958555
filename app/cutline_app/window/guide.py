"""The sidebar's guide to a demo project, and its switch between demo roles."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy

from cutline.demo.roles import act_as
from cutline.demo.steps import GuideStep, Shortcut, steps_of
from cutline.governance.identity import DEMO_NAMES
from cutline.project import Project
from cutline_app.screens.registry import entry_of
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import column, row
from cutline_app.widgets.text import Label
from cutline_app.window.projects import Projects


class Guide(QFrame):
    """Shows the first step that is not done."""

    def __init__(self, projects: Projects) -> None:
        super().__init__()
        self._projects, self._session = projects, projects.session
        self.steps: list[tuple[GuideStep, bool]] = []
        self.count = Button("", self._list_steps, "link", tip="See all the steps")
        self.bar = QProgressBar()
        self.bar.setAccessibleName("Steps done")
        self.title = Label("", "heading", wrap=True)
        self.text = Label("", "muted", wrap=True)
        self.go = Button("", kind="primary")
        self.shortcut = Button("")
        parts = (self.count, self.bar, self.title, self.text, self.go, self.shortcut)
        column(*parts, gap=5, parent=self).setContentsMargins(10, 8, 8, 10)
        self.role: Choice[str | None] = Choice("Demo role")
        self.role.set_options({**{name: name for name in DEMO_NAMES}, "Yourself": None})
        self.role.setToolTip("Inside a demo you can act as each member of the team.")
        self.role.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.role.activated.connect(lambda: self._become(self.role.value))

    def refresh(self) -> None:
        project = self._session.project
        name = project.governance.identity.name
        self.role.choose(name if name in DEMO_NAMES else None)
        self._session.load(self, lambda progress: steps_of(project), self._show)

    def _show(self, steps: list[tuple[GuideStep, bool]]) -> None:
        self.steps = steps
        self.bar.setMaximum(len(steps))
        self.bar.setValue(sum(done for _, done in steps))
        waiting = [(number, step) for number, (step, done) in enumerate(steps, 1) if not done]
        if not waiting:
            self.count.setText("Guide · all done")
            self.title.setText("That is the whole job")
            self.text.setText("The thresholds now have a reason, an expiry and proof.")
            self._offer(self.go, "Read the audit log", partial(self._session.go_to, "audit"))
            self.shortcut.hide()
            return
        number, step = waiting[0]
        self.count.setText(f"Guide · step {number} of {len(steps)}")
        self.title.setText(step.title)
        self.text.setText(step.text)
        self.shortcut.hide()
        if self.role.value != step.role:
            become = partial(self._become, step.role, step.screen)
            self._offer(self.go, f"Be the {step.role.removeprefix('Demo ')}", become)
            return
        self._offer(self.go, f"Go to {entry_of(step.screen).title}", partial(self._go_to, step))
        if (shortcut := step.shortcut) is not None:
            button = self.go if shortcut.is_the_step else self.shortcut
            self._offer(button, shortcut.title, partial(self._do, step, shortcut))

    def _go_to(self, step: GuideStep) -> None:
        with self._session.guard():
            self._session.go_to(step.screen, step.request(self._session.project))

    def _do(self, step: GuideStep, shortcut: Shortcut) -> None:
        if shortcut.is_the_step:
            self._go_to(step)
        self._session.run_task(partial(shortcut.work, self._session.project), title=step.title)

    def _offer(self, button: Button, text: str, action: Callable[[], object]) -> None:
        def unless_busy() -> None:
            if self._session.tasks.current is None:
                action()

        button.setText(text)
        button.on_click = unless_busy
        button.show()

    def _become(self, name: str | None, screen: str = "") -> None:
        project = self._session.project

        def adopt(reopened: Project) -> None:
            self._session.set_project(reopened)
            if screen:
                self._session.go_to(screen)

        # The list goes on showing the present role until the switch has happened.
        self.refresh()
        self._projects.when_safe(
            lambda: self._session.run_task(lambda _: act_as(project, name), adopt, "Changing role")
        )

    def _list_steps(self) -> None:
        dialog = FormDialog(self._projects.pages, "The demo's steps", ok="Close")
        dialog.cancel.hide()
        dialog.setMinimumWidth(780)
        for number, (step, done) in enumerate(self.steps, 1):
            mark = Label("✓" if done else str(number), "heading", tone="green" if done else "")
            mark.setAccessibleName(f"Step {number}: {'done' if done else 'to do'}")
            mark.setFixedWidth(16)
            mark.setAlignment(Qt.AlignmentFlag.AlignTop)
            words = column(
                Label(step.title, "heading"), Label(step.text, "muted", wrap=True), gap=1
            )
            dialog.body.addLayout(row(mark, (words, 1)))
        dialog.open()
