"""What the screens share: the open project, the working thresholds and the task runner."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from cutline.access.access import Access
from cutline.errors import Cancelled, InputError
from cutline.progress import Progress
from cutline.thresholds import Thresholds
from cutline_app import failures
from cutline_app.tasks import Task, TaskRunner

if TYPE_CHECKING:
    from cutline.governance.staleness import Status
    from cutline.project import Project
    from cutline.runs.run import Run

T = TypeVar("T")
OnError = Callable[[BaseException], object]


class Session(QObject):
    """One window's state. Screens talk to each other only through it."""

    changed = Signal()
    """The ledger has new events, here or from a colleague. The visible screen is refreshed."""
    project_changed = Signal()
    thresholds_changed = Signal()
    navigated = Signal(str, object)
    notified = Signal(str, str)
    """A message for the user, and its tone."""
    badge_changed = Signal(str, str)
    help_requested = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.tasks = TaskRunner(self)
        self.last_error = ""
        """The latest failure that was shown to the user."""
        self._project: Project | None = None
        self._chosen: Thresholds | None = None
        self._head: object = None
        self.changed.connect(self._remember_head)

    @property
    def has_project(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> Project:
        """The open project. Only the Data screen is ever shown without one."""
        if self._project is None:
            raise InputError("No project is open. Start one from the Data screen.")
        return self._project

    @property
    def access(self) -> Access:
        """What the user may see. With no project, that is all of their own files."""
        return Access() if self._project is None else self._project.access

    @property
    def run(self) -> Run | None:
        """The current run, if there is a project and it has one."""
        return None if self._project is None else self._project.runs.current

    def set_project(self, project: Project | None) -> None:
        """Take charge of a project, closing the one before it."""
        previous, self._project = self._project, project
        if previous is project:
            return
        if previous is not None:
            self.tasks.abandon_all()
            self.tasks.after_all(previous.close)
            if project is None or project.folder != previous.folder:
                self._chosen = None
        self.project_changed.emit()
        self.changed.emit()

    def sync(self) -> None:
        """Announce `changed` if the ledger has grown. Tasks and `guard` do this by themselves."""
        if self._project is not None and self._project.store.head != self._head:
            self.changed.emit()

    def _remember_head(self) -> None:
        self._head = None if self._project is None else self._project.store.head

    @property
    def thresholds(self) -> Thresholds:
        """The working thresholds: as last set, else proposed, in force or suggested."""
        if self._chosen is not None:
            return self._chosen
        known = None if self._project is None else self._project.governance.working_thresholds()
        return known or Thresholds.of(0.0 if self.run is None else self.run.suggested)

    def set_thresholds(self, chosen: Thresholds) -> None:
        """Move the working thresholds. Nothing is recorded until someone proposes them."""
        if chosen != self._chosen:
            self._chosen = chosen
            self.thresholds_changed.emit()

    def go_to(self, screen: str, request: object = None) -> None:
        """Show a screen by its package's name, and pass any `request` to its `receive`."""
        self.navigated.emit(screen, request)

    def set_badge(self, screen: str, text: str) -> None:
        """Put a few words, such as `212 left`, after a screen's name in the sidebar."""
        self.badge_changed.emit(screen, text)

    def show_help(self, page: str) -> None:
        """Open a page of the manual, named without `.md`."""
        self.help_requested.emit(page)

    def notify(self, text: str) -> None:
        """Say briefly that something worked."""
        self.notified.emit(text, "success")

    def show_error(self, error: BaseException | str) -> None:
        """Show a failure until the user dismisses it or moves on."""
        if isinstance(error, Cancelled):
            self.notified.emit("Cancelled.", "info")
            return
        self.last_error = error if isinstance(error, str) else failures.describe(error)
        self.notified.emit(self.last_error, "error")

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Wrap a quick action on the window's thread: show a refusal, announce any change."""
        try:
            yield
        except failures.EXPECTED as error:
            self.show_error(error)
        self.sync()

    def run_task(
        self,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object] | None = None,
        title: str = "Working",
        on_error: OnError | None = None,
    ) -> Task:
        """Do work that the user asked for, with a progress bar and a Cancel button.

        The screen that starts it is disabled meanwhile. A refusal or cancellation goes to
        `on_error`, or is shown. Any new events are announced after `on_done`.
        """

        def done(result: T) -> None:
            if on_done is not None:
                on_done(result)
            self.sync()

        def failed(error: BaseException) -> None:
            (on_error or self.show_error)(error)
            self.sync()

        return self.tasks.start(Task(work, done, failed, title))

    def load(
        self,
        owner: QObject,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        key: Hashable = None,
        on_error: OnError | None = None,
    ) -> Task:
        """Compute something for `owner` to show, with no progress bar.

        A newer load with the same owner and key supersedes this one, whose result is then
        dropped, as it is when the owner has been deleted.
        """
        task = Task(work, on_done, on_error or self.show_error, owner=owner, key=key)
        return self.tasks.start(task)

    def with_status(self, owner: QObject, show: Callable[[Status], object]) -> None:
        """Pass on the approval's status: at once, unless entities must be formed to know it."""
        governance = self.project.governance
        if governance.watch.is_due:
            self.load(owner, lambda _: governance.status(), show, "status")
        else:
            self.tasks.supersede(owner, "status")
            show(governance.status())

    def close(self) -> None:
        """Stop all work and close the project."""
        self.tasks.shut_down()
        if self._project is not None:
            self._project.close()
            self._project = None
