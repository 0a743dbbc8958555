"""What menus and buttons call. Each opens a dialog, which is loaded when it is first used."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from cutline.records.database import Query
from cutline_app.session import Session
from cutline_app.widgets.controls import Button


def import_pairs(session: Session, parent: QWidget, *pairs: Path | Query) -> None:
    from cutline_app.screens.imports.pairs_dialog import PairsDialog

    dialog = PairsDialog(session, parent)
    if pairs:
        dialog.file.set(pairs)
    dialog.open()


def import_splink_model(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.model_dialog import SplinkModelDialog

    SplinkModelDialog(session, parent).open()


def import_truth(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.answers_dialogs import TruthDialog

    TruthDialog(session, parent).open()


def import_decisions(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.answers_dialogs import DecisionsDialog

    DecisionsDialog(session, parent).open()


def undo_import(session: Session, parent: QWidget) -> None:
    from cutline_app.screens.imports.undo_dialog import UndoDialog

    UndoDialog(session, parent).open()


def import_button(session: Session, parent: QWidget) -> Button:
    menu = QMenu(parent)
    menu.addAction("Pairs scored elsewhere…", lambda: import_pairs(session, parent))
    menu.addAction("Splink model…", partial(import_splink_model, session, parent))
    truth = menu.addAction("Truth…", partial(import_truth, session, parent))
    menu.aboutToShow.connect(lambda: truth.setEnabled(session.run is not None))
    button = Button("Import  ", tip="Bring in the work of another tool")
    button.setMenu(menu)
    return button
