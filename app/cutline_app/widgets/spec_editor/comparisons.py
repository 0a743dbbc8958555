"""The editor's page for comparisons and their levels."""

from collections.abc import Sequence

import pyarrow as pa
from PySide6.QtWidgets import QCheckBox

from cutline.spec import edits
from cutline.spec.defaults import draft_comparison
from cutline.spec.levels import Comparison, Level
from cutline.workshop.counting import level_pairs
from cutline_app import formatting
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import row
from cutline_app.widgets.spec_editor.draft import Draft, EditorPage
from cutline_app.widgets.spec_editor.inputs import ItemList, options
from cutline_app.widgets.spec_editor.level_dialog import LevelDialog
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_LEVEL = "Level (the first that holds wins)"
FREQUENCIES = {"None": "none", "Full": "full", "Square root": "sqrt"}


class ComparisonsPage(EditorPage):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.list = ItemList(
            ArrowTable("Comparisons", sortable=False, stretch="Comparison", empty="Add one.")
        )
        self.list.action("Add…", self._ask_comparison, lambda: bool(edits.all_fields(draft.spec)))
        self.list.action("Remove", self._remove_comparison, lambda: len(self.list) > 0)
        self.list.selected.connect(self._show_levels)

        formats = {"Fixed m": "{:g}".format, "Fixed u": "{:g}".format, "Pairs": formatting.count}
        self.levels = ItemList(
            ArrowTable("Levels", sortable=False, stretch=_LEVEL, formats=formats)
        )
        self.levels.action("Add level…", self._ask_level)
        self.levels.action("Edit…", self._edit_level)
        self.levels.action("Remove level", self._remove_level, self._is_test)
        self.levels.reorder(self._move_level, lambda: len(self.levels), pinned=1)
        self.levels.buttons.addWidget(Button("Default levels", self._reset, "link"))
        self.levels.table.row_activated.connect(self._edit_level)
        self.frequency = Choice("Value frequency", FREQUENCIES)
        self.frequency.currentIndexChanged.connect(self._set_frequency)
        self.personal = QCheckBox("Personal")
        self.personal.setToolTip("It tells apart people at one address, as a given name does")
        self.personal.clicked.connect(self._set_personal)
        self.detail = Card("Levels", (self.levels, 1))
        self.detail.header.addWidget(self.personal)
        self.detail.header.addWidget(Label("Value frequency", "quiet"))
        self.detail.header.addWidget(self.frequency)
        row((Card("", (self.list, 1)), 2), (self.detail, 5), parent=self)

    @property
    def comparison(self) -> Comparison:
        return self.draft.spec.comparisons[self.list.index]

    def refresh(self) -> None:
        comparisons = self.draft.spec.comparisons
        self.list.show_rows(
            {
                "Comparison": [each.name for each in comparisons],
                "Levels": [len(each.levels) for each in comparisons],
            }
        )
        self.detail.setEnabled(bool(comparisons))
        if comparisons:
            self._show_levels()
        else:
            self.detail.title.setText("Levels")
            self.levels.show_rows({})

    def _show_levels(self) -> None:
        comparison, values, spec = self.comparison, self.draft.values, self.draft.spec
        self.detail.title.setText(comparison.name)
        self.frequency.choose(comparison.frequency)
        self.personal.setChecked(comparison.personal)

        def show(pairs: Sequence[float | None]) -> None:
            if comparison not in self.draft.spec.comparisons:
                return
            levels = comparison.levels
            self.levels.show_rows(
                {
                    _LEVEL: [_title(level) for level in levels],
                    "Pairs": pa.array(pairs, pa.float64()),
                    "Fixed m": pa.array([level.m for level in levels], pa.float64()),
                    "Fixed u": pa.array([level.u for level in levels], pa.float64()),
                }
            )

        show([None] * len(comparison.levels))
        self.draft.session.load(
            self,
            lambda _: level_pairs(values, comparison, spec.within_sources),
            show,
            on_error=self.draft.refuse,
        )

    def _is_test(self) -> bool:
        return self.levels.index < len(self.levels) - 1

    def _set_levels(self, levels: tuple[Level, ...], select: int) -> None:
        comparison = edits.revise(self.comparison, levels=levels)
        self.levels.index = select
        self.draft.set(edits.with_comparison(self.draft.spec, comparison))

    def _ask_level(self) -> None:
        spec, comparison = self.draft.spec, self.comparison

        def add(level: Level) -> None:
            at = edits.place_for(comparison, level)
            self._set_levels((*comparison.levels[:at], level, *comparison.levels[at:]), at)

        LevelDialog(self, spec, comparison, Level(metric="exact"), add, new=True).open()

    def _edit_level(self) -> None:
        comparison, at = self.comparison, self.levels.index

        def replace(level: Level) -> None:
            self._set_levels(edits.spliced(comparison.levels, at, level), at)

        LevelDialog(self, self.draft.spec, comparison, comparison.levels[at], replace).open()

    def _remove_level(self) -> None:
        self._set_levels(
            edits.spliced(self.comparison.levels, self.levels.index), self.levels.index
        )

    def _move_level(self, to: int) -> None:
        self._set_levels(edits.moved(self.comparison.levels, self.levels.index, to), to)

    def _reset(self) -> None:
        spec, old = self.draft.spec, self.comparison
        usual = draft_comparison(spec.field(old.subject))
        self.draft.set(
            edits.with_comparison(spec, edits.revise(old, levels=usual.levels, needs=usual.needs))
        )

    def _set_frequency(self) -> None:
        comparison = edits.with_frequency(self.comparison, self.frequency.value)
        self.draft.set(edits.with_comparison(self.draft.spec, comparison))

    def _set_personal(self) -> None:
        comparison = edits.revise(self.comparison, personal=self.personal.isChecked())
        self.draft.set(edits.with_comparison(self.draft.spec, comparison))

    def _remove_comparison(self) -> None:
        self.draft.set(edits.without_comparison(self.draft.spec, self.comparison.name))

    def _ask_comparison(self) -> None:
        spec = self.draft.spec
        compared = {comparison.subject for comparison in spec.comparisons}
        names = sorted((field.name for field in edits.all_fields(spec)), key=compared.__contains__)
        intro = "It starts with the usual levels. To use a new column, add a field first."
        dialog = FormDialog(self, "Add a comparison", intro, "Add")
        field = dialog.add("Field", Choice("", options(names)))

        def add() -> None:
            added = edits.with_new_comparison(spec, draft_comparison(spec.field(field.value)))
            self.list.index = len(spec.comparisons)
            self.draft.set(added)

        dialog.ask(add)


def _title(level: Level) -> str:
    return (
        f"{level.label} ({level.describe()})" if level.label and not level.always else level.title
    )
