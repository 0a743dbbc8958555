"""Levels that the data cannot tell apart, and the spec without them."""

from cutline.workshop.merging import Criteria
from cutline.workshop.simplifying import PAIR_CAP, Simplified
from cutline.workshop.tables import merges_table
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.panel import Bench
from cutline_app.screens.model.study import StudyPanel
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import count_box, number_box
from cutline_app.widgets.layouts import add
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_STREAM = (
    "Stream is the weight that the run’s own candidates imply. It collapses on a blocking field."
)


class SimplifyPanel(StudyPanel):
    action = "Test the levels"
    question = "Does every level earn its place?"
    method = (
        "Two adjacent levels merge when a G² test cannot tell them apart, or when their weights "
        "are closer than the minimum gap. Choose Test the levels. The model stays as it is."
    )

    def __init__(self, bench: Bench) -> None:
        self.alpha = number_box("Alpha", Criteria.alpha, 0.0001, 1, digits=4, step=0.01)
        self.gap = number_box("Minimum gap", 0, 0, 50, suffix=" bits")
        self.cap = count_box("Most pairs", PAIR_CAP, 1, 50_000_000)
        self.seed = count_box("Seed", 0, 0, 9999)
        boxes = {"Alpha": self.alpha, "Gap": self.gap, "Pairs": self.cap, "Seed": self.seed}
        super().__init__(
            bench, *(part for text, box in boxes.items() for part in (Label(text, "quiet"), box))
        )
        theme = colours()
        tones = {"merge": theme.blue, "refused": theme.orange}
        tints = {"Verdict": lambda verdict: tones.get(verdict.split()[0], theme.muted)}
        self.table = ArrowTable(
            "Tests of levels", formats=FORMATS, tints=tints, stretch="Level", sortable=False
        )
        self.table.row_selected.connect(self._select)
        self.summary, self.note = Label(wrap=True), Label("", "quiet", wrap=True)
        add(self.results, (Card("", self.summary, (self.table, 1), self.note), 1))
        self._notes: list[str] = []

    def start(self) -> None:
        workshop, alpha, gap = self.bench.workshop, self.alpha.value(), self.gap.value()
        cap, seed = self.cap.value(), self.seed.value()
        self.study(
            lambda progress: workshop.simplify(
                alpha, gap, max_pairs=cap, seed=seed, progress=progress
            ),
            self._show,
        )

    def _show(self, found: Simplified) -> None:
        self._notes = [
            level.against_next.note if level.against_next else "" for level in found.levels
        ]
        self.summary.setText(found.summary() + (" It needs re-estimation." if found.merges else ""))
        table = merges_table(found)
        self.table.set_table(table)
        self.table.select_row(next((n for n, note in enumerate(self._notes) if note), 0))
        self.propose(found.spec, "Simplified levels")

    def _select(self, index: int) -> None:
        self.note.setText(self._notes[index] or _STREAM)
