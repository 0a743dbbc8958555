"""Choose an aim, see the thresholds that meet it, and take them."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from cutline.errors import CutlineError
from cutline.quality import suggest
from cutline_app import formatting
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import Choice, number_box
from cutline_app.widgets.dialogs import FormDialog


@dataclass(frozen=True)
class _Option:
    """An aim, made from the values of its boxes."""

    make: Callable[..., suggest.Aim]
    boxes: tuple[QDoubleSpinBox, ...] = ()


def _options(seconds_per_pair: float) -> dict[str, _Option]:
    def percent(name: str, value: float) -> QDoubleSpinBox:
        return number_box(name, value, 0.001, 99.999, digits=3, step=0.1, suffix="%")

    return {
        "The best F1": _Option(lambda: suggest.Best("f1")),
        "The best MCC": _Option(lambda: suggest.Best("mcc")),
        "A precision to reach": _Option(
            lambda target: suggest.PrecisionAtLeast(target / 100),
            (percent("Precision at least", 98),),
        ),
        "The least cost": _Option(
            suggest.CostRatio,
            (number_box("A false link costs", 5, 0.01, 1e4, digits=2, suffix=" missed links"),),
        ),
        "Fellegi and Sunter’s two error bounds": _Option(
            lambda false, missed: suggest.ErrorBounds(false / 100, missed / 100),
            (percent("Non-matches accepted (μ)", 1), percent("Matches rejected (λ)", 5)),
        ),
        "A review budget": _Option(
            lambda hours: suggest.ReviewBudget(hours, seconds_per_pair),
            (number_box("Time for review", 8, 0, 1e5, step=1, suffix=" hours"),),
        ),
    }


class SuggestDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, snapshot: Snapshot) -> None:
        rests_on = snapshot.figures.assess(session.thresholds.accept).rests_on()
        intro = f"Suggestions rest on {rests_on}. Nothing is recorded until you propose them."
        super().__init__(parent, "Suggest thresholds", intro, "Use these thresholds")
        self._session, self._snapshot = session, snapshot
        options = _options(snapshot.seconds_per_pair)
        self._aim = self.add("Aim", Choice("Aim", options))
        self._aim.currentIndexChanged.connect(self._preview)
        self._boxes = [box for option in options.values() for box in option.boxes]
        for box in self._boxes:
            self.add(box.accessibleName(), box).valueChanged.connect(self._preview)
        self._answer = Banner()
        self.body.addWidget(self._answer)
        self.body.addStretch()
        self.setMinimumSize(560, 370)
        self._preview()

    def submit(self) -> None:
        found = self._suggest()
        self._session.set_thresholds(found.thresholds)

    def _suggest(self) -> suggest.Suggestion:
        option = self._aim.value
        for box in option.boxes:
            box.interpretText()
        return option.make(*(box.value() for box in option.boxes)).suggest(self._snapshot.figures)

    def _preview(self) -> None:
        self.error.clear()
        for box in self._boxes:
            self.form.setRowVisible(box, box in self._aim.value.boxes)
        try:
            found = self._suggest()
        except CutlineError as error:
            self._answer.set(str(error))
            return
        result = self._snapshot.figures.after_review(found.thresholds)
        left = self._snapshot.to_review(found.thresholds)
        pairs, time = formatting.plural(left, "pair"), self._snapshot.time_for(left)
        work = f"After reviewing {pairs} (about {time})" if left else "With no more review"
        accept, reject = (
            formatting.weight(bits, self._snapshot.run.model.even_odds, signed=False)
            for bits in (found.thresholds.accept, found.thresholds.reject)
        )
        self._answer.set(
            f"\n{work}: precision {result.precision}, recall among kept pairs {result.recall}.",
            "info",
            lead=f"Accept from {accept}; reject below {reject}.",
        )
