"""The one way to work off the window's thread.

A task is a plain function that is given a `Progress`. It must not touch widgets: its result
comes back to a callback on the window's thread.
"""

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from cutline.errors import Cancelled
from cutline.progress import Progress
from cutline_app import failures


@dataclass(eq=False)
class Task:
    """Work under way. It stops at its next report of progress once it is cancelled."""

    work: Callable[[Progress], Any]
    on_done: Callable[[Any], object] | None
    on_error: Callable[[BaseException], object]
    title: str = ""
    """Empty for quiet loading, which shows no progress bar."""
    owner: QObject | None = None
    key: Hashable = None
    step: str = ""
    share: float = 0.0
    cancelled: bool = False
    abandoned: bool = False

    def cancel(self) -> None:
        self.cancelled = True

    def abandon(self) -> None:
        """Cancel, and drop the result even if the work finishes."""
        self.cancelled = self.abandoned = True

    def report(self, step: str, share: float) -> None:
        if self.cancelled:
            raise Cancelled("Cancelled.")
        self.step, self.share = step, share


@dataclass(frozen=True)
class _Result:
    """Keeps Qt from converting a dict or list on its way between threads."""

    value: object


class TaskRunner(QObject):
    """Runs titled tasks one at a time and in order, and quiet loads beside them."""

    busy_changed = Signal()
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._titled = ThreadPoolExecutor(1, "cutline-task")
        self._quiet = ThreadPoolExecutor(3, "cutline-load")
        self._tasks: list[Task] = []
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        """True when every result has been delivered."""
        return not self._tasks

    @property
    def current(self) -> Task | None:
        """The titled task that is running."""
        return next((task for task in self._tasks if task.title), None)

    def is_awaited(self, task: Task | None) -> bool:
        """Whether this task's result is still to come."""
        return task is not None and task in self._tasks and not task.abandoned

    def start(self, task: Task) -> Task:
        """Queue a task. A quiet one supersedes any other with its owner and key."""
        if not task.title:
            self.supersede(task.owner, task.key)
        self._tasks.append(task)
        (self._titled if task.title else self._quiet).submit(self._run, task)
        if task.title:
            self.busy_changed.emit()
        return task

    def supersede(self, owner: QObject | None, key: Hashable) -> None:
        """Drop the result of any quiet task with this owner and key."""
        for task in self._tasks:
            if not task.title and task.owner is owner and task.key == key:
                task.abandon()

    def abandon_all(self) -> None:
        for task in self._tasks:
            task.abandon()

    def after_all(self, action: Callable[[], object]) -> None:
        """Do something off the window's thread once the running titled task has stopped."""
        self._titled.submit(action)

    def shut_down(self) -> None:
        """Stop all work and wait for it."""
        self.abandon_all()
        self._quiet.shutdown()
        self._titled.shutdown()

    def _run(self, task: Task) -> None:
        try:
            task.report("", 0.0)
            result = task.work(task.report)
        except BaseException as error:
            self._finished.emit(task, None, error)
        else:
            self._finished.emit(task, _Result(result), None)

    def _deliver(self, task: Task, result: _Result, error: BaseException | None) -> None:
        self._tasks.remove(task)
        if task.title:
            self.busy_changed.emit()
        if task.abandoned or (task.owner is not None and not isValid(task.owner)):
            return
        try:
            if error is not None:
                raise error
            if task.on_done is not None:
                task.on_done(result.value)
        except failures.EXPECTED as failure:
            task.on_error(failure)
