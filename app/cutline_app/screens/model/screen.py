"""The Model screen: its tabs, and the ways between them."""

from functools import cached_property, partial

from PySide6.QtWidgets import QTabWidget, QWidget

from cutline.runs.run import Run
from cutline.spec.spec import Spec
from cutline.workshop.bayes import Bayes
from cutline.workshop.contrast import Trial
from cutline_app import formatting
from cutline_app.screens.base import Screen
from cutline_app.screens.model.bayes import BayesPanel
from cutline_app.screens.model.comparing import ComparePanel
from cutline_app.screens.model.drafting import DraftPanel
from cutline_app.screens.model.estimation import EstimationPanel
from cutline_app.screens.model.fields import FieldsPanel
from cutline_app.screens.model.independence import IndependencePanel
from cutline_app.screens.model.learned import LearnedPanel
from cutline_app.screens.model.levels import LevelsPanel
from cutline_app.screens.model.panel import Bench
from cutline_app.screens.model.patterns import PatternsPanel
from cutline_app.screens.model.re_estimate import ask_to_re_estimate
from cutline_app.screens.model.simplify import SimplifyPanel
from cutline_app.screens.model.versions import VersionsPanel
from cutline_app.screens.model.weights import WeightsPanel
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import Button
from cutline_app.widgets.failure import show_failure
from cutline_app.widgets.layouts import add
from cutline_app.widgets.sections import Later, Sections


class ModelScreen(Screen):
    title = "Model"
    help_page = "model"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.bench = bench = Bench(session, self)
        self.re_estimate = Button("Re-estimate…", lambda: ask_to_re_estimate(self, bench))
        self.re_estimate.hide()
        self.header.addWidget(self.re_estimate)

        self.weights = WeightsPanel(bench)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Parts of the model")
        self._pages: dict[str, QWidget] = {
            "Weights": self.weights,
            "Estimation": Later(lambda: EstimationPanel(bench)),
            "Learned": Later(lambda: LearnedPanel(bench)),
            "Explore": Later(lambda: self.explore),
            "Improve": Later(lambda: self.improve),
            "Draft": Later(lambda: self.draft),
            "Compare": Later(lambda: self.compare),
            "Versions": Later(lambda: VersionsPanel(bench)),
        }
        for name, page in self._pages.items():
            self.tabs.addTab(page, name)
        self._has_draft = False
        self.doubts = Banner()
        add(self.body, self.doubts, (self.tabs, 1))
        self.tabs.currentChanged.connect(self._show_doubts)
        bench.drafted.connect(self._open_draft)
        bench.adopted.connect(self._adopted)
        bench.tried.connect(self._open_trial)
        bench.explained.connect(self._explain)

    @cached_property
    def bayes(self) -> BayesPanel:
        return BayesPanel(self.bench)

    @cached_property
    def explore(self) -> Sections:
        patterns, fields = (Later(partial(p, self.bench)) for p in (PatternsPanel, FieldsPanel))
        return Sections({"Bayes picture": self.bayes, "Patterns": patterns, "Fields": fields})

    @cached_property
    def improve(self) -> Sections:
        panels = {
            "Levels": LevelsPanel,
            "Simplify": SimplifyPanel,
            "Independence": IndependencePanel,
        }
        return Sections({name: Later(partial(panel, self.bench)) for name, panel in panels.items()})

    @cached_property
    def draft(self) -> DraftPanel:
        self._has_draft = True
        return DraftPanel(self.bench)

    @cached_property
    def compare(self) -> ComparePanel:
        return ComparePanel(self.bench)

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentWidget(self._pages[name])

    def refresh(self) -> None:
        run = self.session.run
        if run is None:
            self.needs_run()
            return
        if self.bench.run is None:
            self.show_empty("Reading the model…", "")
        self.load(lambda _: (run.spec, run.model, run.records), lambda _: self._show(run))

    def unsaved(self) -> str:
        return "changes to the draft spec" if self._has_draft and self.draft.unsaved else ""

    def _show(self, run: Run) -> None:
        self.bench.run = run
        self.show_body()
        self.re_estimate.setVisible(run.can_score)
        self._show_doubts()
        self.bench.changed.emit()

    def _show_doubts(self) -> None:
        """Only beside the weights: the Estimation tab lists them all, and others need the room."""
        doubts = self.bench.run.model.doubts if self.bench.run else ()
        if self.bench.run and self.tabs.currentWidget() is self.weights:
            show_failure(self.doubts, self.session, self.bench.run, "model")
        if not doubts or self.tabs.currentWidget() is not self.weights:
            self.doubts.clear()
            return
        self.doubts.set(
            str(doubts[0]),
            lead=f"{formatting.plural(len(doubts), 'doubt')} for the approver.",
            action="See all" if len(doubts) > 1 else "",
            on_click=lambda: self.show_tab("Estimation"),
        )

    def _open_draft(self, spec: Spec | None, title: str) -> None:
        self.show_tab("Draft")
        if spec is not None:
            self.draft.open_spec(spec, title)

    def _adopted(self) -> None:
        self.show_tab("Weights")
        self.session.notify("The model was adopted.")

    def _open_trial(self, trial: Trial, title: str) -> None:
        self.show_tab("Compare")
        self.compare.show_trial(trial, title)

    def _explain(self, evidence: Bayes, title: str) -> None:
        self.show_tab("Explore")
        self.explore.show_page(self.bayes)
        self.bayes.show_evidence(evidence, title)
