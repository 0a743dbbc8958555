"""The quality sample: plan it, draw it, and follow its review."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QProgressBar

from cutline.quality.planner import Plan
from cutline.quality.sample import Sample
from cutline.quality.sampling import MOST_LABELS
from cutline_app import formatting
from cutline_app.screens.thresholds.controls import SeedBox
from cutline_app.screens.thresholds.headline import Headline
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.widgets.cards import Bullets, Card
from cutline_app.widgets.controls import Button, count_box, number_box
from cutline_app.widgets.forms import FieldRows
from cutline_app.widgets.layouts import STRETCH, column, row, scrolling
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label, restyle

_USUAL_SIZE = 1000
_WHY = (
    "A model’s own error rates can be tens of points off. "
    "A blind review of a random sample gives the real ones, with 95% intervals."
)
_NEEDLESS = "The truth covers every kept pair, so a sample would add nothing to the figures."
_SAID = (
    "sample_outgrown",
    "second_opinions_open",
    "second_opinions_stranded",
    "disputes_open",
    "one_reviewer",
    "hasty",
)
_OVERLAP = "Strata also follow the entities, so their ranges of weight overlap."


class SampleTab(ThresholdsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._state, self._bar = Label(wrap=True), QProgressBar()
        self._bar.setAccessibleName("Share of the sample reviewed")
        self._review = Button("Review the sample", lambda: self._open("sample"), "primary")
        self._checks = Bullets("muted")
        self._second = Button("Give second opinions", lambda: self._open("second"))
        self._settle = Button("Settle disagreements", lambda: self._open("disagreements"))
        buttons = row(self._review, self._second, self._settle, STRETCH)
        progress = Card("Quality sample", self._state, self._bar, self._checks, buttons)
        self._wave = 0

        self._margin = number_box("Wanted margin", 2, 0.1, 20, suffix=" points")
        self._margin.setPrefix("± ")
        self._advice = Label("", "muted", wrap=True)
        targets = session.project.governance.state.targets
        size = (targets and targets[-1].action.sample_size) or _USUAL_SIZE
        self._size = count_box("Sample size", size, 1, MOST_LABELS, suffix=" pairs")
        self._seed = SeedBox()
        self._fresh = QCheckBox("Start afresh, without the labels so far")
        self._draw = Button("Draw a sample", self._draw_sample)
        self._time = Label("", "muted")
        self._size.valueChanged.connect(self._show_time)
        plan = FieldRows(role="body")
        plan.add("Margin", row((self._margin, 1), Button("Work out the size", self._plan)))
        plan.add("", self._advice)
        plan.add("Sample size", row((self._size, 1), Label("Seed"), (self._seed, 1)))
        self._planning = Card(
            "Plan and draw",
            plan,
            self._fresh,
            row(self._draw, self._time, STRETCH),
            STRETCH,
        )
        self.strata = ArrowTable(
            "Strata",
            formats=dict.fromkeys(("Expected", "Found"), formatting.percent),
            stretch="Weights (bits)",
            empty="The strata show here once a sample is drawn.",
        )
        self._overlap = Label(_OVERLAP, "muted", wrap=True)
        design = Card(
            "Strata", (self.strata, 1), self._overlap, hint="shares of matches, expected and found"
        )
        row((scrolling(column(progress, (self._planning, 1))), 5), (design, 7), parent=self)

    def fill(self, snapshot: Snapshot) -> None:
        sample = snapshot.sample
        begun = sample is not None and len(sample.labels.rows) > 0
        self._show_time()
        for part in (self._bar, self._overlap):
            part.setVisible(sample is not None)
        self._review.setVisible(sample is not None and sample.left > 0)
        self._fresh.setVisible(begun)
        self._fresh.setChecked(False)
        self._draw.setText(
            "Draw a further wave" if begun else "Draw a sample" if sample is None else "Draw again"
        )
        restyle(self._draw, "kind", "primary" if sample is None else "plain")
        self._advice.setText("For precision and recall at the accept threshold, at 95%.")
        if sample is None:
            known = snapshot.figures.evidence.labels == len(snapshot.figures.weight)
            self._state.setText(_NEEDLESS if known else _WHY)
            self.strata.set_table({})
            return
        self._bar.setRange(0, sample.size)
        self._bar.setValue(sample.size - sample.left)
        left = snapshot.time_for(sample.left)
        self._state.setText(
            f"{sample.size - sample.left:,} of {sample.size:,} pairs reviewed"
            + (f"; about {left} to go. " if sample.left else ". ")
            + f"Drawn in {formatting.plural(len(sample.seeds), 'wave')}, "
            + f"with seed {', then '.join(map(str, sample.seeds))}."
        )
        self._show_strata(snapshot, sample)

    def show_headline(self, headline: Headline) -> None:
        review = headline.review
        said = [review.describe(code) for code in review.findings if code in _SAID]
        if review.second_given:
            said.insert(0, f"Of {review.second_given:,} second opinions, {review.agreed:,} agree.")
        self._checks.set(said)
        self._checks.setVisible(bool(said))
        self._second.setVisible(review.second_open > 0)
        self._settle.setVisible(review.disputes > 0)
        if review.wave and review.wave != self._wave:
            self._size.setValue(review.wave)
        self._wave = review.wave

    def _show_time(self) -> None:
        self._time.setText(f"about {self.snapshot.time_for(self._size.value())} of review")

    def _show_strata(self, snapshot: Snapshot, sample: Sample) -> None:
        strata, weight = sample.design.strata, snapshot.figures.weight
        used: list[int] = np.flatnonzero(strata.sizes).tolist()
        used.sort(key=lambda stratum: strata.claimed[stratum])

        def weights(stratum: int) -> str:
            ends = strata.rows(stratum)[[0, -1]]
            if ends[0] >= len(weight):
                return "not scored, or moved by a decision"
            return " to ".join(map(formatting.number, weight[ends]))

        sure, picked = strata.count(sample.labels.sure)[used], sample.design.picked[used]
        found = strata.count(sample.labels.matches)[used] / np.where(sure, sure, np.nan)
        self.strata.set_table(
            {
                "Weights (bits)": list(map(weights, used)),
                "Pairs": strata.sizes[used],
                "Drawn": picked,
                "Labelled": sure,
                "Expected": strata.claimed[used],
                "Found": found,
            }
        )

    def _plan(self) -> None:
        quality, accept = self.session.project.quality, self.session.thresholds.accept
        margin, fresh = self._margin.value() / 100, self._fresh.isChecked()

        def advise(plan: Plan) -> None:
            self._size.setValue(plan.size)
            time = self.snapshot.time_for(plan.size)
            self._advice.setText(
                f"{formatting.plural(plan.size, 'more label')} (about {time}) should give "
                f"precision ± {100 * plan.precision:.1f} and recall ± {100 * plan.recall:.1f} "
                f"points at {formatting.bits(accept)}."
            )

        self.session.run_task(
            lambda progress: quality.planner(accept, fresh=fresh).plan(margin, progress),
            advise,
            "Planning the sample",
        )

    def _draw_sample(self) -> None:
        quality, size = self.session.project.quality, self._size.value()
        accept = self.session.thresholds.accept
        seed, fresh = self._seed.seed, self._fresh.isChecked()
        self.session.run_task(
            lambda progress: quality.draw_sample(
                size, seed, fresh=fresh, accept=accept, progress=progress
            ),
            lambda drawn: self.session.notify(f"You {drawn.sentence()}."),
            "Drawing the sample",
        )

    def _open(self, queue: str) -> None:
        self.session.go_to("review", queue)
