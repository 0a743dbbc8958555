"""Importing pairs that were scored or compared elsewhere."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QWidget

from cutline.interop.readers.columns import PairColumns, Scale
from cutline.interop.readers.pairs import PairFiles
from cutline.records.reading import Reading
from cutline_app.screens.imports.dialog import TableDialog
from cutline_app.screens.imports.file_box import FileBox
from cutline_app.screens.imports.records_box import RecordsBox
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.layouts import row
from cutline_app.widgets.text import Label

_INTRO = (
    "Splink's predictions, any table of ids with a weight, probability or score, or comparison "
    "levels to be weighed."
)
_SCALES: dict[str, Scale] = {
    "A weight": "weight",
    "A probability": "probability",
    "Another score": "score",
}


class ColumnChoices(QWidget):
    """The role of each column, guessed at first."""

    def __init__(self) -> None:
        super().__init__()
        names = ("Left id", "Right id", "Left source", "Right source", "Score", "Truth")
        self._choices: list[Choice[str | None]] = [Choice(name, {"None": None}) for name in names]
        self._scale = Choice("Score is", _SCALES)
        self.two_sources = QCheckBox("Left and right ids are from two files")
        grid = QGridLayout(self)
        grid.setSpacing(8)
        grid.setContentsMargins(0, 0, 0, 0)
        controls: list[QWidget] = [*self._choices[:5], self._scale, self._choices[5]]
        for place, control in enumerate(controls):
            column, line = divmod(place, 2)
            control.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(Label(control.accessibleName(), "quiet"), line, 2 * column)
            grid.addWidget(control, line, 2 * column + 1)
            grid.setColumnStretch(2 * column + 1, 1)
        grid.addWidget(self.two_sources, 2, 0, 1, 8)
        self.setEnabled(False)

    def offer(self, names: list[str]) -> None:
        guess = PairColumns.guess(names)
        guessed = (guess.id_l, guess.id_r, guess.source_l, guess.source_r, guess.score, guess.truth)
        for choice, value in zip(self._choices, guessed, strict=True):
            choice.set_options({"None": None} | {f"{name} ": name for name in names})
            choice.choose(value)
        self._scale.choose(guess.scale)
        self.setEnabled(bool(names))

    @property
    def columns(self) -> PairColumns | None:
        if not self.isEnabled():
            return None
        id_l, id_r, source_l, source_r, score, truth = (each.value for each in self._choices)
        return PairColumns(id_l, id_r, source_l, source_r, score, self._scale.value, truth)


class PairsDialog(TableDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Import scored pairs", _INTRO, "imports")
        self.setMinimumWidth(960)
        self.add_file("Pairs")
        self.records = RecordsBox(session, "Optional: one file for each source")
        self.id_column = text_box("Id column of the records", placeholder="Id column: automatic")
        self.id_column.setFixedWidth(170)
        self.form.add("Records", row((self.records, 1), self.id_column))
        self.model = self.add(
            "Model",
            FileBox(
                "the model",
                "Specs and Splink models (*.toml *.json)",
                "Optional: a Splink model (.json), or a spec (.toml) that weighs the levels",
            ),
        )
        self.add_folder()
        self.choices = ColumnChoices()
        self.add_preview()
        self.body.addWidget(self.choices)

    def show_reading(self, reading: Reading | None) -> None:
        super().show_reading(reading)
        self.choices.offer(reading.table.column_names if reading else [])

    def submit(self) -> None:
        model = self.model.path
        is_splink = model is not None and model.suffix.lower() == ".json"
        files = PairFiles(
            self.chosen(),
            self.records.files.paths,
            self.id_column.text().strip() or None,
            spec=None if is_splink else model,
            splink_model=model if is_splink else None,
            two_sources=self.choices.two_sources.isChecked(),
            columns=self.choices.columns,
            options=replace(self.reading.options, by_source=self.records.by_source),
        )

        self.start(lambda target, progress: target.import_pairs(files, progress), "thresholds")
