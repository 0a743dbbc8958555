"""Bayes' rule for any level, pattern or pair, with the prior, m and u on sliders."""

from dataclasses import asdict, replace
from math import log2

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QSlider

from cutline.errors import InputError
from cutline.runs.run import Run
from cutline.workshop.bayes import Bayes
from cutline.workshop.evidence import pair_evidence
from cutline_app import formatting
from cutline_app.model_formats import chance
from cutline_app.screens.model.bayes_picture import BayesPicture
from cutline_app.screens.model.panel import Bench, ModelPanel
from cutline_app.widgets.cards import Card, Divider
from cutline_app.widgets.controls import Button, Choice, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, add, column, row
from cutline_app.widgets.text import Label

_TITLES = {"prior": "Prior λ", "m": "m, among matches", "u": "u, among non-matches"}
_STEPS = 10
"""Slider steps to a bit of log odds, so that one in a million and one in two are both in reach."""


class BayesPanel(ModelPanel):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.picture = BayesPicture()
        self.choice = Choice[Bayes]("Evidence")
        self.choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.choice.currentIndexChanged.connect(self._reset)
        self._levels: dict[str, Bayes] = {}
        self.sliders = {name: self._slider(name) for name in _TITLES}
        self._figures = {name: Label() for name in _TITLES}
        self.formula = Label(wrap=True, selectable=True)
        self.result = Label("", "figure")
        self.odds = Label("", "quiet", wrap=True)
        controls = Card("Evidence", row((self.choice, 1), Button("A pair…", self._ask_pair), gap=6))
        controls.header.addWidget(Button("Reset the sliders", self._reset, "link"))
        for name, title in _TITLES.items():
            caption = row(Label(title, "quiet"), STRETCH, self._figures[name])
            controls.add(column(caption, self.sliders[name], gap=4))
        controls.add(STRETCH, Divider(), self.formula, self.result, self.odds)
        picture = Card(
            "All pairs", (self.picture, 1), hint="shaded: the pairs that show this evidence"
        )
        self.enlarge = QCheckBox("Leave out unshaded non-matches, which do not change the result")
        self.enlarge.setChecked(True)
        self.enlarge.clicked.connect(lambda: self._draw(self.picture.evidence))
        picture.add(self.enlarge)
        add(self.body, (row((picture, 3), (controls, 2)), 1))

    def _slider(self, name: str) -> QSlider:
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setPageStep(_STEPS)
        slider.setMinimumHeight(18)
        slider.setAccessibleName(_TITLES[name])
        slider.valueChanged.connect(
            lambda at: self._draw(
                replace(self.picture.evidence, **{name: 1 / (1 + 2 ** (-at / _STEPS))})
            )
        )
        return slider

    def show_run(self, run: Run) -> None:
        self._levels = {
            f"{each.name}: {each.level(gamma).title}": Bayes.of_pattern(
                run.model, {each.name: gamma}
            )
            for each in run.model.spec.comparisons
            for gamma in reversed(range(len(each.levels)))
        }
        self.choice.set_options(self._levels)
        self._reset()

    def show_evidence(self, evidence: Bayes, title: str) -> None:
        self.choice.set_options({title: evidence} | self._levels)
        self.choice.setCurrentText(title)
        self._reset()

    def _reset(self) -> None:
        evidence = self.choice.value
        for name, value in asdict(evidence).items():
            at = round(_STEPS * log2(value / max(1 - value, 2**-10)))
            with QSignalBlocker(self.sliders[name]):
                self.sliders[name].setRange(min(-24 * _STEPS, at - 4 * _STEPS), 10 * _STEPS)
                self.sliders[name].setValue(at)
        self._draw(evidence)

    def _draw(self, evidence: Bayes) -> None:
        factor = self.choice.value.best_enlargement if self.enlarge.isChecked() else 1.0
        self.picture.show_evidence(evidence, factor)
        for name, value in asdict(evidence).items():
            self._figures[name].setText(chance(value))
        matches = f"{chance(evidence.prior)} × {chance(evidence.m)}"
        others = f"{chance(1 - evidence.prior)} × {chance(evidence.u)}"
        self.formula.setText(
            f"P(match) = λm / (λm + (1 − λ)u)\n= {matches} /\n    ({matches} + {others})"
        )
        self.result.setText(f"= {formatting.percent(evidence.posterior, 2)}")
        self.odds.setText(
            f"Prior {formatting.number(evidence.prior_bits, signed=True)} and evidence "
            f"{formatting.number(evidence.weight, signed=True)} make "
            f"{formatting.bits(evidence.prior_bits + evidence.weight, signed=True)}."
        )

    def _ask_pair(self) -> None:
        run = self.run
        names = [source.name for source in run.records.sources]
        form = FormDialog(self, "Show a pair", "Give the two records’ ids.", "Show")
        sources, ids = [], []
        for side, usual in (("First", names[0]), ("Second", names[-1])):
            sources.append(form.add(f"{side} file", Choice("", {name: name for name in names})))
            sources[-1].choose(usual)
            form.form.setRowVisible(sources[-1], len(names) > 1)
            ids.append(form.add(f"{side} id", text_box("")))
        ids[0].setFocus()

        def show() -> None:
            files, typed = [box.value for box in sources], [box.text().strip() for box in ids]

            def find(_: object) -> Bayes:
                numbers = run.records.find(pa.array(files), pa.array(typed))
                for side in np.flatnonzero(numbers < 0):
                    raise InputError(f"{files[side]} has no record “{typed[side]}”. Check the id.")
                return pair_evidence(run, *numbers.tolist())

            title = f"The pair {typed[0]} and {typed[1]}"
            form.run_task(self.session, find, lambda found: self.show_evidence(found, title))

        form.ask(show)
