"""The strip at the foot of the window that shows the running task."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from cutline_app.tasks import TaskRunner
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import row
from cutline_app.widgets.text import ElidedLabel, Label


class TaskBar(QFrame):
    """Appears only once a task has lasted long enough to be noticed."""

    def __init__(self, tasks: TaskRunner) -> None:
        super().__init__()
        self._tasks = tasks
        self.compiled: float | None = None
        """The share done of the first launch's compiling, which holds up any task that links."""
        self.title = Label("", "heading")
        self.step = ElidedLabel("", "quiet")
        self.bar = QProgressBar()
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(240)
        self.cancel = Button("Cancel", self._cancel)
        layout = row(self.title, (self.step, 1), self.bar, self.cancel, parent=self)
        layout.setContentsMargins(20, 7, 20, 7)
        self.hide()
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._update)
        tasks.busy_changed.connect(self._follow)

    def _follow(self) -> None:
        if self._tasks.current is None:
            self._timer.stop()
            self.hide()
        else:
            self._timer.start()

    def _update(self) -> None:
        if (task := self._tasks.current) is not None:
            self.title.setText(task.title)
            step = "Stopping…" if task.cancelled else task.step
            if step and (compiled := self.compiled) is not None:
                step += f" · compiling the scoring code, {compiled:.0%}, only this once"
            self.step.setText(step)
            self.bar.setMaximum(1000 if task.share > 0 else 0)
            self.bar.setValue(round(task.share * 1000))
            self.cancel.setEnabled(not task.cancelled)
            self.show()

    def _cancel(self) -> None:
        if (task := self._tasks.current) is not None:
            task.cancel()
            self._update()
