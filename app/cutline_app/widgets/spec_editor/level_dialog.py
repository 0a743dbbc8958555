"""The form for one level of a comparison."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.spec.checks import faults_of_test
from cutline.spec.edits import revise
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.spec_editor.condition import FIRST_COLUMN, ConditionEditor, parts_of
from cutline_app.widgets.spec_editor.inputs import NumberEntry


class LevelDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        spec: Spec,
        comparison: Comparison,
        level: Level,
        on_done: Callable[[Level], object],
        *,
        new: bool = False,
    ) -> None:
        title = f"{'Add a' if new else 'Edit the'} level of {comparison.name}"
        intro = "It takes the pairs that no other level does." if level.always else ""
        super().__init__(parent, title, intro, "Add" if new else "Apply")
        self._spec, self._subject, self._level = spec, comparison.subject, level
        self._on_done = on_done
        self._tests = None if level.always else ConditionEditor(spec, comparison.subject, level)
        if self._tests is not None:
            self.body.insertWidget(0, self._tests, 1)
            self._tests.resized.connect(self.adjustSize)
            self.setMinimumWidth(980)
            self.form.caption_width = FIRST_COLUMN - 6
        self.label = self.add("Name", text_box("", level.label or "", "Named after its test"))
        self.m = self.add("Fix m at", NumberEntry("", level.m, "Estimated"))
        self.u = self.add("Fix u at", NumberEntry("", level.u, "Estimated"))
        self.guess = self.add("Share of matches", NumberEntry("", level.match_share, "No guess"))
        self.guess.setToolTip(
            "A first guess at the share of this level’s pairs that are matches. It decides where "
            "no other comparison can say better"
        )
        self.form.setRowVisible(self.guess, not level.always)
        self.share = NumberEntry("", level.frequency_weight)
        self.add("Frequency share", self.share)
        self.share.setToolTip("How much of the frequency adjustment this level takes, from 0 to 1")
        self.form.setRowVisible(self.share, comparison.frequency != "none" and not level.always)
        if self._tests is not None:
            self._tests.take_focus()

    def submit(self) -> None:
        level = self._level
        if self._tests is not None:
            level = revise(level, **parts_of(self._tests.condition()))
        label = self.label.text().strip() or None
        if label == self._level.label and level.describe() != self._level.describe():
            label = None  # The old name described the old test.
        share = self.share.value()
        level = revise(
            level,
            label=label,
            m=self.m.value(),
            u=self.u.value(),
            match_share=self.guess.value(),
            frequency_weight=1.0 if share is None else share,
        )
        for test in level.tests():
            for fault in faults_of_test(self._spec, test, self._subject):
                raise InputError(fault[0].upper() + fault[1:])
        self._on_done(level)
