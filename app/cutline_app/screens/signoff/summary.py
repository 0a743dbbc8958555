"""The evidence that an approver signs: headline figures, the comparison and the sensitivity."""

from PySide6.QtWidgets import QWidget

from cutline.governance.evidence import Evidence
from cutline.quality.assessment import Estimate
from cutline_app import evidence_text, formatting
from cutline_app.widgets.cards import Bullets, Card, StatTile
from cutline_app.widgets.layouts import STRETCH, column, row, scrolling
from cutline_app.widgets.table import ArrowTable


class Summary(QWidget):
    """Shows one `Evidence` document in full."""

    def __init__(self) -> None:
        super().__init__()
        self._precision = StatTile("Precision")
        self._recall = StatTile("Recall among kept pairs")
        self._overall = StatTile("Overall recall")
        self._links = StatTile("Links gained and lost")
        self._workload = StatTile("Undecided in the band")
        self._comparison = ArrowTable("Comparison", sortable=False, whole=True)
        self._sensitivity = ArrowTable("Sensitivity", sortable=False, whole=True)
        self._doubts = Bullets(tone="orange")
        self._notes = Bullets()
        self._figures = Card("The file to be released", self._comparison)
        self._facts = ArrowTable("Quality of the review", sortable=False, lines=4, whole=True)
        self._review = Card("The quality of the review", self._facts)
        self._to_acknowledge = Card("Doubts that an approver acknowledges", self._doubts)
        content = column(
            self._to_acknowledge,
            row(self._precision, self._recall, self._overall, self._links, self._workload),
            self._figures,
            self._review,
            Card("What else to know", self._notes),
            Card(
                "Sensitivity to the threshold",
                self._sensitivity,
                hint="pairs, before decisions and grouping",
            ),
            STRETCH,
        )
        content.setContentsMargins(0, 0, 4, 0)
        column(scrolling(content), parent=self)

    def show_evidence(self, evidence: Evidence) -> None:
        quality, old, work = evidence.headline, evidence.in_force, evidence.workload

        def show_rate(tile: StatTile, rate: Estimate) -> None:
            basis = "the model alone" if quality.basis == "model" else f"the {quality.basis}"
            tile.set(rate.text(), " · ".join(filter(None, (rate.interval(), f"from {basis}"))))

        show_rate(self._precision, quality.precision)
        show_rate(self._recall, quality.recall)
        overall = quality.recall_overall
        if overall.low is None:
            self._overall.set("Not measured", f"the model’s guess is {overall.text()}")
        else:
            self._overall.set(overall.text(), overall.interval() or "from the truth")
        if old is None:
            self._links.set(
                formatting.count(evidence.links or quality.accepted, signed=True),
                "nothing was in force",
            )
        else:
            against = f"against {evidence_text.threshold(old.accept)}"
            if old.is_own or not old.same_model:
                against = "since the last signature" if old.is_own else "against the older model"
            self._links.set(f"+{old.gained:,} / −{old.lost:,}", against)
        hours = f"about {formatting.duration(work.seconds)} at {work.seconds_each:.0f} s a pair"
        self._workload.set(
            formatting.count(work.undecided), hours if work.undecided else "none left"
        )
        self._figures.hint.setText(f"resting on {quality.rests_on()}")
        self._doubts.set(evidence.doubts)
        self._to_acknowledge.setVisible(bool(evidence.doubts))
        self._notes.set(evidence_text.notes(evidence))
        self._comparison.set_table(evidence_text.comparison(evidence))
        self._sensitivity.set_table(evidence_text.sensitivity(evidence))
        facts = evidence.review_facts()
        self._facts.set_table({"Check": list(facts), "Found": list(facts.values())})
        self._review.setVisible(bool(facts))
