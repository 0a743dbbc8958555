"""The analyst's own settings, and the sheet of keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from cutline.errors import InputError
from cutline.review.sheet import subjects
from cutline.review.shown import Shown
from cutline_app.screens.review.preferences import (
    LARGEST,
    MOST_PRESETS,
    SMALLEST,
    ReviewPreferences,
)
from cutline_app.widgets.controls import Button, count_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.forms import TickList
from cutline_app.widgets.layouts import STRETCH, column, holder, row
from cutline_app.widgets.text import Label

KEYS = {
    "M": "Match, or join groups A and B",
    "N": "Not a match, or keep the groups as shown",
    "U": "Unsure",
    "→": "Skip for now",
    "Ctrl+Z": "Undo",
    "C": "Write a comment; Enter returns to the answers",
    "1 to 9": "Use a preset comment",
    "S,  T": "Split off the selected records, or move them to the next group",
    "X": "One row for each record, or for each variant",
    "E": "Unfold or fold the fields that say little",
    "W": "The waterfall or the household",
    "/": "Search all records",
    "G": "Decide like pairs in a grid",
    "F": "Filter pairs into a queue",
    "L,  A": "Teach the model, and adopt what it has learned",
    "H": "History and revision",
    "I": "The project’s guidance and reason codes",
    "R": "The team’s progress and agreement",
    "D": "Fields and preset comments",
    "K": "Context columns and households",
    "Ctrl+=,  Ctrl+−": "Larger or smaller text",
}


def show_keys(parent: QWidget) -> None:
    sheet = FormDialog(parent, "Keys for review", ok="Close")
    sheet.form.setVerticalSpacing(6)
    for key, meaning in KEYS.items():
        sheet.form.addRow(Label(key, "heading"), Label(meaning))
    sheet.cancel.hide()
    sheet.open()


class DisplayDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        shown: Shown,
        folder: Path,
        preferences: ReviewPreferences,
        keep: Callable[[ReviewPreferences], None],
    ) -> None:
        super().__init__(parent, "Fields and preset comments", "These are yours alone.", "Save")
        self._folder, self._preferences, self._keep = folder, preferences, keep
        place = preferences.place(folder)
        names = [subject.name for subject in subjects(shown)]
        ordered = dict.fromkeys([*(name for name in place.order if name in names), *names])
        self.fields = TickList(ordered, set(names) - set(place.hidden), 10)
        self.fields.setCurrentRow(0)
        self.fields.setAccessibleName("Fields shown")
        self.fields.setDragDropMode(TickList.DragDropMode.InternalMove)
        up, down = (
            Button("Move up", partial(self._shift, -1), repeats=True),
            Button("Move down", partial(self._shift, 1), repeats=True),
        )
        self.add("Fields", holder(row((self.fields, 1), column(up, down, STRETCH, gap=6))))
        size = count_box("", preferences.text_size, SMALLEST, LARGEST, suffix=" pixels")
        self.text_size = self.add("Text size", size)
        presets = QPlainTextEdit(tabChangesFocus=True, plainText="\n".join(preferences.presets))
        presets.setFixedHeight(120)
        self.presets = self.add("Preset comments", presets, "One a line, for the keys 1 to 9.")

    def submit(self) -> None:
        order, hidden = tuple(self.fields.names()), tuple(self.fields.names(ticked=False))
        presets = tuple(filter(None, map(str.strip, self.presets.toPlainText().splitlines())))
        if order and order == hidden:
            raise InputError("Show at least one field.")
        if len(presets) > MOST_PRESETS:
            raise InputError(f"There are keys for {MOST_PRESETS} preset comments. Remove some.")
        changes = {"text_size": self.text_size.value(), "presets": presets}
        self._keep(
            self._preferences.at(self._folder, order=order, hidden=hidden).model_copy(
                update=changes
            )
        )

    def _shift(self, step: int) -> None:
        place = self.fields.currentRow()
        if 0 <= place + step < self.fields.count():
            self.fields.insertItem(place + step, self.fields.takeItem(place))
            self.fields.setCurrentRow(place + step)
