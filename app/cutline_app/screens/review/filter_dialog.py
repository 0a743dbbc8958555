"""Making a queue of the kept pairs that pass a filter."""

from collections.abc import Callable
from math import ceil, floor

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.review.filters import PairFilter
from cutline.review.queue import Queue
from cutline.runs.run import Run
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice, number_box, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.forms import FieldRows
from cutline_app.widgets.layouts import holder, row, scrolling
from cutline_app.widgets.record_text import field_title
from cutline_app.widgets.text import Label

_CAPTIONS = 110


class FilterDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, run: Run, remember: Callable[[PairFilter], object]
    ) -> None:
        intro = "A pair joins the queue when it passes everything that you set."
        super().__init__(parent, "Filter pairs into a queue", intro, "Review these pairs")
        self.form.caption_width = _CAPTIONS
        self._session, self._remember = session, remember
        self._shown = session.project.review.shown(run)
        weights = run.pairs.weight
        low, high = (floor(weights[0]), ceil(weights[-1]) + 1) if len(weights) else (0, 1)
        self.low = number_box("Lowest weight", low, low, high, suffix=" bits")
        self.high = number_box("Highest weight", high, low, high, suffix=" bits")
        self.add("Weight", holder(row((self.low, 1), Label("up to"), (self.high, 1))))
        sources = {source.name: source.name for source in run.records.sources}
        self.source = self.add("Source", Choice("", {"Any source": "", **sources}))
        self.column = Choice("Field", {name: name for name in self._shown.columns} or {"None": ""})
        self.text = text_box("Value", placeholder="Text in either record")
        self.add("Field holds", holder(row((self.column, 1), (self.text, 1))))
        self.levels: dict[str, Choice[int | None]] = {}
        pattern = FieldRows(role="body", gap=6, width=_CAPTIONS)
        for comparison in run.model.spec.comparisons:
            if comparison.name in run.pairs.gammas:
                gammas = reversed(range(len(comparison.levels)))
                levels = {comparison.level(gamma).title: gamma for gamma in gammas}
                title = field_title(comparison.name)
                choice = Choice(f"{title} level", {"any level": None, **levels, "missing": -1})
                choice.setMinimumContentsLength(20)
                choice.setSizeAdjustPolicy(
                    Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
                )
                self.levels[comparison.name] = choice
                pattern.add(title, choice)
        if self.levels:
            self.body.addWidget(Label("Agreement pattern", "heading"))
            self.body.addWidget(scrolling(pattern), 1)
        self.resize(600, min(300 + 38 * len(self.levels), 700))

    def submit(self) -> None:
        chosen = {name: choice.value for name, choice in self.levels.items()}
        wanted = PairFilter(
            low=self.low.value(),
            high=self.high.value(),
            gammas={name: gamma for name, gamma in chosen.items() if gamma is not None},
            column=self.column.value,
            text=self.text.text(),
            source=self.source.value,
        )
        session, shown = self._session, self._shown

        def work(_: object) -> Queue:
            if not len(queue := wanted.queue(shown)):
                raise InputError("No kept pair passes this filter. Loosen it.")
            return queue

        def done(queue: Queue) -> None:
            self._remember(wanted)
            session.go_to("review", queue)

        self.run_task(session, work, done, "Filtering")
