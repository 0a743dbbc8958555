"""What the Model screen's panels share."""

from collections.abc import Callable
from typing import ClassVar, Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from cutline.engine.model.model import Model
from cutline.runs.run import Run
from cutline.spec.spec import Spec
from cutline.workshop.bayes import Bayes
from cutline.workshop.workshop import Workshop
from cutline_app.session import Session
from cutline_app.widgets.cards import EmptyState
from cutline_app.widgets.layouts import column


class Bench(QObject):
    """The run on show, and the ways in which one panel hands work to another."""

    changed = Signal()
    drafted = Signal(object, str)
    """A spec to open in the editor, or None for the one that is there, and its title."""
    adopted = Signal()
    tried = Signal(object, str)
    """A `Trial`, and its title."""
    explained = Signal(Bayes, str)
    """Evidence to show in the Bayes picture, and what it is."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.run: Run | None = None

    @property
    def workshop(self) -> Workshop:
        return self.session.project.workshop

    def try_out(self, plan: Spec | Model, title: str, *, afresh: bool = False) -> None:
        workshop = self.workshop
        self.session.run_task(
            lambda progress: workshop.trial(plan, progress, afresh=afresh),
            lambda trial: self.tried.emit(trial, title),
            "Trying the other model",
        )


class ModelPanel(QWidget):
    """It does no work until it is seen, and starts afresh with each new run."""

    needs: ClassVar[Literal["run", "model", "fields", "columns"]] = "model"

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.session = bench, bench.session
        self._content, self._empty = QWidget(), EmptyState()
        self.body = column(parent=self._content)
        self._empty.hide()
        column((self._content, 1), (self._empty, 1), parent=self)
        self._shown: str | None = None
        bench.changed.connect(self._follow)

    @property
    def run(self) -> Run:
        assert self.bench.run is not None
        return self.bench.run

    def show_run(self, run: Run) -> None:
        raise NotImplementedError

    def show_empty(
        self, title: str, text: str, action: str = "", on_click: Callable[[], object] | None = None
    ) -> None:
        self._empty.set(title, text, action, on_click)
        self._content.hide()
        self._empty.show()

    def show_body(self) -> None:
        self._empty.hide()
        self._content.show()

    def hasHeightForWidth(self) -> bool:
        """Otherwise one wrapped label makes the window scroll to every chart's preferred height."""
        return False

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        run = self.bench.run
        if run is None or run.id == self._shown or not self.isVisible():
            return
        self._shown = run.id
        if lack := self._lack(run):
            self.show_empty(*lack, "Go to Data", lambda: self.session.go_to("data"))
        else:
            self.show_body()
            self.show_run(run)

    def _lack(self, run: Run) -> tuple[str, str] | None:
        if self.needs in ("model", "fields") and not run.model.levels:
            return (
                "These pairs came without m and u",
                "They were scored elsewhere, and can be reviewed and signed off as they are. To "
                "study a model, import them with a spec or a Splink model, or link records here.",
            )
        if (self.needs == "fields" and not run.can_score) or (
            self.needs == "columns" and not run.records.columns
        ):
            return (
                "These pairs came without their fields",
                "This needs the values that were compared. Import the pairs with their records, "
                "or link the records here.",
            )
        return None
