"""The drift of the current data, and what re-estimating would change."""

from cutline.governance import staleness
from cutline.governance.drift import WeightChange
from cutline.governance.policy import MEASURES
from cutline_app import formatting
from cutline_app.screens.signoff.parts import Tab
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Banner, Card, EmptyState
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import column, holder
from cutline_app.widgets.table import ArrowTable

PAST = "past the limit"


class DriftTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._verdict = Banner()
        self._shifts = ArrowTable(
            "Drift",
            formats=dict.fromkeys(("Drift", "Noise", "Limit"), lambda x: formatting.number(x, 3)),
            tints={"Verdict": lambda text: colours().red if text == PAST else None},
        )
        self._changes = ArrowTable(
            "Re-estimated weights",
            formats={"Change": lambda change: formatting.number(change, 2, signed=True)},
            stretch="Level",
        )
        self._changes.setMaximumWidth(720)
        self._changes.setMinimumHeight(200)
        self._tried_on = 0
        trial = Card("What re-estimating would change", (self._changes, 1))
        trial.hint.setText("a trial changes nothing")
        trial.header.addWidget(
            Button("Re-estimate on Model", lambda: session.go_to("model"), "link")
        )
        trial.header.addWidget(Button("Try an estimate", self._try))
        hint = "in bits; drift less noise is held against the limit"
        self._content = holder(
            column(
                self._verdict,
                (Card("Drift by field", (self._shifts, 1), hint=hint), 1),
                trial,
            )
        )
        self._empty = EmptyState()
        column(self._content, self._empty, parent=self)

    def refresh(self) -> None:
        state = self.state
        baseline, drift = state.baseline, state.drift
        self._content.setVisible(drift is not None)
        self._empty.setVisible(drift is None)
        if baseline is None:
            self._empty.set(
                "No drift to measure",
                "When a new extract is linked with the same m and u, this tab shows "
                "how far each field has moved.",
                "Go to Data",
                lambda: self.session.go_to("data"),
            )
            return
        if drift is None:
            text = "Final export is refused until the new data has been checked."
            self._empty.set("Drift is not measured yet", text, "Measure drift", self._measure)
            return
        limits = state.policy.limits
        past = staleness.past_limits(drift.action.shifts, limits)
        against = f"Measured against {baseline.action.data} of {formatting.date(baseline.time)}."
        if past:
            lead = f"{formatting.plural(len(past), 'measure is', 'measures are')} past the limits."
            self._verdict.set(f"{against} Re-estimate, then sign off again.", "error", lead=lead)
        else:
            lead = "Within the limits."
            self._verdict.set(f"{against} Reusing m and u is allowed.", "success", lead=lead)
        shifts = sorted(
            drift.action.shifts, key=lambda s: (-s.excess / limits.of(s.measure), -s.bits)
        )
        self._shifts.set_table(
            {
                "Field": [shift.field for shift in shifts],
                "Measure": [MEASURES[shift.measure] for shift in shifts],
                "Drift": [shift.bits for shift in shifts],
                "Noise": [shift.noise for shift in shifts],
                "Limit": [limits.of(shift.measure) for shift in shifts],
                "Verdict": [PAST if shift in past else "within" for shift in shifts],
                "Detail": [shift.detail for shift in shifts],
            }
        )
        if self._tried_on != drift.sequence:
            self._tried_on = drift.sequence
            self._changes.hide()

    def _measure(self) -> None:
        self.session.run_task(self.session.project.drift.check, title="Checking for drift")

    def _try(self) -> None:
        self.session.run_task(self.session.project.drift.re_estimate, self._show, "Estimating")

    def _show(self, changes: list[WeightChange]) -> None:
        self._changes.show()
        self._changes.set_table(
            {
                "Comparison": [change.comparison for change in changes],
                "Level": [change.level for change in changes],
                "Weight now": [change.now for change in changes],
                "Re-estimated": [change.re_estimated for change in changes],
                "Change": [change.re_estimated - change.now for change in changes],
            }
        )
