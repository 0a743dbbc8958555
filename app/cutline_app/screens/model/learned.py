"""What verdicts have taught the model: each term, and its change from the unsupervised one."""

from cutline.engine.model.changes import SHOWN, WHY_UNCHANGED, changes, other_changes
from cutline.runs.run import Run
from cutline.teaching.examples import teachers_of
from cutline.teaching.queue import QUEUE
from cutline.workshop.tables import table_of
from cutline_app.model_formats import FORMATS
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import STRETCH, add, column, row, scrolling
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label


class LearnedPanel(ModelPanel):
    needs = "fields"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.table = ArrowTable(
            "Learned terms", formats=FORMATS, stretch="Level", empty=WHY_UNCHANGED
        )
        self.teachers = ArrowTable("Verdicts used", stretch="Reviewer", sortable=False)
        self.notes = Label(wrap=True, selectable=True)
        terms = Card("Learned terms", (self.table, 1), hint="in bits, the largest change first")
        teachers = Card("Verdicts used", (self.teachers, 1))
        teachers.header.addWidget(Button("Teach more", self._teach, "link"))
        notes = Card("Also learned", (scrolling(column(self.notes, STRETCH)), 1))
        add(self.body, (row((terms, 2), (column((teachers, 1), (notes, 2)), 1)), 1))

    def show_run(self, run: Run) -> None:
        if run.model.learned is None:
            self.show_empty(
                "The model has learned nothing from reviewers yet",
                "Answer some well-chosen questions, and it corrects its weights for all pairs "
                "like them.",
                "Teach the model",
                self._teach,
            )
            return
        found = sorted(changes(run.model), key=lambda each: -abs(each.change))
        rows = (
            (each.subject, each.what, each.before, each.change, (each.before or 0) + each.change)
            for each in found
            if abs(each.change) >= SHOWN
        )
        self.table.set_table(table_of(["Term", "Level", "Before", "Change", "After"], rows))
        names = teachers_of(self.session.project.review, run)
        self.teachers.set_table(table_of(["Reviewer", "Verdicts"], names))
        self.notes.setText("\n\n".join(other_changes(run.model)) or "Nothing else has changed.")

    def _teach(self) -> None:
        self.session.go_to("review", QUEUE)
