"""Another model beside the current one: overlaid curves, and the pairs that change side."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyqtgraph as pg

from cutline.arrays import Floats, Ints
from cutline.quality.figures import Curve
from cutline.quality.rates import harmonic_mean
from cutline.records.write import write_table
from cutline.review.queues import listed
from cutline.review.shown import Shown
from cutline.runs.run import Run
from cutline.workshop.contrast import Contrast, Trial, overall_f1
from cutline.workshop.tables import moved_table
from cutline_app import formatting
from cutline_app.charts.plot import Plot, pen
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.charts import line
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.screens.review.preferences import Place
from cutline_app.screens.review.record_table import pair_table
from cutline_app.theme import colours
from cutline_app.widgets.cards import Banner, Card, StatTile
from cutline_app.widgets.controls import Button, Choice, number_box, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import add, row
from cutline_app.widgets.reading_options import choose_table_path
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label

_LISTED = 20_000
"""The most pairs that are listed in each direction."""
_VIEWS = ("Precision against recall", "Overall F1 by threshold", "Accepted by threshold")


@dataclass(frozen=True, eq=False)
class _Listing:
    contrast: Contrast
    curves: tuple[Curve, Curve]
    left: Ints
    right: Ints
    table: pa.Table


class ComparePanel(ModelPanel):
    needs = "columns"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.trial: Trial | None = None
        self._found: _Listing | None = None
        self._title = ""
        self.heading, self.caveat = ElidedLabel(), Banner()
        self.threshold = number_box("Compare at", 0, -1000, 1000, suffix=" bits")
        self.threshold.valueChanged.connect(self._compare)
        self.accepted, self.gained = (
            StatTile("Pairs the other accepts"),
            StatTile("Gained with the other"),
        )
        self.lost, self.f1 = StatTile("Lost with the other"), StatTile("Overall F1 of the other")
        self.view = Choice("Curves", {name: name for name in _VIEWS})
        self.view.currentIndexChanged.connect(self._draw)
        self.chart, self.basis = Plot("The two models’ curves"), Label("", "muted", wrap=True)
        self.legend = self.chart.add_legend((10, -10))
        curves = Card("Curves", (self.chart, 1), self.basis)
        curves.header.addWidget(self.view)
        self.pairs = ArrowTable(
            "Pairs that change side", formats=FORMATS, empty="No pair changes side."
        )
        self.moved = Card("Pairs that change side", (self.pairs, 1))
        self.moved.header.addWidget(Button("Save table…", self._save, "link"))
        self.moved.header.addWidget(Button("Review these", self._review, "link"))
        actions = (
            Button("Edit as a draft", self._edit),
            Button("Adopt…", self._ask_to_adopt, "primary"),
        )
        add(
            self.body,
            row((self.heading, 1), Label("Compare at", "quiet"), self.threshold, *actions, gap=8),
            self.caveat,
            row(*((tile, 1) for tile in (self.accepted, self.gained, self.lost, self.f1))),
            (row((curves, 2), (self.moved, 3)), 1),
        )

    def show_run(self, run: Run) -> None:
        if self.trial is not None and self.trial.run.id == run.id:
            return  # It finished while another screen was shown.
        self.trial = self._found = None
        self.show_empty(
            "Nothing to compare yet",
            "Edit the spec, or take a proposal from Improve, and choose Fit and compare. An "
            "earlier model can be compared from Versions. Nothing changes until you adopt it.",
            "Edit the spec",
            lambda: self.bench.drafted.emit(None, ""),
        )

    def show_trial(self, trial: Trial, title: str) -> None:
        self.trial, self._title = trial, title
        self.show_body()
        self.heading.setText(f"{title}: {'; '.join(trial.changes) or 'the same spec'}")
        self.caveat.clear()
        if trial.reweighed:
            self.caveat.set(
                trial.outcome.caveat,
                "warning" if trial.outcome.caveat else "info",
                lead="The kept pairs were weighed again, with every other estimate as it was.",
                action="Estimate the rest afresh",
                on_click=lambda: self.bench.try_out(trial.spec, title, afresh=True),
            )
        self.threshold.setValue(self.session.thresholds.accept)
        self._compare()

    def _compare(self) -> None:
        trial, workshop, threshold = self.trial, self.bench.workshop, self.threshold.value()
        if trial is not None:
            shown = self.session.project.review.shown(self.run)
            self.session.load(
                self,
                lambda _: _listed(trial, workshop.compare(trial, threshold), shown),
                self._show,
            )

    def _show(self, shown: _Listing) -> None:
        self._found, found = shown, shown.contrast
        ours, theirs = found.current, found.other
        more = formatting.count(theirs.accepted - ours.accepted, signed=True)
        self.accepted.set(formatting.count(theirs.accepted), f"{more} against the current model")
        for tile, moved in ((self.gained, found.gained), (self.lost, found.lost)):
            share = f"{moved.match_share} are matches" if moved.match_share else "pairs"
            tile.set(formatting.count(len(moved)), share)
        basis = "as each claims" if ours.basis == "model" else f"on the {ours.basis}"
        self.f1.set(overall_f1(theirs).text(), f"current {overall_f1(ours).text()} · {basis}")
        self.basis.setText(found.basis)
        partial = len(shown.left) < len(found.gained) + len(found.lost)
        self.moved.hint.setText(f"the {len(shown.left):,} that move most" if partial else "")
        self.pairs.set_table(shown.table)
        self._draw()

    def _draw(self) -> None:
        if self._found is None or self.trial is None:
            return
        theme, view, threshold = colours(), self.view.value, self._found.contrast.threshold
        self.chart.plotItem.clear()
        self.legend.setOffset((-10, 10) if view == _VIEWS[2] else (10, -10))
        sides = (("current", theme.muted, 0.0), ("other", theme.blue, self.trial.shift))
        for curve, (name, colour, shift) in zip(self._found.curves, sides, strict=True):
            x, y = self._axes(curve, shift)
            line(self.chart, x, y, colour, name, dashed=name == "current")
            at = min(int(np.searchsorted(curve.thresholds, threshold + shift)), len(x) - 1)
            if not np.isnan(x[at] + y[at]):
                dot = {"size": 9, "brush": colour, "pen": pen(theme.card, 1)}
                self.chart.addItem(pg.ScatterPlotItem([x[at]], [y[at]], **dot))
        self.chart.plotItem.enableAutoRange()

    def _axes(self, curve: Curve, shift: float) -> tuple[Floats, Floats]:
        precision, recall = curve.rates.precision.estimate, curve.rates.recall_overall.estimate
        if self.view.value == _VIEWS[0]:
            self.chart.set_labels("overall recall", "precision")
            return recall, precision
        if self.view.value == _VIEWS[1]:
            self.chart.set_labels("threshold (bits)", "overall F1")
            return curve.thresholds - shift, harmonic_mean(precision, recall)
        self.chart.set_labels("threshold (bits)", "pairs")
        return curve.thresholds - shift, curve.accepted.astype(float)

    def _edit(self) -> None:
        if self.trial is not None:
            self.bench.drafted.emit(self.trial.spec, self._title)

    def _save(self) -> None:
        session, records, found = self.session, self.run.records, self._found
        if found and (path := choose_table_path(self, "Save the pairs", "changed-pairs.csv")):
            session.run_task(
                lambda _: write_table(moved_table(records, found.contrast), path, overwrite=True),
                lambda _: session.notify(f"Wrote {path}."),
                "Saving",
            )

    def _review(self) -> None:
        run, review, found = self.run, self.session.project.review, self._found
        if found is not None and len(found.left):
            self.session.load(
                self,
                lambda _: listed(review, run, found.left, found.right, "Pairs that change side"),
                lambda queue: self.session.go_to("review", queue),
                "review",
            )

    def _ask_to_adopt(self) -> None:
        trial, workshop = self.trial, self.bench.workshop
        assert trial is not None
        intro = (
            "It becomes the current model, with its scored pairs. Decisions are kept. Any "
            "approval goes stale, so the thresholds need a new sign-off."
        )
        form = FormDialog(self, f"Adopt “{self._title}”", intro, "Adopt")
        fixed = workshop.newly_fixed(trial.spec)
        hint = f"Needed, because this fixes by hand: {'; '.join(fixed[:4])}." if fixed else ""
        reason = form.add("Reason", text_box("", "", "It goes in the audit log"), hint)

        def adopt() -> None:
            why = reason.text()
            form.run_task(
                self.session,
                lambda progress: workshop.adopt(trial, why, progress),
                lambda _: self.bench.adopted.emit(),
                "Adopting the model",
            )

        form.ask(adopt)


def _listed(trial: Trial, found: Contrast, shown: Shown) -> _Listing:
    sides = found.gained, found.lost
    left, right, before, after = (
        np.concatenate([column[:_LISTED] for column in columns])
        for columns in zip(*((m.left, m.right, m.before, m.after) for m in sides), strict=True)
    )
    side = np.repeat(["gained", "lost"], [min(len(moved), _LISTED) for moved in sides])
    weights = {"Before": before, "After": after}
    front = {"Side": side} | {n: pa.array(bits, from_pandas=True) for n, bits in weights.items()}
    table = pair_table(shown, left, right, Place(), front)
    return _Listing(found, (trial.current.curve, trial.other.curve), left, right, table)
