"""Dependence between comparisons as heat maps, and its three remedies."""

from collections.abc import Callable
from functools import partial

from cutline.errors import InputError
from cutline.runs.run import Run
from cutline.spec.edits import folded, with_correction, without_comparison
from cutline.spec.spec import Spec
from cutline.workshop.independence import Independence
from cutline.workshop.tables import couples_table
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.heat_map import HeatMap
from cutline_app.screens.model.panel import Bench
from cutline_app.screens.model.study import StudyPanel
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Choice
from cutline_app.widgets.layouts import add, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel

Remedy = Callable[[Spec], Spec]


class IndependencePanel(StudyPanel):
    action = "Measure dependence"
    question = "Is any evidence counted twice?"
    method = (
        "Weights add only if the comparisons are independent, among matches and among "
        "non-matches. Choose Measure dependence to see where they are not, and what to do."
    )

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.remedy, self.refusal = Choice[Remedy]("Remedy"), ElidedLabel(tone="orange")
        self.remedy.currentIndexChanged.connect(self._propose)
        self.controls.insertWidget(1, self.refusal)
        self.controls.insertWidget(self.controls.indexOf(self.edit), self.remedy)
        self.maps = (
            HeatMap("Dependence among matches", lambda couple: couple.matches, 3),
            HeatMap("Dependence among non-matches", lambda couple: couple.non_matches, 4),
        )
        self.table = ArrowTable("Dependence", formats=FORMATS)
        self.table.row_selected.connect(self._select)
        cards = []
        for heat_map, title in zip(self.maps, ("Among matches", "Among non-matches"), strict=True):
            heat_map.picked.connect(self.table.select_row)
            cards.append(
                (Card(title, (heat_map, 1), hint="bits of mutual information · * material"), 1)
            )
        add(self.results, (row(*cards), 3), (Card("", (self.table, 1)), 2))
        self._found = Independence((), ())

    def show_run(self, run: Run) -> None:
        super().show_run(run)
        self.remedy.hide()
        self.refusal.clear()

    def start(self) -> None:
        self.study(self.bench.workshop.independence, self._show)

    def _show(self, found: Independence) -> None:
        self._found = found
        self.remedy.setVisible(self.run.can_score)
        self.table.set_table(couples_table(found))
        self.table.select_row(0)

    def _select(self, index: int) -> None:
        for heat_map in self.maps:
            heat_map.show_couples(self._found, index)
        first, second = self._found.couples[index].first, self._found.couples[index].second
        self.remedy.set_options(
            {
                f"Correct {first} × {second}": partial(with_correction, first=first, second=second),
                f"Fold {first} and {second}": partial(folded, first=first, second=second),
                f"Drop {first}": partial(without_comparison, name=first),
                f"Drop {second}": partial(without_comparison, name=second),
            }
        )
        self._propose()

    def _propose(self) -> None:
        spec = self.run.spec
        self.refusal.clear()
        try:
            spec = self.remedy.value(spec)
        except InputError as error:
            self.refusal.setText(str(error))
        self.propose(spec, self.remedy.currentText())
