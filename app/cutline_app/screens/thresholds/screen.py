"""The thresholds, their headline figures, and tabs with the evidence."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget, QTabBar

from cutline_app.screens.base import Screen
from cutline_app.screens.signoff.banner import GovernanceBanner
from cutline_app.screens.thresholds.acceptance_tab import AcceptanceTab
from cutline_app.screens.thresholds.controls import BitsBox
from cutline_app.screens.thresholds.curves_tab import CurvesTab
from cutline_app.screens.thresholds.headline import HeadlineTiles
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.results_tab import ResultsTab
from cutline_app.screens.thresholds.sample_tab import SampleTab
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.screens.thresholds.suggest_dialog import SuggestDialog
from cutline_app.screens.thresholds.tuner_tab import TunerTab
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import add, holder, row
from cutline_app.widgets.text import ElidedLabel, Label

TABS: dict[str, type[ThresholdsPanel]] = {
    "Curves": CurvesTab,
    "Results": ResultsTab,
    "Sample": SampleTab,
    "Acceptance": AcceptanceTab,
    "Tuner": TunerTab,
}
"""`session.go_to("thresholds", "Sample")` opens one by its title."""
_PRESSING = ("sample_outgrown", "second_opinions_open")


class ThresholdsScreen(Screen):
    title = "Thresholds"
    help_page = "thresholds"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._snapshot: Snapshot | None = None
        self._panels: dict[str, ThresholdsPanel] = {}
        self._reject, self._accept = BitsBox("Reject below"), BitsBox("Accept from")
        self._reject.valueChanged.connect(self._set_reject)
        self._accept.valueChanged.connect(self._set_accept)
        self._controls = holder(
            row(
                Label("Reject below", "muted"),
                self._reject,
                Label("Accept from", "muted"),
                self._accept,
                Button("Suggest…", self._suggest),
                Button("Propose for sign-off…", self._propose, "primary"),
            )
        )
        self.header.addWidget(self._controls)
        self._controls.hide()
        self._flag = GovernanceBanner(session)
        self.tiles = HeadlineTiles(session)
        self.tiles.arrived.connect(self._show_headline)
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Evidence")
        for title in TABS:
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._turn)
        self._caveat = ElidedLabel("", "muted", tone="orange")
        self._caveat.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._measure = Button("Measure with a sample", lambda: self.receive("Sample"), "link")
        self._search = Button("Measure overall recall", lambda: session.go_to("search"), "link")
        self._search.hide()
        truth = Button("Import truth…", self._import_truth, "link")
        self._stack = QStackedWidget()
        add(
            self.body,
            self._flag,
            self.tiles,
            row(self.tabs, (self._caveat, 1), self._measure, self._search, truth),
            (self._stack, 1),
        )
        self.body.setSpacing(10)
        session.thresholds_changed.connect(self._present)

    @property
    def panel(self) -> ThresholdsPanel:
        """The tab in front. Each is built when it is first opened."""
        title = self.tabs.tabText(self.tabs.currentIndex())
        if title not in self._panels:
            self._panels[title] = TABS[title](self.session)
            self._stack.addWidget(self._panels[title])
        return self._panels[title]

    def refresh(self) -> None:
        if self.needs_run():
            return
        project, run = self.session.project, self.session.run
        if self._snapshot is None or self._snapshot.run is not run:
            self._snapshot = None
            self._controls.hide()
            if run is not None and run.scored.kept == 0:
                self.show_empty(
                    "No pair was kept",
                    "No two records look alike. If you expect matches, check the comparisons, "
                    "the blocking rules and the floor.",
                    "Go to Model",
                    lambda: self.session.go_to("model"),
                )
                return
            self.show_empty("Working out the curves…", "")
            # Building the charts and filling them in one turn would stall the window.
            QTimer.singleShot(20, self, lambda: self.panel)
        self.load(lambda _: Snapshot.of(project), self._show)

    def receive(self, request: object) -> None:
        if isinstance(request, str) and request in TABS:
            self.tabs.setCurrentIndex(list(TABS).index(request))

    def _show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._flag.refresh()
        self.show_body()
        self._controls.show()
        self._present()

    def _turn(self) -> None:
        """A new tab is built in one turn of the event loop, and filled in another."""
        if self._snapshot is None or self.panel.is_filled:
            self._present()
        else:
            self.session.load(self, lambda _: None, lambda _: self._present(), "tab")

    def _present(self) -> None:
        if self._snapshot is None or not self.isVisible():
            return
        thresholds = self.session.thresholds
        self._accept.show_value(thresholds.accept)
        self._reject.show_value(thresholds.reject)
        self.tiles.follow(self._snapshot, thresholds)
        self.panel.present(self._snapshot)
        self._stack.setCurrentWidget(self.panel)
        self._show_headline()

    def _show_headline(self) -> None:
        if self._snapshot is None or (headline := self.tiles.headline) is None:
            return
        review, basis = headline.review, headline.quality.basis
        pressing = [review.describe(code) for code in review.findings if code in _PRESSING]
        notes = pressing + self._snapshot.caveats
        if basis == "model" and not notes:
            notes = ["The model’s claim can be tens of points off."]
        self._caveat.setText(" ".join(headline.notes + notes))
        self._measure.setVisible(basis == "model")
        self._search.setVisible(basis != "model" and headline.quality.recall_overall.low is None)
        self.panel.show_headline(headline)

    def _set_accept(self, accept: float) -> None:
        self.session.set_thresholds(self.session.thresholds.with_accept(accept))

    def _set_reject(self, reject: float) -> None:
        self.session.set_thresholds(self.session.thresholds.with_reject(reject))

    def _suggest(self) -> None:
        if self._snapshot is not None:
            SuggestDialog(self, self.session, self._snapshot).open()

    def _propose(self) -> None:
        from cutline_app.screens.signoff.propose_dialog import ProposeDialog

        # A click on a button leaves the focus, and so any half-typed number, in its box.
        for box in (self._reject, self._accept):
            box.interpretText()
        ProposeDialog(self.session, self).open()

    def _import_truth(self) -> None:
        from cutline_app.screens.imports.actions import import_truth

        import_truth(self.session, self)
