"""A panel that runs one study on request, and offers its proposal as a draft."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from PySide6.QtWidgets import QWidget

from cutline.progress import Progress
from cutline.runs.run import Run
from cutline.spec.spec import Spec
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.widgets.cards import EmptyState
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import STRETCH, Item, add, column, row

T = TypeVar("T")


class StudyPanel(ModelPanel):
    """Results go in `results`, which takes the place of the introduction once there are any."""

    action: ClassVar[str]
    question: ClassVar[str]
    method: ClassVar[str]

    def __init__(self, bench: Bench, *options: Item) -> None:
        super().__init__(bench)
        self._proposal: tuple[Spec, str] | None = None
        self.edit = Button("Edit as a draft", self._edit)
        self.compare = Button("Fit and compare", self._compare, tip="The model stays as it is")
        self.controls = row(*options, Button(self.action, self.start), STRETCH, gap=8)
        add(self.controls, self.edit, self.compare)
        self._intro, self._results = (
            EmptyState(self.question, self.method, self.action, self.start),
            QWidget(),
        )
        self.results = column(parent=self._results, gap=10)
        add(self.body, self.controls, (self._intro, 1), (self._results, 1))

    def start(self) -> None:
        raise NotImplementedError

    def show_run(self, run: Run) -> None:
        self._results.hide()
        self._intro.show()
        self.propose(run.spec, "")

    def study(self, work: Callable[[Progress], T], show: Callable[[T], object]) -> None:
        studied = self.run.id

        def done(found: T) -> None:
            if self.run.id == studied:
                self._intro.hide()
                self._results.show()
                show(found)

        self.session.run_task(work, done, self.action)

    def propose(self, spec: Spec, title: str) -> None:
        """Offer a spec, if it differs from the current one and can be tried on these records."""
        useful = spec != self.run.spec and self.run.can_score
        self._proposal = (spec, title) if useful else None
        for button in (self.edit, self.compare):
            button.setEnabled(useful)

    def _edit(self) -> None:
        if self._proposal is not None:
            self.bench.drafted.emit(*self._proposal)

    def _compare(self) -> None:
        if self._proposal is not None:
            self.bench.try_out(*self._proposal)
