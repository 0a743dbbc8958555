"""The editor's page for what applies to the whole linkage."""

from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from cutline.spec.edits import revise, spliced, with_correction
from cutline_app.widgets.cardinality import CardinalityChoice
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Choice, number_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, column, row, scrolling
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.spec_editor.inputs import ItemList, NumberEntry, form, options
from cutline_app.widgets.table import ArrowTable

_SWITCHES = {
    "weight_includes_prior": "Count the prior in the weight",
    "rivals": "Count a record’s other candidates as evidence",
    "within_sources": "Also look for duplicates inside each file",
    "classic_em": "Estimate by classic EM, to compare with",
    "refine": "Correct strong dependence between comparisons",
    "lookalikes": "Allow for different people at one address",
}
_CLUSTERINGS = {"By average link": "average", "By connected components": "components"}


class SettingsPage(EditorPage):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.prior = NumberEntry("The prior", placeholder="Estimated")
        self.prior.setToolTip("The share of all pairs that are matches")
        self.prior.editingFinished.connect(self._set_prior)
        self.floor = number_box("Floor", -10, -1000, 1000, step=1, suffix=" bits")
        self.floor.valueChanged.connect(lambda value: self._set(floor=value))
        self.clustering = Choice("Clustering", _CLUSTERINGS)
        self.clustering.currentIndexChanged.connect(
            lambda: self._set(clustering=self.clustering.value)
        )
        self.cardinality = CardinalityChoice()
        self.cardinality.currentIndexChanged.connect(
            lambda: self._set(**self.cardinality.value.keys)
        )
        self.switches = {name: self._switch(name) for name in _SWITCHES}
        settings = form(
            {
                "Fix the prior at": self.prior,
                "": self.switches["weight_includes_prior"],
                "Keep pairs from": self.floor,
                "Form entities": self.clustering,
                "Baseline": self.switches["classic_em"],
                "Estimation may": self.switches["refine"],
                "Look-alikes": self.switches["lookalikes"],
                "Partners": self.cardinality,
                "Rivals": self.switches["rivals"],
                "Several files": self.switches["within_sources"],
            }
        )
        empty = "None. A correction stops two dependent comparisons from counting twice."
        self.corrections = ItemList(ArrowTable("Corrections", sortable=False, empty=empty))
        self.corrections.action(
            "Add correction…", self._ask, lambda: len(draft.spec.comparisons) > 1
        )
        self.corrections.action(
            "Remove correction", self._remove, lambda: len(self.corrections) > 0
        )
        row(
            (Card("Linkage", (scrolling(column(settings, STRETCH)), 1)), 4),
            (Card("Two-way corrections", (self.corrections, 1)), 3),
            parent=self,
        )

    def _switch(self, name: str) -> QCheckBox:
        box = QCheckBox(_SWITCHES[name])
        box.clicked.connect(lambda: self._set(**{name: box.isChecked()}))
        return box

    def refresh(self) -> None:
        spec = self.draft.spec
        self.prior.show_value(spec.prior)
        with QSignalBlocker(self.floor):
            self.floor.setValue(spec.floor)
        self.clustering.choose(spec.clustering)
        for name in ("refine", "lookalikes"):
            self.switches[name].setEnabled(not spec.classic_em)
        for name, value in spec.model_dump(include=set(_SWITCHES)).items():
            self.switches[name].setChecked(value)
        sources = [source.name for source in self.draft.records.sources]
        self.cardinality.offer(sources, spec.cardinality)
        self.cardinality.setEnabled(self.cardinality.count() > 1)
        self.switches["within_sources"].setEnabled(len(sources) > 1)
        self.switches["rivals"].setEnabled(spec.cardinality.limited)
        self.corrections.show_rows({"Between": [" and ".join(pair) for pair in spec.interactions]})

    def _set(self, **changes: Any) -> None:
        self.draft.edit(lambda spec: revise(spec, **changes))

    def _set_prior(self) -> None:
        self.draft.edit(lambda spec: revise(spec, prior=self.prior.value()))

    def _remove(self) -> None:
        self._set(interactions=spliced(self.draft.spec.interactions, self.corrections.index))

    def _ask(self) -> None:
        names = options(comparison.name for comparison in self.draft.spec.comparisons)
        intro = "It stops two dependent comparisons from counting twice."
        dialog = FormDialog(self, "Add a two-way correction", intro, "Add")
        first, second = (dialog.add(label, Choice("", names)) for label in ("Between", "And"))
        second.setCurrentIndex(1)
        dialog.ask(
            lambda: self.draft.set(with_correction(self.draft.spec, first.value, second.value))
        )
