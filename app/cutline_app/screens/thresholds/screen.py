"""The thresholds, their headline figures, and tabs with the evidence."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar

from cutline.quality.assessment import Estimate
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.screens.base import Screen
from cutline_app.screens.signoff.banner import GovernanceBanner
from cutline_app.screens.thresholds.acceptance_tab import AcceptanceTab
from cutline_app.screens.thresholds.controls import BitsBox
from cutline_app.screens.thresholds.curves_tab import CurvesTab
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.results_tab import ResultsTab
from cutline_app.screens.thresholds.sample_tab import SampleTab
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.screens.thresholds.suggest_dialog import SuggestDialog
from cutline_app.screens.thresholds.tuner_tab import TunerTab
from cutline_app.session import Session
from cutline_app.widgets.cards import StatTile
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
        self.accepted, self.to_review = StatTile("Accepted"), StatTile("To review")
        self.precision, self.recall = StatTile("Precision"), StatTile("Recall among kept pairs")
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Evidence")
        for title in TABS:
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._present)
        self._caveat = ElidedLabel("", "muted", tone="orange")
        self._caveat.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._measure = Button("Measure with a sample", lambda: self.receive("Sample"), "link")
        truth = Button("Import truth…", self._import_truth, "link")
        self._stack = QStackedWidget()
        add(
            self.body,
            self._flag,
            row(self.accepted, self.to_review, self.precision, self.recall),
            row(self.tabs, (self._caveat, 1), self._measure, truth),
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
        self.load(lambda _: Snapshot.of(project), self._show)

    def receive(self, request: object) -> None:
        if isinstance(request, str) and request in TABS:
            self.tabs.setCurrentIndex(list(TABS).index(request))

    def _show(self, snapshot: Snapshot) -> None:
        self._snapshot, notes = snapshot, snapshot.caveats
        self._flag.refresh()
        unmeasured = snapshot.figures.basis == "model"
        if unmeasured and not notes:
            notes = ["The model’s claim can be tens of points off."]
        self._caveat.setText(" ".join(notes))
        self._measure.setVisible(unmeasured)
        self.show_body()
        self._controls.show()
        self._present()

    def _present(self) -> None:
        if self._snapshot is None or not self.isVisible():
            return
        thresholds = self.session.thresholds
        self._accept.show_value(thresholds.accept)
        self._reject.show_value(thresholds.reject)
        self._show_tiles(self._snapshot, thresholds)
        self.panel.present(self._snapshot)
        self._stack.setCurrentWidget(self.panel)

    def _show_tiles(self, snapshot: Snapshot, thresholds: Thresholds) -> None:
        figures, accept = snapshot.figures, thresholds.accept
        found, first = snapshot.assess(accept), figures.row_of(accept)
        if snapshot.in_force is None:
            against = f"of {formatting.plural(len(figures.weight), 'kept pair')}"
        elif change := figures.row_of(snapshot.in_force) - first:
            against = f"{formatting.count(change, signed=True)} against the threshold in force"
        else:
            against = "as under the threshold in force"
        self.accepted.set(formatting.count(found.accepted), against)
        band, left = first - figures.row_of(thresholds.reject), snapshot.to_review(thresholds)
        work = f"about {snapshot.time_for(left)} at {snapshot.seconds_per_pair:.0f} s a pair"
        if left < band:
            work = f"of {band:,} in the band" + (f" · {snapshot.time_for(left)}" if left else "")
        self.to_review.set(formatting.count(left), work if band else "no pair between the lines")

        def show(tile: StatTile, rate: Estimate, detail: str) -> None:
            tile.set(rate.text(), " · ".join(filter(None, [rate.interval(), detail])))

        show(self.precision, found.precision, snapshot.source)
        overall = f"overall {found.recall_overall.text()}"
        sampled = found.basis == "sample"
        show(self.recall, found.recall, overall if sampled else f"{snapshot.source} · {overall}")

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
