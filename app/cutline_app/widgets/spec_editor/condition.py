"""A level's tests, one to a line. Lines are joined by `and` or `or`, and `and` binds first."""

from collections.abc import Callable
from itertools import product
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from cutline.spec.checks import SIMILARITIES, metrics_for
from cutline.spec.edits import all_fields, revise
from cutline.spec.levels import METRICS, Condition
from cutline.spec.spec import Spec
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.layouts import STRETCH, column, holder, row, scrolling
from cutline_app.widgets.spec_editor.inputs import NumberEntry, StepsBox, options
from cutline_app.widgets.text import Label

FIRST_COLUMN = 118
_WIDTHS = {
    "": FIRST_COLUMN,
    "Field": 150,
    "Against": 150,
    "Applied to": 150,
    "Test": 190,
    "Cut": 70,
}
_LINES_SHOWN = 6
_USUAL_CUTS = {"relative_gap": 0.1, "words": 0.6, "grams": 0.6, "numerals": 0}


def parts_of(condition: Condition) -> dict[str, Any]:
    """What a level has as a condition, without its label, m and u."""
    return {name: getattr(condition, name) for name in Condition.model_fields}


def _alternatives(condition: Condition) -> list[list[Condition]]:
    """Groups of single tests. The condition holds when all the tests of any group do."""
    if condition.metric:
        return [[Condition(**parts_of(condition))]]
    if condition.any:
        return [group for part in condition.any for group in _alternatives(part)]
    choices = product(*map(_alternatives, condition.all))
    return [[test for group in choice for test in group] for choice in choices]


class _Line(QWidget):
    def __init__(
        self, spec: Spec, subject: str, test: Condition, remove: Callable[["_Line"], object]
    ) -> None:
        super().__init__()
        self._spec, self._subject, self._start = spec, subject, test
        fields = options([subject, *(field.name for field in all_fields(spec))])
        self.starts_group = Choice("Joined by", {"and": False, "or": True})
        self.field = Choice("Field", fields)
        self.field.choose(test.field or subject)
        self.other = Choice("Against", {"The same field": ""} | fields)
        self.other.setToolTip("The field of the other record, for values in swapped columns")
        self.other.choose(test.other or "")
        self.steps = StepsBox("Applied to", test.steps)
        self.measure = Choice[str]("Test")
        self._offer_metrics()
        self.measure.choose(test.metric or "exact")
        self.cut = NumberEntry("Cut", test.cut)
        self.cut.setEnabled(test.cut is not None)
        self.remove = Button("Remove", lambda: remove(self), "link")
        parts: tuple[QWidget, ...] = (
            self.starts_group,
            self.field,
            self.other,
            self.steps,
            self.measure,
            self.cut,
        )
        for part, width in zip(parts, _WIDTHS.values(), strict=True):
            part.setFixedWidth(width)
            if isinstance(part, QComboBox):
                part.view().setMinimumWidth(part.view().sizeHintForColumn(0) + 30)
        policy = self.starts_group.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.starts_group.setSizePolicy(policy)
        row(*parts, self.remove, STRETCH, gap=6, parent=self)
        self.field.currentIndexChanged.connect(self._offer_metrics)
        self.measure.currentIndexChanged.connect(self._suggest_cut)

    def test(self) -> Condition:
        field, start = self.field.value, self._start
        return revise(
            start,
            metric=self.measure.value,
            cut=None if self.measure.value == "exact" else self.cut.value(),
            steps=self.steps.steps(self._spec.field(field)),
            field=start.field if field == (start.field or self._subject) else field,
            other=self.other.value or None,
        )

    def _offer_metrics(self) -> None:
        names = metrics_for(self._spec.field(self.field.value).kind)
        titles = {}
        for name in dict.fromkeys([*names, self._start.metric or "exact"]):
            metric = METRICS[name]
            titles[metric.title if name == "exact" else f"{metric.title} {metric.relation}"] = name
        self.measure.set_options(titles)

    def _suggest_cut(self) -> None:
        metric = self.measure.value
        usual = _USUAL_CUTS.get(metric, 0.9 if metric in SIMILARITIES else 1)
        self.cut.show_value(None if metric == "exact" else usual)
        self.cut.setEnabled(metric != "exact")


class ConditionEditor(QWidget):
    resized = Signal()

    def __init__(self, spec: Spec, subject: str, condition: Condition) -> None:
        super().__init__()
        self._spec, self._subject, self._start = spec, subject, condition
        self._lines: list[_Line] = []
        titles = {title: Label(title, "muted") for title in _WIDTHS}
        for title, label in titles.items():
            label.setFixedWidth(_WIDTHS[title])
        self._list = column(gap=6)
        self._area = scrolling(holder(column(self._list, STRETCH, gap=0)))
        bar = self._area.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))
        add = Button("Add a test", lambda: self._add(Condition(metric="exact")), "link")
        tip = "Also require the last line’s two fields the other way round"
        self._mirror = Button("Add its mirror image", self._add_mirror, "link", tip=tip)
        self._hint = Label("“and” binds before “or”", "muted")
        column(
            row(*titles.values(), STRETCH, gap=6),
            self._area,
            row(add, self._mirror, STRETCH, self._hint),
            gap=4,
            parent=self,
        )
        for group in _alternatives(condition):
            for place, test in enumerate(group):
                self._add(test, starts_group=place == 0)

    def showEvent(self, event: QShowEvent) -> None:
        """Only now do the lines have the height that the style gives them."""
        self._show_state()

    def take_focus(self) -> None:
        self._lines[0].measure.setFocus()

    def condition(self) -> Condition:
        """Raises `InputError` for a line that is not a test."""
        groups: list[list[Condition]] = []
        for line in self._lines:
            if line.starts_group.value or not groups:
                groups.append([])
            groups[-1].append(line.test())
        if groups == _alternatives(self._start):
            return self._start
        parts = [group[0] if len(group) == 1 else Condition(all=tuple(group)) for group in groups]
        return parts[0] if len(parts) == 1 else Condition(any=tuple(parts))

    def _add(self, test: Condition, starts_group: bool = False) -> None:
        line = _Line(self._spec, self._subject, test, self._remove)
        line.starts_group.choose(starts_group)
        line.other.currentIndexChanged.connect(self._show_state)
        self._lines.append(line)
        self._list.addWidget(line)
        self._show_state()

    def _add_mirror(self) -> None:
        last = self._lines[-1]
        self._add(
            Condition(metric=last.measure.value, cut=None if last.measure.value == "exact" else 0)
        )
        mirror = self._lines[-1]
        mirror.field.choose(last.other.value)
        mirror.other.choose(last.field.value)
        mirror.steps.setEditText(last.steps.currentText())
        mirror.cut.setText(last.cut.text())

    def _remove(self, line: _Line) -> None:
        self._lines.remove(line)
        line.hide()
        line.deleteLater()
        self._show_state()

    def _show_state(self) -> None:
        several = len(self._lines) > 1
        for place, line in enumerate(self._lines):
            line.starts_group.setVisible(place > 0)
            line.remove.setVisible(several)
        self._mirror.setVisible(bool(self._lines[-1].other.value))
        self._hint.setVisible(len(self._lines) > 2)
        shown = min(len(self._lines), _LINES_SHOWN)
        self._area.setFixedHeight(
            shown * (self._lines[0].sizeHint().height() + self._list.spacing())
        )
        self.resized.emit()
