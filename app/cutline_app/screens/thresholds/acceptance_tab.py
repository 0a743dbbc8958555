"""Acceptance tests: pass or fail a whole band by a rule fixed beforehand."""

from cutline.quality.acceptance import AcceptanceRule, BandClaim
from cutline_app import failures, formatting
from cutline_app.screens.thresholds.controls import BitsBox, SeedBox, labelled
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, Choice, number_box
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_BAND = 5.0


class AcceptanceTab(ThresholdsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._low = BitsBox("Band from", session.thresholds.accept)
        self._high = BitsBox("Band below", session.thresholds.accept + _BAND)
        self._claim: Choice[BandClaim] = Choice(
            "Should be", {"matches": "match", "non-matches": "non-match"}
        )
        self._tolerance = number_box("Error rate that fails", 5, 0.1, 50, suffix="%")
        self._seed = SeedBox()
        self._rule = Label(wrap=True)
        self._fix = Button("Fix the rule and draw", self._plan, "primary")
        fields = map(labelled, (self._low, self._high, self._claim, self._tolerance, self._seed))
        planning = Card(
            "Test a band",
            row(*fields, STRETCH),
            row((self._rule, 1), self._fix),
            hint="the rule is recorded before any pair is seen",
        )
        theme = colours()
        self.table = ArrowTable(
            "Acceptance tests",
            tints={"Outcome": {"passed": theme.green, "failed": theme.red}.get},
            stretch="Rule",
            empty="No band of this run has been tested. Choose one above.",
        )
        self.table.row_activated.connect(self._open_review)
        self._review = Button("Review the test", self._open_review)
        tests = Card("Tests of this run", (self.table, 1), row(STRETCH, self._review))
        column(planning, (tests, 1), parent=self)
        for box in (self._low, self._high, self._tolerance):
            box.valueChanged.connect(self._preview)

    def fill(self, snapshot: Snapshot) -> None:
        trials = snapshot.trials
        self.table.set_table(
            {
                "Band": [trial.band for trial in trials],
                "Rule": [trial.rule for trial in trials],
                "Reviewed": [trial.reviewed for trial in trials],
                "Errors": [trial.errors for trial in trials],
                "Outcome": [trial.outcome for trial in trials],
            }
        )
        self._review.setVisible(bool(trials))
        if trials:
            self.table.select_row(len(trials) - 1)
        self._preview()

    def _preview(self) -> None:
        tests, snapshot = self.session.project.quality.acceptance, self.snapshot
        low, high, tolerance = self._low.value(), self._high.value(), self._tolerance.value() / 100

        def show(rule: AcceptanceRule) -> None:
            self._fix.setEnabled(True)
            self._rule.setText(
                f"Review {rule.size:,} of its {rule.pairs:,} pairs "
                f"(about {snapshot.time_for(rule.size)}). "
                f"The band passes with at most {formatting.plural(rule.allowed, 'error')}."
            )

        def refuse(error: BaseException) -> None:
            self._fix.setEnabled(False)
            self._rule.setText(failures.describe(error))

        self.session.load(
            self, lambda _: tests.rule(snapshot.run, low, high, tolerance), show, on_error=refuse
        )

    def _plan(self) -> None:
        tests, run = self.session.project.quality.acceptance, self.snapshot.run
        low, high, tolerance = self._low.value(), self._high.value(), self._tolerance.value() / 100
        claim, seed = self._claim.value, self._seed.seed
        self.session.run_task(
            lambda _: tests.plan(run, low, high, claim, tolerance, seed), title="Drawing the test"
        )

    def _open_review(self) -> None:
        self.session.go_to("review", self.snapshot.trials[self.table.current_row() or 0].queue)
