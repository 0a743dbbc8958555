"""The form field that says where a new project goes."""

from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.records.database import Query
from cutline.records.reading import stem_of
from cutline_app.widgets.controls import Button, text_box
from cutline_app.widgets.dialogs import choose_folder
from cutline_app.widgets.layouts import row


class ProjectFolder(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._box = text_box("Project folder", placeholder="A new or empty folder")
        row((self._box, 1), Button("Browse…", self._browse), gap=8, parent=self)
        self.setFocusProxy(self._box)

    def suggest(self, beside: Path | Query | None) -> None:
        """A free folder named after an extract, unless the user has named one."""
        if beside is not None and not self._box.isModified():
            file = beside.resolve() if isinstance(beside, Path) else Path.home() / beside.name
            self._box.setText(str(_unused(file.with_name(f"{stem_of(file)}-project"))))

    def chosen(self) -> Path:
        folder = Path(self._box.text().strip()).expanduser()
        if not folder.is_absolute():
            raise InputError("Give the whole path of the project’s folder, or browse to it.")
        if not _is_free(folder):
            raise InputError(f"{folder} is not an empty folder. Choose a new or empty one.")
        return folder

    def _browse(self) -> None:
        if chosen := choose_folder(self, "Choose where the project goes"):
            inside = chosen / (Path(self._box.text()).name or "project")
            self._box.setText(str(chosen if _is_free(chosen) else _unused(inside)))
            self._box.setModified(True)


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def _unused(folder: Path) -> Path:
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in count(2))
    return folder if _is_free(folder) else next(filter(_is_free, numbered))
