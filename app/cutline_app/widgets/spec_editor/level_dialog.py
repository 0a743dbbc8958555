"""The form for one level of a comparison."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from cutline.compare.levels import METRICS, Comparison, Level
from cutline.errors import InputError
from cutline.model.spec import Spec
from cutline.workshop.checks import SIMILARITIES, faults_of_test, metrics_for
from cutline.workshop.edits import all_fields, revise, with_cuts
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.spec_editor.inputs import NumberEntry, StepsBox, options
from cutline_app.widgets.text import Label


class LevelDialog(FormDialog):
    """A level with several tests keeps them: only their cuts can be changed."""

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
        super().__init__(parent, title, ok="Add" if new else "Apply")
        self._spec, self._subject, self._level = spec, comparison.subject, level
        self._on_done = on_done
        if level.metric is None:
            self.add("Test", Label(level.describe(), wrap=True))
            cut = (test for test in level.tests() if test.cut is not None)
            self.cuts = [self.add(test.describe(), NumberEntry("", test.cut)) for test in cut]
        else:
            self._add_test(level)
        self.label = self.add("Name", text_box("", level.label or "", "Named after its test"))
        self.m = self.add("Fix m at", NumberEntry("", level.m, "Estimated"))
        self.u = self.add("Fix u at", NumberEntry("", level.u, "Estimated"))
        self.share = NumberEntry("", level.frequency_weight)
        self.add("Frequency share", self.share)
        self.share.setToolTip("How much of the frequency adjustment this level takes, from 0 to 1")
        self.form.setRowVisible(self.share, comparison.frequency != "none" and not level.always)

    def _add_test(self, level: Level) -> None:
        fields = options([self._subject, *(field.name for field in all_fields(self._spec))])
        self.test = self.add("Test", Choice[str](""))
        self.cut = self.add("Cut", NumberEntry("", level.cut))
        self.steps = self.add("Applied to", StepsBox("", level.steps))
        self.field = self.add("Field", Choice("", fields))
        self.field.choose(level.field or self._subject)
        self.other = self.add("Against", Choice("", {"The same field": ""} | fields))
        self.other.choose(level.other or "")
        self._offer_metrics()
        self.test.choose(level.metric or "exact")
        self.cut.setEnabled(level.cut is not None)
        self.field.currentIndexChanged.connect(self._offer_metrics)
        self.test.currentIndexChanged.connect(self._suggest_cut)

    def _offer_metrics(self) -> None:
        names = metrics_for(self._spec.field(self.field.value).kind)
        titles = {}
        for name in dict.fromkeys([*names, self._level.metric or "exact"]):
            metric = METRICS[name]
            titles[metric.title if name == "exact" else f"{metric.title} {metric.relation}"] = name
        self.test.set_options(titles)

    def _suggest_cut(self) -> None:
        metric = self.test.value
        usual = 0.9 if metric in SIMILARITIES else 0.1 if metric == "relative_gap" else 1
        self.cut.show_value(None if metric == "exact" else usual)
        self.cut.setEnabled(metric != "exact")

    def submit(self) -> None:
        if self._level.metric is None:
            level = with_cuts(self._level, (entry.value() for entry in self.cuts))
        else:
            level = revise(self._level, **self._test())
        label = self.label.text().strip() or None
        if label == self._level.label and level.describe() != self._level.describe():
            label = None  # The old name described the old test.
        share = self.share.value()
        level = revise(
            level,
            label=label,
            m=self.m.value(),
            u=self.u.value(),
            frequency_weight=1.0 if share is None else share,
        )
        for test in level.tests():
            for fault in faults_of_test(self._spec, test, self._subject):
                raise InputError(fault[0].upper() + fault[1:])
        self._on_done(level)

    def _test(self) -> dict[str, Any]:
        field = self.field.value
        return {
            "metric": self.test.value,
            "cut": None if self.test.value == "exact" else self.cut.value(),
            "steps": self.steps.steps(self._spec.field(field)),
            "field": self._level.field if field == (self._level.field or self._subject) else field,
            "other": self.other.value or None,
        }
